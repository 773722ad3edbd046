"""Tells the grader by what a class was graded, so that an appeal repeats the class's grading.

    python3 -m grader.classroom.appeal OUT RUBRIC EXERCISES

Prints the rubric, the exercises and the seed, one on each line. A RUBRIC or EXERCISES that is not empty was typed.
"""

from __future__ import annotations

import sys
from pathlib import Path

from .course import open_register
from .settings import Settings, recall_rubric
from .storage import InputError


def terms_of_appeal(out: Path, typed_rubric: str, typed_exercises: str) -> list[str]:
    register = open_register(out)
    exercises = typed_exercises.replace(",", " ").split() or list(register.terms)
    rubrics = {recall_rubric(register, typed_rubric, name) for name in exercises or [""]}
    if len(rubrics) > 1:
        raise InputError(f"the exercises in {out} were graded by different rubrics. Name one with EXERCISE=")
    return [rubrics.pop(), " ".join(exercises), str(Settings.recall(out / ".class", "", None).seed)]


if __name__ == "__main__":
    try:
        print(*terms_of_appeal(Path(sys.argv[1]), *sys.argv[2:]), sep="\n")
    except (InputError, OSError) as error:
        sys.exit(str(error))
