"""One student's results.json: reading it, and replacing it without losing an earlier mark."""

from __future__ import annotations

import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from .naming import Student
from .storage import write_whole

Json = dict[str, Any]


def load(folder: Path) -> Json:
    try:
        results: Json = json.loads((folder / "results.json").read_bytes())
    except (FileNotFoundError, ValueError):
        return not_graded("Grading has not reached this submission. Run the same command again.")
    return results


def not_graded(reason: str) -> Json:
    return {
        "output": reason,
        "tests": [],
        "extra_data": {"format": 1, "graded": False, "fault": reason, "exercises": {}},
    }


def store(folder: Path, results: Json) -> None:
    earlier = load(folder)
    if "score" in earlier:
        write_whole(folder / "previous-results.json", json.dumps(earlier, indent=2))
    write_whole(folder / "results.json", json.dumps(results, indent=2))


def is_current(folder: Path, fingerprint: str) -> bool:
    results = load(folder)
    return "score" in results and results["extra_data"].get("fingerprint") == fingerprint


def fault_of(results: Json) -> str:
    extra = results["extra_data"]
    return str(extra["fault"] or next((one["fault"] for one in extra["exercises"].values() if one["fault"]), ""))


@dataclass
class Row:
    """What the class-wide reports need of one student. It is small, so that thousands fit."""

    student: Student
    status: str  # graded, provisional, refused or not graded
    total: float | None
    card: str
    notes: list[str]
    points: dict[str, float] = field(default_factory=dict)  # by criterion
    maxima: dict[str, float] = field(default_factory=dict)
    mistakes: set[tuple[str, str]] = field(default_factory=set)  # exercise and tag
    slow_causes: set[tuple[str, str]] = field(default_factory=set)  # exercise and cause
    speeds: dict[str, float] = field(default_factory=dict)  # by exercise, at its first speed level


def summarise(student: Student, results: Json, notes: list[str]) -> Row:
    extra = results["extra_data"]
    if "score" not in results:
        return Row(student, "refused" if extra.get("refused") else "not graded", None, "", [fault_of(results), *notes])
    flags = [flag for exercise in extra["exercises"].values() for flag in exercise["flags"]]
    row = Row(
        student, "provisional" if extra["provisional"] else "graded", results["score"], extra["card"], notes + flags
    )
    for test in results["tests"]:
        exercise = test["name"].split("/")[0]
        row.maxima[test["name"]] = test["max_score"]
        if test["extra_data"]["verdict"] != "not run":
            row.points[test["name"]] = test["score"]
        row.mistakes |= {(exercise, tag) for tag in test["extra_data"]["mistakes"]}
        if "slowness" in test["extra_data"]:
            row.slow_causes.add((exercise, test["extra_data"]["slowness"]["cause"]))
        if "speed" in test["extra_data"]:
            row.speeds.setdefault(exercise, test["extra_data"]["speed"]["ratio"])
    return row
