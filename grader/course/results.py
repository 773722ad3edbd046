"""The grader's results. A class keeps them by fingerprint, one exercise each, as a cache beside its history."""

from __future__ import annotations

import json
from pathlib import Path
from typing import Any

Json = dict[str, Any]
OWN_KEYS = ("card", "seed", "provisional", "notes")  # exercises that were graded at different times differ in these
WAITING = "Grading has not reached this submission. Run again with its EXERCISE="


def place_of(state: Path, fingerprint: str) -> Path:
    return state / "results" / fingerprint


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


def details_of(results: Json, exercise: str) -> Json:
    """Always with a `fault`, which is empty where the exercise has marks."""
    extra = results["extra_data"]
    absent = {"fault": extra["fault"] or WAITING, "cause": extra.get("cause", ""), "flags": []}
    return {**{key: extra[key] for key in OWN_KEYS if key in extra}, **extra["exercises"].get(exercise, absent)}


def tests_of(results: Json, exercise: str) -> dict[str, Json]:
    return {test["name"]: test for test in results["tests"] if test["name"].startswith(exercise + "/")}


def is_untraced(test: Json) -> bool:
    return bool(test["extra_data"].get("cause") == "no-trace")


def fault_of(results: Json) -> str:
    extra = results["extra_data"]
    return str(extra["fault"] or next((one["fault"] for one in extra["exercises"].values() if one["fault"]), ""))


def is_outstanding(results: Json) -> bool:
    """Also where a GPU could not trace. Another run may find one that can."""
    return bool(fault_of(results)) or any(map(is_untraced, results["tests"]))


def merged(outcomes: dict[str, Json]) -> Json:
    """One result of those of several exercises."""
    details = {name: details_of(outcome, name) for name, outcome in outcomes.items()}
    tests = [test for name, outcome in outcomes.items() for test in tests_of(outcome, name).values()]
    *_, last = outcomes.values()
    is_graded = not any(one["fault"] for one in details.values())
    extra = last["extra_data"] | {"graded": is_graded, "exercises": details}
    extra |= {"provisional": True} if any(one.get("provisional") for one in details.values()) else {}
    extra["fingerprint"] = "+".join(one.get("fingerprint", "") for one in details.values())
    whole = {key: value for key, value in last.items() if key != "score"} | {"tests": tests, "extra_data": extra}
    whole["output"] = "\n".join(dict.fromkeys(outcome["output"] for outcome in outcomes.values()))
    return whole | ({"score": round(sum(test["score"] for test in tests), 4)} if is_graded else {})
