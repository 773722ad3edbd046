"""Carries a person's mark for one of the grader's criteria through `needs` and `implied_by`.

Full points earn a criterion, and 0 fails it. Anything between changes its points alone.
"""

from __future__ import annotations

from .results import Json
from .terms import Terms, read_sections

# The criterion that is always earned: a job script, which needs no build, and which comes with the student's files.
UPHELD, UPHELD_FILE = "upheld-by-a-person", "upheld.sh"
UPHELD_KEYS = ["title = Upheld", "check = job-script", f"file = {UPHELD_FILE}", "program = upheld", "points = 0"]
UPHELD_KEYS += ["minutes = 1", "memory_mb = 1024", "gpus = 1"]
UPHELD_SCRIPT = "#!/bin/bash\n#SBATCH --time=1 --mem=1G --gpus=1\nmodule load cuda\nsrun ./upheld\n"


class Overrides:
    def __init__(self, terms: Terms, tests: dict[str, Json], given: dict[str, float]) -> None:
        self.criteria = [one for one in terms.criteria if one.id in tests]
        self.tests, self.given = tests, given
        passed = {name for name, test in tests.items() if test["extra_data"]["verdict"] == "passed"}
        earned = {one.id for one in self.criteria if given.get(one.id, -1) >= one.points}
        denied = {name for name in tests if given.get(name) == 0} - earned
        self.won, self.lost = earned - passed, denied & passed
        self.reopened: set[str] = set()  # what the grader skipped for a reason that no longer holds
        for _ in self.criteria:
            for one in (one for one in self.criteria if one.id not in earned | denied):
                if one.id not in passed and self.won.intersection(one.implied_by):
                    self.won.add(one.id)
                elif self.lost.intersection(one.needs) and (passed - self.lost).isdisjoint(one.implied_by):
                    self.lost.add(one.id)
                elif one.id in passed:
                    self.reopened |= {one.id} if (self.lost | self.reopened).intersection(one.implied_by) else set()
                elif (self.won | self.reopened).intersection([*one.needs, *one.implied_by]):
                    self.reopened.add(one.id)
        self.reopened -= {*self.won, *self.lost, *given}

    def rubric(self, path: str, exercise: str) -> str:
        """By which the grader checks what is reopened. What is won is implied there by a criterion that is always
        earned, and what is lost implies nothing."""
        lines = []
        sections = [one for one in read_sections(path) if one.name.partition("/")[0] in ("limits", exercise)]
        for section in sorted(sections, key=lambda one: one.name != "limits"):
            implying = section.text("implied_by").replace(",", " ").split() + [UPHELD] * (section.name in self.won)
            implying = [name for name in implying if f"{exercise}/{name}" not in self.lost]
            lines += [
                f"[{section.name}]",
                *(f"{key} = {value}" for key, value, _ in section.entries if key != "implied_by"),
            ]
            lines += [f"implied_by = {' '.join(implying)}"] if implying else []
        return "\n".join([*lines, f"[{exercise}/{UPHELD}]", *UPHELD_KEYS, ""])

    def settled(self, regraded: dict[str, Json]) -> dict[str, Json]:
        """The tests, given the results by that rubric. One that still awaits them is left out."""
        tests = {name: test for name, test in self.tests.items() if name not in self.reopened}
        tests |= {name: regraded[name] for name in self.reopened if name in regraded}
        for one in (one for one in self.criteria if one.id in (self.won | self.lost) - set(self.given)):
            is_won = one.id in self.won
            cause = min(self.won.intersection(one.implied_by) if is_won else self.lost.intersection(one.needs))
            verdict, words = ("passed", "earned with {}") if is_won else ("failed", "needs {} first")
            tests[one.id] = tests[one.id] | {
                "score": one.points if is_won else 0,
                "output": words.format(cause.partition("/")[2]),
                "extra_data": {"title": one.title, "verdict": verdict, "mistakes": []},
            }
        return tests
