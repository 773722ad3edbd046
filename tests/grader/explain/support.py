import json
import os
import shutil
from pathlib import Path

from tests.counters.record import run_tool
from tests.support import FolderTest


class WithNvcc(FolderTest):
    def setUp(self):
        super().setUp()
        if not shutil.which(os.environ.get("NVCC", "nvcc")) or not Path("build/interpreted/harness.ini").exists():
            self.skipTest("needs nvcc")

    def explain(self, kernel, code=0, card="H200", **variables):
        """Returns what was printed, on one line, and explain.json."""
        run = run_tool(["build/host/bin/grader", "explain"], kernel, self.folder, FOR=card, **variables)
        self.assertEqual(run.returncode, code, run.stdout)
        saved = self.folder / "explain.json"
        return " ".join(run.stdout.split()), json.loads(saved.read_text()) if saved.exists() else None
