"""From the grader's results, people's marks and the deadlines to each student's points."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path

from . import results
from .history import Mark, digest_of
from .lateness import days_late
from .overrides import UPHELD, Overrides
from .register import Enrolled, Register
from .sheets import number
from .task import Job
from .terms import ADJUSTMENT, EXTENSION, LATE, Terms
from .works import Work

REFUSED, NOT_GRADED, INCOMPLETE, ABSENT = "refused", "not graded", "incomplete", "not handed in"
IN_GROUP, UNMARKED = ROUTINE_NOTES = ("Group: ", "Still to be marked: ")
REOPENED = "An override has reopened {}, which the grader has yet to check. {}"


@dataclass
class Change:
    """A line beside the criteria: a penalty, an extension or an adjustment."""

    title: str
    points: float | None
    comment: str


@dataclass
class Part:
    """One student's standing in one exercise."""

    sender: Enrolled | None  # whose files count: the student's own, or a group's
    work: Work
    problem: str = ""  # REFUSED or NOT_GRADED
    points: dict[str, float] = field(default_factory=dict)  # by criterion
    marks: dict[str, Mark] = field(default_factory=dict)  # likewise, those that people gave
    changes: list[Change] = field(default_factory=list)
    missing: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    stale: list[str] = field(default_factory=list)  # marked before the work changed
    tests: dict[str, results.Json] = field(default_factory=dict)  # the grader's, once overrides have carried through
    details: results.Json = field(default_factory=dict)
    reopened: Job | None = None
    card: str = ""
    provisional: bool = False
    has_no_time: bool = False  # although there is a penalty for lateness
    graders_notes: list[str] = field(default_factory=list)
    mistakes: set[str] = field(default_factory=set)
    slow_causes: set[str] = field(default_factory=set)
    speed: float | None = None  # at the first speed level

    @property
    def total(self) -> float | None:
        return None if self.problem else total_of(sum(self.points.values()), self.changes)


def total_of(points: float, changes: list[Change]) -> float:
    return max(0.0, round(points + sum(change.points or 0 for change in changes), 4))


def adjustments(marks: list[Mark], criterion: str) -> list[Change]:
    return [Change("Adjustment", mark.points, mark.comment) for mark in marks if mark.criterion == criterion]


@dataclass
class Row:
    """What the class-wide reports need of one student, for the term or for some exercises."""

    student: Enrolled
    status: str = ABSENT
    total: float | None = None
    notes: list[str] = field(default_factory=list)
    points: dict[str, float] = field(default_factory=dict)  # by criterion
    provisional: bool = False
    missing: list[str] = field(default_factory=list)  # the criteria that await a person's mark
    remarks: list[str] = field(default_factory=list)  # what people have set or said, and penalties


@dataclass
class Standing:
    """Of a person, or of a group as a whole."""

    student: Enrolled
    parts: dict[str, Part]
    changes: list[Change]  # to the term's total

    def row(self, exercises: tuple[str, ...] | None = None) -> Row:
        """For these, or for the term."""
        parts = {name: part for name, part in self.parts.items() if not exercises or name in exercises}
        row, changes = Row(self.student), [] if exercises else self.changes
        for name, part in parts.items():
            row.points |= part.points
            row.missing += part.missing
            row.notes += part.notes
            row.provisional |= part.provisional
            row.remarks += [remark(mark.criterion, mark.points, mark.comment) for mark in part.marks.values()]
            row.remarks += [remark(f"{name}, {one.title.lower()}", one.points, one.comment) for one in part.changes]
        row.remarks += [remark(one.title, one.points, one.comment) for one in changes]
        if row.missing:
            row.notes.append(UNMARKED + ", ".join(row.missing))
        row.notes = list(dict.fromkeys(row.notes))

        if failed := next((part for part in parts.values() if part.problem), None):
            row.status = failed.problem
            row.notes.sort(key=lambda note: note != failed.notes[0])
        elif parts or changes:
            row.total = total_of(sum(part.total or 0 for part in parts.values()), changes)
            row.status = INCOMPLETE if row.missing else "provisional" if row.provisional else "graded"
        return row


def remark(what: str, points: float | None, comment: str) -> str:
    return f"{what}: " + ". ".join(filter(None, [number(points), comment]))


def take_tests(part: Part, given: dict[str, float]) -> None:
    for name, test in part.tests.items():
        extra = test["extra_data"]
        if extra["verdict"] != "not run":
            part.points[name] = test["score"]
        is_open = extra["verdict"] == "not run" and test["max_score"] > 0
        part.provisional |= (is_open or results.is_untraced(test)) and name not in given
        part.mistakes |= set(extra["mistakes"])
        if "slowness" in extra:
            part.slow_causes.add(extra["slowness"]["cause"])
        if "speed" in extra and part.speed is None:
            part.speed = extra["speed"]["ratio"]


def take_lateness(part: Part, exercise: str, terms: Terms, work: Work, marks: dict[str, Mark]) -> None:
    extension, by_hand = marks.get(f"{exercise}/{EXTENSION}"), marks.get(f"{exercise}/{LATE}")
    days, reason = days_late(terms, work, extension, by_hand)
    percent = min(100, days * terms.late_penalty)
    penalty = round(sum(part.points.values()) * percent / 100, 2)
    words = [
        reason,
        f"That costs {percent:g}%." if percent else "",
        *(one.comment for one in (extension, by_hand) if one),
    ]
    if any(words):
        part.changes.append(Change("Deadline", -penalty if percent else None, " ".join(filter(None, words))))
    if days or (work.late and not terms.deadline):
        part.notes.append(f"{exercise}: {reason.rstrip('.')}" if days else "Handed in late")
    part.has_no_time = bool(terms.late_penalty and work.is_undated and not by_hand)


class Tally:
    def __init__(self, register: Register) -> None:
        self.register = register
        self.marks: dict[Enrolled, list[Mark]] = defaultdict(list)
        for mark in register.history.marks:
            self.marks[register.by_key[mark.student]].append(mark)

    def has_overrides(self, student: Enrolled) -> bool:
        by_grader = {one.id for terms in self.register.terms.values() for one in terms.criteria if not one.by_person}
        return any(mark.criterion in by_grader for mark in self.marks[student])

    def job(self, work: Work, exercise: str, overrides: Overrides | None = None) -> Job:
        history, fingerprint = self.register.history, self.register.fingerprint(work, exercise)
        if overrides:
            fingerprint = digest_of(fingerprint, sorted(overrides.won), sorted(overrides.lost))
        files = {path: str(history.path(name)) for path, name in work.files.items()}
        return Job(exercise, files, str(results.place_of(history.state, fingerprint)))

    def standing(self, student: Enrolled) -> Standing:
        parts, groups = {}, {}
        for exercise, terms in self.register.terms.items():
            sender, marks = student.sender(exercise), self.marks[student]
            if sender and sender is not student:
                marks, groups[sender] = self.marks[sender] + marks, self.marks[sender]
            marks = [mark for mark in marks if mark.criterion.startswith(exercise + "/")]
            if sender or any(mark.points is not None and mark.name not in (EXTENSION, LATE) for mark in marks):
                parts[exercise] = self.part(exercise, terms, student, sender, marks)
                parts[exercise].notes += [IN_GROUP + sender.label] if sender and sender is not student else []
        shared = [mark for marks in groups.values() for mark in marks]
        return Standing(student, parts, adjustments(shared + self.marks[student], ADJUSTMENT))

    def take_results(self, part: Part, exercise: str, given: dict[str, float]) -> None:
        terms, place = self.register.terms[exercise], Path(self.job(part.work, exercise).place)
        details = results.details_of(outcome := results.load(place), exercise)
        if details["fault"]:
            part.problem, part.notes = NOT_GRADED, [details["fault"]]
            return
        overrides, regraded = Overrides(terms, results.tests_of(outcome, exercise), given), {}
        if overrides.reopened:
            part.reopened = self.job(part.work, exercise, overrides)
            again = results.load(Path(part.reopened.place))
            part.reopened.rubric = overrides.rubric(terms.rubric, exercise) if results.is_outstanding(again) else ""
            regraded = results.tests_of(again, exercise)
            if results.fault_of(again) or regraded[f"{exercise}/{UPHELD}"]["extra_data"]["verdict"] != "passed":
                regraded = {}
        part.tests, part.details, part.card = overrides.settled(regraded), details | {"place": place}, details["card"]
        if waiting := sorted(overrides.reopened - set(regraded)):
            part.problem, part.notes = NOT_GRADED, [REOPENED.format(", ".join(waiting), results.fault_of(again))]
        part.graders_notes = details["notes"] if part.card else []
        part.notes += details["flags"]
        take_tests(part, given)

    def part(self, exercise: str, terms: Terms, student: Enrolled, sender: Enrolled | None, marks: list[Mark]) -> Part:
        """Of two marks for one criterion, the later counts: a member's own goes before the group's."""
        part = Part(sender, work := sender.works[exercise] if sender else Work())
        latest = {mark.criterion: mark for mark in marks if mark.points is None and not mark.until}
        latest |= {mark.criterion: mark for mark in marks if mark.points is not None or mark.until}
        part.marks = {one.id: latest[one.id] for one in terms.criteria if one.id in latest}
        given = {name: mark.points for name, mark in part.marks.items() if mark.points is not None}
        if work.refusal and not work.edited:
            part.problem, part.notes = REFUSED, [work.refusal]
        elif sender:
            self.take_results(part, exercise, given)
            if work.refusal:
                part.notes.append(f"The latest upload was refused, so the earlier one counts: {work.refusal}")
        part.notes += work.notes
        if all(criterion.id in given for criterion in terms.criteria if not criterion.by_person):
            part.problem = ""
        part.stale = [name for name in given if part.marks[name].work != self.register.version(student, name)]
        part.notes += [f"The work has changed since {name} was marked" for name in part.stale]
        for criterion in terms.criteria:
            if criterion.id in given:
                part.points[criterion.id] = min(given[criterion.id], criterion.points)
            is_open = (
                criterion.by_person and criterion.id not in given and (work.edited or work.answers or work.documents)
            )
            part.missing += [criterion.id] if is_open or criterion.id in part.stale else []
        if work.edited or given:
            take_lateness(part, exercise, terms, work, latest)
        part.changes += adjustments(marks, f"{exercise}/{ADJUSTMENT}")
        return part
