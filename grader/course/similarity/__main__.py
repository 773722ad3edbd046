"""`make similarity` runs: python3 -m grader.course.similarity OUT EARLIER EXERCISES"""

from __future__ import annotations

import importlib.util
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from ..markup import Html, link, notices, table, tag, write_page
from ..migration import open_history
from ..register import Register
from ..sheets import write_csv
from ..storage import InputError, path_of, show
from ..terms import choose_exercises
from .sources import Source, given_code, of_earlier_years, of_the_class, solutions

PAIRS_A_STUDENT, LEAST_PAIRS = 20, 2000  # in similarity.csv, for each exercise
MOST_SHOWN = 50  # side by side, for each exercise
CAUTION = (
    "A score is a reason to read two files, never a proof. Short kernels are alike by nature, so look at how far a "
    "pair stands above the rest. No mark is changed."
)
INSTALL = """this needs the package copydetect. Install it once, without root, and name that Python:
    python3 -m venv ~/copydetect && ~/copydetect/bin/pip install copydetect
    make similarity OUT=... PYTHON=~/copydetect/bin/python"""


def side(source: Source, passages: list[tuple[int, int]]) -> Html:
    pieces, done = [], 0
    for start, end in passages:
        pieces += [source.text[done : max(done, start)], tag("mark", source.text[max(done, start) : end])]
        done = max(done, end)
    return tag("div", tag("h2", source.name), tag("pre", *pieces, source.text[done:]))


def compare(out: Path, scratch: Path, earlier: str, typed: str) -> None:
    if not importlib.util.find_spec("copydetect"):
        raise InputError(INSTALL)
    from .ranking import Ranking

    if not (out / ".class").exists():
        raise InputError(f"{out} holds no class. Run make grade-class first.")
    register = Register(open_history(out, scratch))
    exercises = choose_exercises(typed, register.terms)
    notes: list[str] = []
    others = of_earlier_years(path_of(earlier), list(register.terms), notes) if earlier else []
    if earlier and not others:
        raise InputError(f"{earlier} holds no CUDA file for {' or '.join(register.terms)}.")

    for stale in (out / "similarity").glob("*.html"):
        stale.unlink()
    found, body = [], []
    for exercise in exercises:
        students = list(of_the_class(register, exercise))
        references = [*solutions(exercise), *(source for source in others if source.exercise == exercise)]
        ranking = Ranking(students + references, given_code(exercise))
        pairs = ranking.pairs(max(LEAST_PAIRS, PAIRS_A_STUDENT * len(students)))
        found += pairs
        lines: list[list[str]] = []
        for rank, pair in enumerate(pairs[:MOST_SHOWN], 1):
            path = f"similarity/{exercise}-{rank}.html"
            sides = tag("div", *map(side, (pair.a, pair.b), ranking.passages(pair)), class_="sides")
            key = tag("p", f"Score {pair.score:.2f}. What both have is marked, except for the starter's code. ")
            write_page(
                out / path, f"{exercise}: pair {rank}", [key, tag("p", link("All pairs", "../similarity.html")), sides]
            )
            lines.append([f"{pair.score:.2f}", pair.a.name, pair.b.name, link("side by side", path)])
        summary = f"{len(students)} from the class, and {len(references)} from the solutions and earlier years"
        show(f"{exercise}: {summary}")
        body += [tag("h2", exercise), tag("p", summary + "."), table(["Score", "One", "The other", ""], lines)]

    found.sort(key=lambda pair: -pair.score)
    rows = [[pair.a.name, pair.b.name, pair.a.exercise, f"{pair.score:.3f}"] for pair in found]
    write_csv(out / "similarity.csv", [["a", "b", "exercise", "score"], *rows])
    write_page(out / "similarity.html", "CUDA lab: alike submissions", notices([CAUTION, *notes]) + body)
    for line in [*notes, f"Wrote similarity.csv and similarity.html in {out}", CAUTION]:
        show(line)


if __name__ == "__main__":
    try:
        with TemporaryDirectory() as folder:
            compare(path_of(sys.argv[1]), Path(folder), *sys.argv[2:])
    except (InputError, OSError) as error:
        show(f"error: {error}", sys.stderr)
        sys.exit(2)
