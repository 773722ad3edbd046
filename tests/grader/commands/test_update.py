import os
import shutil
from pathlib import Path

from tests.support import RIGHT, FolderTest

WARMUP, ANSWERS = "starter/warmup/cuda_warmup.cu", "starter/answers.md"


def contents(folder):
    return {str(file.relative_to(folder)): file.read_bytes() for file in folder.rglob("*") if file.is_file()}


def append(file, text):
    file.write_bytes(file.read_bytes() + text.encode())


class Update(FolderTest):
    def setUp(self):
        super().setUp()
        os.environ.pop("DEPS", None)
        self.lab, self.teaching, self.copy = self.copy_of_lab(), self.folder / "teaching", self.folder / "my lab"
        self.teaching.mkdir()

    def hand_out(self, exercises):
        """Over the last pack, as the instructor's guide says, and with dates older than any copy."""
        deps = f"DEPS={Path('build/deps/include').resolve()}"
        self.command("make", "-s", "dist", "BACKEND=cpu", deps, f"EXERCISE={exercises}", cwd=self.lab)
        self.command("tar", "-xzf", self.lab / "build/cuda-lab.tar.gz", "--strip-components=1", "-C", self.teaching)
        for file in self.teaching.rglob("*"):
            os.utime(file, (1e9, 1e9))

    def first_command(self, code=0):
        return self.command("bash", self.teaching / "tools/update.sh", self.copy, code=code)

    def update(self):
        return self.command("make", "-s", "update", f"FROM={self.teaching}", cwd=self.copy)

    def test_three_weeks_keep_every_edit(self):
        (self.lab / "grader/core/dropped.cpp").write_text("#error\n")
        self.hand_out("warmup")
        self.write({"my lab/thesis.tex": b"mine"})
        self.assertIn("is no copy of the lab", self.first_command(code=2))
        self.assertEqual(contents(self.copy), {"thesis.tex": b"mine"})
        shutil.rmtree(self.copy)
        self.first_command()
        self.assertNotIn("## Blur", (self.copy / ANSWERS).read_text())
        (self.copy / WARMUP).write_bytes(RIGHT)
        (self.copy / "starter/warmup/my notes.txt").write_text("mine")
        answers = (self.copy / ANSWERS).read_bytes().replace(b"(your answer)", "1. Příliš".encode(), 1)
        (self.copy / ANSWERS).write_bytes(answers.replace(b"\n", b"\r\n"))
        append(self.copy / "site.mk", "MINE := 1\n")
        append(self.copy / "run.sh", "# my line\n")
        before = contents(self.copy)
        self.assertIn("Nothing was changed", self.first_command())
        self.assertEqual(contents(self.copy).keys(), before.keys())
        built = ["make", "-s", "build/host/grader/core/text.o"]
        self.command(*built, "CXXFLAGS=-O0", cwd=self.copy)

        (self.lab / "grader/core/dropped.cpp").unlink()
        append(self.lab / "grader/core/text.cpp", "int mended_in_week_two = 1;\n")
        append(self.lab / WARMUP, "// a better hint\n")
        append(self.lab / "run.sh", "# the lab's line\n")
        (self.lab / "site.mk").write_text("# Week two.\n" + Path("site.mk").read_text())
        questions = Path(ANSWERS).read_text().replace("## Blur", "9. Is this new?\n\n(your answer)\n\n## Blur")
        (self.lab / ANSWERS).write_text(questions)
        self.hand_out("warmup blur")
        said = self.update()
        now = contents(self.copy)
        for line in ("added +starter/blur/cuda_blur.cu", f"kept +{WARMUP}", "merged +site.mk", "replaced +run.sh"):
            self.assertRegex(said, line)
        self.assertEqual((now[WARMUP], now["starter/warmup/my notes.txt"]), (RIGHT, b"mine"))
        self.assertIn(b"a better hint", now[WARMUP + ".new"])
        self.assertEqual(now["run.sh.yours"], before["run.sh"])
        self.assertRegex(now["site.mk"], b"(?s)^# Week two.*MINE := 1")
        self.assertTrue(now[ANSWERS].startswith(before[ANSWERS]))
        self.assertRegex(now[ANSWERS], b"(?s)9. Is this new\\?\r\n.*## Blur\r\n")
        self.assertNotIn("grader/core/dropped.cpp", now)
        self.assertTrue(os.access(self.copy / "run.sh", os.X_OK))
        self.command(*built, "CXXFLAGS=-O0", cwd=self.copy)
        self.assertIn(b"mended_in_week_two", (self.copy / built[-1]).read_bytes())

        # A pack of the third week's exercise alone takes the earlier ones from nobody.
        shutil.rmtree(self.teaching)
        self.teaching.mkdir()
        self.hand_out("average")
        self.update()
        self.assertEqual((self.copy / WARMUP).read_bytes(), RIGHT)
        rubric, handout = ((self.copy / name).read_text() for name in ("grader/rubric.ini", "handout.md"))
        for name in ("warmup", "blur", "average"):
            self.assertEqual(rubric.count(f"\n[{name}/correct]"), 1)
            self.assertTrue((self.copy / f"grader/exercises/{name}/exercise.cpp").exists())
        self.assertIn("## Average", handout)
        self.assertEqual((self.copy / ANSWERS).read_text().count("Is this new?"), 1)
        self.assertIn("Nothing was changed", self.update())
