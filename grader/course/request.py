"""Turns one command into the next run of the log. A command whose meaning is in doubt is refused here."""

from __future__ import annotations

import secrets
from argparse import Namespace
from dataclasses import replace
from datetime import datetime
from pathlib import Path

from .answers import QUESTIONS, questions
from .dates import spell
from .downloads import take_download, worked_on
from .history import History, Run, Settings
from .intake import wanted_files
from .register import Register
from .rosters import Roster, read_roster
from .storage import InputError, path_of
from .terms import SHIPPED_RUBRIC, Terms, choose_exercises, read_terms


def recall_rubric(settings: Settings, typed: str, exercises: str) -> str:
    """The one that is named, else that by which these exercises were graded, else the last one."""
    if typed:
        path = path_of(typed)
        return str(path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path)
    own = (settings.terms[name].rubric for name in exercises.replace(",", " ").split() if name in settings.terms)
    rubric = next(own, settings.rubric or SHIPPED_RUBRIC)
    if not Path(rubric).exists():
        raise InputError(f"this class is graded by {rubric}, which is gone. Name it anew with RUBRIC=")
    return rubric


def without_regrading(earlier: Terms, now: Terms) -> Terms:
    """The grader's criteria stay as they were graded. Deadlines and people's criteria follow the rubric."""
    by_grader = [one for one in earlier.criteria if not one.by_person]
    criteria = by_grader + [one for one in now.criteria if one.by_person]
    return now if now.digest == earlier.digest else replace(now, criteria=criteria, digest=earlier.digest)


class Request:
    def __init__(self, options: Namespace, before: Register) -> None:
        self.options, self.before, self.history = options, before, before.history
        self.notes: list[str] = []
        old, is_grading = before.settings, bool(options.submissions or options.exercise or options.seed)
        on_gpu = Path(options.harness).name == "gpu" if is_grading else old.on_gpu
        if old.on_gpu and not on_gpu:
            raise InputError(
                f"{self.history.out} holds marks from a GPU, which the emulator's must not replace. Choose another OUT."
            )
        rubric = recall_rubric(old, options.rubric, options.exercise)
        self.rubric = read_terms(rubric)
        self.asked = choose_exercises(options.exercise, self.rubric)  # the exercises to grade
        if not options.submissions and not options.exercise:
            self.asked = [name for name in self.asked if name in old.terms and options.seed]
        seed = options.seed or old.seed or str(secrets.randbelow(10**9))
        settings = replace(old, seed=seed, on_gpu=on_gpu, rubric=rubric)
        self.run = Run(len(self.history.log) + 1, spell(datetime.now()), settings, is_named=bool(options.exercise))
        data = path_of(options.roster).read_bytes() if options.roster else b""
        roster = read_roster(data, options.roster) if options.roster else None
        if options.submissions:
            self.take_download(path_of(options.submissions))
        settings.terms = self.current_terms(is_renamed=bool(options.rubric) and not is_grading)
        if roster:
            self.run.roster = self.history.keep(data, ".csv")
            self.place_roster(roster)
        if options.item:
            self.run.item = options.item
            self.run.exercises = self.run.exercises or self.asked or list([(), *before.assignments()][-1])

    def take_download(self, download: Path) -> None:
        run, known = self.run, list(self.before.terms)
        if not run.is_named and any(one.is_named for one in self.before.runs):
            raise InputError(f"say with EXERCISE= what this download is for, as earlier runs did: {', '.join(known)}.")
        run.exercises = self.asked
        self.notes += take_download(download, run, wanted_files(self.options.file), self.history)
        brought = {path.split("/")[0] for upload in run.uploads for path in upload.versions}
        absent = [name for name in self.asked if self.rubric[name].is_optional and name not in {*known, *brought}]
        if not run.is_named and absent and absent != self.asked:
            run.exercises = self.asked = [name for name in self.asked if name not in absent]
            self.notes.append(f"Left out, as nobody has handed in a file for it: {', '.join(absent)}")
        worked = list(filter(None, map(worked_on, run.uploads)))
        if len(worked) > 1 and len(worked) == len(run.uploads) and all(one.isdisjoint(self.asked) for one in worked):
            others = ", ".join(sorted(set.union(*worked)))
            raise InputError(
                f"nobody in {download} has worked on {' or '.join(self.asked)}, and all on {others}. Check EXERCISE="
            )

    def current_terms(self, is_renamed: bool) -> dict[str, Terms]:
        """With `is_renamed`, the exercises follow this run's rubric from now on without being graded."""
        terms = {}
        for name, earlier in self.before.terms.items():
            own = read_terms(earlier.rubric) if Path(earlier.rubric).exists() else {}
            now = (self.rubric if is_renamed else own).get(name, earlier)
            terms[name] = without_regrading(earlier, now)
            if name not in self.asked and earlier.digest not in ("", now.digest):
                self.notes.append(f"The rubric for {name} has changed. To grade by it, run again with EXERCISE={name}")
        terms |= {name: self.rubric[name] for name in self.asked}
        for name, one in ((key, one) for key, own in terms.items() for one in own.criteria):
            if one.question and one.question not in questions(name):
                raise InputError(
                    f"{terms[name].rubric}: [{one.id}] is for question {one.question}, which {QUESTIONS} lacks"
                )
        return {name: terms[name] for name in self.rubric | terms if name in terms}

    def place_roster(self, roster: Roster) -> None:
        """A worksheet or a list of groups belongs to the assignment whose senders it knows. Other rosters, and a
        worksheet that nobody has handed anything in to, are for the term."""
        run, path = self.run, self.options.roster

        def knows(runs: list[Run]) -> bool:
            return any(roster.behind(one.platform, one.name, one.id)[0] for own in runs for one in own.uploads)

        fitting = [names for names, runs in self.before.assignments().items() if knows(runs)]
        if run.path or run.is_named:
            runs = [run] if run.path else [one for one in self.before.runs if set(one.exercises) & set(self.asked)]
            is_stranger = not knows(runs) and any(one.platform == "moodle" for own in runs for one in own.uploads)
            run.exercises = self.asked if run.path or not (is_stranger and roster.worksheet) else []
        elif len(fitting) > 1:
            raise InputError(f"{path} fits {' and '.join(map('+'.join, fitting))}. Say with EXERCISE= which it is for.")
        else:
            run.exercises, is_stranger = list(fitting[0] if fitting else []), not fitting
        if roster.worksheet and is_stranger and (roster.newest or roster.worksheet.unread):
            raise InputError(
                f"{path} is another assignment's worksheet: it has nobody who handed these exercises in. "
                "Download the right one, or give it with its download."
            )
        if (
            roster.worksheet
            and roster.worksheet.unread
            and any(run.settings.terms[one].deadline for one in run.exercises)
        ):
            raise InputError(
                f"{path} has dates that cannot be read for certain, such as '{roster.worksheet.unread[0]}'. "
                "Download it again with Moodle set to English, and keep it from spreadsheets."
            )


def undo_of(history: History) -> Run:
    last = next((run for run in reversed(history.runs) if not run.is_repeat), None)
    if not last or last.is_migrated:
        raise InputError(f"{history.out} has no run to take back.")
    return Run(len(history.log) + 1, spell(datetime.now()), Settings(), undoes=last.number)
