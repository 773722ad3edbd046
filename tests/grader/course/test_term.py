"""A course of three weeks, through the commands of the instructor's guide."""

import csv
import os
import re
import zipfile
from pathlib import Path

from tests.grader.course.support import BAD_JOB, GOOD_JOB, ClassTest, moodle_zip, sheet_of, worksheet_of
from tests.support import BACKEND, PARTLY_RIGHT, RIGHT, read_table, tar_of

QUESTIONS = Path("starter/answers.md").read_text()
BLUR = Path("tests/kernels/blur/plain.cu").read_bytes()
DEADLINES = {"warmup": "2026-03-02 23:59", "blur": "2026-03-09 23:59", "average": "2026-03-16 23:59"}
CEILINGS = "[warmup/ceilings]\ncheck = person\ntitle = The card's ceilings\npoints = 2\nquestion = 1\n\n[blur]"
JIRI = "Jiří Novák"


def answers(text):
    return QUESTIONS.replace("\n(your answer)", "\n" + text, 1)


class Term(ClassTest):
    tag = "long"

    def make(self, *words, **files):
        for name, data in files.items():
            self.runs = getattr(self, "runs", 0) + 1
            self.write({f"{name}-{self.runs}": data})
            words += (f"{name}={self.folder}/{name}-{self.runs}",)
        return self.command("make", "-s", "grade-class", f"OUT={self.out}", BACKEND, "SANDBOX=off", *words)

    def test_three_weeks(self):
        rubric = Path("tests/rubric.ini").read_text().replace("[blur]", CEILINGS)
        # Other tests share the card, and the grader refuses to measure speed on a busy one.
        rubric = re.sub(r"(?s)\[blur/naive\].*?(?=\[average\])", "", rubric)
        for name, deadline in DEADLINES.items():
            rubric = rubric.replace(f"[{name}]\n", f"[{name}]\ndeadline = {deadline}\nlate_penalty = 10\n")
        self.write({"course.ini": rubric.encode()})
        self.week_one()
        self.week_two()
        self.week_three()
        if kept := os.environ.get("KEEP_CLASS"):  # to look at the pages
            self.command("cp", "-r", self.out, kept)

    def week_one(self):
        """Jiří is two days late, and Cleo has an extension."""
        packed = {"starter/warmup/cuda_warmup.cu": RIGHT, "starter/answers.md": answers("900 GB/s, <b>80</b>").encode()}
        senders = {
            "Ann Lee_11": {"submission.tar.gz": tar_of(packed)},
            f"{JIRI}_12": {"jiri_warmup.cu": PARTLY_RIGHT, "answers.md": answers("Příliš rychlá").encode("utf-16")},
        }
        people = [
            (11, "Ann Lee", "", "Monday, 2 March 2026, 11:59 PM"),
            (12, JIRI, "", "Wednesday, 4 March 2026, 9:00 AM"),
        ]
        roster = worksheet_of([*people, (13, "Cleo Dubois", "", "-")])
        said = self.make(
            "EXERCISE=warmup", f"RUBRIC={self.folder}/course.ini", SUBMISSIONS=moodle_zip(senders), ROSTER=roster
        )
        self.assertEqual(self.grades(), {"Ann Lee": "4", JIRI: "1.6", "Cleo Dubois": ""})
        self.assertRegex(said, r"1/2, 1 left, about \d+ (s|min)")
        self.assertRegex(
            said, r"incomplete.csv has the marks of 2 of 3 students. Not in it: Cleo Dubois \(not handed in"
        )
        self.assertRegex(
            (self.out / "questions/warmup-1.html").read_text(), "(?s)&lt;b&gt;80.*Příliš rychlá.*class=.model"
        )

        roster = worksheet_of([*people, (13, "Cleo Dubois", "", "Friday, 6 March 2026, 1:00 PM")])
        late = moodle_zip({"Cleo Dubois_13": {"cuda_warmup.cu": RIGHT + b"// Cleo", "answers.pdf": b"%PDF-1.4"}})
        self.assertIn("3 students, 1 to be graded", self.make("EXERCISE=warmup", SUBMISSIONS=late, ROSTER=roster))
        self.assertEqual(self.grades(), {"Ann Lee": "4", JIRI: "1.6", "Cleo Dubois": "2.4"})
        self.assertIn("answers.pdf", (self.out / "questions/warmup-1.html").read_text())

        sheet = list(csv.reader((self.out / "marks.csv").read_text("utf-8-sig").splitlines()))
        for row, points in zip(sheet[1:], ["2", "1,5", "0,5"]):
            row[2:4] = [points, f"For {row[0]}; well put"]
        sheet.append(["13", "warmup/extension", "2026-03-06", "Illness"])
        self.assertNotIn("incomplete", self.make(MARKS=sheet_of(sheet, ";")))
        self.assertEqual(
            self.imported("Identifier", "Grade"),
            {"Participant 11": "6", "Participant 12": "2", "Participant 13": "5.5"},
        )

    def week_two(self):
        """Moodle numbers the participants of each assignment anew."""
        before = (self.out / JIRI / "submission/warmup/cuda_warmup.cu").read_bytes()
        senders = {"Ann Lee_23": {"cuda_blur.cu": BLUR}, f"{JIRI}_21": {"cuda_warmup.cu": RIGHT}}
        time = "Monday, 9 March 2026, 8:00 PM"
        roster = worksheet_of([(23, "Ann Lee", "", time), (21, JIRI, "", time), (22, "Cleo Dubois", "", "-")])
        self.make("EXERCISE=blur", SUBMISSIONS=moodle_zip(senders), ROSTER=roster)
        self.assertEqual(self.grades("blur/correct"), {"Ann Lee": "6", JIRI: "0", "Cleo Dubois": ""})
        self.assertEqual(self.grades("warmup"), {"Ann Lee": "6", JIRI: "2", "Cleo Dubois": "5.5"})
        self.assertEqual((self.out / JIRI / "submission/warmup/cuda_warmup.cu").read_bytes(), before)
        self.assertEqual(
            self.imported("Identifier", "Grade", "by-exercise/blur"),
            {"Participant 23": "7", "Participant 21": "0", "Participant 22": ""},
        )

    def week_three(self):
        """In groups, whose numbers are also those of other people. Then an appeal, and a regrading of all."""
        time = "Monday, 16 March 2026, 8:00 PM"
        roster = worksheet_of(
            [(31, "Ann Lee", "Owls", time), (32, JIRI, "Larks", time), (33, "Cleo Dubois", "Larks", time)]
        )
        senders = {"Owls_32": {"job.sh": BAD_JOB}, "Larks_31": {"job.sh": GOOD_JOB}}
        self.make("EXERCISE=average", SUBMISSIONS=moodle_zip(senders), ROSTER=roster)
        self.assertEqual(
            self.imported("Full name", "Grade", "by-exercise/average"), {"Ann Lee": "0", JIRI: "2", "Cleo Dubois": "2"}
        )
        with zipfile.ZipFile(self.out / "feedback-moodle.zip") as archive:
            self.assertEqual(
                sorted(archive.namelist()), [f"{one}_assignsubmission_file/feedback.html" for one in sorted(senders)]
            )

        appeal = f"Owls,average/job,1,Appeal upheld\r\n{JIRI},adjustment,-0.5,Missed the lab\r\n"
        self.make(MARKS=(self.out / "marks.csv").read_bytes() + appeal.encode())
        totals = {"Ann Lee": "14", JIRI: "3.5", "Cleo Dubois": "7.5"}
        self.assertEqual(self.grades(), totals)
        self.assertIn("2 to be graded", self.make("EXERCISE=average", "SEED=7"))
        self.assertEqual(self.grades(), totals)
        appeal = ["python3", "-B", "-m", "grader.course.appeal", self.out, ""]
        for name in ("blur", "average"):
            self.assertIn(
                f"SEED={self.command(*appeal, name).split()[-1]} ",
                self.page("Ann Lee").split(f"<h2>{name}")[1].split("<h2>")[0],
            )
        self.assertRegex(self.page("Ann Lee"), "(?s)For Ann Lee; well put.*Appeal upheld")
        self.assertEqual(len(read_table(self.out / "received.csv")), 9)
