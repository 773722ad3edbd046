"""What users stored with format 1 still opens whole."""

import json
from pathlib import Path

from tests.support import FolderTest, read_table

RELEASED = Path("tests/data/released")


def totals_in(out):
    return {row["student"]: row["total"] for row in read_table(out / "grades.csv")}


class Released(FolderTest):
    def test_a_class_folder_its_rubric_and_a_submission(self):
        self.command("tar", "-xzf", RELEASED / "class.tar.gz", "-C", self.folder)
        self.write({"in/Ann_1_assignsubmission_file_/submission.tar.gz": (RELEASED / "submission.tar.gz").read_bytes()})
        out = self.folder / "out"
        grades, results = read_table(out / "grades.csv"), json.loads((out / "Ann/results.json").read_text())
        stored = {file: file.read_bytes() for file in (out / "Ann/submission").rglob("*.*")}

        words = [f"SUBMISSIONS={self.folder}/in", f"OUT={out}", f"RUBRIC={RELEASED}/rubric.ini", "EXERCISE=warmup"]
        self.assertIn("SEED=5", self.command("make", "-s", "grade-class", "BACKEND=cpu", *words, "SANDBOX=off"))
        self.assertEqual(read_table(out / "grades.csv"), [{**grades[0], "status": "graded"}])
        self.assertEqual(json.loads((out / "Ann/previous-results.json").read_text()), results)
        self.assertEqual({file: file.read_bytes() for file in stored}, stored)
        self.assert_has_all_keys(json.loads((out / "Ann/results.json").read_text()), results)

    def test_a_class_folder_takes_marks_and_another_download(self):
        self.command("tar", "-xzf", RELEASED / "class.tar.gz", "-C", self.folder)
        out = self.folder / "out"
        [grades], results = read_table(out / "grades.csv"), json.loads((out / "Ann/results.json").read_text())
        self.write({"marks.csv": b"student,criterion,points,comment\n1,adjustment,0.5,Appeal\n"})
        words = ["make", "-s", "grade-class", "BACKEND=cpu", "SANDBOX=off", f"OUT={out}"]
        self.command(*words, f"MARKS={self.folder}/marks.csv")
        self.assertEqual(
            read_table(out / "grades.csv"), [{**grades, "total": "4.5", "status": "graded", "adjustment": "0.5"}]
        )
        self.assertEqual(json.loads((out / "Ann/results.json").read_text()), results)

        self.write({"in/Bo_2_assignsubmission_file_/job.sh": Path("tests/kernels/average/job.sh").read_bytes()})
        self.command(*words, f"SUBMISSIONS={self.folder}/in", "EXERCISE=average")
        self.assertEqual(totals_in(out), {"Ann": "4.5", "Bo": "2"})
        for folder, marks in ((out, {"Participant 2": "2"}), (out / "by-exercise/warmup", {"Participant 1": "4"})):
            [imported] = folder.glob("import-moodle*.csv")
            self.assertEqual({row["Identifier"]: row["Grade"] for row in read_table(imported)}, marks)

    def unpack(self):
        for archive in ("classes-0669730.tar.gz", "canvas-b44bc14.tar.gz"):
            self.command("tar", "-xzf", RELEASED / archive, "-C", self.folder)

    def make(self, out, *words, code=0):
        words = ["make", "-s", "grade-class", "BACKEND=cpu", "EXPLAIN=off", "SANDBOX=off", f"OUT={out}", *words]
        return self.command(*words, code=code)

    def test_every_mark_file_and_import_of_both_releases_stays(self):
        def tables(out):
            """But for the statuses, and the order of notes and columns."""
            files = ["grades.csv", "received.csv", "marks.csv", "by-exercise/*/import-moodle*"]
            files += ["import-*"] * (out.name != "moodle")  # that one had the term's totals in one week's worksheet
            found = [read_table(file) for pattern in files for file in sorted(out.glob(pattern))]
            return [
                [
                    {
                        key: set(cell.removeprefix("CUDA lab: ").split("; "))
                        for key, cell in row.items()
                        if not key.startswith(("status", "work"))
                    }
                    for row in table
                ]
                for table in found
            ]

        self.unpack()
        for out in (self.folder / name for name in ("moodle", "canvas", "d2l", "first")):
            with self.subTest(out.name):
                files = {file: file.read_bytes() for file in out.rglob("*") if file.is_file()}
                appeal = ["python3", "-B", "-m", "grader.course.appeal", out, "", ""]
                terms, before = self.command(*appeal), tables(out)
                self.assertEqual(terms.splitlines()[1:], ["warmup average" if out.name == "moodle" else "average", "5"])
                self.assertEqual({file: file.read_bytes() for file in out.rglob("*") if file.is_file()}, files)
                self.assertIn("no run to take back", self.make(out, "UNDO=1", code=2))
                self.assertRegex(self.make(out), "(?s) 0 to be graded.*No mark changed")
                self.assertEqual([table for table in before if table not in tables(out)], [])
                own = [file for file in files if file.parent != out and file.suffix not in (".html", ".csv", ".zip")]
                self.assertEqual([file for file in own if file.read_bytes() != files[file]], [])
                self.assertEqual(self.command(*appeal), terms)

    def test_a_term_goes_on_after_its_migration(self):
        self.unpack()
        out = self.folder / "moodle"
        totals, sheet = totals_in(out), out / "marks.csv"
        week = [f"SUBMISSIONS={self.folder}/week1.zip", f"ROSTER={self.folder}/week1.csv"]
        self.assertIn("say with EXERCISE=", self.make(out, *week, code=2))
        sheet.write_bytes(sheet.read_bytes().replace(b"adjustment,1,", b"adjustment,2,"))
        self.make(out, f"MARKS={sheet}")
        self.assertEqual(totals_in(out), {**totals, "Eva Roy": "2"})
        self.make(out, "UNDO=1")
        self.assertEqual(totals_in(out), totals)
        self.make(out, *week, "EXERCISE=warmup")  # which lacks Ann's late upload
        self.assertEqual(totals_in(out), totals)

    def assert_has_all_keys(self, new, old):
        self.assertIs(type(new), type(old))
        if isinstance(old, (dict, list)):
            for key in old if isinstance(old, dict) else range(len(old)):
                self.assert_has_all_keys(new[key], old[key])
