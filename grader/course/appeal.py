"""Tells the grader by what a class was graded, so that an appeal repeats the class's grading.

    python3 -m grader.course.appeal OUT RUBRIC EXERCISES

Prints the rubric, the exercises and the seed, one on each line. A RUBRIC or EXERCISES that is not empty was typed.
"""

from __future__ import annotations

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from .migration import open_history
from .request import recall_rubric
from .storage import InputError


def terms_of_appeal(out: Path, typed_rubric: str, typed_exercises: str) -> list[str]:
    with TemporaryDirectory() as scratch:
        history = open_history(out, Path(scratch))
    settings = history.settings
    if not settings.terms:
        raise InputError(f"{out} holds no class")

    def seed_of(name: str) -> str:
        graded = (run.settings for run in history.runs if run.settings.basis.get(name) == settings.basis.get(name))
        return next(graded).seed if name in settings.basis else settings.seed

    exercises = typed_exercises.replace(",", " ").split() or list(settings.terms)
    (rubric, seed), *others = {(recall_rubric(settings, typed_rubric, name), seed_of(name)) for name in exercises}
    if others:
        raise InputError(f"the exercises in {out} were graded by different rubrics or seeds. Name one with EXERCISE=")
    return [rubric, " ".join(exercises), seed]


if __name__ == "__main__":
    try:
        print(*terms_of_appeal(Path(sys.argv[1]), *sys.argv[2:]), sep="\n")
    except (InputError, OSError) as error:
        sys.exit(str(error))
