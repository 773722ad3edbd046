import re

from tests.grader.commands.test_dist import PackTest
from tests.support import BACKEND, RIGHT, read_table


class Template(PackTest):
    def test_a_clone_of_it_is_graded_and_is_not_overwritten(self):
        clone = self.folder / "clones/ann $x"
        words = ["dist", BACKEND, "EXERCISE=warmup", f"TEMPLATE={clone}"]
        self.make_in_copy(*words)
        for file in (".gitlab-ci.yml", ".github/workflows/grade.yml"):
            self.assertEqual(re.findall(r"(?m) (make .*)$", (clone / file).read_text()), ["make grade BACKEND=cpu"])
        (clone / "starter/warmup/cuda_warmup.cu").write_bytes(RIGHT)
        self.make_in_copy(*words, code=2)

        git = ["git", "-C", clone, "-c", "user.name=Student", "-c", "user.email=student@example.edu"]
        self.command(*git, "add", ".")
        self.command(*git, "commit", "-qm", "Work")
        words = [f"SUBMISSIONS={clone.parent}", f"OUT={self.folder}/out", "RUBRIC=tests/rubric.ini", "SANDBOX=off"]
        self.command("make", "-s", "grade-class", self.deps, BACKEND, "EXERCISE=warmup", *words)
        [row] = read_table(self.folder / "out/grades.csv")
        self.assertEqual((row["student"], row["total"], row["notes"]), ("ann $x", "4", ""))
