from pathlib import Path

from tests.support import FolderTest

PROGRAM = "build/host/bin/opencl-mirror"


class OpenCl(FolderTest):
    def test_the_kernel_is_right_and_a_wrong_one_is_not(self):
        if not Path("/usr/include/CL/cl.h").exists() or not list(Path("/etc/OpenCL/vendors").glob("*.icd")):
            self.skipTest("needs OpenCL")
        self.assertIn("length 100003: right", self.command("make", "-s", "opencl"))

        kernel = Path("handout/opencl/mirror.cl").read_bytes()
        self.write(
            {"wrong.cl": kernel.replace(b"count - 1 - own", b"own"), "broken.cl": kernel.replace(b"barrier", b"wait")}
        )
        self.assertIn("WRONG", self.command(PROGRAM, self.folder / "wrong.cl", code=1))
        self.assertRegex(self.command(PROGRAM, self.folder / "broken.cl", code=2), "(?s)does not compile.*wait")
