"""What class grading needs of the rubric: the criteria, who marks them, and the deadline.

The grader reads the file, and checks the rest when it grades.
"""

from __future__ import annotations

import hashlib
import json
import subprocess
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from .dates import spell, typed_date
from .sheets import read_number
from .storage import InputError

GRADER = "build/host/bin/grader"
SHIPPED_RUBRIC = "grader/rubric.ini"
ADJUSTMENT, EXTENSION, LATE = "adjustment", "extension", "late"  # what a sheet of marks takes besides criteria
NOT_GRADING = ("title", "stage", "picture", "deadline", "late_penalty")


@dataclass
class Criterion:
    id: str  # "blur/tiled"
    title: str
    points: float
    bonus: bool = False
    by_person: bool = False
    question: int = 0  # its number in the exercise's chapter of answers.md
    needs: list[str] = field(default_factory=list)  # like implied_by, by their ids
    implied_by: list[str] = field(default_factory=list)


@dataclass
class Terms:
    """Of one exercise."""

    rubric: str  # the file
    criteria: list[Criterion] = field(default_factory=list)
    deadline: str = ""
    late_penalty: float = 0  # per cent a day
    digest: str = ""  # of what the grader goes by
    is_optional: bool = False  # a class in which nobody has its file is taken to have had a pack without it


@dataclass
class Section:
    name: str
    place: str
    entries: list[tuple[str, str, str]] = field(default_factory=list)  # key, value and place

    def text(self, key: str) -> str:
        return next((value for name, value, _ in self.entries if name == key), "")

    def refuse(self, key: str, problem: str) -> InputError:
        place = next((place for name, _, place in self.entries if name == key), self.place)
        return InputError(f"{place}: {key} {problem}, not '{self.text(key)}'")

    def number(self, key: str, most: float = 1e9, default: str = "") -> float:
        text = (self.text(key) or default).removesuffix("%")
        try:
            value = float(text)
        except ValueError:
            value = -1
        if not 0 <= value <= most:
            raise self.refuse(key, f"must be a number from 0 to {most:g}, written like 1.5")
        return value


@cache
def sections_as_json(path: str, _contents: bytes) -> str:
    """The contents only tell when to ask again."""
    run = subprocess.run([GRADER, "ini", path], capture_output=True, text=True, errors="replace", check=False)
    if run.returncode != 0:
        raise InputError(run.stderr.strip().removeprefix("error: "))
    return run.stdout


def read_sections(path: str) -> list[Section]:
    """The first has no name, and holds what stands before any heading."""
    return [
        Section(name, place, [(key, " ".join(value.split()), at) for key, value, at in entries])
        for name, place, entries in json.loads(sections_as_json(path, Path(path).read_bytes()))
    ]


def read_criterion(section: Section) -> Criterion:
    exercise, _, name = section.name.partition("/")
    if name in (ADJUSTMENT, EXTENSION, LATE):
        raise InputError(f"{section.place}: [{section.name}] has a meaning in a sheet of marks. Choose another name.")
    return Criterion(
        section.name,
        section.text("title"),
        section.number("points"),
        bonus=section.text("bonus") == "yes",
        by_person=section.text("check") == "person",
        question=int(section.number("question", default="0")),
        needs=[f"{exercise}/{one}" for one in section.text("needs").replace(",", " ").split()],
        implied_by=[f"{exercise}/{one}" for one in section.text("implied_by").replace(",", " ").split()],
    )


def read_terms(path: str) -> dict[str, Terms]:
    """By exercise, in the rubric's order."""
    sections = read_sections(path)[1:]
    terms = {}
    for head in (section for section in sections if "/" not in section.name and section.name != "limits"):
        own = [section for section in sections if section.name.startswith(head.name + "/")]
        deadline, penalty = typed_date(head.text("deadline")), head.number("late_penalty", 100, "0")
        if not deadline and (penalty or head.text("deadline")):
            raise head.refuse("deadline", "must be written like 2026-03-09 23:59")
        facts = [
            (section.name, key, read_number(value) or value)
            for section in [head, *own]
            for key, value, _ in sorted(section.entries)
            if key not in NOT_GRADING and section.text("check") != "person"
        ]
        digest = hashlib.sha256(repr(facts).encode()).hexdigest()
        criteria, is_optional = list(map(read_criterion, own)), head.text("optional") == "yes"
        terms[head.name] = Terms(path, criteria, spell(deadline), penalty, digest, is_optional)
    if not terms:
        raise InputError(f"{path} has no exercise. Is it a rubric?")
    return terms


def choose_exercises(typed: str, terms: dict[str, Terms]) -> list[str]:
    """What EXERCISE= names, or else all, in the rubric's order."""
    names = typed.replace(",", " ").split()
    for name in names:
        if name not in terms:
            raise InputError(f"there is no exercise '{name}' in the rubric. Choose from: {', '.join(terms)}")
    return [name for name in terms if name in names or not names]
