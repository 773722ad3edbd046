"""Finds one student's exercise files among whatever they handed in."""

from __future__ import annotations

import re
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path

from .archives import DAMAGE, MB, Entry, RefusedError, archive_ending, is_clutter, open_archive
from .includes import included_by, lab_headers
from .naming import Attempt
from .storage import write_whole

LARGEST_FILE = 4 * MB
DEEPEST_NESTING = 2
MOST_ARCHIVES = 16
MOST_HEADERS = 64
ANSWERS = "answers.md"

# What browsers, Canvas and Notepad add to a name: "cuda_blur (1).cu", "cuda_blur-2.cu", "cuda_blur.cu.txt".
DECORATION = re.compile(
    r"(-[0-9a-f]{8}-[0-9a-f-]{27}|-\d+| ?\(\d+\))+(?=\.\w+(\.txt)?$)"
    r"|(?<=\.(cu|sh|md))\.txt$|(?<=\.(cuh|hpp))\.txt$|(?<=\.h)\.txt$"
)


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
        exercises = {path.split("/")[0] for path in wanted.values() if "/" in path}
        earlier = [folder / ANSWERS, *(file for exercise in exercises for file in (folder / exercise).rglob("*"))]
        for file in earlier:
            if file.is_file() and str(file.relative_to(folder)) not in self.files:
                file.unlink()
        for path, data in self.files.items():
            if not (folder / path).exists() or (folder / path).read_bytes() != data:
                write_whole(folder / path, data)


@dataclass(frozen=True)
class Copy:
    """One copy of an exercise's file, and the student's own headers that it includes."""

    place: str
    data: bytes
    headers: dict[str, bytes]  # by their paths under starter/


Neighbours = dict[str, Entry]  # by their paths in lower case


def plain_name(entry: Entry) -> str:
    return DECORATION.sub("", entry.parts[-1].lower())


def neighbours_of(entries: list[Entry]) -> Neighbours:
    """Of two entries with one path, the later counts. A path as it stands outweighs one that lost its decoration."""
    files = [entry for entry in entries if not entry.is_link]
    plain = {"/".join([*entry.parts[:-1], plain_name(entry)]).lower(): entry for entry in files}
    return plain | {entry.name.lower(): entry for entry in files}


def read_limited(entry: Entry, place: str) -> bytes:
    with entry.open() as file:
        data: bytes = file.read(LARGEST_FILE + 1)
    if len(data) > LARGEST_FILE:
        raise RefusedError(f"{place} is past the limit of {LARGEST_FILE // MB} MB")
    return data


def headers_of(entry: Entry, data: bytes, path: str, neighbours: Neighbours) -> dict[str, bytes]:
    exercise, _, name = path.partition("/")
    taken = []

    def read(header: str) -> bytes | None:
        found = neighbours.get("/".join([*entry.parts[:-1], header]).lower())
        taken.extend([header] if found else [])
        if len(taken) > MOST_HEADERS:
            raise RefusedError(f"{entry.name} includes more than {MOST_HEADERS} headers of its own")
        return read_limited(found, found.name) if found else None

    found = included_by(name, data, read, lab_headers(exercise)) if name.endswith(".cu") else {}
    return {f"{exercise}/{header}": text for header, text in found.items()}


def as_typed(data: bytes) -> bytes:
    return data.removeprefix(b"\xef\xbb\xbf").replace(b"\r\n", b"\n").rstrip()


class Search:
    """Walks the uploads of one attempt."""

    def __init__(self, wanted: dict[str, str]) -> None:
        self.wanted = wanted
        self.copies: dict[str, dict[tuple[bytes, ...], Copy]] = defaultdict(dict)  # by path, then by the texts
        self.other_sources: list[str] = []
        self.archives_opened = 0

    def walk(self, entries: list[Entry], neighbours: Neighbours, place: str = "", depth: int = 0) -> None:
        packs = [entry.parts[:-1] for entry in entries if entry.parts[-1] == "site.mk"]
        for entry in entries:
            if entry.escapes:
                raise RefusedError(f"{place}{entry.name} points outside its folder")
            in_pack = [entry.parts[len(pack) :] for pack in packs if entry.parts[: len(pack)] == pack]
            if not is_clutter(entry.parts) and not any(is_ours(parts) for parts in in_pack):
                self.visit(entry, neighbours, place, depth)

    def visit(self, entry: Entry, neighbours: Neighbours, place: str, depth: int) -> None:
        name = plain_name(entry)
        if entry.is_link:
            raise RefusedError(f"{place}{entry.name} is a link, not a file")
        try:
            if name in self.wanted:
                self.take(entry, neighbours, self.wanted[name], place + entry.name)
            elif archive_ending(entry.name):
                self.archives_opened += 1
                if depth >= DEEPEST_NESTING or self.archives_opened > MOST_ARCHIVES:
                    raise RefusedError(
                        f"there are more than {MOST_ARCHIVES} archives, or they lie over {DEEPEST_NESTING} deep"
                    )
                with open_archive(entry) as members:
                    self.walk(members, neighbours_of(members), f"{place}{entry.name}: ", depth + 1)
            elif name.endswith(".cu"):
                self.other_sources.append(place + entry.name)
        except DAMAGE as error:
            raise RefusedError(f"{place}{entry.name} cannot be read: {error}") from error

    def take(self, entry: Entry, neighbours: Neighbours, path: str, place: str) -> None:
        data = read_limited(entry, place)
        copy = Copy(place, data, headers_of(entry, data, path, neighbours))
        self.copies[path].setdefault(tuple(map(as_typed, [data, *copy.headers.values()])), copy)
        if len(self.copies[path]) > MOST_ARCHIVES:
            raise RefusedError(f"there are more than {MOST_ARCHIVES} different copies of {path}")

    def choose(self, path: str) -> Copy:
        """A copy that is still as it was handed out gives way to an edited one, and one that was parted from its
        headers to one that has them. Two edited ones are a tie."""
        copies = dict(self.copies[path])
        if len(copies) > 1:
            copies.pop((as_typed(Path("starter", path).read_bytes()),), None)
        for texts in [texts for texts in copies if len(texts) > 1]:
            copies.pop(texts[:1], None)
        if len(copies) > 1:
            places = " and ".join(copy.place for copy in copies.values())
            raise RefusedError(f"it is ambiguous which file counts: {places} differ. Keep one")
        return next(iter(copies.values()))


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

    # On some platforms each file is an upload of its own, so a header may come from any attempt.
    neighbours: Neighbours = {}
    for attempt in sorted(attempts):
        neighbours |= neighbours_of(attempts[attempt])

    submission = Submission()
    for attempt in sorted(attempts, reverse=True):
        search = Search(wanted)
        try:
            search.walk(attempts[attempt], neighbours)
            found = {path: search.choose(path) for path in search.copies if path not in submission.files}
        except RefusedError as error:
            if not any(path != ANSWERS for path in submission.files):
                return Submission(refusal=str(error))
            submission.notes.append(f"An earlier upload was left out: {error}")
            continue
        if len(found) < len(search.copies):
            submission.notes.append("Handed in more than once: the latest copy of each file counts")
        for path, copy in found.items():
            submission.files.update({**copy.headers, path: copy.data})
        included = {path.split("/")[-1].lower() for path in submission.files}
        others = [name for name in search.other_sources if re.split(r"/|: ", name)[-1].lower() not in included]
        submission.notes += [f"Not graded, as no exercise has a file of that name: {name}" for name in others[:3]]
    if set(submission.files) <= {ANSWERS}:
        submission.notes.append("No exercise file was found")
    submission.notes = list(dict.fromkeys(submission.notes))
    return submission
