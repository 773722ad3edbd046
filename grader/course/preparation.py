"""What needs the built grader before anyone is graded. With Slurm it is a job, because a front end has no compiler:

python3 -m grader.course.preparation FOLDER
"""

from __future__ import annotations

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from . import results
from .basis import digest_of_basis
from .storage import InputError, write_whole
from .task import run_grader


def examine(command: list[str], harness: str, seed: str, exercises: list[str]) -> results.Json:
    """Grades nothing, to find a bad rubric or machine at once. Returns the machine's `fault`, if any, and the `basis`
    of each exercise."""
    basis = {name: digest_of_basis([*command, f"--exercise={name}"], harness, seed).hex() for name in exercises}
    with tempfile.TemporaryDirectory() as scratch:
        outcome = run_grader([*command, f"--exercise={','.join(exercises)}"], Path(scratch), Path(scratch))
    return {"fault": results.fault_of(outcome), "basis": basis}


def build_grader(harness: str, exercises: list[str]) -> bool:
    # The variables that were typed after `make` hold here too. The front end's count of jobs does not.
    variables = "-- " + f" {os.environ.get('MAKEFLAGS', '')}".partition(" -- ")[2]
    environment = {**os.environ, "MAKEFLAGS": variables, "MAKELEVEL": "0", "MFLAGS": ""}
    goal = [f"harness-{Path(harness).name}", f"EXERCISE={' '.join(exercises)}"]
    return subprocess.call(["make", *goal], env=environment) == 0


def main(folder: Path) -> int:
    plan = json.loads((folder / "plan.json").read_bytes())
    if not build_grader(plan["harness"], plan["exercises"]):
        return 1
    try:
        # One node's fault says nothing about the next one.
        outcome = examine(**plan) | {"fault": ""}
    except InputError as error:
        outcome = {"error": str(error)}
    write_whole(folder / "outcome.json", json.dumps(outcome))
    return 0


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1])))
