"""Reads the sheet that MARKS= names, as it was typed."""

from __future__ import annotations

import csv
import re
import sys
from dataclasses import dataclass
from pathlib import Path

from .sheets import key_of, read_sheet, unguarded
from .storage import text_of

COLUMNS = ["student", "criterion", "points", "comment"]
VERSION = r"v[0-9a-f]{8}"
SPLIT = 'a comma seems to have split a cell. Put quotes around it, as in "1,5"'
ASTRAY = "points seem to stand in the wrong column. Give the points first, and then the comment"
# What a spreadsheet that expects semicolons makes of a row: one cell, and beside it what was typed.
IN_ONE_CELL = re.compile(rf"(.*?),([\w-]+/[\w-]+|adjustment),(.*?,{VERSION}|,(?=;)|[^;]*)((?:;.*)?)", re.DOTALL)


@dataclass
class SheetRow:
    student: str
    criterion: str
    points: str
    comment: str
    work: str | None = None  # the version that the row was written for. Empty where it was cleared
    problem: str = ""


def is_header(row: list[str]) -> bool:
    return set(COLUMNS[:3]) <= set(map(key_of, row))


def is_one_column(row: list[str]) -> bool:
    return bool(row) and row[0].startswith(",".join(COLUMNS))


def from_one_column(cells: list[str]) -> list[str]:
    """The row's cells. What was typed beside it replaces the points and the comment."""
    found = IN_ONE_CELL.fullmatch(";".join(cell.replace(";", "\0") if at else cell for at, cell in enumerate(cells)))
    if not found:
        return cells
    points, comment, *rest = [*next(csv.reader([found[3].replace("\0", ";")]), []), "", ""]
    beside = [cell.replace("\0", ";").strip() for cell in found[4].split(";")[1:]] + [""] * 3
    if not beside[0] and re.match(r"[-+]?\d|until", beside[1]):
        del beside[0]
    student = next(csv.reader([found[1]]))[0] if found[1].startswith('"') else found[1]
    return [student, found[2], beside[0] or points, beside[1] or comment, *rest[:1], *rest[1:], *beside[2:]]


class Sheet:
    def __init__(self, path: Path) -> None:
        self.path, self.data = path, path.read_bytes()
        self.rows: dict[int, SheetRow] = {}  # by the number that a spreadsheet shows
        typed_beside = rf"(?m)^\"?{','.join(COLUMNS)}[^\n;]*;|,{VERSION}\"?;|,,\"?;"
        is_mixed = re.search(typed_beside, text := text_of(self.data)) and ",".join(COLUMNS) in text
        lacking = f"needs a row that names the columns: {', '.join(COLUMNS)}."
        how = (is_one_column, lacking, ";") if is_mixed else (is_header, lacking, ",;\t|")
        table, start, self.delimiter = read_sheet(self.data, str(path), *how)
        names = table[start][0].split(",") if is_mixed else table[start]
        # The class's own sheet says, in the heading of `work`, which run's marks it was written with.
        revisions = [found[1] for name in names if (found := re.match(r"work ?\(run (\d+)\)", name.strip().lower()))]
        self.revision = int(revisions[0]) if revisions else sys.maxsize
        header = [re.sub(r"(?<=^comment)s$|(?<=^work)run\d+$", "", key_of(name)) for name in names]
        width = max(at + 1 for at, name in enumerate(header) if name)
        for at, typed in enumerate(table[start + 1 :], start + 2):
            cells = from_one_column(typed) if is_mixed else typed
            named = {name: unguarded(cell.strip()) for name, cell in reversed(list(zip(header, cells)))}
            student, criterion, points, comment = (named.get(name, "") for name in COLUMNS)
            if not (student or criterion or points or comment) or is_header(cells):
                continue
            row = self.rows[at] = SheetRow(
                student, criterion, points, comment, named.get("work") if revisions else None
            )
            is_cut = self.delimiter == "," and points.lstrip("-").isdigit() and re.fullmatch(r"\d\d?", comment)
            if is_cut or "".join(cells[width:]).strip() or (row.work and not re.fullmatch(VERSION, row.work)):
                row.problem = SPLIT if self.delimiter == "," else ASTRAY
            elif not points and re.match(r"[;\s]*[-+]?\d+([.,]\d+)?\s*(;|$)", comment):
                row.problem = ASTRAY
