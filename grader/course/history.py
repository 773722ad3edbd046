"""A class's history in OUT/.class/: a log that is only appended to, and the files that it names, each kept once.

A run gathers what it brings in a scratch folder. Its file in log/ is written last, so it counts whole or not at all.
"""

from __future__ import annotations

import hashlib
import json
import shutil
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from .storage import InputError, drafting, write_whole
from .terms import Criterion, Terms

FORMAT = 2
Digests = dict[str, str]  # of files, by their paths under starter/


@dataclass
class Version:
    """One file, as one upload had it."""

    files: Digests  # with the headers that it includes
    text: str  # a digest that ignores line ends
    is_stub: bool = False  # as it was handed out
    order: str = ""  # sorts the uploads of one platform, where the download tells
    time: str = ""
    commit: str = ""  # that last changed it


@dataclass
class Upload:
    """What one download holds of one sender."""

    name: str
    platform: str = ""
    id: str = ""
    reply: str = ""  # the name under which the platform takes feedback back
    late: bool = False  # says the platform, without a time
    refusal: str = ""
    notes: list[str] = field(default_factory=list)
    versions: dict[str, Version] = field(default_factory=dict)  # by path. The empty one stands for the whole
    commits: list[str] = field(default_factory=list)  # of a clone: the one that was taken, then its ancestors
    # Only from a migration: the student's address and folder, and the digests of files that had been replaced.
    email: str = ""
    home: str = ""
    replaced: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Mark:
    student: str  # the key of a Mention
    criterion: str
    points: float | None  # or days. None where the row has only a comment, or a date
    comment: str = ""
    until: str = ""  # of an extension
    work: str = ""  # the version that was marked
    sheet: str = ""  # the path of the one that gave it
    run: int = 0

    @property
    def name(self) -> str:
        return self.criterion.rpartition("/")[2]


@dataclass
class Settings:
    """What a class keeps from one run to the next, so that a forgotten argument changes no mark."""

    seed: str = ""
    on_gpu: bool = False
    rubric: str = ""  # the last one that was named
    terms: dict[str, Terms] = field(default_factory=dict)  # of the exercises that count
    basis: dict[str, str] = field(default_factory=dict)  # by exercise
    delimiter: str = ","  # of marks.csv


@dataclass
class Run:
    number: int
    time: str
    settings: Settings  # in force after it
    exercises: list[str] = field(default_factory=list)  # that its download or roster is for
    is_named: bool = False  # whether EXERCISE= said so
    path: str = ""  # of the download
    download: str = ""  # like the roster and the sheet, the name under which it is kept
    roster: str = ""
    sheet: str = ""
    sheet_path: str = ""
    item: str = ""
    uploads: list[Upload] = field(default_factory=list)
    receipts: list[list[str]] = field(default_factory=list)  # the rows of received.csv
    marks: list[Mark] | None = None  # all that are in force, where it changed them
    undoes: int = 0  # the number of the run that it takes back
    is_repeat: bool = False  # it only shows that the clones had nothing new at its time
    is_migrated: bool = False


def run_from(stored: dict[str, Any]) -> Run:
    run = Run(**stored)
    run.settings = Settings(**stored["settings"])
    run.settings.terms = terms_from(stored["settings"]["terms"])
    run.marks = stored["marks"] and [Mark(**mark) for mark in stored["marks"]]
    run.uploads = [
        Upload(**one | {"versions": {path: Version(**version) for path, version in one["versions"].items()}})
        for one in stored["uploads"]
    ]
    return run


def terms_from(stored: dict[str, Any]) -> dict[str, Terms]:
    return {
        name: Terms(**terms | {"criteria": [Criterion(**one) for one in terms["criteria"]]})
        for name, terms in stored.items()
    }


def digest_of(*things: object) -> str:
    return hashlib.sha256(repr(things).encode()).hexdigest()


class History:
    def __init__(self, out: Path, scratch: Path) -> None:
        self.out, self.state, self.scratch = out, out / ".class", scratch
        self.log: list[Run] = []
        for file in sorted(self.state.glob("log/[0-9]*.json")):
            try:
                stored = json.loads(file.read_bytes())
                if stored["format"] != FORMAT:
                    raise InputError(f"{file} was written by a newer version of the lab. Use that one.")
                self.log += map(run_from, stored["runs"])
            except (ValueError, KeyError, TypeError) as error:
                raise InputError(f"{file} is damaged ({error}). Restore it from a backup.") from error
        if [run.number for run in self.log] != list(range(1, len(self.log) + 1)):
            raise InputError(f"{self.state}/log lacks a file. Restore it from a backup.")
        self.saved = len(self.log)

    @property
    def runs(self) -> list[Run]:
        """Those that have not been taken back."""
        runs: list[Run] = []
        for run in self.log:
            runs = [one for one in runs if one.number < run.undoes] if run.undoes else [*runs, run]
        return runs

    @property
    def settings(self) -> Settings:
        return next((run.settings for run in reversed(self.runs)), Settings())

    @property
    def marks(self) -> list[Mark]:
        return next((run.marks for run in reversed(self.runs) if run.marks is not None), [])

    def keep(self, data: bytes, ending: str = "") -> str:
        name = hashlib.sha256(data).hexdigest() + ending
        if not self.path(name).exists():
            write_whole(self.path(name), data)
        return name

    def keep_download(self, file: Path) -> str:
        digest = hashlib.sha256()
        with file.open("rb") as source:
            while chunk := source.read(1 << 20):
                digest.update(chunk)
        if not (kept := self.path(digest.hexdigest() + ".zip")).exists():
            with drafting(kept) as draft:
                shutil.copyfile(file, draft)
        return kept.name

    def path(self, name: str) -> Path:
        return kept if (kept := self.state / "files" / name).exists() else self.scratch / "files" / name

    def read(self, name: str) -> bytes:
        return self.path(name).read_bytes() if name else b""

    def save(self) -> None:
        for file in (file for file in self.scratch.rglob("*") if file.is_file()):
            with drafting(self.state / file.relative_to(self.scratch)) as draft:
                shutil.move(file, draft)
        if runs := self.log[self.saved :]:
            entry = json.dumps({"format": FORMAT, "runs": runs}, default=vars)
            write_whole(self.state / f"log/{runs[0].number:06}.json", entry)
        self.saved = len(self.log)
