from tests.grader.course.support import BAD_JOB, GOOD_JOB, WHY, ClassTest, marks_of, moodle_zip, worksheet_of
from tests.support import read_table, zip_of

JIRI = "Novák, Jiří"
CLASS = moodle_zip({"Ann_1": {"job.sh": GOOD_JOB}, f"{JIRI}_2": {"job.sh": BAD_JOB}})


class Marks(ClassTest):
    tag = "gpuless"

    def setUp(self):
        super().setUp()
        self.use_rubric(job=WHY)

    def test_a_sheet_counts_however_it_was_saved(self):
        self.assertIn("still missing for Ann, " + JIRI, self.run_class(CLASS))
        self.assertEqual(set(self.grades("status").values()), {"incomplete"})
        self.assertIn("to be marked", self.page("Ann"))
        plain = "student,criterion,points,comment\n"
        plain += f'Ann,average/why,1.5,"Good, <i>\nbut short"\n"{JIRI}",average/why,3,\n'
        saved = {
            "Excel with decimal commas": plain.replace(",", ";").replace("1.5", "1,5").replace("k; ", "k, "),
            "LibreOffice": plain.replace("1.5", '"1,5"').replace("\n", "\r\n"),
            "by id, with a title and notes": "Week 3,,,,\n\nComment,Points,Student,Criterion,Mine\n"
            ",1.50, 1 ,Average/Why,x\n,3,2,average/why,\n,,,,\n",
        }
        sheets = {name: text.encode("utf-8-sig") for name, text in saved.items()}
        sheets |= {"Unicode text": saved["Excel with decimal commas"].replace(";", "\t").encode("utf-16")}
        for name, sheet in {**sheets, "plain": plain.encode()}.items():
            with self.subTest(name):
                self.undo() if self.grades()["Ann"] != "2" else None
                self.run_class(marks=sheet)
                self.assertEqual(self.grades(), {"Ann": "3.5", JIRI: "3"})
        self.assertIn("Good, &lt;i&gt;\nbut short", self.page("Ann"))
        self.assertNotIn("incomplete", next(self.out.glob("import-*")).name)

    def test_a_wrong_row_is_refused_and_the_earlier_marks_stay(self):
        self.run_class(CLASS, marks=marks_of(["Ann", "average/why", "1"]))
        rows = [["Bob", "average/why", "1"], ["Ann", "average/who", "1"], ["Ann", "average/why", "4"]]
        rows += [["Ann", "average/job", "one"], ["2", "average/why", "1"], [JIRI, "average/why", "2"]]
        said = self.run_class(marks=marks_of(*rows, ["Ann", "adjustment", "1", "5"]), code=2)
        problems = [
            "2: there is no student 'Bob'",
            "3: there is no criterion 'average/who'",
            "4: .*from 0 to 3, not '4'",
        ]
        for problem in [*problems, "5: .*not 'one'", "7: row 6 already has", "8: a comma seems to have split"]:
            self.assertRegex(said, "row " + problem)
        self.run_class()
        self.assertEqual(self.grades()["Ann"], "3")

    def test_marks_outlive_new_files_until_the_own_sheet_drops_them(self):
        appeal = [["Ann", "average/job", "1", "=On appeal"], ["Ann", "adjustment", "-0.25", "Noise"]]
        self.run_class(CLASS, marks=marks_of(*appeal, [JIRI, "average/why", "2"]))
        self.run_class(moodle_zip({"Ann_1": {"job.sh": BAD_JOB}, f"{JIRI}_2": {"job.sh": GOOD_JOB}}))
        self.assertEqual(self.imported("Full name", "Grade"), {"Ann": "0.75", JIRI: "4"})
        self.assertRegex(self.page("Ann"), "(?s)changed since average/job.*set by your instructor.*=On appeal.*Noise")
        ready = (self.out / "marks.csv").read_bytes()
        self.assertIn(b"'=On appeal", ready)
        self.assertIn("No mark changed", self.run_class(marks=self.out / "marks.csv"))
        self.assertEqual((self.out / "marks.csv").read_bytes(), ready)
        said = self.run_class(marks=self.edit_own_sheet("Ann,.*\n", ""))
        self.assertIn("Ann: total 0.75 -> 0, average/job 1 -> 0, adjustment -0.25 -> -", said)
        self.assertEqual(self.grades(), {"Ann": "0", JIRI: "4"})

    def test_a_half_filled_ready_sheet_is_left_alone(self):
        self.run_class(CLASS)
        typed = (self.out / "marks.csv").read_bytes().replace(b"why,,", b"why,2,", 1)
        (self.out / "marks.csv").write_bytes(typed)
        self.assertIn("changes that do not count yet", self.run_class(CLASS))
        self.assertEqual((self.out / "marks.csv").read_bytes(), typed)


class Deadlines(ClassTest):
    tag = "gpuless"

    def setUp(self):
        super().setUp()
        self.use_rubric("deadline = 2026-03-09 23:59\nlate_penalty = 25")

    def test_moodles_times_and_extensions(self):
        times = ["Monday, 9 March 2026, 11:59 PM", "Tuesday, 10 March 2026, 12:00 AM", "Friday, 20 March 2026, 1:00 PM"]
        times += ["Wednesday, 11 March 2026, 12:00 PM"] * 3
        people = [(at, name, "", time) for at, (name, time) in enumerate(zip("ABCDEF", times), 1)]
        extended = b"E@example.edu,Submitted - Extension granted until: 12 March 2026 9:00 AM"
        roster = worksheet_of(people).replace(b"E@example.edu,Submitted", extended)
        download = moodle_zip({f"{name}_{at}": {"job.sh": GOOD_JOB} for at, name, *_ in people})
        self.assertIn("It is not known when average was handed in", self.run_class(download))
        self.run_class(roster=roster, marks=marks_of(["F", "average/extension", "1"]))
        self.assertEqual(self.grades(), {"A": "2", "B": "1.5", "C": "0", "D": "1", "E": "2", "F": "1.5"})
        self.assertIn("Handed in 2026-03-11 12:00, due 2026-03-09 23:59: 2 days late. That costs 50%", self.page("D"))

        self.use_rubric("deadline = 2026-03-10\nlate_penalty = 25")
        self.assertIn("0 to be graded", self.run_class(download))
        self.assertEqual(self.grades("late penalty"), {"A": "", "B": "", "C": "-2", "D": "-0.5", "E": "", "F": ""})

    def test_d2ls_times_and_canvass_word(self):
        names = ["1-5 - Ann Lee - Mar 9, 2026 1100 PM/job.sh", "1-5 - Ann Lee - Mar 12, 2026 100 PM/job.sh"]
        names += ["2-5 - Bo Li - Mar 11, 2026 100 AM/job.sh", "cy_LATE_503_9003_job.sh", "di_LATE_504_9004_job.sh"]
        self.run_class(zip_of(dict.fromkeys(names, GOOD_JOB)), marks=marks_of(["di", "average/late", "3"]))
        self.assertEqual(self.grades(), {"Ann Lee": "2", "Bo Li": "1", "cy": "1.5", "di": "0.5"})
        self.assertEqual(len(read_table(self.out / "received.csv")), len(names))

    def test_answers_that_come_later_make_the_work_late(self):
        files = {"1-5 - Ann Lee - Mar 9, 2026 1100 PM/job.sh": GOOD_JOB}
        self.run_class(zip_of(files))
        self.run_class(zip_of({**files, "1-5 - Ann Lee - Mar 10, 2026 100 PM/answers.md": "## Average\n1. A char"}))
        self.assertEqual(self.grades(), {"Ann Lee": "1.5"})

    def test_an_extensions_date_outlives_a_spreadsheet(self):
        self.run_class(zip_of({"1-5 - Bo O'Hara - Mar 12, 2026 100 PM/job.sh": GOOD_JOB}))
        for date in ("12.03.2026 12:59", "Mar 11, 2026", "until 2026-03-12 09:00"):
            self.undo() if self.grades() == {"Bo O'Hara": "1.5"} else None
            self.run_class(marks=marks_of(["Bo O\N{RIGHT SINGLE QUOTATION MARK}Hara", "average/extension", date]))
            self.assertEqual(self.grades(), {"Bo O'Hara": "1.5"})
        self.assertIn(b",until 2026-03-12 09:00,", (self.out / "marks.csv").read_bytes())
        self.assertIn(
            "'until 2026-03-12'", self.run_class(marks=marks_of(["1", "average/extension", "3/12/26"]), code=2)
        )

    def test_an_ambiguous_deadline_is_refused(self):
        self.use_rubric("deadline = 03/09/2026")
        self.assertRegex(self.run_class(CLASS, code=2), r"rubric.ini:\d+: .*like 2026-03-09 23:59")
        self.assertFalse(self.out.exists())
