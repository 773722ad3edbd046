"""Runs tasks here, or as Slurm job arrays."""

from __future__ import annotations

import getpass
import hashlib
import json
import re
import shlex
import subprocess
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import astuple
from pathlib import Path

from .storage import InputError, write_whole
from .task import Task, grade

POLL_SECONDS = 3
LARGEST_ARRAY = 1000


def run_locally(command: list[str], tasks: list[Task], jobs: int) -> None:
    pool = ThreadPoolExecutor(jobs)
    try:
        for count, (task, _) in enumerate(zip(tasks, pool.map(lambda task: grade(command, task), tasks)), 1):
            print(f"  {count}/{len(tasks)}  {Path(task.folder).name}", flush=True)
    finally:
        pool.shutdown(cancel_futures=True)


def ask_slurm(*command: str) -> str:
    try:
        return subprocess.run(command, capture_output=True, text=True, check=True).stdout
    except FileNotFoundError as error:
        raise InputError(f"there is no {command[0]} here. Run this on the cluster, or leave out SLURM=1.") from error
    except subprocess.CalledProcessError as error:
        raise InputError(
            f"{error.stderr.strip()}\nCheck the settings in site.mk, and run the same command again."
        ) from error


class Slurm:
    """The jobs bear a name made from the output folder, by which a later run finds those of a killed one."""

    def __init__(self, state: Path, options: str, throttle: int) -> None:
        self.state = state
        self.options = shlex.split(options)
        self.throttle = throttle
        self.name = "cuda-lab-" + hashlib.sha256(bytes(state)).hexdigest()[:10]

    def is_busy(self) -> bool:
        return bool(ask_slurm("squeue", "--noheader", f"--user={getpass.getuser()}", f"--name={self.name}").strip())

    def wait_for_earlier_run(self) -> None:
        if self.is_busy():
            print(f"Waiting for the jobs of an earlier run. To drop them: scancel --name={self.name}", flush=True)
        while self.is_busy():
            time.sleep(POLL_SECONDS)

    def run(self, command: list[str], tasks: list[Task]) -> None:
        """One array after another, so that the throttle holds for the whole class."""
        limit = re.search(r"MaxArraySize\s*=\s*(\d+)", ask_slurm("scontrol", "show", "config"))
        size = max(1, min(LARGEST_ARRAY, int(limit[1]))) if limit else LARGEST_ARRAY
        for first in range(0, len(tasks), size):
            batch = self.submit(command, tasks[first : first + size])
            shown, busy = -1, True
            while busy:
                busy = self.is_busy()
                done = first + len(list(batch.glob("*.done")))
                if done != shown:
                    print(f"  {done}/{len(tasks)}", flush=True)
                shown = done
                time.sleep(POLL_SECONDS if busy else 0)

    def submit(self, command: list[str], tasks: list[Task]) -> Path:
        batch = Path(tempfile.mkdtemp(prefix="array-", dir=self.state))
        write_whole(batch / "plan.json", json.dumps({"command": command, "tasks": [astuple(task) for task in tasks]}))
        job = ask_slurm(
            "sbatch",
            "--parsable",
            *self.options,
            f"--job-name={self.name}",
            f"--array=0-{len(tasks) - 1}%{self.throttle}",
            f"--output={str(batch).replace('%', '%%')}/%a.log",
            "--wrap=exec " + shlex.join(["python3", "-B", "-X", "utf8", "-m", "grader.classroom.task", str(batch)]),
        )
        print(
            f"Slurm job array {job.strip()}: {len(tasks)} tasks, {self.throttle} at a time. Logs: {batch}", flush=True
        )
        return batch
