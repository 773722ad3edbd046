"""Who is who. Every sender of a download and every row of a roster is a mention, and this sorts them into people.

A doubt makes two people of one, and never one of two.
"""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass, field
from itertools import combinations

from .history import Run, Upload
from .naming import GROUP_WORD
from .sheets import plain, words_of

SameAssignment = Callable[[Run, Run], bool]


@dataclass(eq=False)
class Mention:
    run: Run
    name: str
    platform: str
    id: str
    upload: Upload | None = None  # None for a roster's row
    lasting: dict[str, str] = field(default_factory=dict)  # what no two people share, such as an e-mail address
    row: Mention | None = None  # the sender's, in a roster
    members: list[Mention] = field(default_factory=list)  # of a group
    time: str = ""  # of the upload, by a worksheet
    newest: str = ""  # of the sender's last upload, by any worksheet
    extension: str = ""

    @property
    def key(self) -> str:
        """It holds nothing that a later run could change."""
        own = self.upload or self
        return f"{self.run.number}:{own.platform}:{own.id}:{own.name}"

    @property
    def home(self) -> str:
        return self.lasting.get("home", "")

    @property
    def sent(self) -> str:
        return max([self.time, *(one.time for one in self.upload.versions.values())]) if self.upload else ""


def grouped(mentions: list[Mention], keys: Callable[[Mention], Iterable[Hashable]]) -> list[list[Mention]]:
    found = defaultdict(list)
    for mention in mentions:
        for key in keys(mention):
            found[key].append(mention)
    return list(found.values())


def are_namesakes(mentions: list[Mention], is_same_assignment: SameAssignment) -> bool:
    """Whether something tells two of them apart. In one assignment, Moodle has one number for each."""
    kinds = Counter(kind for kind, _ in {fact for one in mentions for fact in one.lasting.items()})
    numbered = {(one.run.number, one.id): one for one in mentions if one.platform == "moodle"}.values()
    folders = Counter(one.run.number for one in mentions if one.upload and not one.platform)
    return max([*kinds.values(), *folders.values(), 0]) > 1 or any(
        a.id != b.id and (a.run is b.run or is_same_assignment(a.run, b.run)) for a, b in combinations(numbered, 2)
    )


def sort_into_people(mentions: list[Mention], is_same_assignment: SameAssignment) -> list[list[Mention]]:
    """In the order of their first mentions."""
    people = {one: [one] for one in mentions}

    def join(some: Iterable[Mention], unless_namesakes: bool = False) -> None:
        parts = list({id(people[one]): people[one] for one in some}.values())
        everyone = [one for part in parts for one in part]
        if len(parts) > 1 and not (unless_namesakes and are_namesakes(everyone, is_same_assignment)):
            people.update(dict.fromkeys(everyone, everyone))

    def names(one: Mention) -> list[tuple[str, str]]:
        """A folder may bear a label of grades.csv, as in "Bo Li (2)"."""
        label = None if one.platform else re.fullmatch(r"(.+) \((\w+)\)", one.name)
        return [(plain(label[1]), label[2]) if label else (plain(one.name), one.id or one.name)]

    for one in mentions:
        join([one, one.row or one])
    for some in grouped(mentions, lambda one: one.lasting.items()):
        join(some)
    persons = [one for one in mentions if not one.members]
    for some in grouped(persons, names):
        join(some, unless_namesakes=True)
    for some in grouped(persons, lambda one: [one.id] if one.platform == "moodle" else []):
        for a, b in combinations(some, 2):  # a changed name
            if people[a] is not people[b] and is_same_assignment(a.run, b.run) and not GROUP_WORD.search(a.name):
                join([a, b] if words_of(a.name) & words_of(b.name) else [], unless_namesakes=True)
    for some in grouped(persons, lambda one: [plain(one.name)]):
        join(some, unless_namesakes=True)

    ordered = defaultdict(list)
    for one in mentions:
        ordered[id(people[one])].append(one)
    return list(ordered.values())
