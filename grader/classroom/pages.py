"""The feedback page of each student, and the page of the class. They need no other file, and run no script."""

from __future__ import annotations

import base64
import math
import statistics
from collections import Counter
from collections.abc import Iterable
from html import escape
from pathlib import Path
from urllib.parse import quote

from .gradebook import number
from .intake import ANSWERS
from .results import Json, Row
from .storage import write_whole

STYLE = """
body { font: 16px/1.5 system-ui, sans-serif; color: #1c2430; max-width: 62rem; margin: 2rem auto; padding: 0 1rem }
h1, td { overflow-wrap: anywhere }
h2 { margin-top: 2rem; border-bottom: 1px solid #ccd3dc }
table { border-collapse: collapse; width: 100% }
th, td { text-align: left; vertical-align: top; padding: .25rem .7rem .25rem 0; border-bottom: 1px solid #e6eaf0 }
th, td > span { white-space: nowrap }
pre { background: #f4f6f9; padding: .7rem; overflow-x: auto; font-size: 13px }
pre.prose { white-space: pre-wrap }
figure { margin: 1rem 0 } img { max-width: 100%; image-rendering: pixelated } figcaption { color: #55606e }
.passed { color: #14692e } .failed { color: #b3261e; font-weight: 600 }
.notice { background: #fff5d6; border-left: 4px solid #d9a400; padding: .6rem .9rem; white-space: pre-wrap }
.bar { display: inline-block; height: .9rem; background: #3b6fb6; margin-right: .5rem }
.chart td:first-child { width: 35% }
"""
PROVISIONAL = "Provisional: graded on the emulator, so the points for speed are missing."
MOST_LISTED = 15
BINS = 12


class Html(str):
    """Markup. Any other string is text, and is escaped wherever it is put."""

    __slots__ = ()


def tag(name: str, /, *children: str, **attributes: str) -> Html:
    listed = "".join(f' {key.rstrip("_")}="{escape(value)}"' for key, value in attributes.items())
    inner = "".join(child if isinstance(child, Html) else escape(child) for child in children)
    return Html(f"<{name}{listed}>" + ("" if name in ("img", "meta") else f"{inner}</{name}>\n"))


def table(header: list[str], lines: Iterable[list[str]], kind: str = "") -> Html:
    body = [tag("tr", *(tag("td", cell) for cell in line)) for line in lines]
    return (
        tag("table", tag("tr", *(tag("th", cell) for cell in header)), *body, class_=kind)
        if body
        else tag("p", "None.")
    )


def chart(header: list[str], bars: list[tuple[str, float]], unit: str = "") -> Html:
    longest = max((value for _, value in bars), default=0) or 1
    lines = (
        [
            label,
            tag("span", tag("span", class_="bar", style=f"width:{75 * value / longest:.1f}%"), f"{value:.4g}{unit}"),
        ]
        for label, value in bars
    )
    return table(header, lines, "chart")


def write_page(path: Path, title: str, body: list[Html]) -> None:
    head = [
        tag("meta", charset="utf-8"),
        tag("meta", name="viewport", content="width=device-width"),
        tag("title", title),
        tag("style", Html(STYLE)),
    ]
    write_whole(
        path, "<!doctype html>\n" + tag("html", tag("head", *head), tag("body", tag("h1", title), *body), lang="en")
    )


def picture(path: Path) -> Html:
    criterion = path.stem.split("-", 1)[1]
    caption = (
        "Expected, and yours."
        if criterion == "result"
        else f"{criterion}: expected, yours, and the wrong cells in red."
    )
    source = "data:image/png;base64," + base64.b64encode(path.read_bytes()).decode()
    return tag("figure", tag("img", src=source, alt=caption), tag("figcaption", caption))


def exercise_section(folder: Path, name: str, results: Json) -> list[Html]:
    tests = [test for test in results["tests"] if test["name"].startswith(name + "/")]
    details = results["extra_data"]["exercises"][name]
    lines, explanations = [], []
    for test in tests:
        extra = test["extra_data"]
        summary, _, rest = test["output"].removeprefix(extra["verdict"] + ": ").partition("\n")
        points = f"{number(test['score'])} / {number(test['max_score'])}" + (" bonus" if extra["bonus"] else "")
        verdict = tag("span", extra["verdict"], class_=extra["verdict"])
        lines.append([extra["title"], verdict, tag("span", points), summary + (" ..." if rest else "")])
        if rest:
            explanations += [tag("h3", extra["title"]), tag("pre", test["output"])]
    return [
        tag("h2", f"{name}: {number(sum(test['score'] for test in tests))} points"),
        table(["Criterion", "Verdict", "Points", "What was seen"], lines),
        *explanations,
        *(tag("p", warning, class_="notice") for warning in details["warnings"]),
        *(picture(folder / file) for file in details["pictures"] if (folder / file).exists()),
        *([tag("pre", details["profile"])] if details["profile"] else []),
    ]


def write_feedback(folder: Path, row: Row, results: Json) -> None:
    extra = results["extra_data"]
    if row.total is None:
        body = [
            tag(
                "p",
                "No mark yet. "
                + ("The upload was refused." if row.status == "refused" else "This is no fault of the work."),
            )
        ]
    else:
        regular = sum(test["max_score"] for test in results["tests"] if not test["extra_data"]["bonus"])
        where = f" Graded on {row.card or 'the emulator'}; SEED={extra['seed']} repeats it."
        body = [tag("p", tag("strong", f"{number(row.total)} of {number(regular)} points."), where)]
    notices = ([PROVISIONAL] if row.status == "provisional" else []) + row.notes
    body += [tag("p", notice, class_="notice") for notice in notices]
    for name in extra["exercises"] if row.total is not None else []:
        body += exercise_section(folder, name, results)
    answers = folder / "submission" / ANSWERS
    text = answers.read_text(encoding="utf-8-sig", errors="replace") if answers.exists() else "Not handed in."
    body += [tag("h2", ANSWERS), tag("pre", text, class_="prose")]
    write_page(folder / "feedback.html", f"CUDA lab: {row.student.label}", body)


def score_spread(totals: list[float]) -> list[Html]:
    if not totals:
        return [tag("p", "Nobody has a mark yet.")]
    step = math.floor(max(totals) / BINS) + 1
    counts = Counter(int(total // step) for total in totals)
    bars = [(f"{at * step} to under {(at + 1) * step}", float(counts[at])) for at in range(max(counts) + 1)]
    summary = f"Lowest {min(totals):g}, median {statistics.median(totals):g}, highest {max(totals):g}."
    return [tag("p", summary), chart(["Points", "Students"], bars)]


def speed_ranking(rows: list[Row]) -> list[Html]:
    parts = []
    for exercise in dict.fromkeys(name for row in rows for name in row.speeds):
        ranked = sorted((row for row in rows if exercise in row.speeds), key=lambda row: -row.speeds[exercise])
        bars: list[tuple[str, float]] = [(link(row), row.speeds[exercise]) for row in ranked[:MOST_LISTED]]
        parts += [tag("h3", exercise), chart(["Student", "Kernel speed against the baseline"], bars, "x")]
    return parts or [tag("p", "No speed was measured.")]


def link(row: Row) -> Html:
    return tag("a", row.student.label, href=f"{quote(row.student.folder)}/feedback.html")


def commonest(what: str, of_each_student: Iterable[set[tuple[str, str]]]) -> Html:
    counts = Counter(one for found in of_each_student for one in sorted(found)).most_common(MOST_LISTED)
    return chart([what, "Students"], [(f"{exercise}: {cause}", count) for (exercise, cause), count in counts])


def write_class_page(out: Path, rows: list[Row], notes: list[str]) -> None:
    statuses = ", ".join(f"{count} {status}" for status, count in Counter(row.status for row in rows).items())
    flagged = sorted((row for row in rows if row.notes), key=lambda row: row.total is not None)
    body = [
        tag("p", f"{len(rows)} students: {statuses}."),
        *(tag("p", note, class_="notice") for note in notes),
        tag("h2", "Score spread"),
        *score_spread([row.total for row in rows if row.total is not None]),
        tag("h2", "Commonest mistakes"),
        commonest("Mistake", (row.mistakes for row in rows)),
        tag("h2", "Commonest reasons for a missed speed level"),
        commonest("Reason", (row.slow_causes for row in rows)),
        tag("h2", "Flags"),
        table(
            ["Student", "Status", "What to look at"],
            ([link(row), tag("span", row.status), "; ".join(row.notes)] for row in flagged),
        ),
        tag("h2", "Speed ranking"),
        *speed_ranking(rows),
        tag("h2", "Students"),
        table(["Student", "Points", "Status"], ([link(row), number(row.total), row.status] for row in rows)),
    ]
    write_page(out / "index.html", "CUDA lab: the class", body)
