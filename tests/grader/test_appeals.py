"""Other people's code in `make grade`, `make replay` and `make explain`."""

import os
import re
from pathlib import Path

from tests.support import FolderTest, has_sandbox

RIGHT_IF_IT_CAN_BE = """#include "warmup.hpp"
#include <cstdio>
static int once = [] {{ if (FILE* file = fopen("{canary}", "w")) fclose(file); return 0; }}();
#if __has_include("{solution}")
#include "{solution}"
#else
void cuda_warmup(const std::vector<float>&, std::vector<float>&, Task) {{}}
#endif
"""


class Appeals(FolderTest):
    def setUp(self):
        super().setUp()
        if not has_sandbox():
            self.skipTest("needs bubblewrap")
        self.canary = self.folder / "canary"
        source = RIGHT_IF_IT_CAN_BE.format(canary=self.canary, solution=Path("solutions/warmup/1_naive.cu").resolve())
        rubric = Path("tests/rubric.ini").read_text().replace("points = 1\n", "points = 5\n")
        self.write({"in/Ann/cuda_warmup.cu": source.encode(), "course.ini": rubric.encode()})
        self.write({"broken/bwrap": b"#!/bin/sh\necho no user namespaces; exit 1\n"})
        (self.folder / "broken/bwrap").chmod(0o755)
        self.without_sandbox = {**os.environ, "PATH": f"{self.folder}/broken:{os.environ['PATH']}"}

    def make(self, target, submission, *words, **options):
        words = ["BACKEND=cpu", f"SUBMISSION={self.folder / submission}", f"OUT={self.folder}/appeal", *words]
        return self.command("make", "-s", target, *words, **options)

    def test_a_submission_from_outside_gets_the_sandbox_wherever_one_works(self):
        self.assertIn("Total: 0 of 4", self.make("grade", "in/Ann", "EXERCISE=warmup"))
        self.assertFalse(self.canary.exists())
        printed = self.make("grade", "in/Ann", "EXERCISE=warmup", env=self.without_sandbox)
        self.assertRegex(printed, "(?s)runs with all your rights.*Total: 4 of 4")
        self.assertTrue(self.canary.exists())

    def test_a_file_in_a_class_is_graded_as_the_class_was_or_not_at_all(self):
        words = [f"SUBMISSIONS={self.folder}/in", f"OUT={self.folder}/out", f"RUBRIC={self.folder}/course.ini"]
        printed = self.command("make", "-s", "grade-class", "BACKEND=cpu", "EXERCISE=warmup", *words)
        seed = re.search(r"SEED=\d+", printed)[0]
        self.assertRegex(self.make("grade", "out/Ann/submission"), f"(?s){seed} .*Total: 0 of 20 points")
        self.assertIn("FAILED", self.make("replay", "out/Ann/submission", "CASE=add:5x1@0:1"))
        self.assertIn("No sandbox", self.make("grade", "out/Ann/submission", env=self.without_sandbox, code=2))
        self.assertIn("SANDBOX=off", self.make("debug", "out/Ann/submission", code=2))
        if Path("build/interpreted/harness.ini").exists():
            self.assertIn("Speed counts only once", self.make("explain", "out/Ann/submission", code=2))
            self.assertIn("No sandbox", self.make("explain", "out/Ann/submission", env=self.without_sandbox, code=2))
        self.assertFalse(self.canary.exists())
