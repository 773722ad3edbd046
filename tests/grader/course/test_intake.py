import unicodedata
from pathlib import Path
from unittest import mock

from grader.course import archives
from grader.course.archives import open_download
from grader.course.intake import gather, wanted_files
from grader.course.naming import sort_by_student
from tests.support import FolderTest, tar_of, zip_of

WANTED = wanted_files(["blur:cuda_blur.cu", "sobel:cuda_sobel.cu"])
BLUR = "blur/cuda_blur.cu"
STUB = Path("starter", BLUR).read_bytes()


class Intake(FolderTest):
    def take(self, files):
        """{label: the blur file or the refusal}, which must be the same from a zip and from a folder."""
        self.write({"class.zip": zip_of(files), **{f"class/{name}": data for name, data in files.items()}})
        outcomes = []
        for download in ("class.zip", "class"):
            with open_download(self.folder / download) as entries:
                self.students, self.strays = sort_by_student(entries, {"starter", "cuda-lab", *WANTED})
                self.taken = {student.label: gather(student.uploads, WANTED) for student in self.students}
            outcomes.append({label: one.refusal or one.files.get(BLUR) for label, one in self.taken.items()})
        self.assertEqual(*outcomes)
        return outcomes[0]

    def test_moodle_names(self):
        taken = self.take(
            {
                unicodedata.normalize("NFD", "Jiří Novák_11_assignsubmission_file_/cuda_blur.cu"): b"1",
                "Ann Lee_12_assignsubmission_file/lab.zip": zip_of(
                    {"lab/CUDA_Blur.CU": b"2", "__MACOSX/lab/._cuda_blur.cu": b""}
                ),
                "Ann Lee_13_assignsubmission_file_submission.tar.gz": tar_of({"./starter/" + BLUR: b"3"}),
                "Ann Lee_13_assignsubmission_onlinetext_/onlinetext.html": b"",
            }
        )
        self.assertEqual(taken, {"Jiří Novák": b"1", "Ann Lee (12)": b"2", "Ann Lee (13)": b"3"})

    def test_canvas_names_and_resubmissions(self):
        taken = self.take(
            {
                "leeann_7_999_cuda_blur.cu": b"old",
                "leeann_LATE_7_1000_cuda_blur-1.cu": b"new",
                "leeann_7_998_cuda_sobel.cu": b"sobel",
                "o_hara_8_5_submission.tar-2.gz": tar_of({"cuda_blur (1).cu.txt": b"2"}),
            }
        )
        self.assertEqual(taken, {"leeann": b"new", "o_hara": b"2"})
        self.assertEqual(self.taken["leeann"].files["sobel/cuda_sobel.cu"], b"sobel")
        self.assertEqual([student.late for student in self.students], [True, False])

    def test_d2l_names_and_resubmissions(self):
        taken = self.take(
            {
                "index.html": b"",
                "5-77 - Ann Lee-Ray - Mar 9, 2026 1259 PM/cuda_blur.cu": b"noon",
                "5-77 - Ann Lee-Ray - Mar 9, 2026 105 PM/cuda_blur.cu": b"latest",
                "5-77 - Ann Lee-Ray - Dec 30, 2025 1159 PM/lab.zip": b"damaged",
                "6-77 - Bo Li - 10 March, 2026 1201 AM - cuda_blur.cu": b"2",
                "7-77 - Al Roy - 9 janv. 2026 0900/cuda_blur.cu": b"a",
                "7-77 - Al Roy - 9 févr. 2026 0900/cuda_blur.cu": b"b",
            }
        )
        self.assertIn("ambiguous", taken.pop("Al Roy"))
        self.assertEqual((taken, self.strays), ({"Ann Lee-Ray": b"latest", "Bo Li": b"2"}, []))

    def test_wrapper_folders_and_a_whole_pack(self):
        pack = {
            "starter/common/cuch.hpp": b"",
            ".lab/handed-out.tar.gz": tar_of({"starter/" + BLUR: b"as handed out"}),
            "tools/handed-out.tar.gz": Path("../.lab/handed-out.tar.gz"),
            "before-update/starter/" + BLUR: b"older",
            "cuda-sobel": Path("build/gpu"),
            "build/old/cuda_blur.cu": b"x",
            "starter/" + BLUR: b"1",
        }
        taken = self.take(
            {
                "term/lab 3/ann.tar.gz": tar_of({f"home/cuda-lab/{name}": data for name, data in pack.items()}),
                "term/lab 3/bo/starter/" + BLUR: STUB.replace(b"\n", b"\r\n"),
                "term/lab 3/bo/cuda_blur.cu": b"2",
                "term/lab 3/notes.txt": b"",
                "__MACOSX/term/._ann.tar.gz": b"",
            }
        )
        self.assertEqual((taken, self.strays), ({"ann": b"1", "bo": b"2"}, ["term/lab 3/notes.txt"]))

    def test_a_class_of_one_is_no_wrapper(self):
        self.assertEqual(self.take({"ann/starter/" + BLUR: b"1", "ann/notes.txt": b""}), {"ann": b"1"})

    def test_bad_uploads_are_refused_for_that_student_alone(self):
        with mock.patch.object(archives, "LARGEST_ARCHIVE", 5 << 20):
            taken = self.take(
                {
                    "good/cuda_blur.cu": b"1",
                    "ambiguous/a/cuda_blur.cu": b"1",
                    "ambiguous/b/cuda_blur.cu": b"2",
                    "outside.zip": zip_of({"../good/cuda_blur.cu": b"x"}),
                    "points.tgz": tar_of({"/tmp/cuda_blur.cu": b"x"}),
                    "link.tar.gz": tar_of({"cuda_blur.cu": Path("tests/kernels/blur/plain.cu").resolve()}),
                    "limit.zip": zip_of({"zeros": bytes(6 << 20)}),
                    "past.tar.gz": tar_of({"zeros": bytes(9 << 20)}),
                    "4 MB/cuda_blur.cu": bytes(5 << 20),
                    "cannot be read.zip": zip_of({"cuda_blur.cu": b"x"})[:-9],
                    "hand in a/lab.rar": b"",
                }
            )
        self.assertEqual((taken.pop("good"), len(taken)), (b"1", 9))
        for cause, refusal in taken.items():
            self.assertIn(cause, refusal.split(" ", 1)[1])

    def test_own_headers_come_along_however_they_were_sent(self):
        source = b'#include "blur.hpp"\r\n  # include "Mine.cuh"\r\n#include <vector>\r\n#include "../ann/x.h"'
        mine, deep = b'#include "lib/a.h"', b'#include "b.h"\n#include "a.h"'
        files = {
            "cuda_blur.cu": source,
            "mine.cuh": mine,
            "lib/a.h": deep,
            "lib/b.h": b"b",
            "blur.hpp": b"",
            "x.h": b"",
        }
        self.take(
            {
                **{f"ann/{name}": data for name, data in files.items()},
                "bo.tar.gz": tar_of({f"starter/blur/{name}": data for name, data in files.items()}),
                "cy_7_1_mine.cuh": b"old",
                "cy_7_2_cuda_blur.cu": source,
                "cy_7_3_mine-1.cuh": b"new",
            }
        )
        expected = {BLUR: source, "blur/Mine.cuh": mine, "blur/lib/a.h": deep, "blur/lib/b.h": b"b"}
        self.assertEqual((self.taken["ann"].files, self.taken["bo"].files), (expected, expected))
        self.assertEqual(self.taken["cy"].files, {BLUR: source, "blur/Mine.cuh": b"new"})
