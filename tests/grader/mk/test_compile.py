import os
import shutil
import subprocess
import time

from tests.support import PARTLY_RIGHT, RIGHT, FolderTest

GRADE = ("make", "-s", "grade", "BACKEND=cpu", "EXERCISE=warmup", "RUBRIC=tests/rubric.ini")


class Build(FolderTest):
    def test_a_killed_compiler_leaves_no_file_that_looks_finished(self):
        lab = self.copy_of_lab()
        killed = b'#!/bin/bash\n[[ $* == *" -c "* ]] || exec g++ "$@"\necho half >"${*: -1}"\nkill -9 0\n'
        self.write({"killed": killed})
        (self.folder / "killed").chmod(0o755)
        target = "build/host/starter/common/files.o"
        run = subprocess.run(
            ["make", f"CXX={self.folder}/killed", target], cwd=lab, start_new_session=True, check=False
        )
        self.assertEqual((run.returncode, (lab / target).exists()), (-9, False))

    def test_two_makes_in_one_folder_both_succeed(self):
        lab = self.copy_of_lab()
        # Each compiler has written its file before either returns.
        meets = b"""#!/bin/bash
[[ $* =~ -MF.([^[:space:]]+) ]] && touch "${BASH_REMATCH[1]}"
echo whole >"${*: -1}" && touch "$0.$$"
for _ in {1..600}; do [ "$(ls "$0".* | wc -l)" -lt 2 ] && sleep 0.1 || exit 0; done
exit 1
"""
        self.write({"meets": meets})
        (self.folder / "meets").chmod(0o755)
        target = "build/host/starter/common/files.o"
        self.command("make", "build/host/flags", "build/deps/ready", cwd=lab)
        makes = [subprocess.Popen(["make", f"CXX_LAUNCHER={self.folder}/meets", target], cwd=lab) for _ in range(2)]
        self.assertEqual([make.wait() for make in makes], [0, 0])
        self.assertEqual((lab / target).read_text(), "whole\n")

    def test_files_left_empty_are_built_again(self):
        lab = self.copy_of_lab(with_build=True)
        for name in (
            "host/grader/runtime/worker/audit.o",
            "checked/harness/warmup.a",
            "checked/wrapped",
            "host/bin/grader",
        ):
            (lab / "build" / name).write_bytes(b"")
        (lab / "starter/warmup/cuda_warmup.cu").write_bytes(RIGHT)
        self.assertIn("Total: 4 of 4", self.command(*GRADE, cwd=lab))

    def test_clang_is_refused_by_name(self):
        if not shutil.which("clang++"):
            self.skipTest("needs clang++")
        printed = self.command("make", "build/checked/flags", "CXX=clang++", cwd=self.copy_of_lab(), code=2)
        self.assertIn("CXX=clang++ is clang", printed)

    def test_run_sh_builds_an_edit_also_when_the_build_is_dated_in_the_future(self):
        lab = self.copy_of_lab(with_build=True)
        run = ("./run.sh", "warmup", "BACKEND=cpu", "NVCC=none")
        (lab / "starter/warmup/cuda_warmup.cu").write_bytes(RIGHT)
        shutil.rmtree(lab / "solutions/warmup")
        self.assertRegex(self.command(*run, cwd=lab), "yours.* right")
        tomorrow = time.time() + 86400
        for file in lab.glob("build/*/*/warmup/**/*"):
            os.utime(file, (tomorrow, tomorrow))
        (lab / "starter/warmup/cuda_warmup.cu").write_bytes(PARTLY_RIGHT.replace(b"src[i] + ", b"src[i] - "))
        self.assertNotRegex(subprocess.getoutput(f"cd '{lab}' && {' '.join(run)}"), "yours.* right")
