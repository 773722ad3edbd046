import json

from tests.counters.kernels import GUARD, KERNELS, edit
from tests.support import BACKEND, ON_GPU, has_sandbox

from .support import WithNvcc

SLOW = KERNELS["sobel-down-columns"]


class Timing(WithNvcc):
    tag = "alone"

    def test_a_slow_kernel_is_explained_to_student_and_instructor(self):
        self.write({"in/ann/cuda_sobel.cu": SLOW.source.encode()})
        out = self.folder / "out"
        words = ["EXERCISE=sobel", "RUBRIC=tests/rubric.ini", f"SUBMISSIONS={self.folder}/in", f"OUT={out}"]
        self.command(
            "make", "-s", "grade-class", BACKEND, "EXPLAIN=on", "SANDBOX=on" if has_sandbox() else "SANDBOX=off", *words
        )
        tests = json.loads((out / "ann/results.json").read_text())["tests"]
        (explained,) = [test for test in tests if "slowness" in test["extra_data"]]
        self.assertEqual(explained["score"], 0)
        self.assertEqual(
            explained["extra_data"]["slowness"], {"cause": "uncoalesced", "line": SLOW.lines_to_blame()[0]}
        )
        self.assertIn("speed" if ON_GPU else "estimated_ratio", explained["extra_data"])
        self.assertIn("Why it is slow: Line", (out / "ann/feedback.html").read_text())
        self.assertIn("sobel: uncoalesced", (out / "index.html").read_text())


class InGrading(WithNvcc):
    def test_a_failure_to_explain_changes_no_mark(self):
        unfollowed = '\n#ifdef __CUDA_ARCH__\nasm volatile("pmevent 1;");\n#endif\n'
        self.write({"cuda_sobel.cu": edit("sobel/plain", GUARD, GUARD + unfollowed).source.encode()})
        marks, texts = [], []
        for flags in ([], ["--explain"]):
            words = [f"--submission={self.folder}", f"--out={self.folder}", "--rubric=tests/rubric.ini", *flags]
            texts.append(self.command("build/host/bin/grader", "mark", "build/checked", *words))
            tests = json.loads((self.folder / "results.json").read_text())["tests"]
            marks.append([(test["score"], test["extra_data"]["verdict"]) for test in tests])
        self.assertEqual(marks[0], marks[1])
        self.assertEqual(["could not work out the speed" in text for text in texts], [False, True])
