import shutil
import subprocess

from tests.support import RIGHT, FolderTest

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
echo whole >"${*: -1}" && touch "$0.$$"
for _ in {1..600}; do [ "$(ls "$0".* | wc -l)" -lt 2 ] && sleep 0.1 || exit 0; done
exit 1
"""
        self.write({"meets": meets})
        (self.folder / "meets").chmod(0o755)
        target = "build/host/precompiled/standard.hpp.gch"
        self.command("make", "build/host/flags", cwd=lab)
        makes = [subprocess.Popen(["make", f"CXX_LAUNCHER={self.folder}/meets", target], cwd=lab) for _ in range(2)]
        self.assertEqual([make.wait() for make in makes], [0, 0])
        self.assertEqual((lab / target).read_text(), "whole\n")

    def test_files_left_empty_are_built_again(self):
        lab = self.copy_of_lab(with_build=True)
        for name in ("host/grader/runtime/worker/audit.o", "checked/harness/warmup.a", "checked/wrapped", "host/bin/grader"):
            (lab / "build" / name).write_bytes(b"")
        (lab / "starter/warmup/cuda_warmup.cu").write_bytes(RIGHT)
        self.assertIn("Total: 4 of 4", self.command(*GRADE, cwd=lab))

    def test_clang_is_refused_by_name(self):
        if not shutil.which("clang++"):
            self.skipTest("needs clang++")
        printed = self.command(*GRADE, "CXX=clang++", cwd=self.copy_of_lab(), code=2)
        self.assertRegex(printed, r"(?s)CXX=clang\+\+ is clang.*NOT GRADED")
