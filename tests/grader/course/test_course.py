import hashlib
import json
import os
import signal
import subprocess
import time
from unittest import mock

from grader.course import __main__ as program
from grader.course import course, task
from tests.support import BACKEND, ON_GPU, PARTLY_RIGHT, RIGHT, FolderTest, has_sandbox, read_table, zip_of

HOSTILE = '=1+1 <b> $(touch x) "O\'Hara", Jr'


class Grading(FolderTest):
    def make(self, *extra):
        self.out = self.folder / "out $x"
        return [
            "make",
            "-s",
            "grade-class",
            BACKEND,
            "EXERCISE=warmup",
            "RUBRIC=tests/rubric.ini",
            f"SUBMISSIONS={self.folder}/in",
            f"OUT={self.out}",
            *extra,
        ]

    def totals(self):
        return {row["student"]: row["total"] for row in read_table(self.out / "grades.csv")}

    def run_here(self, *extra):
        """In this process, so that parts can be replaced."""
        self.out = self.folder / "out"
        harness = "build/gpu" if ON_GPU else "build/checked"
        words = [f"--harness={harness}", f"--submissions={self.folder}/in", f"--out={self.out}", "--exercise=warmup"]
        with mock.patch(
            "sys.argv",
            ["", *words, "--rubric=tests/rubric.ini", "--file=warmup:cuda_warmup.cu", "--no-sandbox", *extra],
        ):
            return program.main()

    def test_an_optional_exercise_counts_once_someone_has_its_file(self):
        def columns():
            self.command(*self.make("EXERCISE=", "SANDBOX=off"))
            return {name.split("/")[0] for name in read_table(self.out / "grades.csv")[0] if "/" in name}

        self.write({"in/Ann/cuda_warmup.cu": RIGHT})
        self.assertEqual(columns() & {"blur", "equalise", "matmul"}, {"blur"})
        self.write({"in/Bob/cuda_matmul.cu": b"#error unfinished"})
        self.assertEqual(columns() & {"blur", "equalise", "matmul"}, {"blur", "matmul"})
        self.assertEqual(self.totals(), {"Ann": "4", "Bob": "0"})

    def test_a_mixed_class_in_the_sandbox(self):
        if not has_sandbox():
            self.skipTest("needs bubblewrap")
        annes = self.folder / "out $x/.class/files" / hashlib.sha256(RIGHT).hexdigest()
        files = {
            "Ann_1_assignsubmission_file_/lab.zip": zip_of(
                {"cuda_warmup.cu": RIGHT, "warmup.hpp": "#error", "Makefile": "all:;false"}
            ),
            f"{HOSTILE}_2_assignsubmission_file_/cuda_warmup.cu": PARTLY_RIGHT,
            f"{HOSTILE}_2_assignsubmission_file_/answers.md": b"<script>alert(1)</script>",
            "Peek_3_assignsubmission_file_/cuda_warmup.cu": f'#include "{annes}"',
            "Slip_4_assignsubmission_file_/lab.zip": zip_of({"../x": ""}),
        }
        self.write({"in": zip_of(files)})
        self.command(*self.make())
        self.assertEqual(self.totals(), {"Ann": "4", "'" + HOSTILE: "2", "Peek": "0", "Slip": ""})
        imported = read_table(self.out / "import-moodle.csv")
        self.assertEqual(
            {row["Identifier"][12:]: row["Grade"] for row in imported}, {"1": "4", "2": "2", "3": "0.00001"}
        )
        feedback, overview = (self.out / HOSTILE / "feedback.html").read_text(), (self.out / "index.html").read_text()
        for text in ("&lt;script&gt;alert", "data:image/png;base64", "use &gt;, not &gt;="):
            self.assertIn(text, feedback)
        self.assertIn("warmup: threshold", overview)
        self.assertNotRegex(feedback + overview, "<script|<b>")
        self.assertNotIn("Provisional", overview)  # the warm-up has no speed points

    def test_a_killed_run_resumes_and_regrades_only_what_changed(self):
        self.write({f"in/{name}/cuda_warmup.cu": RIGHT + f"// {name}".encode() for name in "abc"})
        with subprocess.Popen(
            self.make("SANDBOX=off"), start_new_session=True, env={**os.environ, "TMPDIR": str(self.folder)}
        ) as run:
            while not list(self.out.glob(".class/results/*/results.json")) and run.poll() is None:
                time.sleep(0.02)
            os.killpg(run.pid, signal.SIGKILL)
        self.assertIn("3 students, 2 to be graded", self.command(*self.make("SANDBOX=off")))
        first = (self.out / "a/results.json").stat().st_mtime_ns
        self.write({"in/b/cuda_warmup.cu": PARTLY_RIGHT})
        self.assertIn("3 students, 1 to be graded", self.command(*self.make("SANDBOX=off")))
        self.assertEqual(self.totals(), {"a": "4", "b": "2", "c": "4"})
        self.assertEqual((self.out / "a/results.json").stat().st_mtime_ns, first)
        self.assertEqual(json.loads((self.out / "b/previous-results.json").read_text())["score"], 4)

    def test_without_a_sandbox_it_stops(self):
        self.write({"in/a/cuda_warmup.cu": RIGHT, "bin/bwrap": b"#!/bin/sh\necho no namespaces; exit 1"})
        (self.folder / "bin/bwrap").chmod(0o755)
        printed = self.command(
            *self.make(), code=2, env={**os.environ, "PATH": f"{self.folder}/bin:{os.environ['PATH']}"}
        )
        self.assertIn("No sandbox is possible here: no namespaces", printed)
        self.assertFalse(self.out.exists())

    def test_machine_faults_are_retried_and_never_scored(self):
        self.write({"in/flaky/cuda_warmup.cu": b"flaky", "in/dead/cuda_warmup.cu": b"dead"})
        real, failures = task.run_grader, {"flaky": 1, "dead": 99}

        def unreliable(command, submission, output):
            name = (submission / "warmup/cuda_warmup.cu").read_text()
            failures[name] -= 1
            return real(["false"] if failures[name] >= 0 else command, submission, output)

        with mock.patch.object(task, "run_grader", unreliable):
            self.assertEqual(self.run_here(), 3)
        self.assertEqual((self.totals(), failures["dead"]), ({"flaky": "0", "dead": ""}, 99 - course.ROUNDS))

    def test_files_of_others_are_not_overwritten(self):
        self.write({"in/a/readme": b"", "out/grades.csv": b"mine"})
        self.assertEqual(self.run_here(), 2)
        self.assertEqual((self.out / "grades.csv").read_bytes(), b"mine")
