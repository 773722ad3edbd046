"""`make record-counters`: measures every kernel with Nsight Compute, and writes tests/data/counters/CARD.json."""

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
    environment = {**os.environ, **variables, "RUBRIC": "tests/rubric.ini", "TOOL_OUT": str(folder)}
    return subprocess.run(
        command, env=environment, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, check=False
    )


def main(ncu):
    def measure(name):
        # The builds run side by side, and the lock leaves the card to one profiler at a time.
        run = run_tool(["build/host/bin/profile", "flock", f"{scratch}/card", *ncu], KERNELS[name], Path(scratch, name))
        print(name if run.returncode == 0 else f"{name} FAILED\n{run.stdout}", flush=True)
        return json.loads(Path(scratch, name, "profile.json").read_text()) if run.returncode == 0 else None

    with tempfile.TemporaryDirectory() as scratch, ThreadPoolExecutor(4) as pool:
        profiles = {name: profile for name, profile in zip(KERNELS, pool.map(measure, KERNELS)) if profile}
    lines = [
        f'"{name}": ' + json.dumps({"digest": digest(KERNELS[name]), "ms": profile["ms"], "counts": profile["counts"]})
        for name, profile in profiles.items()
    ]
    RECORDS.mkdir(exist_ok=True)
    card = next(iter(profiles.values()))["card"]
    (RECORDS / f"{card}.json".replace(" ", "-")).write_text("{\n" + ",\n".join(lines) + "\n}\n")
    return 0 if len(profiles) == len(KERNELS) else 1


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
