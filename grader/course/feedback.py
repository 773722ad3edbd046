"""Each student's feedback, as a page and as Markdown."""

from __future__ import annotations

import base64
from pathlib import Path

from .markdown import markdown_of
from .markup import Html, notices, table, tag, write_page
from .register import Register
from .results import Json
from .sheets import number
from .storage import text_of, write_whole
from .tally import ABSENT, REFUSED, Change, Part, Standing
from .terms import Criterion, Terms

PAGE = "feedback.html"
PROVISIONAL = "Provisional: what is marked as not run could not be measured here, so those points are missing."
HEADER = ["Criterion", "Verdict", "Points", "What was seen"]
WHY_NO_MARK = {REFUSED: "The upload was refused.", ABSENT: "Nothing was handed in."}


def picture(path: Path) -> Html:
    criterion = path.stem.split("-", 1)[1]
    caption = (
        "Expected, and yours."
        if criterion == "result"
        else f"{criterion}: expected, yours, and the wrong cells in red."
    )
    source = "data:image/png;base64," + base64.b64encode(path.read_bytes()).decode()
    return tag("figure", tag("img", src=source, alt=caption), tag("figcaption", caption))


def criterion_line(criterion: Criterion, test: Json | None, part: Part) -> list[str]:
    verdict = "to be marked" if criterion.id in part.missing else ABSENT
    seen, mark = "", part.marks.get(criterion.id)
    points = [
        f"{number(part.points.get(criterion.id)) or '-'} / {number(criterion.points)}" + " bonus" * criterion.bonus
    ]
    if test:
        verdict = test["extra_data"]["verdict"]
        summary, _, rest = test["output"].removeprefix(verdict + ": ").partition("\n")
        seen = summary + (" ..." if rest else "")
        verdict = "partly" if verdict == "failed" and test["score"] > 0 else verdict
    if mark and mark.points is not None:
        verdict = "marked" if criterion.by_person else "set by your instructor"
        points[:0] = [tag("del", number(test["score"])), " "] if test and test["score"] != mark.points else []
    comment = [tag("div", tag("strong", "Comment:"), " ", mark.comment, class_="said")] if mark and mark.comment else []
    return [criterion.title, tag("span", verdict, class_=verdict), tag("span", *points), tag("div", seen, *comment)]


def change_line(change: Change) -> list[str]:
    points = "" if change.points is None else "+" * (change.points > 0) + number(change.points)
    return [change.title, "", tag("span", points), tag("div", change.comment, class_="said")]


def exercise_section(name: str, terms: Terms, part: Part, notes: list[str]) -> list[Html]:
    if part.problem:
        said = [
            tag("p", f"{mark.criterion}: {mark.comment}", class_="said") for mark in part.marks.values() if mark.comment
        ]
        return [tag("h2", f"{name}: {part.problem}"), *notices(["\n".join(part.notes)]), *said]
    tests, details = part.tests, part.details
    lines = [criterion_line(criterion, tests.get(criterion.id), part) for criterion in terms.criteria]
    body = [
        tag("h2", f"{name}: {number(part.total)} point" + "s" * (part.total != 1)),
        *notices(["\n".join(notes)] if notes else []),
        table(HEADER, [*lines, *map(change_line, part.changes)]),
    ]
    if not tests:
        return body
    commit = f" commit {part.work.commit}" if part.work.commit else ""
    where = part.card or "the emulator"
    body.append(tag("p", f"Graded{commit} on {where}; SEED={details['seed']} repeats it.", class_="quiet"))
    for test in (test for test in tests.values() if "\n" in test["output"]):
        body += [tag("h3", test["extra_data"]["title"]), tag("pre", test["output"])]
    return [
        *body,
        *notices(details["warnings"]),
        *(picture(details["place"] / file) for file in details["pictures"] if (details["place"] / file).exists()),
        *([tag("pre", details["profile"])] if details["profile"] else []),
    ]


def answers_section(register: Register, standing: Standing) -> list[Html]:
    senders = dict.fromkeys(part.sender for part in standing.parts.values() if part.sender)
    texts = [text_of(register.history.read(name)) for sender in senders if (name := sender.answers)]
    body = [tag("pre", text, class_="prose") for text in texts]
    for name, part in standing.parts.items():
        chapter = register.chapter(part.work)
        if chapter and not any(chapter in text for text in texts):
            body += [tag("h3", f"As handed in for {name}"), tag("pre", chapter, class_="prose")]
    documents = sorted({Path(path).name for part in standing.parts.values() for path in part.work.documents})
    body += [tag("p", f"Handed in as a document: {', '.join(documents)}")] if documents else []
    return [tag("h2", "answers.md"), *(body or [tag("p", "Not handed in.")])]


def write_feedback(register: Register, standing: Standing) -> None:
    row, terms = standing.row(), register.terms
    if row.total is None:
        body = [tag("p", "No total yet. " + WHY_NO_MARK.get(row.status, "This is no fault of the work."))]
    else:
        shown = standing.parts if standing.student.is_group else terms
        regular = sum(one.points for name in shown for one in terms[name].criteria if not one.bonus)
        body = [tag("p", tag("strong", f"{number(row.total)} of {number(regular)} points."))]
        body += [tag("p", "Your instructor has yet to mark some criteria.")] if row.missing else []
    body += notices([PROVISIONAL] if row.provisional else [])
    said: set[str] = set()  # a download's notes belong to each of its exercises
    for name, own in terms.items():
        if name in standing.parts:
            part = standing.parts[name]
            body += exercise_section(name, own, part, [note for note in part.notes if note not in said])
            said.update(part.notes)
        elif not standing.student.is_group:
            body.append(tag("h2", f"{name}: {ABSENT}"))
    if standing.changes:
        lines = ([line[0], *line[2:]] for line in map(change_line, standing.changes))
        body += [tag("h2", "Added to the total"), table(["What", "Points", "Comment"], lines)]
    folder, title = register.history.out / row.student.folder, f"CUDA lab: {row.student.label}"
    write_whole(folder / "feedback.md", "".join(map(markdown_of, [tag("h1", title), *body])).rstrip() + "\n")
    write_page(folder / PAGE, title, body + answers_section(register, standing))
