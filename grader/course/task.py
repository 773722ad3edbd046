"""Grades one student. A task of a Slurm array runs: python3 -m grader.course.task BATCH_FOLDER"""

from __future__ import annotations

import json
import os
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

from . import results
from .overrides import UPHELD_FILE, UPHELD_SCRIPT
from .storage import InputError, write_whole

WRONG_INPUT = 2  # the grader's exit code


@dataclass
class Job:
    """One exercise's files."""

    exercise: str
    files: dict[str, str]  # where each is kept, by its path under starter/
    place: str  # of the results, named by their fingerprint
    rubric: str = ""  # its text, where that is not the class's


@dataclass
class Task:
    label: str
    jobs: list[Job]

    def faults(self) -> list[results.Json]:
        details = (results.details_of(results.load(Path(job.place)), job.exercise) for job in self.jobs)
        return [one for one in details if one["fault"]]


def run_grader(command: list[str], submission: Path, output: Path) -> results.Json:
    arguments = [*command, f"--submission={submission}", f"--out={output}"]
    run = subprocess.run(
        arguments, stdin=subprocess.DEVNULL, capture_output=True, text=True, errors="replace", check=False
    )
    if run.returncode == WRONG_INPUT:
        raise InputError(run.stderr.strip().removeprefix("error: "))
    if not (output / "results.json").exists():
        return results.not_graded(f"The grader ended with code {run.returncode}. {run.stderr.strip()}")
    return results.load(output)


def grade(command: list[str], task: Task) -> None:
    """results.json is written last, so a kill at any moment loses only one job. A task that Slurm starts a second
    time does only what is left."""
    for job, place in ((job, Path(job.place)) for job in task.jobs):
        if not results.is_outstanding(earlier := results.load(place)):
            continue
        with tempfile.TemporaryDirectory() as scratch:
            submission, output, rubric = (Path(scratch, name) for name in ("submission", "output", "rubric.ini"))
            submission.mkdir()
            output.mkdir()
            for path, kept in job.files.items():
                write_whole(submission / path, Path(kept).read_bytes())
            if job.rubric:
                write_whole(rubric, job.rubric)
                write_whole(submission / job.exercise / UPHELD_FILE, UPHELD_SCRIPT)
            own = [f"--exercise={job.exercise}", *([f"--rubric={rubric}"] if job.rubric else [])]
            try:
                outcome = run_grader([*command, *own], submission, output)
            except InputError as error:  # the arguments were tried beforehand, so this is the machine's doing
                outcome = results.not_graded(str(error))
            for made in (made for made in output.iterdir() if made.name not in ("results.json", "junit.xml")):
                write_whole(place / made.name, made.read_bytes())
        outcome["extra_data"]["exercises"].get(job.exercise, {})["fingerprint"] = place.name
        if results.fault_of(earlier) or not results.fault_of(outcome):
            write_whole(place / "results.json", json.dumps(outcome))


def main(batch: Path) -> None:
    index = os.environ["SLURM_ARRAY_TASK_ID"]
    plan = json.loads((batch / "plan.json").read_bytes())
    task = plan["tasks"][int(index)]
    grade(plan["command"], Task(task["label"], [Job(**job) for job in task["jobs"]]))
    (batch / f"{index}.done").touch()


if __name__ == "__main__":
    main(Path(sys.argv[1]))
