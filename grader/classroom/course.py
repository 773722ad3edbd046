"""One run over a class: intake, grading with retries, and the reports."""

from __future__ import annotations

import hashlib
import json
import secrets
import tempfile
import zipfile
from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from . import gradebook, pages, results
from .archives import Entry, list_folder, list_zip
from .basis import digest_of_basis
from .intake import gather, wanted_files
from .naming import Student, sort_by_student
from .runners import Slurm, run_locally
from .storage import InputError, write_whole
from .task import Task, run_grader

GRADER = "build/host/bin/grader"
ROUNDS = 3  # a fault of the machine is tried again twice


@contextmanager
def open_download(path: Path) -> Iterator[list[Entry]]:
    if path.is_dir():
        yield list(list_folder(path))
    elif zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as archive:
            yield list(list_zip(archive))
    else:
        raise InputError(
            f"{path} " + ("is neither a folder nor a whole zip file" if path.exists() else "does not exist")
        )


class Course:
    def __init__(self, options: Namespace) -> None:
        self.options = options
        self.download = Path(options.submissions).expanduser().resolve()
        self.out = Path(options.out).expanduser().resolve()
        self.state = self.out / ".class"
        self.wanted = wanted_files(options.file)
        self.roster = gradebook.read_roster(options.roster) if options.roster else {}
        self.slurm = Slurm(self.state, options.sbatch, options.jobs) if options.sbatch else None
        self.students: list[Student] = []
        self.student_notes: dict[str, list[str]] = {}
        self.notes: list[str] = []
        if self.out.is_relative_to(self.download) or self.download.is_relative_to(self.out):
            raise InputError("OUT and SUBMISSIONS must not lie within each other. Choose another OUT.")

        self.settings = self.recall_settings()
        self.command = [
            GRADER,
            options.harness,
            f"--exercise={options.exercise}",
            f"--rubric={options.rubric}",
            f"--seed={self.settings['seed']}",
            f"--hide={self.out}",
            f"--hide={self.download}",
            *([] if options.no_sandbox else ["--sandbox"]),
            *(["--explain"] if options.explain else []),
        ]
        self.basis = digest_of_basis(self.command, options.harness, str(self.settings["seed"]))

    def recall_settings(self) -> results.Json:
        """The whole class gets one seed, which later runs keep."""
        file = self.state / "settings.json"
        earlier = json.loads(file.read_bytes()) if file.exists() else {}
        on_gpu = Path(self.options.harness).name == "gpu"
        if earlier.get("on_gpu") and not on_gpu:
            raise InputError(
                f"{self.out} holds marks from a GPU, which the emulator's must not replace. Choose another OUT."
            )
        return {
            "format": 1,
            "seed": self.options.seed or earlier.get("seed", secrets.randbelow(10**9)),
            "on_gpu": on_gpu,
        }

    def try_the_grader(self) -> str:
        """Grades nothing, to find a bad rubric or machine at once. Returns the machine's fault, if any."""
        with tempfile.TemporaryDirectory() as scratch:
            fault = results.fault_of(run_grader(self.command, Path(scratch), Path(scratch)))
        return "" if self.slurm else fault  # the compute nodes are other machines

    def take_in(self) -> list[Task]:
        own_names = {"starter", "cuda-lab", *(part for path in self.wanted.values() for part in path.split("/"))}
        with open_download(self.download) as entries:
            self.students, strays = sort_by_student(entries, own_names)
            if not self.students:
                raise InputError(
                    f"{self.download} has no folder or archive for a student. "
                    "For one student's files, use make grade SUBMISSION="
                )
            self.claim_output()
            self.notes += [f"Left out, as it belongs to no student: {name}" for name in strays]
            return [task for task in map(self.take_student, self.students) if task]

    def claim_output(self) -> None:
        names = ["grades.csv", "index.html", *(student.folder for student in self.students)]
        taken = next((name for name in names if (self.out / name).exists()), None)
        if taken and not self.state.exists():
            raise InputError(f"{self.out} already has a {taken} that class grading did not write. Choose another OUT.")
        write_whole(self.state / "settings.json", json.dumps(self.settings))

    def take_student(self, student: Student) -> Task | None:
        folder = self.out / student.folder
        submission = gather(student.uploads, self.wanted)
        self.student_notes[student.label] = submission.notes + (["Handed in late"] if student.late else [])
        submission.save(folder / "submission", self.wanted)
        if submission.refusal:
            refused = results.not_graded(submission.refusal)
            refused["extra_data"]["refused"] = True
            results.store(folder, refused)
            return None
        graded_files = sorted(item for item in submission.files.items() if "/" in item[0])
        task = Task(str(folder), hashlib.sha256(self.basis + repr(graded_files).encode()).hexdigest())
        if results.is_current(folder, task.fingerprint):
            return None
        if (folder / "results.json").exists():  # a stale mark must not stand in for the new one
            results.store(folder, results.not_graded("Waiting to be graded. Run the same command again."))
        return task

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
            tasks = [task for task in tasks if not results.is_current(Path(task.folder), task.fingerprint)]
            failed = [results.load(Path(task.folder))["extra_data"] for task in tasks]
            if failed and all(extra.get("cause") == "no-sandbox" for extra in failed):
                raise InputError(failed[0]["fault"])

    def report(self) -> list[results.Row]:
        rows = []
        for student in self.students:
            outcome = results.load(self.out / student.folder)
            rows.append(results.summarise(student, outcome, self.student_notes[student.label]))
            pages.write_feedback(self.out / student.folder, rows[-1], outcome)
            if rows[-1].status == "graded":
                self.notes += [note for note in outcome["extra_data"]["notes"] if note not in self.notes]
        if any(row.status == "provisional" for row in rows):
            self.notes.append(pages.PROVISIONAL)
        cards = sorted({row.card for row in rows} - {""})
        if len(cards) > 1:
            self.notes.append(f"Students were graded on different cards: {', '.join(cards)}. Name one in site.mk.")
        gradebook.write_grades(self.out, rows)
        imports = gradebook.write_imports(self.out, rows, self.options.item or "CUDA lab", self.roster, self.notes)
        pages.write_class_page(self.out, rows, self.notes)
        print(f"Wrote {', '.join(['grades.csv', *imports, 'index.html'])} and each student's folder in {self.out}")
        return rows
