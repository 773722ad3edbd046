"""One run over a class: a download, a roster and marks go in, and what is out of date is graded."""

from __future__ import annotations

import fcntl
import hashlib
import json
from argparse import Namespace
from pathlib import Path
from typing import IO

from . import migration, results
from .archives import open_download
from .intake import gather, wanted_files
from .marks import MarkBook, Sheet
from .membership import Listing, apply_roster, works_of
from .naming import CLASS_FOLDERS, Student, sort_by_student
from .preparation import examine
from .receipts import Receipts
from .register import Matcher, Register
from .reports import Report, Reporter, name_of
from .rosters import read_roster
from .runners import Slurm, run_locally
from .settings import Settings, current_terms, recall_rubric
from .shelf import Delivery, digest_of, stored_files
from .storage import InputError, path_of, some_of, write_whole
from .task import Task
from .terms import choose_exercises, read_terms

GRADER = "build/host/bin/grader"
ROUNDS = 3  # a fault of the machine is tried again twice


def open_register(out: Path) -> Register:
    file = out / ".class/register.json"
    return Register.load(file) if file.exists() else migration.register_of(out) if file.parent.exists() else Register()


class Course:
    def __init__(self, options: Namespace) -> None:
        self.options = options
        self.download = path_of(options.submissions) if options.submissions else None
        self.out = path_of(options.out)
        self.state = self.out / ".class"
        if self.download and (self.out.is_relative_to(self.download) or self.download.is_relative_to(self.out)):
            raise InputError("OUT and SUBMISSIONS must not lie within each other. Choose another OUT.")
        if not self.download and not self.state.exists():
            raise InputError(f"{self.out} holds no class yet. Add SUBMISSIONS=<zip or folder>.")
        self.is_grading = bool(self.download or options.exercise or options.seed)
        self.wanted = wanted_files(options.file)
        self.listing = Listing(read_roster(path_of(options.roster))) if options.roster else None
        self.sheet = Sheet.read(path_of(options.marks)) if options.marks else None
        self.slurm = Slurm(self.state, options.sbatch, options.jobs, options.array_size) if options.sbatch else None
        self.notes: list[str] = []
        self.basis: dict[str, str] = {}
        self.lock: IO[str] | None = None
        self.take_lock()
        self.register = open_register(self.out)
        self.book = MarkBook(self.state)
        on_gpu = Path(options.harness).name == "gpu" if self.is_grading else None
        self.settings = Settings.recall(self.state, options.seed, on_gpu)
        self.rubric = recall_rubric(self.register, options.rubric, options.exercise)
        self.terms = read_terms(self.rubric)
        self.asked = choose_exercises(options.exercise, self.terms)
        if not self.download and not options.exercise:
            self.asked = [name for name in self.asked if name in self.register.terms] if options.seed else []
        self.command = [
            GRADER,
            "mark",
            options.harness,
            f"--rubric={self.rubric}",
            f"--seed={self.settings.seed}",
            *(f"--hide={path}" for path in (self.out, self.download) if path),
            *([] if options.no_sandbox else ["--sandbox"]),
            *(["--explain"] if options.explain else []),
        ]

    def take_lock(self) -> None:
        """It lasts as long as this process."""
        if not self.lock and self.state.exists():
            self.lock = (self.state / "lock").open("w")
            try:
                fcntl.lockf(self.lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except (BlockingIOError, PermissionError) as error:
                raise InputError(f"another run is at work in {self.out}. Wait until it has ended.") from error

    def prepare(self) -> str:
        """Returns the machine's fault, if any."""
        if not self.is_grading:
            return ""
        seed = str(self.settings.seed)
        plan = {"command": self.command, "harness": self.options.harness, "seed": seed, "exercises": self.asked}
        if self.slurm:
            self.slurm.wait_for_earlier_run()
        outcome = self.slurm.prepare(plan) if self.slurm else examine(**plan)
        self.basis = outcome.get("basis", {})
        return str(outcome["fault"])

    def take_in(self) -> list[Task]:
        """Nothing in OUT changes for a wrong download, roster or rubric. A wrong sheet of marks is found last."""
        renamed = self.terms if self.options.rubric and not self.is_grading else {}
        terms = current_terms(self.register, {name: self.terms[name] for name in self.asked}, renamed, self.notes)
        self.register.runs += 1
        if self.download:
            self.take_download(self.download)
        counting = [*self.register.terms, *self.asked]
        self.register.terms = {name: own for name, own in terms.items() if name in counting}
        self.register.rubric = self.rubric
        if self.download or (self.listing and self.asked):
            self.register.latest = self.asked
            if self.asked not in self.register.assignments:
                self.register.assignments.append(self.asked)
        if self.options.item:
            self.register.items |= dict.fromkeys(["", name_of(self.register.latest)], self.options.item)
        self.take_roster()
        self.register.relabel()
        tasks = self.find_tasks()
        self.settings.save()
        self.register.save(self.state / "register.json")
        if self.sheet:
            self.notes += self.book.replace(self.sheet, self.register)
        return tasks

    def take_download(self, download: Path) -> None:
        own_names = {"starter", "cuda-lab", *(part for path in self.wanted.values() for part in path.split("/"))}
        with open_download(download) as entries:
            senders, strays = sort_by_student(entries, own_names)
            if not senders:
                raise InputError(
                    f"{download} has no folder or archive for a student. "
                    "For one student's files, use make grade SUBMISSION="
                )
            if self.listing:
                self.listing.is_for_the_term([(one.name, one.platform_id) for one in senders], self.options.roster)
            self.claim_output(senders)
            if not self.options.exercise:
                self.drop_those_not_handed_out(senders)
            if strays:
                self.notes.append(f"Left out, as they belong to no student: {some_of(strays)}")
            digest = hashlib.sha256(repr(sorted((entry.name, entry.size) for entry in entries)).encode()).hexdigest()
            delivery = Delivery(
                self.out,
                [digest, str(download)],
                self.register.runs,
                list(self.wanted.values()),
                self.asked,
                closed=[name for name in self.register.terms if name not in self.asked],
                is_named=bool(self.options.exercise),
            )
            matcher = Matcher(self.register, senders, self.listing.emails(senders) if self.listing else {})
            receipts, outdated = Receipts(download, entries, delivery.closed), []
            for sender in senders:
                submission = gather(sender.uploads, self.wanted)
                student = matcher.record_of(sender, delivery.worked_on(submission), self.notes)
                if not delivery.add(sender, submission, student):
                    outdated.append(student.label)
                receipts.add(sender, submission, student.label, delivery.refusal_of(submission))
        receipts.write(self.out / "received.csv")
        if outdated:
            self.notes.append(f"A later download has newer files, which still count, for {some_of(outdated)}.")

    def drop_those_not_handed_out(self, senders: list[Student]) -> None:
        absent = [name for name in self.asked if self.terms[name].is_optional and name not in self.register.terms]
        for sender in senders:
            if absent:
                brought = {path.split("/")[0] for path in gather(sender.uploads, self.wanted).files}
                absent = [name for name in absent if name not in brought]
        if absent and absent != self.asked:
            self.asked = [name for name in self.asked if name not in absent]
            self.notes.append(f"Left out, as nobody has handed in a file for it: {', '.join(absent)}")

    def claim_output(self, senders: list[Student]) -> None:
        if not self.state.exists():
            names = ["grades.csv", "index.html", "received.csv", *CLASS_FOLDERS, *(one.folder for one in senders)]
            if taken := next((name for name in names if (self.out / name).exists()), None):
                raise InputError(
                    f"{self.out} already has a {taken} that class grading did not write. Choose another OUT."
                )
        self.settings.save()
        self.take_lock()
        self.register.save(self.state / "register.json")

    def take_roster(self) -> None:
        """Moodle's worksheet belongs to one assignment. The others' rosters hold until another replaces them."""
        rosters, exercises = self.register.rosters, self.register.latest
        is_named = bool(self.options.exercise) or not self.download
        if self.listing:
            data = path_of(self.options.roster).read_bytes()
            name = f"rosters/{hashlib.sha256(data).hexdigest()[:12]}.csv"
            senders = [(one.name, work.sender_id) for one, work in works_of(self.register, "moodle", exercises)]
            if not self.download and self.listing.is_for_the_term(senders, self.options.roster):
                exercises = []
            write_whole(self.state / name, data)
            rosters |= dict.fromkeys(
                exercises if self.listing.roster.worksheet and exercises else ["", *exercises], name
            )
            self.notes += apply_roster(self.register, self.listing, exercises, True, is_named)
        elif self.download:
            for exercise in exercises:
                if name := rosters.get(exercise) or rosters.get("", ""):
                    listing = Listing(read_roster(self.state / name))
                    if exercise in rosters or not listing.roster.worksheet:
                        rosters[exercise] = name
                        apply_roster(self.register, listing, [exercise], False, is_named)

    def find_tasks(self) -> list[Task]:
        """Everyone is held to the same basis, also those who are not in this download."""
        tasks = []
        for student in self.register.students:
            folder, fingerprints = self.out / student.folder, {}
            for name, work in ((name, student.works[name]) for name in self.asked if name in student.works):
                files = stored_files(folder, name)
                if work.edited or not work.refusal:
                    work.fingerprint = fingerprints[name] = digest_of(files, self.basis[name].encode())
                elif not (folder / "results.json").exists():
                    refused = results.not_graded(work.refusal)
                    refused["extra_data"]["refused"] = True
                    write_whole(folder / "results.json", json.dumps(refused, indent=2))
            if fingerprints and results.outstanding(folder, fingerprints):
                tasks.append(Task(str(folder), fingerprints))
        return sorted(tasks, key=lambda task: task.folder.casefold())

    def grade(self, tasks: list[Task]) -> None:
        for round_number in range(ROUNDS):
            if not tasks:
                return
            if round_number > 0:
                print(f"The machine was at fault for {len(tasks)}. Trying those again.", flush=True)
            if self.slurm:
                self.slurm.run(self.command, tasks)
            else:
                run_locally(self.command, tasks, self.options.jobs)
            tasks = [task for task in tasks if results.ungraded(Path(task.folder), task.fingerprints)]
            failed = [results.load(Path(task.folder))["extra_data"] for task in tasks]
            if failed and all(extra.get("cause") == "no-sandbox" for extra in failed):
                raise InputError(failed[0]["fault"])

    def report(self) -> Report:
        return Reporter(self.out, self.register, self.book, self.notes).write()
