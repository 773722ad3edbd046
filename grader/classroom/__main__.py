"""`make grade-class` runs this from the lab's top folder.

Exit code: 0 when everyone has a mark or a refusal; 2 for wrong input; 3 when the machine left some ungraded.
"""

from __future__ import annotations

import argparse
import re
import sys

from .course import Course
from .storage import InputError

WRONG_INPUT, NOT_GRADED, INTERRUPTED = 2, 3, 130
MOST_SHOWN = 20


def read_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="make grade-class")
    for name in ("harness", "submissions", "out", "exercise", "rubric", "seed", "roster", "item", "sbatch"):
        parser.add_argument(f"--{name}", default="")
    parser.add_argument("--file", action="append", metavar="EXERCISE:NAME")
    parser.add_argument("--jobs", type=int, default=1)
    parser.add_argument("--no-sandbox", action="store_true")
    parser.add_argument("--explain", action="store_true")
    return parser.parse_args()


def show(text: str) -> None:
    """Names come from students, and must not steer the terminal."""
    print(re.sub(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]", "?", text), flush=True)


def run(options: argparse.Namespace) -> int:
    course = Course(options)
    fault = course.try_the_grader()
    if fault:
        print(f"NOT GRADED. This machine cannot grade, so nothing was changed.\n{fault}", file=sys.stderr)
        return NOT_GRADED
    if course.slurm:
        course.slurm.wait_for_earlier_run()
    tasks = course.take_in()
    show(f"{len(course.students)} students, {len(tasks)} to be graded. SEED={course.settings['seed']}")
    course.grade(tasks)
    rows = course.report()

    unmarked = [row for row in rows if row.total is None]
    for line in course.notes[-MOST_SHOWN:] + [
        f"{row.student.label}: {row.status}: {row.notes[0]}" for row in unmarked[:MOST_SHOWN]
    ]:
        show(line)
    show(f"{len(rows) - len(unmarked)} of {len(rows)} students have a mark.")
    return NOT_GRADED if any(row.status == "not graded" for row in rows) else 0


def main() -> int:
    try:
        return run(read_options())
    except (InputError, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
        return WRONG_INPUT
    except KeyboardInterrupt:
        print("Stopped. The same command carries on from here.", file=sys.stderr)
        return INTERRUPTED


if __name__ == "__main__":
    sys.exit(main())
