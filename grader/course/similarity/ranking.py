"""Scores pairs by the fingerprints that copydetect takes of their code, without names, comments and layout."""

from __future__ import annotations

import io
import math
import re
from collections import Counter
from dataclasses import dataclass
from typing import Any

import numpy
from copydetect import CodeFingerprint, compare_files

from .sources import Source

RUN = 25  # characters of the detector's filtered code, in which a name is one. Shorter matches do not count
LEAST_EVIDENCE = 40  # fingerprints that are as rare as can be. Less code than that cannot reach a high score
LONGEST_SOURCE = 200000
COLUMNS_AT_ONCE = 4096

# Words that can be put in or taken out without a thought, and what the detector would take as code.
IDLE = re.compile(r"\b(?:const|constexpr|static|inline|__forceinline__|__restrict__)\b|\[\[\w+\]\]|\bstd::")


@dataclass(frozen=True)
class Pair:
    a: Source
    b: Source
    score: float


def fingerprint(text: str) -> Any:  # noqa: ANN401 (the package has no types)
    """The detector drops leading line ends, which would shift its highlights."""
    code = IDLE.sub(lambda found: " " * len(found[0]), text[:LONGEST_SOURCE])
    return CodeFingerprint("code.cu", RUN, 1, language="cuda", fp=io.StringIO(re.sub(r"\A\n", " ", code)))


class Ranking:
    """Of one exercise."""

    def __init__(self, sources: list[Source], given: list[str]) -> None:
        self.sources = sources
        self.given = set().union(*(fingerprint(text).hashes for text in given))
        self.hashes = [set(map(int, fingerprint(source.text).hashes - self.given)) for source in sources]

    def scores(self) -> Any:  # noqa: ANN401
        """The share of the smaller of two that the other has too. A passage counts less the more sources have it,
        since short kernels are alike by nature. One that all have counts next to nothing."""
        holders = Counter(one for hashes in self.hashes for one in hashes)
        size = len(self.sources) + 1
        weights = {count: math.log(size / max(count - 1, 1)) / math.log(size) for count in set(holders.values())}
        columns = {one: at for at, one in enumerate(one for one, count in holders.items() if count > 1)}
        own = [numpy.array([columns[one] for one in hashes if one in columns], dtype=int) for hashes in self.hashes]
        column_weights = numpy.array([weights[holders[one]] for one in columns])
        shared = numpy.zeros((len(own), len(own)))
        for first in range(0, len(columns), COLUMNS_AT_ONCE):
            part = column_weights[first : first + COLUMNS_AT_ONCE]
            has = numpy.zeros((len(own), len(part)))
            for row, places in enumerate(own):
                has[row, places[(places >= first) & (places < first + len(part))] - first] = 1
            shared += (has * part) @ has.T
        totals = numpy.array([math.fsum(weights[holders[one]] for one in hashes) for hashes in self.hashes])
        return numpy.round(shared / numpy.maximum(numpy.minimum.outer(totals, totals), LEAST_EVIDENCE), 3)

    def pairs(self, most: int) -> list[Pair]:
        """The most alike of those with a student in them. The students are the first of the sources."""
        students = sum(source.is_student for source in self.sources)
        if not students:
            return []
        scores = numpy.triu(self.scores(), 1)[:students]
        best = numpy.argsort(-scores, axis=None, kind="stable")[:most]
        places = (divmod(int(at), len(self.sources)) for at in best)
        return [Pair(self.sources[a], self.sources[b], float(scores[a, b])) for a, b in places if scores[a, b] > 0]

    def passages(self, pair: Pair) -> list[list[tuple[int, int]]]:
        """Where in each of the two texts they agree."""
        prints = [fingerprint(source.text) for source in (pair.a, pair.b)]
        for one in prints:
            one.hashes -= self.given
        return [list(zip(*slices.tolist())) for slices in compare_files(*prints)[2]]
