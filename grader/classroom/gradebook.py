"""grades.csv, and the file that the course platform imports."""

from __future__ import annotations

import csv
import io
import unicodedata
from collections import Counter
from pathlib import Path

from .results import Row
from .storage import InputError, write_whole

Table = list[list[str]]
Roster = dict[tuple[str, ...], list[dict[str, str]]]  # by the words of the name
D2L_KEYS = ("OrgDefinedId", "Username")


def as_text(text: str) -> str:
    """A spreadsheet would run a cell that starts like a formula."""
    line = " ".join(text.split())
    return "'" + line if line.startswith(("=", "+", "-", "@")) else line


def number(value: float | None) -> str:
    return "" if value is None else f"{value:g}"


def write_csv(path: Path, table: Table) -> None:
    text = io.StringIO()
    csv.writer(text).writerows([as_text(cell) for cell in line] for line in table)
    write_whole(path, text.getvalue())


def write_grades(out: Path, rows: list[Row]) -> None:
    criteria = list(dict.fromkeys(name for row in rows for name in row.maxima))
    table = [["student", "total", "status", "id", *criteria, "notes"]]
    for row in rows:
        points = [number(row.points.get(name)) for name in criteria]
        table.append(
            [row.student.label, number(row.total), row.status, row.student.platform_id, *points, "; ".join(row.notes)]
        )
    write_csv(out / "grades.csv", table)


def name_words(name: str) -> tuple[str, ...]:
    return tuple(sorted(unicodedata.normalize("NFC", name).casefold().replace(",", " ").split()))


def column_key(name: str) -> str:
    return "".join(filter(str.isalpha, name.casefold()))


def read_roster(path: str) -> Roster:
    """A grade export from D2L, also after a spreadsheet has saved it."""
    try:
        lines = Path(path).read_text(encoding="utf-8-sig").split("\n")
    except UnicodeDecodeError as error:
        raise InputError(f"{path} is not UTF-8. Save it as 'CSV UTF-8'.") from error
    columns = {column_key(name): name for name in ("Last Name", "First Name", *D2L_KEYS)}
    start = next((at for at, line in enumerate(lines) if "lastname" in column_key(line)), 0)
    records = csv.reader(lines[start:], delimiter=max(",;\t|", key=lines[start].count), skipinitialspace=True)
    header = [columns.get(column_key(cell), "") for cell in next(records, [])]
    if not {"Last Name", "First Name"} <= set(header) or not set(D2L_KEYS) & set(header):
        raise InputError(
            f"{path} needs the columns Last Name, First Name, and OrgDefinedId or Username. "
            "Export the grades from D2L with those."
        )
    roster: Roster = {}
    for record in records:
        person = dict.fromkeys(columns.values(), "") | {
            name: cell.strip() for name, cell in zip(header, record) if name
        }
        namesakes = roster.setdefault(name_words(f"{person['First Name']} {person['Last Name']}"), [])
        if person not in namesakes:
            namesakes.append(person)
    return roster


def d2l_table(rows: list[Row], item: str, roster: Roster, notes: list[str]) -> Table:
    """D2L imports by username or institutional number, and its download has neither."""
    table = [[*D2L_KEYS, "Last Name", "First Name", f"{item} Points Grade", "End-of-Line Indicator"]]
    namesakes = Counter(name_words(row.student.name) for row in rows)
    unmatched = []
    for row in rows:
        words = name_words(row.student.name)
        people = roster.get(words, [])
        if len(people) == 1 and namesakes[words] == 1:
            cells = [people[0][column] for column in table[0][:4]]
        else:
            cells = ["", "", row.student.label, ""]
            unmatched.append(row.student.label)
        if row.total is not None:
            table.append([*cells, number(row.total), "#"])
    if not roster:
        notes.append(
            "The D2L import file lacks usernames. Run again with ROSTER=<a grade export from D2L>; nothing is regraded."
        )
    elif unmatched:
        notes.append(
            f"The roster has no single match for {', '.join(unmatched)}. Fill in their usernames in the import file."
        )
    return table


def write_imports(out: Path, rows: list[Row], item: str, roster: Roster, notes: list[str]) -> list[str]:
    """Students without a mark are left out, so that an import cannot give them zero. Returns the files' names."""
    written = []
    for platform in sorted({row.student.platform for row in rows} - {""}):
        own = [row for row in rows if row.student.platform == platform]
        marked = [(row.student, number(row.total)) for row in own if row.total is not None]
        if platform == "moodle":
            table = [["Identifier", "Full name", "Grade", "Last modified (grade)"]]
            table += [[f"Participant {student.platform_id}", student.name, total, ""] for student, total in marked]
        elif platform == "canvas":
            table = [["Student", "ID", "SIS User ID", "SIS Login ID", "Section", item]]
            table += [[student.name, student.platform_id, "", "", "", total] for student, total in marked]
        else:
            table = d2l_table(own, item, roster, notes)
        provisional = out / f"import-{platform}-provisional.csv"
        provisional.unlink(missing_ok=True)
        path = provisional if any(row.status == "provisional" for row in own) else out / f"import-{platform}.csv"
        write_csv(path, table)
        written.append(path.name)
    return written
