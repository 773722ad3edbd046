"""grades.csv, and the list of what a run has changed in it."""

from __future__ import annotations

from contextlib import suppress
from itertools import chain
from pathlib import Path

from .sheets import Table, as_text, number, read_number, read_sheet, write_csv
from .storage import InputError
from .tally import Row, Standing
from .terms import Terms

GRADES, CHANGES = "grades.csv", "changes.csv"


def grades_table(standings: list[Standing], rows: list[Row], terms: dict[str, Terms]) -> Table:
    """A column after the criteria is there only when it says something."""
    columns = {
        one.id: [number(row.points.get(one.id)) for row in rows] for own in terms.values() for one in own.criteria
    }
    for exercise in terms if len(terms) > 1 else []:
        columns[exercise] = [number(one.parts[exercise].total) if exercise in one.parts else "" for one in standings]
    for column, title in (("late penalty", "Deadline"), ("adjustment", "Adjustment")):
        changes = (chain(one.changes, *(part.changes for part in one.parts.values())) for one in standings)
        cells = [number(sum(one.points or 0 for one in own if one.title == title) or None) for own in changes]
        columns |= {column: cells} if any(cells) else {}
    for exercise in terms:
        cells = [one.parts[exercise].work.commit if exercise in one.parts else "" for one in standings]
        columns |= {f"{exercise} commit": [f"commit {cell}" * bool(cell) for cell in cells]} if any(cells) else {}
    table = [["student", "total", "status", "id", *columns, "notes"]]
    for at, row in enumerate(rows):
        first = [row.student.label, number(row.total), row.status, (row.student.ids or [""])[-1]]
        table.append([*first, *(cells[at] for cells in columns.values()), "; ".join(row.notes)])
    return table


def marks_in(table: Table) -> dict[str, dict[str, str]]:
    rows = (dict(zip(table[0], row)) for row in table[1:] if row)
    return {
        as_text(row.get("student", "")): {
            name: number(read_number(cell)) for name, cell in row.items() if name not in ("student", "id", "notes")
        }
        for row in rows
    }


def write_grades(out: Path, table: Table) -> list[str]:
    """Returns a line for each student whose marks differ from those that grades.csv had."""
    before: dict[str, dict[str, str]] = {}
    with suppress(FileNotFoundError, InputError):
        shown, start, _ = read_sheet((out / GRADES).read_bytes(), GRADES, lambda row: "total" in row, "")
        before = marks_in(shown[start:])
    after, changes, lines = marks_in(table), [], []
    for student in after | before:
        old, new = before.get(student, {}), after.get(student, {})
        own = [
            [name, old.get(name, ""), new.get(name, "")] for name in new | old if old.get(name, "") != new.get(name, "")
        ]
        changes += [[student, *change] for change in own]
        told = [change for change in own if change[0] == "total" or old.get("total")]
        lines += [f"{student}: " + ", ".join(f"{name} {a or '-'} -> {b or '-'}" for name, a, b in told)] if told else []
    if changes:
        write_csv(out / CHANGES, [["student", "mark", "before", "after"], *changes])
    write_csv(out / GRADES, table)
    return sorted(lines, key=lambda line: ": total - -> " in line)
