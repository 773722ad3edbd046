import json
import re
import shutil
from pathlib import Path

from tests.support import FolderTest

TEXTS = [
    "handout.md",
    "README.md",
    "docs/instructor.md",
    "grader/scripts/handout-site.json",
    "solutions/average/job.sh",
]
ELSEWHERE = """\ufeffLOGIN_HOST := login.example.edu   # the front end\r
SSH_PORT := 22\r
ACCOUNT := cs101 # ours\r
PARTITION := gpu\t# two hours\r
CARD := A100  # or V100\r
CARD_ARCH := sm_80\r
GPU_ARGUMENT := --gres=gpu:$(CARD):1\r
TEACHING_FOLDER := /srv/courses/cuda  # read-only\r
"""


def with_value(rubric, section, key, value):
    changed, count = re.subn(rf"(?s)(\[{section}\].*?\n{key} = )[^\n]*", rf"\g<1>{value}", rubric, count=1)
    assert count == 1
    return changed


class Handout(FolderTest):
    def setUp(self):
        super().setUp()
        self.lab = self.copy_of_lab(with_build=True)
        self.rubric = Path("grader/rubric.ini").read_text()

    def refresh(self):
        (self.lab / "grader/rubric.ini").write_text(self.rubric)
        self.command("make", "-s", "handout", cwd=self.lab)
        return (self.lab / "handout.md").read_text()

    def row(self, text, chapter, criterion):
        return re.search(rf"(?s)\n## {chapter}\n.*?\n(\| `{criterion}` [^\n]*)", text)[1]

    def test_the_repositorys_copy_is_fresh(self):
        self.assertEqual(self.command("make", "-s", "handout", cwd=self.lab), "", "Run: make handout")
        self.assertEqual(
            (self.lab / "grader/scripts/handout-site.json").read_text(),
            Path("grader/scripts/handout-site.json").read_text(),
        )

    def test_points_and_figures_follow_the_rubric(self):
        edits = [
            ("blur/tiled", "points", 7.5),
            ("blur/tiled", "threshold", "2.25\\npartial_from = 1.5"),
            ("blur/tuned", "points", 5),
        ]
        edits += [("raytracer/tuned", "serial_threshold", 77), ("average/job", "minutes", 90)]
        for edit in edits:
            self.rubric = with_value(self.rubric, *edit)
        self.rubric = self.rubric.replace(
            "[blur/timed]", "[blur/why]\ncheck = person\ntitle = Why\npoints = 2\n[blur/t]"
        )
        self.rubric = re.sub(r"(?s)\[blur/t\].*?(?=\n\[)", "", self.rubric)
        text = self.refresh()
        self.assertRegex(self.row(text, "Blur", "tiled"), r"\| 7.5 \|.*\b2.25x.*points from 1.5x \|")
        self.assertIn("| 5 bonus |", self.row(text, "Blur", "tuned"))
        self.assertRegex(self.row(text, "Blur", "why"), r"\| 2 \|.*Why. Your instructor marks this")
        self.assertNotIn("| `timed` |", text)
        self.assertRegex(text, r"\n\|.*cuda_blur.cu.*\| 22.5 \| 6 \|")
        self.assertIn("77x", self.row(text, "Ray tracer", "tuned"))
        self.assertRegex(text, "1.5<!--[^>]*> hours")
        self.assertEqual(self.refresh(), text)

    def test_thresholds_are_the_lowest_of_the_sites_calibrated_cards(self):
        self.rubric = with_value(with_value(self.rubric, "blur/tiled", "threshold", 2), "blur", "timed", "64x64 @ 5")
        self.rubric = with_value(with_value(self.rubric, "sobel/shared", "threshold", 9), "sobel", "timed", "64x64")
        self.rubric = with_value(self.rubric, "blur/coalesced", "threshold", 6)
        lines = (
            "blur/tiled 64x64@5:noise 2 = {0}\nsobel/shared 64x64@0:noise 9 = 1{0}\nblur/coalesced 8x8@5:noise 6 = 1\n"
        )
        cards = {"tesla-v100-pcie-16gb": 2.7, "tesla-v100-sxm2-32gb": 2.4, "nvidia-l40": 1.1}
        self.write({f"lab/grader/calibration/{card}.ini": lines.format(at).encode() for card, at in cards.items()})
        text = self.refresh()
        self.assertIn(" 2.4x", self.row(text, "Blur", "tiled"))
        self.assertIn(" 12.4x", self.row(text, "Sobel", "shared"))
        self.assertIn(" 6x", self.row(text, "Blur", "coalesced"))  # its calibration has lapsed

    def test_a_share_is_stated_until_the_sites_card_has_been_timed(self):
        self.rubric = with_value(self.rubric, "sobel/precision", "threshold", "60 of 80")
        self.assertRegex(self.row(self.refresh(), "Sobel", "precision"), " 60x .*75% of the model's speed")
        stated = b"sobel/precision 4608x4096@0:noise 60 = 21.2\n"
        self.write({"lab/grader/calibration/handed-out/tesla-v100-pcie-16gb-80-sms.ini": stated})
        self.assertRegex(self.row(self.refresh(), "Sobel", "precision"), r" 21.2x [^%]*$")

    def test_a_pack_warns_of_levels_that_are_not_calibrated(self):
        self.rubric = with_value(self.rubric, "raytracer/tuned", "threshold", 3)
        self.rubric = with_value(self.rubric, "raytracer", "timed", "64x48 : crowd")
        self.refresh()
        site = [
            f"{name}={value}"
            for name, value in json.loads(Path("grader/scripts/handout-site.json").read_text()).items()
        ]
        words = ["python3", "-B", "-m", "grader.course.pack_texts", self.folder / "pack", "", "warmup raytracer"]
        for card, is_the_sites in (("nvidia-l40", False), ("tesla-v100-pcie-16gb", True)):
            self.write({f"lab/grader/calibration/{card}.ini": b"raytracer/tuned 64x48@0:crowd 3 = 5\n"})
            printed = self.command(*words, *site, "CARD=V100", cwd=self.lab)
            self.assertEqual("solutions of raytracer have not been timed on the V100" in printed, not is_the_sites)

    def test_another_site_and_back(self):
        self.write({"lab/site.mk": ELSEWHERE.encode()})
        text = self.refresh()
        line = re.search("On the cluster: (.*)", self.command("make", "-s", "help", cwd=self.lab))[1]
        self.assertRegex(line, "^srun -A cs101 -p gpu .*--gres=gpu:A100:1 ")
        for words in (line, "ssh -p 22 ", "@login.example.edu", "/srv/courses/cuda/tools/update.sh ~/cuda\n"):
            self.assertIn(words, text)
        self.assertNotRegex(text, "nprg058s|gpu-short|V100:1|42222|_teaching|03-cuda")
        shutil.copy("site.mk", self.lab)
        self.refresh()
        for name in TEXTS:
            self.assertEqual((self.lab / name).read_text(), Path(name).read_text())


class Pages(FolderTest):
    def test_every_link_leads_to_a_file_and_a_heading(self):
        def anchors(page):
            headings = re.findall("^#+ (.*)", page.read_text(), re.MULTILINE)
            return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}

        pages = [page for folder in (".", "handout", "docs", "solutions") for page in Path(folder).glob("*.md")]
        self.assertIn(Path("handout/primer.md"), pages)
        for page in pages:
            for file, anchor in re.findall(r"\]\((?!https:)([^)#\s]*)#?([^)\s]*)\)", page.read_text()):
                target = page.parent / file if file else page
                self.assertTrue(target.exists(), f"{page} links to {file}")
                self.assertTrue(not anchor or anchor in anchors(target), f"{page} links to {file}#{anchor}")
