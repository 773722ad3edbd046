"""What goes back to the course platform: the import files, and the zips of feedback."""

from __future__ import annotations

import html
import zipfile
from collections import Counter, defaultdict
from pathlib import Path

from .history import Run
from .identity import Mention
from .register import Register
from .rosters import D2L_COLUMNS, Roster, Worksheet
from .sheets import Table, as_text, csv_text, guarded, number, read_number, words_of
from .storage import drafting, some_of, write_whole
from .tally import ABSENT, Row, Standing

OUR_COMMENT, DEFAULT_ITEM, BY_EXERCISE = "CUDA lab: ", "CUDA lab", "by-exercise"
PLATFORMS = ("canvas", "d2l", "moodle")
ENDINGS = ("", "-provisional", "-incomplete", "-provisional-incomplete")
Names = tuple[str, ...]  # of exercises


def moodle_grade(total: float | None) -> str:
    """Moodle's newest importer takes 0 for "unchanged". This is the least that it stores, and it shows as 0.00."""
    return number(total) if total else "0.00001"


def d2l_table(rows: list[Row], item: str, roster: Roster | None, notes: list[str]) -> Table:
    """D2L imports by username or institutional number, and its download has neither."""
    table = [[*D2L_COLUMNS, f"{item} Points Grade", "End-of-Line Indicator"]]
    namesakes = Counter(frozenset(words_of(row.student.name)) for row in rows)
    people, unmatched = defaultdict(list), []
    for person in roster.people if roster else []:
        people[frozenset(words_of(person.name))].append(person)
    for row in (row for row in rows if row.total is not None):
        words = frozenset(words_of(row.student.name))
        is_found = len(people[words]) == 1 == namesakes[words]
        unmatched += [] if is_found else [row.student.label]
        table.append(
            [*(people[words][0].cells if is_found else ["", "", row.student.label, ""]), number(row.total), "#"]
        )
    if not roster:
        notes.append("The D2L import file lacks usernames. Run again with ROSTER=<a grade export from D2L>.")
    elif unmatched:
        notes.append(
            f"The roster has no single match for {', '.join(unmatched)}. Fill in their usernames in the import file."
        )
    return table


def filled_worksheet(marked: dict[str, Row], roster: Roster, layout: Worksheet, notes: list[str]) -> Table:
    """Every other cell stays as Moodle wrote it, and so does a comment that a teacher typed there."""
    table, too_high = [layout.header], []
    for person in roster.people:
        cells = [cell if at == layout.comment else guarded(cell) for at, cell in enumerate(person.cells)]
        if row := marked.get(person.id):
            cells[layout.grade] = moodle_grade(row.total)
            if layout.most and (row.total or 0) > (read_number(cells[layout.most]) or 0):
                too_high.append(row.student.label)
            if layout.comment and (not cells[layout.comment] or cells[layout.comment].startswith(OUR_COMMENT)):
                lines = row.remarks + [f"still to be marked: {name}" for name in row.missing]
                cells[layout.comment] = OUR_COMMENT + html.escape("; ".join(lines), quote=False) if lines else ""
        table.append(cells)
    if too_high:
        notes.append(f"Moodle skips a grade above the assignment's maximum, as those of {some_of(too_high)} are.")
    return table


class Exporter:
    """Each file holds the marks of what it names: an assignment of Moodle's, or a column of another gradebook."""

    def __init__(self, register: Register, standings: list[Standing], notes: list[str]) -> None:
        self.register, self.standings, self.notes, self.out = register, standings, notes, register.history.out
        self.written: dict[Path, str] = {}  # with a sentence on each

    def write(self) -> list[str]:
        """Returns a line on each file at the top of OUT."""
        register, assignments = self.register, self.register.assignments()
        term, items = tuple(register.terms), {names: self.item_of(runs) for names, runs in assignments.items()}
        for names in {(name,): None for name in term} | assignments if len(term) > 1 else []:
            is_shared = list(items.values()).count(items.get(names, "")) > 1
            item = ("" if is_shared else items.get(names)) or f"{DEFAULT_ITEM}: {'+'.join(names)}"
            self.export(self.out / BY_EXERCISE / "+".join(names), names, assignments.get(names, []), item, names, [])
        if assignments:
            *_, (names, runs) = assignments.items()
            item = items[names]
            column = tuple(
                name for name in term if not item or any(name in one and items[one] == item for one in items)
            )
            for_term = [run for run in register.runs if run.number > runs[-1].number and run.roster]
            for_term = [run for run in for_term if register.rosters[run.roster].worksheet]
            self.export(
                self.out, term if for_term else names, for_term[-1:] or runs, item or DEFAULT_ITEM, column, self.notes
            )
        ours = [f"import-{one}{ending}.csv" for one in PLATFORMS for ending in ENDINGS]
        for folder in [self.out, *self.out.glob(f"{BY_EXERCISE}/*/")]:
            for name in [*ours, *(f"feedback-{one}.zip" for one in (*PLATFORMS, "git"))]:
                if folder / name not in self.written and folder.is_dir():
                    (folder / name).unlink(missing_ok=True)
        return [f"{path.name} {words}" for path, words in self.written.items() if path.parent == self.out]

    def item_of(self, runs: list[Run]) -> str:
        return next((run.item for run in reversed(runs) if run.item), "")

    def export(self, folder: Path, names: Names, runs: list[Run], item: str, column: Names, notes: list[str]) -> None:
        """`runs` are the assignment for `names`. `column` has the exercises that the gradebook's `item` sums."""
        register, numbers = self.register, {run.number for run in runs}
        mentions = [one for student in register.students for one in student.mentions]
        worksheets = [roster for _, roster in register.rosters_for(runs) if roster.worksheet]
        senders = [one for one in mentions if one.upload and one.run.number in numbers]
        for platform in {one.platform for one in mentions} & {"canvas", "d2l"}:
            self.write_import(
                folder, platform, column, [one for one in mentions if one.platform == platform], item, notes
            )
        if worksheets:
            rows = [register.rows[person] for person in worksheets[-1].people]
            self.write_import(folder, "moodle", names, rows, item, notes, worksheets[-1])
        elif own := [one for one in senders if one.platform == "moodle"]:
            self.write_import(folder, "moodle", names, own, item, notes)
            notes.append(
                "Without Moodle's worksheet, the numbers in its download are taken to be participants'. For a "
                "group assignment, or a site that is not in English, add ROSTER=<the grading worksheet>."
            )
        for platform in sorted({one.platform for one in senders if one.upload and one.upload.reply}):
            self.write_zip(folder / f"feedback-{platform}.zip", [one for one in senders if one.platform == platform])

    def write_import(
        self,
        folder: Path,
        platform: str,
        names: Names,
        known: list[Mention],
        item: str,
        notes: list[str],
        roster: Roster | None = None,
    ) -> None:
        """Students without a mark are left out, so that an import cannot give them zero."""
        mention_of = {self.register.by_key[one.key]: one for one in known}
        rows = [standing.row(names if len(names) < len(self.register.terms) else None) for standing in self.standings]
        marked, left_out = {}, defaultdict(list)
        for row in rows:
            one = mention_of.get(row.student)
            if row.total is None:
                left_out[row.status if row.status == ABSENT else "no mark"].append(row.student.label)
            elif not one:
                left_out["not in the worksheet" if roster else "not from this platform"].append(row.student.label)
            elif platform == "moodle" and not roster and self.register.seems_a_group(one):
                left_out["seems to be a group, whose members are not known"].append(row.student.label)
            elif one.id.startswith("anon_"):
                left_out["anonymous"].append(row.student.label)
            else:
                marked[one.id or row.student.label] = row

        if platform == "d2l":
            lists = [own for _, own in self.register.rosters_for(self.register.runs) if own.platform == "d2l"]
            table = d2l_table(
                [row for row in rows if row.student in mention_of], item, lists[-1] if lists else None, notes
            )
        elif platform == "canvas":
            table = [["Student", "ID", "SIS User ID", "SIS Login ID", "Section", item]]
            table += [[row.student.name, one, "", "", "", number(row.total)] for one, row in marked.items()]
        else:
            table = [["Identifier", "Full name", "Grade", "Last modified (grade)"]]
            table += [
                [f"Participant {one}", row.student.name, moodle_grade(row.total), ""] for one, row in marked.items()
            ]
        table = [[as_text(cell) for cell in line] for line in table]
        if roster and roster.worksheet:
            table = filled_worksheet(marked, roster, roster.worksheet, notes)

        ending = ENDINGS[
            any(row.provisional for row in marked.values()) + 2 * any(row.missing for row in marked.values())
        ]
        write_whole(path := folder / f"import-{platform}{ending}.csv", csv_text(table))
        absent = "; ".join(f"{some_of(labels)} ({reason})" for reason, labels in left_out.items())
        self.written[path] = f"has the marks of {len(marked)} of {len(rows)} students."
        self.written[path] += f" Not in it: {absent}." if absent else ""
        self.written[path] += f" It is for {', '.join(names)}."

    def write_zip(self, path: Path, senders: list[Mention]) -> None:
        """Under the names that each sender's latest upload had in the download."""
        senders = sorted(senders, key=lambda one: (one.upload and one.upload.versions[""].order, one.run.number))
        replies = {
            self.register.by_key[one.key]: one.upload.reply for one in senders if one.upload and one.upload.reply
        }
        with drafting(path) as draft, zipfile.ZipFile(draft, "w", zipfile.ZIP_DEFLATED) as archive:
            for student, name in replies.items():
                archive.write(self.out / student.folder / f"feedback{Path(name).suffix}", name)
        everyone = {self.register.by_key[one.key] for one in senders}
        self.written[path] = f"has the feedback for {len(replies)} of the {len(everyone)} who handed in there."
