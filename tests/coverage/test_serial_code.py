"""A branch of the serial code that no case takes is one that a student may get wrong for free."""

import json
import os
import shutil
from pathlib import Path

from tests.support import FolderTest

OBJECTS = Path("build/coverage")


class Coverage(FolderTest):
    def test_the_cases_take_every_branch_of_the_serial_code(self):
        if not shutil.which("gcov") or "--json-format" not in self.command("gcov", "--help"):
            self.skipTest("needs gcov 9")
        strip = str(len(OBJECTS.resolve().parts) - 1)
        self.command(
            OBJECTS / "solve_cases", env={**os.environ, "GCOV_PREFIX": self.folder, "GCOV_PREFIX_STRIP": strip}
        )
        counts = list(self.folder.rglob("serial_*.gcda"))
        self.assertEqual(len(counts), len(list(Path("starter").glob("*/serial_*.cpp"))))

        missed = []
        for file in counts:
            shutil.copy(next(OBJECTS.rglob(file.stem + ".gcno")), file.parent)
            for source in json.loads(self.command("gcov", "--json-format", "--stdout", "-b", file))["files"]:
                if Path(source["file"]).parent.name != file.parent.name:
                    continue
                for line in source["lines"]:
                    is_computing = "check_" not in line.get("function_name", "")  # those only refuse bad input
                    untaken = [one for one in line["branches"] if one["count"] == 0 and not one["throw"]]
                    if is_computing and (untaken or line["count"] == 0):
                        missed.append(Path(source["file"]).read_text().splitlines()[line["line_number"] - 1].strip())
        # A switch over all values of an enum has one more branch, for a value that is none of them.
        self.assertEqual([line for line in missed if not line.startswith("switch")], [])
