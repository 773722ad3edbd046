"""Reads what ROSTER= names: Moodle's grading worksheet, an export from Canvas or D2L, or a sheet of git logins."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from dataclasses import dataclass, field

from .dates import read_date, spell
from .sheets import Table, key_of, read_number, read_sheet, unguarded, whole_number, words_of
from .storage import InputError

D2L_COLUMNS = ("OrgDefinedId", "Username", "Last Name", "First Name")
LOGIN_COLUMNS = (
    "githubusername",
    "gitlabusername",
    "githublogin",
    "gitlablogin",
    "github",
    "gitlab",
    "login",
    "username",
)
NAME_COLUMNS = ("name", "fullname", "student", "identifier")
PARTICIPANT = re.compile(r"\s*([^\d,;\t|]+?)\s*(\d+)\s*")
DATE_ALONE = re.compile(r"(?!.*(: | - )).*\d{4}.*\d[:.h]\d\d.*|\d+[/.]\d+[/.]\d+ .*")
NO_ROSTER = (
    "is no roster. It must be Moodle's grading worksheet; Canvas's export of the gradebook or of a group set; "
    "D2L's export of grades, with the columns Last Name, First Name, and OrgDefinedId or Username; "
    "or, for git, GitHub Classroom's roster or a sheet with the columns name and login."
)


@dataclass(eq=False)
class Person:
    name: str
    id: str
    cells: list[str]  # the whole row, or those of D2L_COLUMNS
    lasting: dict[str, str]  # as a Mention's
    groups: list[str] = field(default_factory=list)  # the cells that may name the person's group
    time: str = ""
    extension: str = ""


@dataclass
class Worksheet:
    """Where things stand in Moodle's worksheet."""

    header: list[str]
    grade: int
    most: int | None
    comment: int | None
    is_blind: bool
    unread: list[str]  # dates that cannot be read


class Roster:
    def __init__(self, platform: str, people: list[Person], worksheet: Worksheet | None = None) -> None:
        self.platform, self.people, self.worksheet = platform, people, worksheet
        self.newest = max((person.time for person in people), default="")
        self.by_id = {person.id: person for person in people}
        self.by_group: dict[str, list[Person]] = defaultdict(list)
        uses = Counter(fact for person in people for fact in person.lasting.items())
        for person in people:  # what two rows share tells nobody apart
            person.lasting = {kind: one for kind, one in person.lasting.items() if one and uses[kind, one] == 1}
            for group in {key_of(cell) for cell in person.groups} - {""}:
                self.by_group[group].append(person)
        self.logins = {person.lasting.get("git", "") for person in people} - {""}
        self.logins |= {
            "-".join(one.lower().split()) for person in people for one in person.groups if platform == "git"
        }

    def behind(self, platform: str, name: str, sender_id: str) -> tuple[list[Person], bool]:
        """The people who stand behind a sender, and whether they are a group."""
        person, members = self.by_id.get(sender_id), self.by_group.get(key_of(name), [])
        if platform != self.platform or platform == "d2l":
            return [], False
        if not self.worksheet:  # Canvas gives a group the id of one member
            return (members if platform == "git" or person in members else []), True
        # A number of Moodle's may be a group's, so the name must agree too.
        is_alike = person and (key_of(name) == key_of(person.name) or words_of(name) >= words_of(person.name))
        return (
            ([person], False) if person and (is_alike or (self.worksheet.is_blind and not members)) else (members, True)
        )


def platform_of(row: list[str]) -> str:
    keys = set(map(key_of, row))
    if {"lastname", "firstname"} <= keys and keys & {"orgdefinedid", "username"}:
        return "d2l"
    has_login = keys & set(LOGIN_COLUMNS)
    if {"name", "canvasuserid"} <= keys or ({"student", "id"} <= keys and "total" not in keys and not has_login):
        return "canvas"
    if has_login and keys & {*NAME_COLUMNS, "lastname"} and "maximumgrade" not in keys:
        return "git"
    cells = [cell for cell in row if cell.strip()]
    return "moodle" if len(row) >= 4 and len(cells) >= 2 and PARTICIPANT.fullmatch(cells[0]) else ""


def listed_people(table: Table, start: int, platform: str, path: str) -> list[Person]:
    people, header = {}, list(map(key_of, table[start]))
    for at, cells in enumerate(table[start + 1 :], start + 2):
        row = {key: unguarded(cell.strip()) for key, cell in zip(header, cells)}

        def cell(*keys: str, row: dict[str, str] = row) -> str:
            return next(filter(None, map(row.get, keys)), "")

        own = [cell(key_of(name)) for name in D2L_COLUMNS]
        login = whole_number(cell(*LOGIN_COLUMNS, "sisloginid", "loginid")).lstrip("#@").lower()
        name = f"{own[3]} {own[2]}".strip() or cell(*NAME_COLUMNS) or login
        number = whole_number(cell("identifier", "canvasuserid", "id") if platform != "d2l" else "")
        if not name or platform_of(cells) == platform or (platform == "canvas" and not number):
            continue
        if platform == "canvas" and not number.isdigit():
            raise InputError(f"{path}, row {at}: '{number}' is no id of Canvas's. Export the file again.")
        lasting = {"git": login, "canvas" if platform == "canvas" else "identifier": number}
        people[name, number, login, own[0]] = Person(
            name, number or login, own, lasting, [cell("groupname", "group", "team")]
        )
    logins = Counter(login for _, _, login, _ in people if login and platform == "git")
    if twice := [login for login, count in logins.items() if count > 1]:
        raise InputError(f"{path} gives the login {twice[0]} to two people.")
    return list(people.values())


def find_grade(columns: Table) -> int | None:
    """In any language, the grade is followed by the highest grade, which is the same for all, and that by a word."""
    for at in reversed(range(1, len(columns) - 2)):
        grades, most, after = columns[at : at + 3]
        are_grades = all(not cell or read_number(cell) is not None for cell in grades)
        if (
            are_grades
            and len(set(most)) == 1
            and read_number(most[0])
            and all(read_number(cell) is None for cell in after)
        ):
            return at
    return None


def moodle_roster(path: str, table: Table, start: int) -> Roster:
    header = next((row for row in reversed(table[:start]) if "".join(row).strip()), [])
    left = next(at for at, cell in enumerate(table[start]) if cell.strip())
    header = header[left : max((at + 1 for at, cell in enumerate(header) if cell.strip()), default=0)]
    listed = [row[left:] for row in table[start:] if row[left:] and PARTICIPANT.fullmatch(row[left])]
    rows = [(row + [""] * len(header))[: len(header)] for row in listed]
    columns = [[cell.strip() for cell in column] for column in zip(*rows)]
    english = {key_of(name): at for at, name in enumerate(header)}
    grade = english.get("grade", find_grade(columns))
    if grade is None:
        raise InputError(f"{path}: the grade's column cannot be found. Moodle's assignment must be graded in points.")

    def all_are(column: list[str], pattern: str) -> bool:
        return all(re.fullmatch(pattern, cell, re.DOTALL) for cell in column)

    dated = [at for at in range(grade + 2, len(header)) if all_are(columns[at], r"-?|.{0,40}\d{4}.{1,30}")]
    changed = [at for at in dated if any(columns[at])]
    time = english.get("lastmodifiedsubmission", changed[0] if len(changed) > 1 and "grade" not in english else None)
    comment = english.get("feedbackcomments", changed[-1] + 1 if changed and "grade" not in english else None)
    email = next((at for at in range(1, grade) if all_are(columns[at], r"(\S+@\S+)?") and any(columns[at])), None)
    is_blind = "fullname" not in english if "grade" in english else grade < 3 or 2 * len(set(columns[1])) <= len(rows)
    rest = [at for at in range(1 if is_blind else 2, grade) if at != email]
    group_columns = [english["group"]] if "group" in english else [] if "grade" in english else rest
    # With overrides, three dates follow the status: allowed from, due and cut-off. Only the second extends.
    dates = [at for at in rest if any(map(DATE_ALONE.fullmatch, columns[at]))]
    texts = [at for at in rest if at not in dates and all(cell.strip("-") for cell in columns[at])]
    status = max((at for at in texts if dates and at < dates[0]), default=None)
    extending = [english[key] for key in ("status", "duedate") if key in english]
    extending = extending or (rest if status is None else [status, status + 2])

    people, unread = [], []

    def date_in(cell: str, is_date: bool) -> str:
        date = spell(read_date(cell))
        unread.extend([cell] if not date and re.search(r"\d" if is_date else r"\d[:.h]\d\d\b", cell) else [])
        return date

    for row in rows:
        word, number = PARTICIPANT.findall(row[0])[0]
        name, address = word if is_blind else unguarded(row[1].strip()), "" if email is None else row[email]
        people.append(Person(name, number, row, {"email": address.strip().lower()}, [row[at] for at in group_columns]))
        people[-1].time = "" if time is None else date_in(row[time], True)
        people[-1].extension = max((date_in(row[at], False) for at in extending), default="")
    most = grade + 1 if grade + 1 < len(header) and read_number(rows[0][grade + 1]) else None
    comment = comment if comment is not None and comment < len(header) else None
    people = list({person.id: person for person in people}.values())
    return Roster("moodle", people, Worksheet(header, grade, most, comment, is_blind, unread))


def read_roster(data: bytes, path: str) -> Roster:
    """Also after a spreadsheet has saved it."""
    table, start, _ = read_sheet(data, path, lambda row: bool(platform_of(row)), NO_ROSTER)
    platform = platform_of(table[start])
    if platform == "moodle":
        return moodle_roster(path, table, start)
    return Roster(platform, listed_people(table, start, platform, path))
