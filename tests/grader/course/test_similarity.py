import os
import subprocess
from pathlib import Path
from random import Random

from tests.grader.course.copies import independent, renamed, restyled, rewritten, write_class
from tests.support import FolderTest, read_table, zip_of


class Similarity(FolderTest):
    def make(self, *words, code=0):
        return self.command("make", "-s", "similarity", f"OUT={self.folder}/out", "EXERCISE=blur", *words, code=code)

    def test_disguised_copies_rank_above_independent_solutions(self):
        if subprocess.call([os.environ.get("PYTHON", "python3"), "-c", "import copydetect"]) != 0:
            self.skipTest("needs the package copydetect, in the Python that PYTHON names")
        *texts, last_years = independent("blur")
        chance, starter = Random(1), Path("starter/blur/cuda_blur.cu").read_text()
        students = {f"own {at}": text for at, text in enumerate(texts)} | {
            "=<b>renamed": renamed(texts[0], chance) + "// <script>",
            "restyled": restyled(texts[1], chance),
            "rewritten": rewritten(texts[2], chance),
            "heir": renamed(last_years, chance),
            "finder": renamed(Path("solutions/blur/3_tiled.cu").read_text(), chance),
            "idle 1": starter + "int a;",
            "idle 2": starter + "int b;",
        }
        out = self.folder / "out"
        write_class(out, {name: {"blur": text} for name, text in students.items()})
        self.write({"2025/Old_1_assignsubmission_file/lab.zip": zip_of({"my_blur.cu": last_years})})
        before = {file: file.read_bytes() for file in out.rglob("*") if file.is_file()}
        self.make(f"EARLIER={self.folder}/2025")

        rows = read_table(out / "similarity.csv")
        ranks = {(row["a"], row["b"]): at for at, row in enumerate(rows)}
        copies = [("'=<b>renamed", "own 0"), ("own 1", "restyled"), ("own 2", "rewritten")]
        copies += [
            ("finder", "solutions/blur/3_tiled.cu"),
            ("heir", "2025/Old_1_assignsubmission_file/lab.zip/my_blur.cu"),
        ]
        honest = [at for (a, b), at in ranks.items() if a.startswith("own") and b.startswith("own")]
        self.assertLess(max(ranks[pair] for pair in copies), min(honest))
        self.assertEqual([row for row in rows if "idle" in row["a"] and float(row["score"]) > 0.15], [])
        self.assertEqual(rows, sorted(rows, key=lambda row: -float(row["score"])))
        page = (out / f"similarity/blur-{ranks[copies[0]] + 1}.html").read_text()
        self.assertRegex(page, "(?s)&lt;b&gt;renamed.*<mark>.*&lt;script&gt;.*own 0.*<mark>")
        self.assertEqual({file: file.read_bytes() for file in before}, before)

    def test_without_the_package_it_says_how_to_get_it(self):
        self.assertIn("pip install copydetect", self.make("PYTHON=python3 -S", code=2))
