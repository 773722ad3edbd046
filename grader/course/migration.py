"""Opens a class's history. That of a folder from before there was a log is made from what the folder holds.

Format 1 has a register.json, or, as the first release wrote it, only the students' folders and the reports.
"""

from __future__ import annotations

import csv
import hashlib
import html
import json
import re
from dataclasses import replace
from datetime import datetime
from pathlib import Path

from . import results
from .answers import answered_chapters
from .dates import spell
from .downloads import versions_of
from .history import History, Mark, Run, Settings, Upload, Version, terms_from
from .intake import ANSWERS
from .register import MIGRATED, Register
from .results import Json
from .sheets import unguarded
from .storage import InputError, write_whole
from .terms import SHIPPED_RUBRIC, read_terms

LATE_NOTE = "Handed in late"


def open_history(out: Path, scratch: Path) -> History:
    """OUT changes only once the history is saved."""
    history = History(out, scratch)
    if not history.log and (history.state / "settings.json").exists():
        try:
            migrate(history)
        except (ValueError, KeyError, TypeError) as error:
            raise InputError(f"{history.state} is damaged ({error!r}). Restore it from a backup.") from error
    return history


def read_rows(file: Path) -> list[list[str]]:
    text = file.read_bytes().decode("utf-8-sig", "replace") if file.exists() else ""
    return [list(map(unguarded, row)) for row in csv.reader(text.splitlines(keepends=True))]


def first_register(out: Path) -> Json:
    """What register.json would have been. The import files tell the platform, or else the last one does."""
    header, *grades = read_rows(out / "grades.csv") or [[]]
    rows = {row[0]: dict(zip(header, row)) for row in grades if row}
    imports = {file.stem.split("-")[1]: file.read_text(errors="replace") for file in sorted(out.glob("import-*.csv"))}
    outcomes = {path.parent: results.load(path.parent) for path in sorted(out.glob("*/submission"))}
    terms: Json = {}
    for test in {test["name"]: test for outcome in outcomes.values() for test in outcome["tests"]}.values():
        extra, own = test["extra_data"], terms.setdefault(test["name"].split("/")[0], {"criteria": []})
        own["criteria"].append(
            {"id": test["name"], "title": extra["title"], "points": test["max_score"], "bonus": extra["bonus"]}
        )
        own["rubric"] = SHIPPED_RUBRIC
    students = []
    for folder, outcome in outcomes.items():
        page = folder / "feedback.html"
        title = page.exists() and re.search("(?s)<title>CUDA lab: (.*?)</title>", page.read_text(errors="replace"))
        label, extra = html.unescape(title[1]) if title else folder.name, outcome["extra_data"]
        row = rows.get(" ".join(label.split()), {})
        number, notes = row.get("id", ""), row.get("notes", "")
        listing = [one for one, text in imports.items() if re.search(f"Participant {number},|,{number},,,,", text)]
        name, platform = label.removesuffix(f" ({number})"), [*listing, *reversed(imports), ""][0] * number.isdigit()
        flags = [flag for one in extra["exercises"].values() for flag in one["flags"]]
        said_elsewhere = "; ".join([results.fault_of(outcome), LATE_NOTE, *flags]).split("; ")
        work = {"notes": [note for note in notes.split("; ") if note not in said_elsewhere], "late": LATE_NOTE in notes}
        work |= {"refusal": extra["fault"] if extra.get("refused") else "", "sender_id": number}
        work["reply"] = f"{name}_{number}_assignsubmission_file/feedback.html" * (platform == "moodle")
        works = dict.fromkeys(extra["exercises"] or terms, work)
        students.append(
            {"name": name, "platform": platform, "platform_id": number, "home": folder.name, "works": works}
        )
    return {"students": students, "terms": terms, "latest": list(terms)}


def old_upload(history: History, student: Json, exercise: str) -> Upload:
    """Without an exercise, it has who the student is, and all files that are for none of the class's."""
    folder, work = history.out / student["home"], student["works"].get(exercise, {})
    top = folder / "submission"
    files = {str(file.relative_to(top)): file.read_bytes() for file in top.rglob("*") if file.is_file()}
    if exercise:
        chapter = folder / f"answers/{exercise}.md"
        chapters = answered_chapters(files.get(ANSWERS, b""), [exercise]) if "fingerprint" not in work else {}
        chapters |= {f"answers/{exercise}.md": chapter.read_bytes()} if chapter.exists() else {}
        files = {
            path: data for path, data in files.items() if path.startswith((exercise + "/", "documents/"))
        } | chapters
    else:
        files = {
            path: data
            for path, data in files.items()
            if path.split("/")[0] not in student["works"].keys() & history.settings.terms.keys()
        }
    wanted = [path for path in files if re.fullmatch(r"answers\.md|(\w+)/(cuda_\1\.cu|[^/]+\.sh)", path)]
    numbers = [work.get("sender_id"), student["platform_id"]] if exercise else student.get("ids", [])
    upload = Upload(student["name"], student["platform"], next(filter(None, numbers), student["platform_id"]))
    upload.reply, upload.late, upload.refusal = work.get("reply", ""), work.get("late", False), work.get("refusal", "")
    upload.notes, upload.email, upload.home = work.get("notes", []), student.get("email", ""), student["home"]
    upload.replaced = [
        hashlib.sha256(file.read_bytes()).hexdigest() for file in folder.glob("earlier/*/*/**/*") if file.is_file()
    ]
    time, attempt = work.get("time", ""), ".".join(f"{number:020}" for number in work.get("attempt", []))
    versions = versions_of(files, wanted, history) | {"": Version({}, "")}
    upload.versions = {path: replace(one, time=time, order=attempt or time) for path, one in versions.items()}
    return upload


def migrate(history: History) -> None:
    """One run for the people, and one for each assignment."""
    state = history.state
    stored = {file.stem: json.loads(file.read_bytes()) for file in state.glob("*.json")}
    old = stored.get("register") or first_register(history.out)
    terms, rosters, students = terms_from(old["terms"]), old.get("rosters", {}), old["students"]
    for name, own in terms.items():
        now = read_terms(own.rubric).get(name, own) if Path(own.rubric).exists() else own
        for one, same in ((one, same) for one in own.criteria for same in now.criteria if one.id == same.id):
            one.needs, one.implied_by = same.needs, same.implied_by
    seed, on_gpu = str(stored["settings"]["seed"]), stored["settings"]["on_gpu"]
    settings = Settings(seed, on_gpu, old.get("rubric", ""), terms, dict.fromkeys(terms, MIGRATED))
    assignments = [
        [name for name in one if name in terms] for one in old.get("assignments", []) if one != old["latest"]
    ]
    assignments.append(old["latest"])
    is_named = len(assignments) > 1 or any(
        name not in terms and not own.is_optional for name, own in shipped(settings).items()
    )

    def add(exercises: list[str], roster: str) -> Run:
        run = Run(len(history.log) + 1, spell(datetime.now()), settings, exercises, is_named, is_migrated=True)
        run.roster = history.keep((state / roster).read_bytes(), ".csv") if roster else ""
        history.log.append(run)
        return run

    first = add([], rosters.get("", ""))
    first.uploads, first.receipts = (
        [old_upload(history, one, "") for one in students],
        read_rows(history.out / "received.csv")[1:],
    )
    for name in sorted(terms, key=lambda name: name in old["latest"]):
        add([name], rosters.get(name, "")).uploads = [
            old_upload(history, one, name) for one in students if name in one["works"]
        ]
        history.log[-1].path = str(state)
    for exercises in assignments:
        add(exercises, "").item = old.get("items", {}).get("+".join(exercises), "")
    register = Register(history)
    by_home = {one.home: student for student in register.students for one in student.mentions}
    first.marks = [
        Mark(
            **one
            | {
                "student": student.mentions[0].key,
                "work": register.version(student, one["criterion"]),
                "sheet": "marks.csv",
            }
        )
        for one in stored.get("marks", {}).get("marks", [])
        for student in [by_home[one["student"]]]
    ]
    for digest in stored.get("marks", {}).get("known", []):
        write_whole(history.scratch / "written" / digest, b"")
    for one in students:
        folder, outcome = history.out / one["home"], results.load(history.out / one["home"])
        for name, work in by_home[one["home"]].works.items():
            details = results.details_of(outcome, name)
            is_current = one["works"].get(name, {}).get("fingerprint", "") == details.get("fingerprint", "")
            if is_current and not details["fault"] and work.latest and work.latest.home == one["home"]:
                place = results.place_of(history.scratch, register.fingerprint(work, name))
                write_whole(place / "results.json", json.dumps(results.merged({name: outcome})))
                for picture in (picture for picture in details["pictures"] if (folder / picture).exists()):
                    write_whole(place / picture, (folder / picture).read_bytes())


def shipped(settings: Settings) -> Json:
    return read_terms(settings.rubric if Path(settings.rubric).is_file() else SHIPPED_RUBRIC)
