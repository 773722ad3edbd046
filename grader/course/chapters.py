"""Which chapter of the handout, the questions or the model answers belongs to which exercise."""

from __future__ import annotations

import re
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from .sheets import key_of
from .storage import text_of

STUDENTS_FILE = re.compile(r"\bcuda_(\w+)\.cu\b")


@dataclass(frozen=True)
class Chapter:
    heading: str  # empty for what stands before the first
    text: str  # with the heading's line
    exercise: str = ""

    @property
    def anchor(self) -> str:
        return "(#" + re.sub(r"[^\w -]", "", self.heading.lower()).replace(" ", "-") + ")"


@cache
def lab_exercises() -> list[str]:
    return sorted(file.parent.name for file in Path("starter").glob("*/exercise.mk"))


def split_chapters(text: str) -> list[Chapter]:
    chapters: list[tuple[str, list[str]]] = [("", [])]
    in_code = False
    for line in text.splitlines(keepends=True):
        in_code ^= line.startswith("```")
        if line.startswith("## ") and not in_code:
            chapters.append((line.strip("# \n"), []))
        chapters[-1][1].append(line)
    return [Chapter(heading, "".join(lines)) for heading, lines in chapters]


def only_one(names: list[str]) -> str:
    found = set(names) & set(lab_exercises())
    return found.pop() if len(found) == 1 else ""


def named_in(heading: str) -> str:
    """Also where the name is spelled as two words: "3. Warm-up", "The ray tracer"."""
    words = [word for word in map(key_of, re.split(r"[\s-]+", heading)) if word]
    return only_one([*words, *map("".join, zip(words, words[1:]))])


@cache
def handout() -> list[Chapter]:
    """An exercise's chapter is the one that its row of the first table links to. Failing that, it bears the
    exercise's name, or has a table of criteria and names the student's file."""
    first, *rest = split_chapters(text_of(Path("handout.md").read_bytes()))
    chapters = [first]
    for chapter in rest:
        rows = "".join(row for row in first.text.splitlines() if row.startswith("|") and chapter.anchor in row)
        own_file = only_one(STUDENTS_FILE.findall(chapter.text)) if "| Criterion" in chapter.text else ""
        exercise = only_one(STUDENTS_FILE.findall(rows)) or named_in(chapter.heading) or own_file
        chapters.append(Chapter(chapter.heading, chapter.text, exercise))
    return chapters


def exercise_of(heading: str) -> str:
    alike = (chapter.exercise for chapter in handout() if key_of(chapter.heading) == key_of(heading))
    return next(alike, "") or named_in(heading)


@cache
def chapters_of(path: str) -> list[Chapter]:
    """Of a text that follows the handout. Where it has as many chapters as that has exercises, order tells too."""
    first, *rest = split_chapters(text_of(Path(path).read_bytes()))
    named = [exercise_of(chapter.heading) for chapter in rest]
    in_order = list(dict.fromkeys(chapter.exercise for chapter in handout() if chapter.exercise))
    if len(in_order) == len(rest) and all(name in ("", other) for name, other in zip(named, in_order)):
        named = in_order
    return [first, *(Chapter(chapter.heading, chapter.text, name) for chapter, name in zip(rest, named))]
