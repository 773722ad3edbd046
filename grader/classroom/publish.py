"""For Gradescope: python3 -m grader.classroom.publish WORK RESULTS_FILE

Gradescope shows nothing of a file without a score. So where only some exercises were graded, it gets their points
under a notice. Where no work was graded, it gets no file, and the exit code is 3.
"""

from __future__ import annotations

import json
import sys
from pathlib import Path

from . import results
from .storage import write_whole

NOT_GRADED = 3
NO_WORK = ("", "missing", "not-written")


def with_partial_score(outcome: results.Json) -> results.Json | None:
    marked = [test for test in outcome["tests"] if "score" in test]
    if not any(test["score"] > 0 or test["extra_data"]["cause"] not in NO_WORK for test in marked):
        return None
    open_ones = ", ".join(name for name, one in outcome["extra_data"]["exercises"].items() if one["fault"])
    notice = (
        f"INCOMPLETE: {open_ones} could not be graded here, and the score leaves that out. This says nothing about "
        "the work. Hand in again, or ask your instructor to grade it.\n\n"
    )
    report = outcome["output"].rstrip().rpartition("\n")[0]  # its last line says that there is no score
    return {**outcome, "score": sum(test["score"] for test in marked), "output": notice + report}


def main(work: str, target: str) -> int:
    outcome = results.load(Path(work))
    published = outcome if "score" in outcome else with_partial_score(outcome)
    if published is None:
        return NOT_GRADED
    write_whole(Path(target), json.dumps(published, indent=2))
    return 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
