"""For Gradescope: python3 -m grader.course.publish WORK RESULTS_FILE GRADER [ARGUMENT...]

Gradescope's default container has little memory, and shows nothing of a run that leaves no score. So each exercise has
a grader of its own, which the kernel kills before this process, and the points so far are written after each, under a
notice. Where no work was graded, there is no file, and the exit code is 3.
"""

from __future__ import annotations

import json
import subprocess
import sys
from pathlib import Path

from . import results
from .storage import write_whole
from .terms import SHIPPED_RUBRIC, read_terms

NOT_GRADED = 3
NO_WORK = ("", "missing", "not-written")
CUT_SHORT = "The grader did not finish {}. The usual reason is the autograder's limit on memory."


def with_partial_score(outcome: results.Json) -> results.Json | None:
    marked = [test for test in outcome["tests"] if "score" in test]
    if not any(test["score"] > 0 or test["extra_data"]["cause"] not in NO_WORK for test in marked):
        return None
    open_ones = ", ".join(name for name, one in outcome["extra_data"]["exercises"].items() if one["fault"])
    notice = (
        f"INCOMPLETE: {open_ones} could not be graded here, and the score leaves that out. This says nothing about "
        "the work. Hand in again, or ask your instructor to grade it or to give the autograder more memory.\n\n"
    )
    return {**outcome, "score": sum(test["score"] for test in marked), "output": notice + outcome["output"]}


def main(work: Path, target: Path, grader: list[str]) -> int:
    if (work / "results.json").exists():  # the upload was refused
        write_whole(target, (work / "results.json").read_bytes())
        return 0
    terms = read_terms(SHIPPED_RUBRIC)
    names = [name for name, own in terms.items() if not own.is_optional or (work / "submission" / name).exists()]
    outcomes = {name: results.not_graded(CUT_SHORT.format(name)) for name in names or terms}
    for name in outcomes:
        command = ["choom", "-n", "1000", "--", *grader, f"--exercise={name}", f"--out={work / name}"]
        subprocess.run(command, check=False)
        if (work / name / "results.json").exists():
            outcomes[name] = results.load(work / name)
        outcome = results.merged(outcomes)
        if published := outcome if "score" in outcome else with_partial_score(outcome):
            write_whole(target, json.dumps(published, indent=2))
    return 0 if target.exists() else NOT_GRADED


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]), Path(sys.argv[2]), sys.argv[3:]))
