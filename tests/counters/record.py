"""`make record-counters`: measures kernels with Nsight Compute, into tests/data/counters/CARD.json.

It measures those that are new or have changed. Delete the file to measure all.
"""

import hashlib
import json
import os
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from .kernels import KERNELS

RECORDS = Path("tests/data/counters")


def digest(kernel):
    """A record holds while the kernel's code is the same, whatever its layout and its comments."""
    code = "".join("".join(line.partition("//")[0].split()) for line in kernel.source.split("\n"))
    return hashlib.sha256((code + kernel.workload).encode()).hexdigest()[:16]


def run_tool(command, kernel, folder, **variables):
    """Runs `explain` or `profile` on one kernel, with its output in `folder`."""
    folder.mkdir(exist_ok=True)
    file = folder / f"cuda_{kernel.exercise}.cu"
    file.write_text(kernel.source)
    variables |= {"EXERCISE": kernel.exercise, "SUBMISSION": str(file), "WORKLOAD": kernel.workload}
    backend = "cpu" if "explain" in command else "gpu"
    environment = {
        **os.environ,
        "BACKEND": backend,
        "RUBRIC": "tests/rubric.ini",
        **variables,
        "TYPED_OUT": str(folder),
    }
    return subprocess.run(
        command, env=environment, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, check=False
    )


def record_of_this_card():
    query = ["nvidia-smi", "--query-gpu=name", "--format=csv,noheader"]
    card = subprocess.run(query, capture_output=True, text=True, check=True).stdout.splitlines()[0]
    return RECORDS / f"{card}.json".replace(" ", "-")


def main(ncu):
    def measure(name):
        # The builds run side by side, and the lock leaves the GPU to one profiler at a time.
        run = run_tool(
            ["build/host/bin/grader", "profile", "flock", f"{scratch}/card", *ncu], KERNELS[name], Path(scratch, name)
        )
        print(name if run.returncode == 0 else f"{name} FAILED\n{run.stdout}", flush=True)
        return json.loads(Path(scratch, name, "profile.json").read_text()) if run.returncode == 0 else None

    def stale():
        return [name for name, kernel in KERNELS.items() if entries.get(name, {}).get("digest") != digest(kernel)]

    record = record_of_this_card()
    entries = json.loads(record.read_text()) if record.exists() else {}
    names = stale()
    with tempfile.TemporaryDirectory() as scratch, ThreadPoolExecutor(4) as pool:
        for name, profile in zip(names, pool.map(measure, names)):
            if profile:
                entries[name] = {"digest": digest(KERNELS[name]), "ms": profile["ms"], "counts": profile["counts"]}
                lines = [f'"{one}": {json.dumps(entries[one])}' for one in KERNELS if one in entries]
                record.write_text("{\n" + ",\n".join(lines) + "\n}\n")
    return 1 if stale() else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
