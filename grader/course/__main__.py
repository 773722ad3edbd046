"""`make grade-class` runs this from the lab's top folder.

Exit code: 0 when everyone has a mark or a refusal; 2 for wrong input; 3 when the machine left some ungraded.
"""

from __future__ import annotations

import argparse
import sys

from .course import Course
from .runners import LARGEST_ARRAY
from .storage import InputError, show

WRONG_INPUT, NOT_GRADED, INTERRUPTED = 2, 3, 130
MOST_SHOWN = 20


def read_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="make grade-class")
    for name in ("harness", "submissions", "out", "exercise", "rubric", "seed", "roster", "marks", "item", "sbatch"):
        parser.add_argument(f"--{name}", default="")
    parser.add_argument("--undo", default="")
    parser.add_argument("--file", action="append", metavar="EXERCISE:NAME")
    parser.add_argument("--jobs", type=int, default=1)
    parser.add_argument("--array-size", type=int, default=LARGEST_ARRAY)
    parser.add_argument("--no-sandbox", action="store_true")
    parser.add_argument("--explain", action="store_true")
    return parser.parse_args()


def run(course: Course) -> int:
    course.open()
    if course.options.undo:
        course.undo()
    elif fault := course.add_run():
        print(f"NOT GRADED. This machine cannot grade, so nothing was changed.\n{fault}", file=sys.stderr)
        return NOT_GRADED
    course.save()
    course.grade()
    report = course.report()

    rows, changes = report.rows, report.changes
    unmarked = [f"{row.student.label}: {row.status}: {row.notes[0]}" for row in rows if row.total is None and row.notes]
    show(f"Wrote grades.csv, index.html and each student's folder in {course.out}")
    show(f"The marks of {len(changes)} changed, as changes.csv lists in full:" if changes else "No mark changed.")
    for line in [f"  {line}" for line in changes[:MOST_SHOWN]] + report.notes[-MOST_SHOWN:] + unmarked[:MOST_SHOWN]:
        show(line)
    show(f"{sum(row.total is not None for row in rows)} of {len(rows)} students have a mark.")
    for line in report.files:
        show(line)
    return NOT_GRADED if any(row.status == "not graded" for row in rows) else 0


def main() -> int:
    try:
        with Course(read_options()) as course:
            return run(course)
    except (InputError, OSError) as error:
        show(f"error: {error}", sys.stderr)
        return WRONG_INPUT
    except KeyboardInterrupt:
        print("Stopped. The same command carries on from here.", file=sys.stderr)
        return INTERRUPTED


if __name__ == "__main__":
    sys.exit(main())
