"""Finds one student's exercise files among whatever they handed in."""

from __future__ import annotations

import re
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path

from .archives import DAMAGE, MB, Entry, RefusedError, archive_ending, is_clutter, open_archive
from .naming import Attempt
from .storage import write_whole

LARGEST_FILE = 4 * MB
DEEPEST_NESTING = 2
MOST_ARCHIVES = 16
ANSWERS = "answers.md"

# What browsers, Canvas and Notepad add to a name: "cuda_blur (1).cu", "cuda_blur-2.cu", "cuda_blur.cu.txt".
DECORATION = re.compile(r"(-[0-9a-f]{8}-[0-9a-f-]{27}|-\d+| ?\(\d+\))+(?=\.\w+(\.txt)?$)|(?<=\.(cu|sh|md))\.txt$")


def wanted_files(arguments: list[str]) -> dict[str, str]:
    """From EXERCISE:NAME to {NAME: its path under starter/}."""
    return {ANSWERS: ANSWERS, **{argument.split(":")[1]: argument.replace(":", "/") for argument in arguments}}


@dataclass
class Submission:
    files: dict[str, bytes] = field(default_factory=dict)  # by their paths under starter/
    notes: list[str] = field(default_factory=list)
    refusal: str = ""

    def save(self, folder: Path, wanted: dict[str, str]) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        for path in wanted.values():
            target = folder / path
            if path not in self.files:
                target.unlink(missing_ok=True)
            elif not target.exists() or target.read_bytes() != self.files[path]:
                write_whole(target, self.files[path])


def as_typed(data: bytes) -> bytes:
    return data.removeprefix(b"\xef\xbb\xbf").replace(b"\r\n", b"\n").rstrip()


class Search:
    """Walks the uploads of one attempt."""

    def __init__(self, wanted: dict[str, str]) -> None:
        self.wanted = wanted
        self.copies: dict[str, dict[bytes, tuple[str, bytes]]] = defaultdict(dict)  # path: {text: (place, data)}
        self.other_sources: list[str] = []
        self.archives_opened = 0

    def walk(self, entries: list[Entry], place: str = "", depth: int = 0) -> None:
        packs = [entry.parts[:-1] for entry in entries if entry.parts[-1] == "site.mk"]
        for entry in entries:
            if entry.escapes:
                raise RefusedError(f"{place}{entry.name} points outside its folder")
            in_pack = [entry.parts[len(pack) :] for pack in packs if entry.parts[: len(pack)] == pack]
            if not is_clutter(entry.parts) and not any(is_ours(parts) for parts in in_pack):
                self.visit(entry, place, depth)

    def visit(self, entry: Entry, place: str, depth: int) -> None:
        name = DECORATION.sub("", entry.parts[-1].lower())
        if entry.is_link:
            raise RefusedError(f"{place}{entry.name} is a link, not a file")
        try:
            if name in self.wanted:
                self.take(entry, self.wanted[name], place + entry.name)
            elif archive_ending(entry.name):
                self.archives_opened += 1
                if depth >= DEEPEST_NESTING or self.archives_opened > MOST_ARCHIVES:
                    raise RefusedError(
                        f"there are more than {MOST_ARCHIVES} archives, or they lie over {DEEPEST_NESTING} deep"
                    )
                with open_archive(entry) as members:
                    self.walk(members, f"{place}{entry.name}: ", depth + 1)
            elif name.endswith(".cu"):
                self.other_sources.append(place + entry.name)
        except DAMAGE as error:
            raise RefusedError(f"{place}{entry.name} cannot be read: {error}") from error

    def take(self, entry: Entry, path: str, place: str) -> None:
        with entry.open() as file:
            data = file.read(LARGEST_FILE + 1)
        if len(data) > LARGEST_FILE:
            raise RefusedError(f"{place} is past the limit of {LARGEST_FILE // MB} MB")
        self.copies[path].setdefault(as_typed(data), (place, data))
        if len(self.copies[path]) > MOST_ARCHIVES:
            raise RefusedError(f"there are more than {MOST_ARCHIVES} different copies of {path}")

    def choose(self, path: str) -> bytes:
        """A copy that is still as it was handed out gives way to an edited one. Two edited ones are a tie."""
        copies = dict(self.copies[path])
        if len(copies) > 1:
            copies.pop(as_typed(Path("starter", path).read_bytes()), None)
        if len(copies) > 1:
            places = " and ".join(place for place, _ in copies.values())
            raise RefusedError(f"it is ambiguous which file counts: {places} differ. Keep one")
        return next(iter(copies.values()))[1]


def is_ours(parts: tuple[str, ...]) -> bool:
    """Within a whole copied pack: what came with it, or what its Makefile made."""
    ours = ("build", "data", "emulator", "grader", "solutions", "third_party", "tools", "submission.tar.gz")
    return parts[0] in ours or parts[:2] == ("starter", "common") or (len(parts) == 1 and parts[0].startswith("cuda-"))


def gather(uploads: list[tuple[Attempt, Entry]], wanted: dict[str, str]) -> Submission:
    """Each file comes from the latest attempt that holds it."""
    attempts = defaultdict(list)
    has_order = all(attempt for attempt, _ in uploads)
    for attempt, entry in uploads:
        attempts[attempt if has_order else ()].append(entry)

    submission = Submission()
    for attempt in sorted(attempts, reverse=True):
        search = Search(wanted)
        try:
            search.walk(attempts[attempt])
            found = {path: search.choose(path) for path in search.copies if path not in submission.files}
        except RefusedError as error:
            if not any(path != ANSWERS for path in submission.files):
                return Submission(refusal=str(error))
            submission.notes.append(f"An earlier upload was left out: {error}")
            continue
        if len(found) < len(search.copies):
            submission.notes.append("Handed in more than once: the latest copy of each file counts")
        submission.files.update(found)
        submission.notes += [
            f"Not graded, as no exercise has a file of that name: {name}" for name in search.other_sources[:3]
        ]
    if set(submission.files) <= {ANSWERS}:
        submission.notes.append("No exercise file was found")
    submission.notes = list(dict.fromkeys(submission.notes))
    return submission
