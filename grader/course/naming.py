"""Who sent what: how the course platforms name the entries of a bulk download."""

from __future__ import annotations

import re
from collections import Counter
from dataclasses import dataclass, field, replace

from .archives import Entry, archive_ending, is_clutter
from .dates import read_date

# Jan Novák_123_assignsubmission_file_/cuda_blur.cu, or with the file's name in place of the folder's end
# A group has its own name and number there, and the group of those who are in none has no number.
MOODLE = re.compile(
    r"(?P<prefix>(?P<name>.*?)(?:_(?P<id>\d+))?_assignsubmission_)(?:file|onlinetext)(?P<end>_(?P<file>.*))?", re.DOTALL
)
# novakjan_LATE_123_4567_cuda_blur-1.cu, where 4567 grows with every upload
# A group's name may end in a number, as in pair_7_123_4567_. Anonymous marking gives LATE_anon_aB3dE_4567_.
CANVAS = re.compile(
    r"(?P<prefix>(?:(?P<name>.*?(?:_\d\d?(?=_LATE_|_\d{3,}_\d{3,}_))?)_)??(?P<late>LATE_|late_)?"
    r"(?P<id>anon_[A-Za-z0-9]{5}|(?<=_)[1-9]\d*)_(?:(?P<upload>[1-9]\d*)_|(?=(?:text|link)\.html$)))(?P<file>.+)",
    re.DOTALL,
)
# 123-45 - Jan Novák - Mar 5, 2026 1159 PM/cuda_blur.cu, or with " - cuda_blur.cu"
D2L = re.compile(r"(?P<id>\d+)-\d+ - (?P<name>.+?) ?- (?P<date>[^-]*?\d{4}[^-]*?)(?: - (?P<file>.+))?", re.DOTALL)

GROUP_WORD = re.compile(
    r"(group|team|pair|duo|gruppe|gruppo|groupe|grupo|grupa|groep|ryhmä|skupina|tým|dvojice|équipe|equipo|binôme)s?"
    r"(?![^\W\d])|^\W*[a-z]{0,3}[ -]?\d+\W*$",
    re.IGNORECASE,
)
CLASS_FOLDERS = ("by-exercise", "questions", "similarity")

Attempt = tuple[int, ...]  # a later one is larger


@dataclass
class Student:
    name: str
    platform: str = ""  # moodle, canvas or d2l
    platform_id: str = ""
    label: str = ""  # with the id, where the download has a namesake
    late: bool = False
    uploads: list[tuple[Attempt, Entry]] = field(default_factory=list)
    reply: str = ""  # the name under which the platform takes a feedback page back


def folder_name(label: str) -> str:
    """A harmless file name, and none that the class's own files have."""
    longest_bytes = 180
    text = re.sub(r"^[.-]|[/\\\x00-\x1f]", "_", label)
    is_taken = text.endswith((".csv", ".html", ".zip")) or text in CLASS_FOLDERS
    return text.encode()[:longest_bytes].decode(errors="ignore") + ("_" if is_taken else "")


def d2l_attempt(date: str) -> Attempt:
    """Empty for a date that cannot be read. Differing files of such attempts are then an ambiguity."""
    time = read_date(re.sub(r"(\d{4},?\s\d\d?)[:_.]?(\d\d\s?([AaPp][Mm])?)$", r"\1:\2", date))
    return tuple(time.timetuple()[:5]) if time else ()


def identify(entry: Entry) -> tuple[Student, Attempt, Entry] | None:
    """The sender of an entry of the download, and the entry under the name that the student gave it."""
    first, rest = entry.parts[0], entry.parts[1:]
    for platform, pattern in (("moodle", MOODLE), ("d2l", D2L), ("canvas", CANVAS)):
        found = pattern.fullmatch(first)
        if not found or (platform == "canvas" and rest):
            continue
        student = Student((found["name"] or "").strip() or found["id"] or first, platform, found["id"] or "")
        attempt: Attempt = d2l_attempt(found["date"]) if platform == "d2l" else ()
        if platform == "canvas":
            attempt, student.late = (int(found["upload"] or 0),), bool(found["late"])
            student.reply = found["prefix"] + "feedback.html" if found["upload"] else ""
        elif platform == "moodle":
            ending = "_" if found["file"] else f"{found['end'] or ''}/"
            student.reply = f"{found['prefix']}file{ending}feedback.html"
        else:
            student.reply = (
                first.removesuffix(found["file"]) + "feedback.html" if found["file"] else f"{first}/feedback.html"
            )
        own_parts = ((found["file"],) if found["file"] else ()) + rest
        return student, attempt, replace(entry, parts=own_parts or (first,))
    if rest and first not in ("", ".."):
        return Student(first), (), replace(entry, parts=rest)
    if not rest and archive_ending(first):
        return Student(re.sub(r"\.(tar\.)?\w+$", "", first, flags=re.IGNORECASE)), (), entry
    return None


def is_wrapper(entries: list[Entry], depth: int, own_names: set[str]) -> bool:
    """Whether all lies in one folder that holds students, as against one student's files."""
    inside = [entry for entry in entries if len(entry.parts) > depth + 1]
    tops = {entry.parts[depth] for entry in inside}
    if len(tops) != 1 or any(archive_ending(entry.name) for entry in entries if len(entry.parts) == depth + 1):
        return False
    children = {entry.parts[depth + 1] for entry in inside}
    if any(pattern.fullmatch(top) for pattern in (MOODLE, D2L) for top in tops):
        return False
    if own_names & {child.lower() for child in children}:
        return False
    is_named = any(pattern.fullmatch(child) for pattern in (MOODLE, D2L, CANVAS) for child in children)
    return len(children) > 1 or is_named or is_wrapper(inside, depth + 1, own_names)


def sort_by_student(entries: list[Entry], own_names: set[str]) -> tuple[list[Student], list[str]]:
    """Returns the students, and the entries that belong to nobody. `own_names` occur only within a submission."""
    strays = [entry.name for entry in entries if entry.parts[0] in ("", "..")]
    entries = [entry for entry in entries if entry.parts[0] not in ("", "..") and not is_clutter(entry.parts)]
    entries = [replace(entry, origin=entry.name) for entry in entries]
    depth = 0
    while is_wrapper([entry for entry in entries if len(entry.parts) > depth], depth, own_names):
        depth += 1

    students: dict[tuple[str, str], Student] = {}
    for entry in entries:
        found = identify(replace(entry, parts=entry.parts[depth:])) if len(entry.parts) > depth else None
        if found:
            sender, attempt, own_entry = found
            student = students.setdefault((sender.platform, sender.platform_id or sender.name), sender)
            student.late |= sender.late
            is_latest = all(attempt >= other for other, _ in student.uploads)
            student.reply = sender.reply if sender.reply and (is_latest or not student.reply) else student.reply
            student.uploads.append((attempt, own_entry))
        elif entry.parts[-1] != "index.html":  # D2L's table of contents
            strays.append(entry.name)
    namesakes = Counter(student.name for student in students.values())
    for student in students.values():
        student.label = student.name + f" ({student.platform_id})" * (namesakes[student.name] > 1)
    return sorted(students.values(), key=lambda student: (student.label.casefold(), student.label)), strays
