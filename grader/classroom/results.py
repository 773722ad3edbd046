"""One student's results.json, which has every exercise that was graded, and the row that the reports make of it."""

from __future__ import annotations

import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from .naming import Student
from .storage import next_free, write_whole

Json = dict[str, Any]
OWN_KEYS = ("card", "seed", "provisional", "notes")  # exercises that were graded at different times differ in these
WAITING = "Grading has not reached this submission. Run the same command again."


def load(folder: Path) -> Json:
    try:
        results: Json = json.loads((folder / "results.json").read_bytes())
    except (FileNotFoundError, ValueError):
        return not_graded(WAITING)
    return results


def not_graded(reason: str) -> Json:
    return {
        "output": reason,
        "tests": [],
        "extra_data": {"format": 1, "graded": False, "fault": reason, "exercises": {}},
    }


def exercise_of(test: Json) -> str:
    return str(test["name"].split("/")[0])


def details_of(results: Json, exercise: str) -> Json:
    """Always with a `fault`, which is empty where the exercise has marks."""
    extra = results["extra_data"]
    absent = {"fault": extra["fault"] or WAITING, "cause": extra.get("cause", ""), "flags": []}
    return {**{key: extra[key] for key in OWN_KEYS if key in extra}, **extra["exercises"].get(exercise, absent)}


def tests_of(results: Json, exercise: str) -> list[Json]:
    return [test for test in results["tests"] if exercise_of(test) == exercise]


def add(folder: Path, outcome: Json, fingerprints: dict[str, str]) -> None:
    """Replaces the marks of the exercises that `fingerprints` names, and keeps those of the others."""
    earlier = load(folder)
    kept = {name: details_of(earlier, name) for name in earlier["extra_data"]["exercises"] if name not in fingerprints}
    new = {name: details_of(outcome, name) | {"fingerprint": digest} for name, digest in fingerprints.items()}
    tests = [test for test in earlier["tests"] if exercise_of(test) in kept] + outcome["tests"]
    is_graded = not any(details["fault"] for details in (kept | new).values())
    merged = {**outcome, "tests": tests}
    merged["extra_data"] = outcome["extra_data"] | {"graded": is_graded, "exercises": kept | new}
    merged["extra_data"]["fingerprint"] = "+".join(one.get("fingerprint", "") for one in (kept | new).values())
    merged.pop("score", None)
    if is_graded:
        merged["score"] = round(sum(test["score"] for test in tests), 4)
    if kept:
        merged["output"] += f"\nThis report leaves out what was graded earlier: {', '.join(kept)}.\n"

    if any(not details_of(earlier, name)["fault"] for name in fingerprints):
        previous = folder / "previous-results.json"
        if previous.exists():
            write_whole(next_free(folder / "earlier", "results-{}.json"), previous.read_bytes())
        write_whole(previous, json.dumps(earlier, indent=2))
    write_whole(folder / "results.json", json.dumps(merged, indent=2))


def ungraded(folder: Path, fingerprints: dict[str, str]) -> dict[str, str]:
    """Those that have no marks yet."""
    results = load(folder)
    return {name: digest for name, digest in fingerprints.items() if fault_in(results, name, digest)}


def outstanding(folder: Path, fingerprints: dict[str, str]) -> dict[str, str]:
    """Also those whose marks lack what a GPU could not trace. Another run may find one that can."""
    untraced = {exercise_of(test) for test in load(folder)["tests"] if test["extra_data"].get("cause") == "no-trace"}
    return ungraded(folder, fingerprints) | {name: fingerprints[name] for name in fingerprints if name in untraced}


def fault_in(results: Json, exercise: str, fingerprint: str) -> str:
    """Why there is no mark. A stale one must not stand in for the new one."""
    details = details_of(results, exercise)
    return str(details["fault"] or ("" if details.get("fingerprint", "") == fingerprint else WAITING))


def fault_of(results: Json) -> str:
    extra = results["extra_data"]
    return str(extra["fault"] or next((one["fault"] for one in extra["exercises"].values() if one["fault"]), ""))


@dataclass
class Row:
    """What the class-wide reports need of one student, for the term or for some exercises. Thousands fit."""

    student: Student
    status: str  # graded, provisional, incomplete, refused, not graded or not handed in
    total: float | None
    card: str
    notes: list[str]
    points: dict[str, float] = field(default_factory=dict)  # by criterion
    provisional: bool = False
    missing: list[str] = field(default_factory=list)  # the criteria that await a person's mark
    remarks: list[str] = field(default_factory=list)  # what people have set or said, and penalties
    listed_ids: list[str] = field(default_factory=list)  # in rosters
    held_back: str = ""  # why the mark must not go to the platform under this id
