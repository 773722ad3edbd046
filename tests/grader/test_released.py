"""What users stored with format 1 still opens whole."""

import json
from pathlib import Path

from tests.support import FolderTest, read_table

RELEASED = Path("tests/data/released")


class Released(FolderTest):
    def test_a_class_folder_its_rubric_and_a_submission(self):
        self.command("tar", "-xzf", RELEASED / "class.tar.gz", "-C", self.folder)
        self.write({"in/Ann_1_assignsubmission_file_/submission.tar.gz": (RELEASED / "submission.tar.gz").read_bytes()})
        out = self.folder / "out"
        grades, results = read_table(out / "grades.csv"), json.loads((out / "Ann/results.json").read_text())
        stored = {file: file.read_bytes() for file in (out / "Ann/submission").rglob("*.*")}

        words = [f"SUBMISSIONS={self.folder}/in", f"OUT={out}", f"RUBRIC={RELEASED}/rubric.ini", "EXERCISE=warmup"]
        self.assertIn("SEED=5", self.command("make", "-s", "grade-class", "BACKEND=cpu", *words, "SANDBOX=off"))
        self.assertEqual(read_table(out / "grades.csv"), grades)
        self.assertEqual(json.loads((out / "Ann/previous-results.json").read_text()), results)
        self.assertEqual({file: file.read_bytes() for file in stored}, stored)
        self.assert_has_all_keys(json.loads((out / "Ann/results.json").read_text()), results)

    def assert_has_all_keys(self, new, old):
        self.assertIs(type(new), type(old))
        if isinstance(old, (dict, list)):
            for key in old if isinstance(old, dict) else range(len(old)):
                self.assert_has_all_keys(new[key], old[key])
