import json
import shutil

from tests.counters.kernels import edit
from tests.counters.record import run_tool
from tests.support import ON_GPU, FolderTest

FORBIDDEN = b"""#!/bin/sh
[ "$1" != --version ] || exit 0
while [ "${1#--}" != "$1" ]; do shift; done
echo '==ERROR== ERR_NVGPUCTRPERM - The user does not have permission to access NVIDIA GPU Performance Counters'
"$@"
exit 1
"""


class Profile(FolderTest):
    def profile(self, *ncu):
        if not ON_GPU:
            self.skipTest("needs a GPU")
        return run_tool(["build/host/bin/grader", "profile", *ncu], edit("warmup/plain"), self.folder)

    def test_forbidden_counters_point_to_explain(self):
        self.write({"ncu": FORBIDDEN})
        run = self.profile("sh", self.folder / "ncu")
        self.assertEqual(run.returncode, 3, run.stdout)
        self.assertRegex(run.stdout, "does not let ordinary users(?s:.*)`make explain`")

    def test_counts_and_keeps_the_report(self):
        if not shutil.which("ncu"):
            self.skipTest("needs Nsight Compute")
        run = self.profile("ncu")
        if "ERR_NVGPUCTRPERM" in run.stdout:
            self.skipTest("needs permission to read the counters")
        counts = json.loads((self.folder / "profile.json").read_text())["counts"]
        self.assertEqual(counts["global_load_sectors"], 4 * counts["global_load_requests"])
        self.assertGreater(counts["global_load_requests"], 0)
        self.assertTrue((self.folder / "warmup.ncu-rep").exists())
