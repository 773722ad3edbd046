import unittest

from grader.course.dates import read_date, spell
from tests.grader.course.support import QuickClassTest, moodle_zip, sheet_of
from tests.support import read_table

CZECH = ["Identifikátor", "Celý název", "E-mail", "Stav", "Povolit od", "Termín odevzdání", "Datum ukončení", "Známka"]
CZECH += ["Nejvyšší známka", "Známka může být změněna", "Poslední změna (odevzdání)", "Poslední změna (známka)"]


class Dates(unittest.TestCase):
    def test_a_month_is_read_by_its_exact_name(self):
        for text, date in {
            "petak, 9. listopada 2026., 14:05": "2026-10-09 14:05",
            "poniedziałek, 9 listopada 2026, 14:05": "2026-11-09 14:05",
            "Pondělí, 9. listopadu 2026, 14.05": "2026-11-09 14:05",
            "9. lipnja 2026., 14:05": "2026-06-09 14:05",
            "9. srpnja 2026., 14:05": "2026-07-09 14:05",
            "maanantai, 9. marraskuuta 2026, 14.05": "2026-11-09 14:05",
            "lunes, 9 de marzo de 2026, 2:05 p. m.": "2026-03-09 14:05",
            "2026年03月9日 星期一 14:05": "2026-03-09 14:05",
        }.items():
            self.assertEqual(spell(read_date(text)), date, text)

    def test_a_doubt_is_not_read(self):
        for text in (
            "9 listopada 2026, 14:05",
            "9 marts 2026",
            "9 Marchember 2026",
            "3/9/2026",
            "9. 3. 2026 2:05 odp.",
        ):
            self.assertIsNone(read_date(text), text)


class Worksheets(QuickClassTest):
    def test_only_the_due_date_and_the_status_extend_a_czech_deadline(self):
        def day(number):
            return f"Pondělí, {number}. března 2026, 23.59" if number else ""

        def worksheet(opens, closes, time):
            own = [("Odevzdáno", 9), ("Odevzdáno", 12), (f"Odevzdáno - Prodlouženo do: {day(13)}", 9)]
            rows = [
                [f"Účastník {at}", f"Jan {at}", f"{at}@example.edu", status, day(opens), day(due), day(closes)]
                for at, (status, due) in enumerate(own, 1)
            ]
            return sheet_of([CZECH, *([*row, "", "20,00", "Ano", time, "-"] for row in rows)])

        self.use_rubric("deadline = 2026-03-09 23:59\nlate_penalty = 10")
        download = moodle_zip({f"Jan {at}_{at}": {"job.sh": b"job"} for at in (1, 2, 3)})
        for opens, closes in ((1, 30), (0, 30), (1, 0), (0, 0)):
            self.run_class(download, roster=worksheet(opens, closes, day(14)))
            self.assertEqual(list(self.grades().values()), ["1", "1.6", "1.8"])
            self.undo()
        said = self.run_class(download, roster=worksheet(1, 30, "14 marts 2026, 23.59"), code=2)
        self.assertIn("cannot be read for certain, such as '14 marts", said)

    def test_a_zero_reaches_moodle(self):
        self.run_class(moodle_zip({"Ann_1": {"job.sh": b"wrong"}}))
        [row] = read_table(self.out / "import-moodle.csv")
        self.assertTrue(0 < float(row["Grade"]) < 0.005)
