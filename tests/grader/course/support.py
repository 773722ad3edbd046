"""Downloads and rosters as the platforms write them, and a class that needs no compiler."""

import contextlib
import csv
import io
import re
from pathlib import Path
from unittest import mock

from grader.course import __main__ as program
from grader.course import course, overrides, task
from grader.course.terms import read_terms
from tests.support import FolderTest, read_table, zip_of

GOOD_JOB = Path("tests/kernels/average/job.sh").read_bytes()  # 2 points
BAD_JOB = GOOD_JOB.replace(b"srun", b"")  # none
WHY = "\n[average/why]\ncheck = person\ntitle = The faults of the kernel\npoints = 3\nquestion = 1\n\n[average/job]"
ENGLISH = ["Identifier", "Full name", "Email address", "Status", "Group", "Grade", "Maximum grade"]
ENGLISH += ["Grade can be changed", "Last modified (submission)", "Last modified (grade)", "Feedback comments"]
GERMAN = ["ID", "Vollständiger Name", "E-Mail-Adresse", "Status", "Gruppe", "Bewertung", "Bestwertung"]
GERMAN += ["Bewertung kann geändert werden", "Zuletzt geändert (Abgabe)", "Zuletzt geändert (Bewertung)", "Kommentar"]


def sheet_of(rows, delimiter=","):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter).writerows(rows)
    return text.getvalue().encode("utf-8-sig")


def marks_of(*rows, delimiter=","):
    return sheet_of([["student", "criterion", "points", "comment"], *rows], delimiter)


def worksheet_of(people, header=ENGLISH):
    """Each person is a number, a name, a group and the time of handing in."""
    word, status, most, yes = ("Participant ", "Submitted", "100.00", "Yes")
    if header is GERMAN:
        word, status, most, yes = ("Teilnehmer/in", "Zur Bewertung abgegeben", "100,00", "Ja")
    rows = [
        [f"{word}{number}", name, f"{name.split()[0]}@example.edu", status, group, "", most, yes, time, "-", ""]
        for number, name, group, time in people
    ]
    return sheet_of([header, *rows])


def moodle_zip(senders):
    """By `Name_number`, each sender's files."""
    return zip_of(
        {
            f"{sender}_assignsubmission_file/{name}": data
            for sender, own in senders.items()
            for name, data in own.items()
        }
    )


class ClassTest(FolderTest):
    """The real grader marks `average`, of which only the job script is handed in. That needs no card."""

    def setUp(self):
        super().setUp()
        self.out = self.folder / "out"
        self.use_rubric()

    def use_rubric(self, keys="", job="\n[average/job]"):
        text = Path("tests/rubric.ini").read_text().replace("[average]\n", f"[average]\n{keys}\n")
        self.write({"rubric.ini": text.replace("\n[average/job]", job).encode()})

    def run_class(self, download=None, code=0, exercise="average", extra=(), **sheets):
        """`sheets` are marks= and roster=, as bytes or paths. Returns what was printed."""
        self.runs = getattr(self, "runs", 0) + 1
        words = ["--harness=build/checked", f"--out={self.out}", "--no-sandbox", *extra]
        words += [] if "--undo=1" in extra else [f"--rubric={self.folder}/rubric.ini"]
        words += ["--file=warmup:cuda_warmup.cu", "--file=blur:cuda_blur.cu"]
        words += ["--file=average:cuda_average.cu", "--file=average:job.sh"]
        words += [f"--exercise={exercise}"] if download else []
        for option, data in {"submissions": download, **sheets}.items():
            if isinstance(data, Path):
                words.append(f"--{option}={data}")
            elif data:
                self.write({f"{option}-{self.runs}": data})
                words.append(f"--{option}={self.folder}/{option}-{self.runs}")
        printed = io.StringIO()
        with (
            mock.patch("sys.argv", ["", *words]),
            mock.patch.object(course, "build_grader", return_value=True),  # `make test` has
            contextlib.redirect_stdout(printed),
            contextlib.redirect_stderr(printed),
        ):
            self.assertEqual(program.main(), code, printed.getvalue())
        return printed.getvalue()

    def grades(self, column="total"):
        return {row["student"]: row[column] for row in read_table(self.out / "grades.csv")}

    def imported(self, key, value, folder=""):
        [file] = (self.out / folder).glob("import-*.csv")
        return {row[key]: row[value].replace("0.00001", "0") for row in read_table(file)}

    def undo(self, code=0):
        return self.run_class(extra=["--undo=1"], code=code)

    def edit_own_sheet(self, old, new):
        """Returns its path."""
        text = (self.out / "marks.csv").read_text("utf-8-sig")
        self.assertRegex(text, old)
        (self.out / "marks.csv").write_text(re.sub(old, new, text), "utf-8-sig")
        return self.out / "marks.csv"

    def snapshot(self):
        return {file: file.read_bytes() for file in self.out.rglob("*") if file.is_file()}

    def page(self, student):
        return (self.out / student / "feedback.html").read_text()


def fake_grader(command, submission, output):
    """Gives the points of each criterion that the files name, as in "job" or "correct checked"."""
    options = dict(word[2:].split("=", 1) for word in command if "=" in word)
    exercise = options["exercise"]
    words = b" ".join(file.read_bytes() for file in submission.rglob("*.*")).decode().split()
    criteria = [one for one in read_terms(options["rubric"])[exercise].criteria if not one.by_person]
    tests, passed = [], {one.id for one in criteria if one.id.endswith(overrides.UPHELD)}
    for one in criteria * 3:
        if (one.id.split("/")[1] in words and passed >= set(one.needs)) or passed & set(one.implied_by):
            passed.add(one.id)
    for one, is_passed in ((one, one.id in passed) for one in criteria):
        extra = {"title": one.title, "verdict": "passed" if is_passed else "failed", "cause": "", "mistakes": []}
        extra |= {"verdict": "not run", "cause": "no-trace"} if "untraced" in words and not is_passed else {}
        score = one.points * is_passed
        tests.append({"name": one.id, "max_score": one.points, "score": score, "output": "", "extra_data": extra})
    details = {"fault": "", "warnings": [], "flags": [], "profile": "", "pictures": []}
    extra = {"fault": "", "card": "", "seed": 1, "provisional": False, "notes": [], "exercises": {exercise: details}}
    return {"output": "", "tests": tests, "extra_data": extra}


class QuickClassTest(ClassTest):
    """With the fake grader."""

    tag = "gpuless"

    def setUp(self):
        super().setUp()
        self.grader = mock.Mock(side_effect=fake_grader)
        for patch in (
            mock.patch.object(task, "run_grader", self.grader),
            mock.patch.object(course, "examine", lambda *plan: {"fault": "", "basis": dict.fromkeys(plan[-1], "")}),
        ):
            patch.start()
            self.addCleanup(patch.stop)
