import json
import os
import re
import shutil
import tarfile
import zipfile
from itertools import count
from pathlib import Path

from tests.support import BACKEND, PARTLY_RIGHT, RIGHT, FolderTest, broken_links, tar_of


class PackTest(FolderTest):
    deps = "DEPS=" + Path("build/deps/source").read_text().strip()  # another would rebuild it all

    def setUp(self):
        super().setUp()
        os.environ.pop("DEPS", None)  # the pack brings its own headers
        self.lab = self.copy_of_lab(with_build=True)

    def make_in_copy(self, *words, code=0):
        """The instructor's own build/cuda-lab.tar.gz is left alone."""
        self.command("make", "-s", "-C", self.lab, self.deps, *words, code=code)
        return self.lab / "build"

    def unpack(self, *words):
        self.command("tar", "-xzf", self.make_in_copy("dist", BACKEND, *words) / "cuda-lab.tar.gz", "-C", self.folder)
        return self.folder / "cuda-lab"


class Dist(PackTest):
    tag = "gpuless"

    def test_is_small_and_holds_no_line_of_a_solution(self):
        pack = self.unpack()
        folders = [file.parent.name for file in pack.rglob("*") if file.is_file()]
        self.assertLessEqual(len(folders) - folders.count("handout") - folders.count("recipes"), 115)
        shown = {file.name for file in pack.glob("[!.]*")}
        self.assertEqual(shown, {"Makefile", "run.sh", "handout.md", "handout", "starter", "data", "tools"})
        for archive in pack.glob(".lab/*.tar.gz"):
            self.command("tar", "-xzf", archive, "--one-top-level", "-C", pack)
        shipped = b"\n".join(file.read_bytes() for file in pack.rglob("*") if file.is_file())
        handed_out = b"".join(file.read_bytes() for file in Path("starter").rglob("*.*"))
        for solution in Path("solutions").rglob("*.cu"):
            lines = [line.strip() for line in solution.read_bytes().splitlines()]
            self.assertEqual(
                [line for line in lines if len(line) > 70 and line not in handed_out and line in shipped], []
            )
        self.assertEqual({file.name for file in pack.rglob("*.cu") if "exercises" in file.parts}, set())
        self.assertNotIn("cheating.md", {file.name for file in pack.rglob("*")})
        self.assertIn("raytracer", (pack / ".lab/grader/rubric.ini").read_text())

    def test_another_rubric_decides_the_exercises_and_the_handout(self):
        lab = self.lab
        rubric = re.search(r"(?s)\[limits\].*?(?=\n\[average\])", Path("grader/rubric.ini").read_text())[0]
        rubric = re.sub(r"(?s)(\[blur/tiled\].*?threshold = )\S+", r"\g<1>2.75", rubric, count=1)
        self.write({"my rubric.ini": rubric.encode()})
        pack = self.unpack(f"RUBRIC={self.folder}/my rubric.ini", "CARD=A100")
        self.assertEqual({file.parent.name for file in pack.glob("starter/*/exercise.mk")}, {"warmup", "blur"})
        self.assertIn("threshold = 2.75", (pack / ".lab/grader/rubric.ini").read_text())
        self.assertIn("--gpus=A100:1", self.command("make", "-s", "help", cwd=pack))
        self.assertIn(" 2.75x", (pack / "handout.md").read_text())
        self.assertNotRegex((pack / "handout.md").read_text(), "cuda_sobel|<!--|V100:1|V100 needs")

        self.write({"my rubric.ini": rubric.replace("needs = correct", "needs = corect").encode()})
        words = ["make", "-s", self.deps, "gradescope", "BACKEND=cpu", f"RUBRIC={self.folder}/my rubric.ini"]
        self.assertRegex(self.command(*words, cwd=lab, code=2), r"my rubric.ini:\d+: .*corect")

    def test_the_last_solution_is_never_the_packs_kernel(self):
        def plainest(exercise):
            name = f"gpu/dist/{exercise}.source"
            return (self.make_in_copy(f"build/{name}") / name).read_text().strip()

        self.assertEqual(plainest("matmul"), "solutions/matmul/1_naive.cu")
        self.assertEqual(plainest("blur"), "solutions/blur/1_naive.cu")
        self.assertEqual(plainest("raytracer"), "grader/exercises/raytracer/baseline.cu")
        self.write({"lab/grader/exercises/blur/baseline.cu": b'#include "../../../solutions/blur/6_tuned.cu"\r\n'})
        self.assertEqual(plainest("blur"), "solutions/blur/1_naive.cu")
        self.write({"lab/grader/exercises/blur/stand_in.cu": b""})
        self.assertEqual(plainest("blur"), "grader/exercises/blur/stand_in.cu")

    def test_the_blur_alone_at_a_site_without_slurm(self):
        with (self.lab / "site.mk").open("a") as site:
            site.write("SCHEDULER := none\nLOGIN_HOST :=\nTEACHING_FOLDER := /srv/cuda\n")
        pack = self.unpack("EXERCISE=blur", "RECIPES=off")
        said = self.command("./run.sh", "--help", cwd=pack) + self.command("make", "-s", "help", cwd=pack)
        said += self.command("make", "-s", "doctor", "NVCC=none", cwd=pack, code=2)
        said += self.command("make", "-s", "grade", "NVCC=none", cwd=pack)
        self.assertIn("on a machine that has one", said)
        texts = {"messages": said} | {
            str(file.relative_to(pack)): file.read_text()
            for file in [pack / "handout.md", *pack.glob("[hsd]*/**/*.*")]
            if file.suffix not in (".png", ".jpg")
        }
        unwanted = r"(?i)sobel|matmul|ray.?trac|equalis|warm-?up|average|tensor|\bscan\b|recipe|<!--|\{\{[A-Z]"
        unwanted += r"|srun|slurm|sbatch|the cluster|module load|LOGIN@|parlab|(^|`)gpu (make|\./)"
        found = {name: re.search(unwanted, name + text, re.MULTILINE) for name, text in texts.items()}
        self.assertEqual({name: one[0] for name, one in found.items() if one}, {})
        self.assertEqual(broken_links(pack.glob("handout*.md")) + broken_links(pack.glob("handout/*.md")), [])

        rubric = self.command("build/host/bin/grader", "ini", "grader/rubric.ini", cwd=self.lab)
        self.assertEqual(("average/tiled" in rubric, "average/job" in rubric), (True, False))
        self.assertIn("SCHEDULER := none", self.command("make", "grade-class", "SLURM=1", cwd=self.lab, code=2))

    def test_a_solution_or_a_stray_source_is_refused(self):
        lab = self.lab
        (lab / "build/cuda-lab.tar.gz").unlink(missing_ok=True)
        left_behind = {
            "starter/blur/old.cu": "",
            "starter/blur/mine.hpp": "",
            "data/try.cpp": "",
            "grader/runtime/emulator/x.cu": "",
        }
        left_behind["starter/common/notes.txt"] = RIGHT.decode()
        rounds, disguises = [left_behind], count()
        for solution in sorted(Path("solutions").glob("*/*.cu")):
            name, text = f"starter/{solution.parent.name}/cuda_{solution.parent.name}.cu", solution.read_text()
            renamed = re.sub(r"\b(src|dest|width|height|x|y)\b", r"my_\1", text).replace("    ", "\t")
            broken = text.replace("CUCH(cudaGetLastError());", "throw NotWritten();", 1)
            commented = Path(name).read_text() + "".join(
                f"// {line}\n" for line in re.sub("//.*", "", text).split("\n")
            )
            rounds += [{}] * (name in rounds[-1])
            next(files for files in rounds if name not in files)[name] = [renamed, broken, commented][
                next(disguises) % 3
            ]
        for files in rounds:  # each has one solution of every exercise that has that many
            self.write({f"lab/{name}": text.encode() for name, text in files.items()})
            printed = self.command("make", "-s", self.deps, "dist", "BACKEND=cpu", cwd=lab, code=2)
            self.assertEqual([name for name in files if f"error: {name}" not in printed], [])
        self.assertFalse((lab / "build/cuda-lab.tar.gz").exists())


class Pack(PackTest):
    tag = "long"

    def grade(self, home, *words):
        return self.command("make", "grade", "BACKEND=cpu", "EXERCISE=warmup", *words, cwd=home)

    def test_the_first_mark_compiles_no_grader_and_other_folders_stop_nothing(self):
        pack = self.unpack("EXERCISE=warmup blur", "BACKEND=cpu")
        (pack / "starter/warmup/cuda_warmup.cu").write_bytes(RIGHT)
        shutil.copytree(pack / "starter/warmup", pack / "starter/warmup_old")
        for broken in ("cuda_blur.cu", "serial_blur.cpp"):
            (pack / "starter/blur" / broken).write_text("nonsense")
        printed = self.grade(pack, "CXX=env g++")
        self.assertIn("Total: 4 of 4", printed)
        self.assertNotRegex(printed, r"  c\+\+  ")
        self.assertRegex(self.command("./run.sh", "warmup", "BACKEND=cpu", cwd=pack), "yours.* right")
        self.command("make", "BACKEND=cpu", cwd=pack, code=2)
        self.assertEqual([program.name for program in pack.glob("cuda-*")], ["cuda-warmup"])

    def test_survives_gits_autocrlf(self):
        pack = self.unpack("EXERCISE=warmup", "BACKEND=cpu")
        (pack / "starter/warmup/cuda_warmup.cu").write_bytes(RIGHT)
        git = ["git", "-c", "core.autocrlf=true", "-c", "user.name=Student", "-c", "user.email=student@example.edu"]
        for words in (["init", "-q"], ["add", "."], ["commit", "-qm", "Start"], ["clone", "-q", ".", "../clone"]):
            self.command(*git, *words, cwd=pack)
        self.assertIn("Total: 4 of 4", self.grade(self.folder / "clone"))
        self.assertEqual(self.command(*git, "status", "--short", cwd=self.folder / "clone"), "?? work-log.jsonl\n")

    def test_a_read_only_copy_grades_submits_and_explains(self):
        gpus = self.lab / "grader/explain/cards.ini"
        gpus.write_text(gpus.read_text().partition("\n[T4]")[0])  # each costs an estimate of every stage
        pack = self.unpack("EXERCISE=warmup average", "EXPLAIN=on")
        self.assertEqual(re.findall("## (.*)", (pack / "starter/answers.md").read_text()), ["Warm-up", "Average"])
        self.assertNotRegex((pack / "handout.md").read_text(), "(?i)blur[^/\n ]* ")
        self.command("chmod", "-R", "a-w", pack)
        home = self.folder / "my home"
        self.command("cp", "-r", pack, home)
        self.command("make", "-s", "help", cwd=home)
        (home / "starter/warmup/my kernels.cuh").write_bytes(PARTLY_RIGHT)
        (home / "starter/warmup/cuda_warmup.cu").write_bytes(b'#include "my kernels.cuh"\n')
        printed = self.command("make", "-s", "grade", BACKEND, "EXERCISE=warmup", "EXPLAIN=off", cwd=home)
        self.assertRegex(printed, r"work log.*\n.*\n +1 .* #+ +2\n")
        printed = self.command("make", "-s", "submit", BACKEND, cwd=home)
        self.assertRegex(printed, "WARNING.*cuda_average.cu still has a part")
        self.assertRegex(printed, "ok +starter/warmup/cuda_warmup.cu")
        printed = self.command("make", "-s", "grade", BACKEND, "SUBMISSION=submission.tar.gz", cwd=home)
        self.assertRegex(printed, "warmup: 2 of")
        with tarfile.open(home / "submission.tar.gz") as archive:
            expected = ["answers.md", "average/cuda_average.cu", "average/job.sh", "warmup/cuda_warmup.cu"]
            self.assertEqual(
                sorted(archive.getnames()),
                [*(f"starter/{name}" for name in [*expected, "warmup/my kernels.cuh"]), "work-log.jsonl"],
            )

        with (home / "starter/warmup/warmup.hpp").open("a") as header:
            header.write("constexpr int MINE = 1;\n")
        printed = self.command("make", "-s", "submit", BACKEND, cwd=home)
        self.assertIn("needs your version of starter/warmup/warmup.hpp", printed)

        if not Path("build/interpreted/harness.ini").exists():
            self.skipTest("its last part needs nvcc")
        shutil.copy("solutions/average/1_naive.cu", home / "starter/average/cuda_average.cu")
        printed = " ".join(self.command("make", "-s", "explain", "FOR=V100", "EXERCISE=average", cwd=home).split())
        self.assertRegex(printed, "which is 1x the baseline's speed.*the sum of its rows' sums")

    def test_the_gradescope_scripts(self):
        with zipfile.ZipFile(
            self.make_in_copy("gradescope", BACKEND, "EXERCISE=warmup blur") / "autograder.zip"
        ) as archive:
            archive.extractall(self.folder / "source")
        self.folder.chmod(0o755)
        options = {"env": {**os.environ, "AUTOGRADER": str(self.folder)}, "cwd": self.folder}
        results = self.folder / "results/results.json"
        self.command("bash", "source/setup.sh", **options)

        self.write({"submission/submission.tar.gz": tar_of({"starter/warmup/cuda_warmup.cu": PARTLY_RIGHT})})
        self.command("bash", "source/run_autograder", **options)
        self.assertEqual(json.loads(results.read_text())["score"], 2, results.read_text())

        self.write({"submission/cuda_warmup.cu": RIGHT})
        self.command("bash", "source/run_autograder", **options)
        self.assertIn("ambiguous", json.loads(results.read_text())["output"])

        (self.folder / "submission/submission.tar.gz").unlink()
        # The program says whether it could signal the grader, which only the same user can.
        look = b"#include <signal.h>\n#include <unistd.h>\nbool apart = kill(getppid(), 0) != 0 || (abort(), 0);\n"
        killed = Path("starter/blur/cuda_blur.cu").read_bytes() + b"#include <csignal>\nint end = raise(SIGKILL);\n"
        self.write(
            {
                "submission/cuda_warmup.cu": RIGHT + (look if os.getuid() == 0 else b""),
                "submission/cuda_blur.cu": killed,
            }
        )
        self.command("bash", "source/run_autograder", **options)
        partial = json.loads(results.read_text())
        self.assertEqual(partial["score"], 4)
        self.assertTrue(partial["output"].startswith("INCOMPLETE: blur"))
        self.assertEqual(
            [test for test in partial["tests"] if test["name"].startswith("blur/") and "score" in test], []
        )

        for archive in self.folder.glob("source/cuda-lab/build/*/wrapped"):
            archive.unlink()
        self.command("bash", "source/run_autograder", code=3, **options)
        self.assertFalse(results.exists())
