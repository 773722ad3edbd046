"""Keeps each student's folder in OUT as the history has it. What is replaced there moves to earlier/."""

from __future__ import annotations

import json
from pathlib import Path

from . import results
from .register import Enrolled, Register
from .storage import next_free, write_whole


def write_files(register: Register, student: Enrolled) -> None:
    folder = register.history.out / student.folder
    wanted = {folder / "submission" / path: name for path, name in student.files.items()}
    wanted |= {folder / f"answers/{name}.md": work.answers for name, work in student.works.items() if work.answers}
    earlier = next_free(folder / "earlier", "{}")
    for file in [*folder.glob("submission/**/*"), *folder.glob("answers/*")]:
        if file.name.startswith(".writing-"):
            file.unlink()
        elif file.is_file() and (file not in wanted or file.read_bytes() != register.history.read(wanted[file])):
            target = earlier / str(file.relative_to(folder)).removeprefix("submission/")
            target.parent.mkdir(parents=True, exist_ok=True)
            file.rename(target)
    for file in (file for file in wanted if not file.exists()):
        write_whole(file, register.history.read(wanted[file]))


def write_results(register: Register, student: Enrolled) -> None:
    """results.json has the grader's marks for every exercise, and previous-results.json those that they replaced."""
    folder, outcomes = register.history.out / student.folder, {}
    for name, work in student.works.items():
        place = results.place_of(register.history.state, register.fingerprint(work, name))
        outcomes[name] = results.load(place)
        if work.refusal and not work.edited:
            outcomes[name] = results.not_graded(work.refusal)
            outcomes[name]["extra_data"]["refused"] = True
        for picture in results.details_of(outcomes[name], name).get("pictures", []):
            if (place / picture).exists():
                write_whole(folder / picture, (place / picture).read_bytes())
    old, new = (
        results.load(folder),
        results.merged(outcomes) if outcomes else results.not_graded("Nothing was handed in."),
    )

    def has_changed(name: str) -> bool:
        return any(part(old, name) != part(new, name) for part in (results.details_of, results.tests_of))

    graded = [name for name, details in old["extra_data"]["exercises"].items() if not details["fault"]]
    if any(map(has_changed, graded)):
        if (previous := folder / "previous-results.json").exists():
            previous.rename(next_free(make(folder / "earlier"), "results-{}.json"))
        write_whole(previous, json.dumps(old, indent=2))
    if any(map(has_changed, [*graded, *outcomes])):
        write_whole(folder / "results.json", json.dumps(new, indent=2))


def make(folder: Path) -> Path:
    folder.mkdir(exist_ok=True)
    return folder


def put_away(register: Register, folders: set[str]) -> None:
    """Those that are no longer anyone's, as after UNDO=1."""
    for name in folders - {student.folder for student in register.students}:
        if (folder := register.history.out / name).exists():
            folder.rename(next_free(make(register.history.state / "removed"), "{}"))
