import zipfile

from tests.grader.course.support import BAD_JOB, GERMAN, GOOD_JOB, ClassTest, marks_of, moodle_zip, worksheet_of
from tests.support import read_table, tar_of, zip_of

GOOD, BAD = {"job.sh": GOOD_JOB}, {"job.sh": BAD_JOB}


class Platforms(ClassTest):
    tag = "gpuless"

    def returned(self, platform):
        with zipfile.ZipFile(self.out / f"feedback-{platform}.zip") as archive:
            return {name: archive.read(name).decode() for name in archive.namelist()}

    def test_moodles_groups_reach_their_members_in_any_language(self):
        self.use_rubric("deadline = 2026-03-09 23:59\nlate_penalty = 25")
        said = self.run_class(moodle_zip({"Gruppe 1_3": GOOD, "Gruppe 2_1": BAD}))
        self.assertIn("seems to be a group", said)
        self.assertEqual(self.imported("Identifier", "Grade"), {})

        time = "Dienstag, 10. März 2026, 08:15"
        people = [(1, "Ann Lee", "Gruppe 1", time), (2, "Bo Li", "Gruppe 1", time), (3, "Cy Ng", "Gruppe 2", time)]
        roster = worksheet_of([*people, (4, "Di Wu", "Gruppe 3", "-")], GERMAN)
        self.run_class(roster=roster, marks=marks_of(["Bo Li", "adjustment", "1", "Did most of it"]))
        self.assertEqual(
            self.imported("ID", "Bewertung"),
            {"Teilnehmer/in1": "1.5", "Teilnehmer/in2": "2.5", "Teilnehmer/in3": "0", "Teilnehmer/in4": ""},
        )
        self.assertEqual(list(read_table(next(self.out.glob("import-*")))[0]), GERMAN)
        self.assertIn("Did most of it", self.imported("ID", "Kommentar")["Teilnehmer/in2"])
        self.assertEqual(list(self.grades()), ["Ann Lee", "Bo Li", "Cy Ng", "Di Wu"])
        pages = self.returned("moodle")
        self.assertEqual(sorted(pages), [f"Gruppe {at}_assignsubmission_file/feedback.html" for at in ("1_3", "2_1")])
        self.assertNotIn("Did most of it", "".join(pages.values()))

    def test_canvas_and_d2l_import_files(self):
        names = ["1-5 - Jiří Novák - Mar 9, 2026 1100 PM/job.sh", "2-5 - Bo Li - Mar 9, 2026 1100 PM - job.sh"]
        roster = "\ufeffOrg Defined ID;Last Name;First Name\r\n#007;Novák;Jiří\r\n#8;Li;Bo\r\n#9;Li;Bo\r\n"
        download = zip_of(dict.fromkeys([*names, "leeann_42_9_job.sh"], GOOD_JOB) | {"gone_43_9_lab.rar": b""})
        said = self.run_class(download, roster=roster.encode(), extra=["--item=Lab 3"])
        d2l, canvas = (read_table(next(self.out.glob(f"import-{name}*"))) for name in ("d2l", "canvas"))
        self.assertEqual([(row["OrgDefinedId"], row["Lab 3 Points Grade"]) for row in d2l], [("", "2"), ("#007", "2")])
        self.assertIn("no single match for Bo Li", said)
        self.assertEqual([(row["ID"], row["Lab 3"]) for row in canvas], [("42", "2")])
        self.assertEqual(sorted(self.returned("d2l")), [name.replace("job.sh", "feedback.html") for name in names])

    def test_names_make_harmless_and_distinct_folders(self):
        names = ["-rf", "grades.csv", "a\nb", "a\tb", "x" * 200 + "1", "x" * 200 + "2"]
        self.run_class(moodle_zip({f"{name}_{at}": GOOD for at, name in enumerate(names)}))
        folders = {page.parent.name for page in self.out.glob("*/feedback.html")}
        self.assertEqual(len(folders - {"-rf", "grades.csv"}), len(names))

    def test_another_assignments_worksheet_is_refused(self):
        roster = worksheet_of([(7, "Ann Lee", "", "Monday, 9 March 2026, 1:00 PM")])
        said = self.run_class(moodle_zip({"Ann Lee_1": GOOD}), roster=roster, code=2)
        self.assertIn("another assignment's worksheet", said)

    def test_namesakes_keep_their_own_marks_over_downloads(self):
        self.run_class(moodle_zip({"Bo Li_1": GOOD, "Ann_3": GOOD}))
        self.run_class(moodle_zip({"Bo Li_2": BAD}))
        self.assertEqual(self.grades(), {"Ann": "2", "Bo Li (1)": "2", "Bo Li (2)": "0"})
        self.assertIn("could be", self.run_class(marks=marks_of(["Bo Li", "adjustment", "1"]), code=2))

    def test_canvass_groups_and_anonymous_names(self):
        download = {
            "labpair7_504_9004_submission.tar.gz": tar_of(GOOD),
            "pair_8_LATE_506_9006_job.sh": BAD_JOB,
            "anon_aB3dE_5001_job.sh": GOOD_JOB,
        }
        self.assertIn("anon_aB3dE (anonymous)", self.run_class(zip_of(download)))
        self.assertEqual(self.grades(), {"anon_aB3dE": "2", "labpair7": "2", "pair_8": "0"})
        prefixes = ["anon_aB3dE_5001", "labpair7_504_9004", "pair_8_LATE_506_9006"]
        self.assertEqual(sorted(self.returned("canvas")), [f"{prefix}_feedback.html" for prefix in prefixes])
        roster = 'name,canvas_user_id,group_name\nAnn,504.0,Lab Pair 7\nBo,"505,00",Lab Pair 7\nCy,506,Pair 8\n'
        self.assertIn(
            "row 4: '5.06E+02' is no id", self.run_class(roster=roster.replace("506", "5.06E+02").encode(), code=2)
        )
        self.run_class(roster=roster.encode())
        self.assertEqual(self.imported("ID", "CUDA lab"), {"504": "2", "505": "2", "506": "0"})
