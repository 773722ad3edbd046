"""How `make similarity` ranks disguised copies, and how long it takes: python3 -m bench.similarity STUDENTS"""

import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from random import Random

from grader.course.chapters import lab_exercises
from grader.course.similarity.ranking import Ranking
from grader.course.similarity.sources import Source, given_code, solutions
from tests.grader.course.copies import independent, renamed, restyled, rewritten, write_class

DISGUISES = (renamed, restyled, rewritten)


def scores(exercise: str, copies: list[str]) -> Iterator[tuple[float, float]]:
    """Each copy is put among all originals and solutions. Yields its score with its own, and the best without it."""
    originals = [Source(str(at), exercise, text, True) for at, text in enumerate(independent(exercise))]
    for at, copy in enumerate(copies):
        ranking = Ranking(
            [*originals, Source("copy", exercise, copy, True), *solutions(exercise)], given_code(exercise)
        )
        pairs = {(pair.a.name, pair.b.name): pair.score for pair in ranking.pairs(len(ranking.sources) ** 2)}
        yield pairs.get((str(at), "copy"), 0), max(score for pair, score in pairs.items() if "copy" not in pair)


def print_ranks(chance: Random) -> None:
    print("| Exercise | Disguise | Copies above all independent pairs | Their scores | Best independent pair |")
    for exercise in ("blur", "warmup"):
        for disguise in DISGUISES:
            own, others = zip(*scores(exercise, [disguise(text, chance) for text in independent(exercise)]))
            first = f"{sum(copy > other for copy, other in zip(own, others))} of {len(own)}"
            print(
                f"| {exercise} | {disguise.__name__} | {first} | {min(own):.2f} to {max(own):.2f} | {max(others):.2f} |"
            )


def print_time(chance: Random, count: int) -> None:
    """Everyone hands in a disguised solution of every exercise."""
    stages = {name: [file.read_text() for file in Path("solutions", name).glob("*.cu")] for name in lab_exercises()}
    students = {
        f"Student {at}": {name: chance.choice(DISGUISES)(chance.choice(own), chance) for name, own in stages.items()}
        for at in range(count)
    }
    with tempfile.TemporaryDirectory() as out:
        write_class(Path(out), students)
        start = time.monotonic()
        subprocess.run(["make", "similarity", f"OUT={out}", f"PYTHON={sys.executable}"], check=True)
    seconds, used = time.monotonic() - start, resource.getrusage(resource.RUSAGE_CHILDREN)
    print(f"{seconds:.0f} s, {used.ru_utime + used.ru_stime:.0f} s of CPU time, {used.ru_maxrss >> 10} MB")


if __name__ == "__main__":
    print_ranks(Random(1))
    print_time(Random(1), int(sys.argv[1]))
