import random

from tests.grader.course.support import BAD_JOB, GOOD_JOB, ClassTest, moodle_zip
from tests.support import read_table, zip_of

ANSWERS = "## Average\n\n1. Příliš malý součet\n"


class Downloads(ClassTest):
    tag = "gpuless"

    def test_every_entry_is_accounted_for(self):
        entries = {
            ".dot_1_assignsubmission_file/job.sh": GOOD_JOB,
            "Nina_2_assignsubmission_file/nina_job.sh": GOOD_JOB,
            "Nina_2_assignsubmission_file/answers.pdf": b"%PDF",
            "Otto_3_assignsubmission_file/answers.md": ANSWERS.encode("utf-16"),
            "Pia_4_assignsubmission_file/final.cu": b"int main() {}",
            "by mail/job.sh": GOOD_JOB,
            "notes.txt": b"",
            "__MACOSX/._notes.txt": b"",
        }
        said = self.run_class(zip_of(entries))
        self.assertEqual(self.grades(), {".dot": "2", "Nina": "2", "Otto": "0", "Pia": "", "by mail": "2"})
        self.assertEqual(self.imported("Full name", "Grade"), {".dot": "2", "Nina": "2", "Otto": "0"})
        self.assertRegex(
            said, r"marks of 3 of 5 students. Not in it: by mail \(not from this platform\); Pia \(no mark"
        )
        self.assertIn("belong to no student: notes.txt", said)
        self.assertIn("nina_job.sh was taken as job.sh", self.grades("notes")["Nina"])
        self.assertIn("cannot be told which exercise final.cu", self.grades("notes")["Pia"])
        self.assertEqual((self.out / "Nina/submission/documents/answers.pdf").read_bytes(), b"%PDF")
        self.assertIn("Handed in as a document: answers.pdf", self.page("Nina"))
        self.assertRegex(self.page("Otto"), "(?s)UTF-16.*Příliš malý součet")
        self.assertEqual([row["entry"] for row in read_table(self.out / "received.csv")], list(entries))

    def test_an_old_download_does_not_undo_a_later_one(self):
        first = moodle_zip({"Ann_1": {"job.sh": BAD_JOB}, "Bo_2": {"job.sh": GOOD_JOB}})
        self.run_class(first)
        self.run_class(moodle_zip({"Ann_1": {"job.sh": GOOD_JOB}}))
        self.assertIn("No mark changed", self.run_class(first))
        self.assertEqual(self.grades(), {"Ann": "2", "Bo": "2"})

    def test_random_downloads_lose_no_student_and_no_file(self):
        chance, latest, sent = random.Random(3), {}, set()
        for week in range(6):
            names = chance.sample(["Ann_1", "Bo_2", "Bo_3", "Cy_4", "=Di_5"], chance.randint(1, 3))
            files = {name: chance.choice([GOOD_JOB, BAD_JOB]) + f"# {name} {week}\n".encode() for name in names}
            self.run_class(moodle_zip({name: {"job.sh": data} for name, data in files.items()}))
            latest |= {name[-1]: "2" if b"srun" in data else "0" for name, data in files.items()}
            sent |= set(files.values())
            self.assertEqual({row["id"]: row["total"] for row in read_table(self.out / "grades.csv")}, latest)
            self.assertEqual({file.read_bytes() for file in self.out.rglob("job.sh")}, sent)
