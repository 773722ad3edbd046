"""From the grader's results, people's marks and the deadlines to each student's points."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass, field, replace
from pathlib import Path

from . import results
from .answers import stored_chapter
from .lateness import days_late
from .marks import Mark
from .register import Enrolled, Register, Work
from .results import Row
from .sheets import number
from .terms import ADJUSTMENT, EXTENSION, LATE, Terms

REFUSED, NOT_GRADED, INCOMPLETE, ABSENT = "refused", "not graded", "incomplete", "not handed in"
IN_GROUP, UNMARKED = ROUTINE_NOTES = ("Group: ", "Still to be marked: ")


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
    problem: str = ""  # REFUSED or NOT_GRADED
    points: dict[str, float] = field(default_factory=dict)  # by criterion
    marks: dict[str, Mark] = field(default_factory=dict)  # likewise, those that people gave
    changes: list[Change] = field(default_factory=list)
    missing: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    is_by_grader: bool = False  # whether its results count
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
class Standing:
    """Of a person, or of a group as a whole."""

    records: list[Enrolled]  # all that are this person's. The last one names them
    parts: dict[str, Part]
    changes: list[Change]  # to the term's total
    is_listed: bool  # false for a group, once its members have its marks

    @property
    def student(self) -> Enrolled:
        return self.records[-1]

    def row(self, assignment: list[str], only_that: bool = False) -> Row:
        """With the id that the student has in the platform's assignment for these exercises."""
        parts = {name: part for name, part in self.parts.items() if name in assignment or not only_that}
        changes = [] if only_that else self.changes
        works = (record.works[name] for record in reversed(self.records) for name in assignment if name in record.works)
        own_id = next((work.sender_id for work in works if work.sender_id), self.student.platform_id)
        row = Row(replace(self.student, platform_id=own_id), ABSENT, None, "", [])
        row.listed_ids = [one for record in self.records for one in record.listed_ids]
        if self.student.is_group or self.student.maybe_group:
            row.held_back = "seems to be a group, whose members are not known"
        elif own_id.startswith("anon_"):
            row.held_back = "anonymous"
        for name, part in parts.items():
            row.points |= part.points
            row.missing += part.missing
            row.notes += part.notes
            row.provisional |= part.provisional
            row.card = part.card or row.card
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


def take_results(part: Part, outcome: results.Json, exercise: str) -> None:
    details = results.details_of(outcome, exercise)
    part.is_by_grader, part.card, part.provisional = True, details["card"], details["provisional"]
    part.graders_notes = details["notes"] if part.card else []
    part.notes += details["flags"]
    for test in results.tests_of(outcome, exercise):
        extra = test["extra_data"]
        if extra["verdict"] != "not run":
            part.points[test["name"]] = test["score"]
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
    part.has_no_time = bool(terms.late_penalty and not (work.time or by_hand)) and (work.late or not work.attempt)


class Tally:
    def __init__(self, out: Path, register: Register, marks: list[Mark]) -> None:
        self.out, self.register = out, register
        self.marks: dict[str, list[Mark]] = defaultdict(list)
        for mark in marks:
            self.marks[mark.student].append(mark)
        self.groups: dict[tuple[str, str], list[Enrolled]] = defaultdict(list)  # by a member's folder and exercise
        for student in register.students:
            for exercise, work in student.works.items():
                for member in work.members:
                    self.groups[member, exercise].append(student)

    def standings(self) -> list[Standing]:
        people = defaultdict(list)
        for student in self.register.students:
            people[student.identity].append(student)
        return sorted(map(self.standing, people.values()), key=lambda standing: standing.student.label.casefold())

    def standing(self, records: list[Enrolled]) -> Standing:
        own = [mark for record in records for mark in self.marks[record.folder]]
        parts, groups = {}, {}
        for exercise, terms in self.register.terms.items():
            senders = [record for record in records if exercise in record.works]
            senders += [group for record in records for group in self.groups.get((record.folder, exercise), [])]
            sender = max(senders, key=lambda one: rank(one.works[exercise]), default=None)
            marks = own
            if sender and all(sender is not record for record in records):
                groups[sender.folder] = sender
                marks = self.marks[sender.folder] + own
            marks = [mark for mark in marks if mark.criterion.startswith(exercise + "/")]
            if sender or any(mark.points is not None and mark.name not in (EXTENSION, LATE) for mark in marks):
                parts[exercise] = self.part(exercise, terms, sender, marks)
                if sender and sender.folder in groups:
                    parts[exercise].notes.append(IN_GROUP + sender.label)
        shared = [mark for folder in groups for mark in self.marks[folder]]
        works = [records[-1].works[name] for name in parts if name in records[-1].works]
        is_listed = not records[-1].is_group or any(not work.members for work in works)
        return Standing(records, parts, adjustments(shared + own, ADJUSTMENT), is_listed)

    def part(self, exercise: str, terms: Terms, sender: Enrolled | None, marks: list[Mark]) -> Part:
        """Of two marks for one criterion, the later counts: a member's own goes before the group's."""
        part, work = Part(sender), sender.works[exercise] if sender else Work()
        latest = {mark.criterion: mark for mark in marks if mark.points is None and not mark.until}
        latest |= {mark.criterion: mark for mark in marks if mark.points is not None or mark.until}
        part.marks = {one.id: latest[one.id] for one in terms.criteria if one.id in latest}
        given = {name: mark.points for name, mark in part.marks.items() if mark.points is not None}
        has_work = False
        if sender:
            folder = self.out / sender.folder
            outcome = results.load(folder)
            fault = results.fault_in(outcome, exercise, work.fingerprint)
            if work.refusal and not work.edited:
                part.problem, part.notes = REFUSED, [work.refusal]
            elif fault:
                part.problem, part.notes = NOT_GRADED, [fault]
            else:
                take_results(part, outcome, exercise)
                if work.refusal:
                    part.notes.insert(0, f"The latest upload was refused, so the earlier one counts: {work.refusal}")
            part.notes += work.notes
            has_work = (
                work.edited or bool(stored_chapter(folder, exercise)) or (folder / "submission/documents").exists()
            )
        if all(criterion.id in given for criterion in terms.criteria if not criterion.by_person):
            part.problem = ""
        for criterion in terms.criteria:
            if criterion.id in given:
                part.points[criterion.id] = min(given[criterion.id], criterion.points)
            elif criterion.by_person and has_work:
                part.missing.append(criterion.id)
        if work.edited or given:
            take_lateness(part, exercise, terms, work, latest)
        part.changes += adjustments(marks, f"{exercise}/{ADJUSTMENT}")
        return part


def rank(work: Work) -> tuple[bool, int]:
    return (work.edited or bool(work.refusal), work.order)
