"""The marks that people give: how a sheet changes those in force, and the class's own sheet."""

from __future__ import annotations

import hashlib
from collections import Counter, defaultdict
from dataclasses import replace

from .chapters import lab_exercises
from .dates import read_date, spell
from .history import Mark, Run
from .marks_sheet import COLUMNS, Sheet, SheetRow
from .register import Enrolled, Register
from .sheets import as_text, csv_text, guarded, key_of, number, plain, read_number, whole_number
from .storage import InputError, some_of, write_whole
from .terms import ADJUSTMENT, EXTENSION, LATE

OWN_SHEET = "marks.csv"
UNTIL = "until "  # before a date, which a spreadsheet would else save as 3/12/26
MOST_PROBLEMS = 20
LARGEST = 1000  # points of an adjustment, or days
Key = tuple[Enrolled, str, str, int]


class RowError(Exception):
    pass


def spelled(mark: Mark) -> str:
    return UNTIL + mark.until if mark.until else number(mark.points)


def is_same(a: Mark, b: Mark) -> bool:
    return (spelled(a), a.comment.split()) == (spelled(b), b.comment.split())


class MarkBook:
    """The marks in force."""

    def __init__(self, register: Register) -> None:
        self.register, self.file = register, register.history.out / OWN_SHEET
        self.limits = {one.id: (0.0, one.points) for terms in register.terms.values() for one in terms.criteria}
        for place in ("", *(f"{exercise}/" for exercise in register.terms)):
            self.limits[place + ADJUSTMENT] = (-LARGEST, LARGEST)
        self.limits |= {f"{exercise}/{LATE}": (0, LARGEST) for exercise in register.terms}
        self.limits |= {f"{exercise}/{EXTENSION}": (0, LARGEST) for exercise in lab_exercises()}
        self.limits = {mark.criterion: (0, LARGEST) for mark in register.history.marks} | self.limits
        self.criteria = {name.casefold(): name for name in self.limits}
        # The label goes first, then any name, a person's id, a group's, and last the name's letters alone.
        self.students: list[dict[str, set[Enrolled]]] = [defaultdict(set) for _ in range(5)]
        for student in register.students:
            names, ids = [one.name for one in student.mentions], list(map(plain, student.ids))
            keys = [[" ".join(student.label.split())], list(map(plain, [student.label, student.alias, *names]))]
            keys += [[] if student.is_group else ids, ids, [key_of(student.name) or student.name]]
            for by_key, own in zip(self.students, keys):
                for key in own:
                    by_key[key].add(student)

    def student(self, cell: str) -> Enrolled:
        keys = [" ".join(cell.split()), plain(cell), *[plain(whole_number(cell))] * 2, key_of(cell)]
        found = next((by_key[key] for by_key, key in zip(self.students, keys) if key in by_key), None)
        if not found:
            raise RowError(f"there is no student '{cell}'. Use a name or an id from grades.csv")
        if len(found) > 1:
            raise RowError(f"'{cell}' could be {' or '.join(sorted(one.label for one in found))}")
        return next(iter(found))

    def mark_of(self, row: SheetRow) -> Mark:
        if row.problem:
            raise RowError(row.problem)
        student = self.student(row.student)
        criterion = self.criteria.get("".join(row.criterion.split()).casefold())
        if not criterion:
            near = [name for name in self.limits if name.startswith(row.criterion.partition("/")[0].casefold() + "/")]
            raise RowError(f"there is no criterion '{row.criterion}'. Choose from: {', '.join(near or self.limits)}")
        # Should a later download tell two namesakes apart, the mark stays with the one whose work it is for.
        work = student.works.get(criterion.partition("/")[0])
        key = (work.latest if work and work.latest else student.mentions[0]).key
        is_extension, now = criterion.endswith("/" + EXTENSION), self.register.version(student, criterion)
        if is_extension and (date := read_date(row.points)):
            return Mark(key, criterion, None, row.comment, spell(date), now)
        value, (least, most) = read_number(row.points), self.limits[criterion]
        if row.points and (value is None or not least <= value <= most):
            days = f"days, or a date written '{UNTIL}2026-03-12'"
            wanted = days if is_extension else f"a number from {least:g} to {most:g}"
            raise RowError(f"{criterion} takes {wanted}, not '{row.points}'")
        return Mark(key, criterion, value, row.comment, "", now)

    def key(self, mark: Mark, uses: Counter[object]) -> Key:
        """A student may have several adjustments, which their comments tell apart."""
        student = self.register.by_key[mark.student]
        if mark.name != ADJUSTMENT:
            return (student, mark.criterion, "", 0)
        key = (student, mark.criterion, " ".join(mark.comment.split()))
        uses[key] += 1
        return (*key, uses[key])

    def after(self, sheet: Sheet, run: Run, notes: list[str]) -> list[Mark]:
        """The class's own sheet is the whole list, but for what other sheets have added since it was written. Any other
        sheet adds to the list, and may change only its own marks."""
        is_own, uses = sheet.path == self.file, Counter[object]()
        source = OWN_SHEET if is_own else str(sheet.path)
        in_force = {self.key(mark, uses): mark for mark in self.register.history.marks}
        earlier = [one.sheet for one in self.register.runs if one is not run]
        versions = [one.sheet for one in self.register.runs if one.sheet_path == run.sheet_path]
        if not is_own and run.sheet in earlier and versions[-2:][0] == run.sheet:
            notes.append(f"{sheet.path} was taken by an earlier run, and adds nothing now.")
            return list(in_force.values())

        def is_anothers(mark: Mark) -> bool:
            return mark.sheet != source and (not is_own or mark.run > sheet.revision)

        rows: dict[Key, tuple[int, Mark]] = {}
        problems, changed, uses = [], [], Counter()
        for at, row in sheet.rows.items():
            try:
                mark = replace(self.mark_of(row), sheet=source, run=run.number)
                if not (row.points or row.comment):
                    continue
                old = in_force.get(key := self.key(mark, uses))
                if old and is_same(old, mark):
                    is_confirmed = row.work == "" and run.sheet not in earlier
                    mark = replace(old, work=mark.work if is_confirmed else old.work)
                elif old and is_anothers(old):
                    raise RowError(
                        f"{row.student} already has '{spelled(old)}' and the comment '{old.comment}' for "
                        f"{mark.criterion}, from {old.sheet}. Remove this row, and then change that mark in {self.file}"
                    )
                elif old:
                    changed.append(f"{key[0].label} ({mark.criterion})")
                elif row.work:
                    mark = replace(mark, work=row.work)
                if not is_same(rows.setdefault(key, (at, mark))[1], mark):
                    raise RowError(
                        f"row {rows[key][0]} already has another mark for {row.student} and {mark.criterion}"
                    )
            except RowError as error:
                problems.append(f"{sheet.path}, row {at}: {error}")
        if problems:
            more = [f"And {len(problems) - MOST_PROBLEMS} more."] if len(problems) > MOST_PROBLEMS else []
            raise InputError("\n".join([*problems[:MOST_PROBLEMS], *more, "Nothing was changed."]))

        listed = {key[:2] for key in rows}  # a sheet's new wording of its adjustment does not add a second one
        kept = {key: mark for key, mark in in_force.items() if is_anothers(mark) or not (is_own or key[:2] in listed)}
        if changed and not is_own:
            notes.append(f"{sheet.path} replaces the marks that it gave earlier to {some_of(changed)}.")
        if dropped := [f"{key[0].label} ({key[1]})" for key in in_force if key not in kept and key not in rows]:
            notes.append(f"{source} no longer has the marks of {some_of(dropped)}, so they no longer count.")
        return list((kept | {key: mark for key, (_, mark) in rows.items()}).values())

    def write_own_sheet(self, open_rows: list[tuple[Enrolled, str]], taken: bytes) -> list[str]:
        """The marks in force, and an empty row for each criterion that awaits one. A file that has changed since it
        was written or `taken` is left alone. Returns notes."""
        register, delimiter = self.register, self.register.settings.delimiter
        rows = [(register.by_key[mark.student], mark) for mark in register.history.marks]
        given, revision = {(one, mark.criterion) for one, mark in rows}, max((mark.run for _, mark in rows), default=0)
        rows += [
            (one, Mark("", name, None, work=register.version(one, name)))
            for one, name in open_rows
            if (one, name) not in given
        ]
        table = [[*COLUMNS, f"work (run {revision})"]]
        for student, mark in sorted(rows, key=lambda row: (row[1].criterion, row[0].label.casefold())):
            points = spelled(mark).replace(".", "," if delimiter == ";" else ".")
            table.append([as_text(student.label), mark.criterion, points, guarded(mark.comment), mark.work])
        data = csv_text(table, delimiter).encode("utf-8-sig")  # Excel reads it as UTF-8 only with a byte-order mark

        written = register.history.state / "written"
        write_whole(written / hashlib.sha256(data).hexdigest(), b"")
        present = self.file.read_bytes() if self.file.exists() else taken
        digest = hashlib.sha256(present).hexdigest()
        if present == taken or (written / digest).exists() or any(digest in run.sheet for run in register.history.log):
            write_whole(self.file, data)
            return []
        return [f"{OWN_SHEET} has changes that do not count yet, so it was left alone. Add MARKS={self.file}"]
