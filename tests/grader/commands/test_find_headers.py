import shutil
import subprocess

from tests.support import FolderTest

HEADERS = ("doctest/doctest.h", "nlohmann/json.hpp", "stb/stb_image.h")


class Headers(FolderTest):
    def setUp(self):
        super().setUp()
        self.write({f"deps/{header}": b"new" for header in HEADERS})
        self.find = ("bash", "grader/scripts/find_headers.sh", self.folder / "build", "g++", self.folder / "deps")

    def assert_linked(self):
        self.assertEqual([(self.folder / "build/include" / header).read_bytes() for header in HEADERS], [b"new"] * 3)
        self.assertEqual([path for path in (self.folder / "deps").rglob("*") if path.is_symlink()], [])

    def test_builds_side_by_side_write_nothing_among_the_headers(self):
        for _ in range(5):
            shutil.rmtree(self.folder / "build", ignore_errors=True)
            runs = [subprocess.Popen(self.find) for _ in range(4)]
            self.assertEqual([run.wait() for run in runs], [0] * 4)
            self.assert_linked()

    def test_a_copied_folder_gives_way_to_the_link(self):
        self.write({f"build/include/{header}": b"old" for header in HEADERS})
        self.command(*self.find)
        self.assert_linked()
