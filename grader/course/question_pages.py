"""For marking by a person: one page for each question, with all answers beside the model answer."""

from __future__ import annotations

from pathlib import Path

from .answers import MODEL_ANSWERS, by_question, numbered_items, questions
from .markdown import inline, rendered
from .markup import Html, link, table, tag, write_page
from .register import Register
from .sheets import key_of, number
from .storage import write_whole
from .tally import Part
from .terms import Criterion

FOLDER, ANONYMOUS = "questions", "-anonymous"
LONGEST_TEXT = 60000


def entry(register: Register, part: Part, criteria: list[Criterion], shown: list[Html], is_named: bool) -> Html:
    """A document is linked under a name that does not tell whose it is."""
    assert part.sender
    heading = link(part.sender.label, f"../{part.sender.folder}/feedback.html") if is_named else part.sender.alias
    body = [tag("h3", heading), *shown]
    for path, digest in part.work.documents.items():
        ending = key_of(Path(path).suffix).replace("html", "txt")
        copy = register.history.out / FOLDER / "documents" / f"{digest[:12]}.{ending}"
        if not copy.exists():
            write_whole(copy, register.history.read(digest))
        body.append(tag("p", "Handed in: ", link(Path(path).name if is_named else copy.name, f"documents/{copy.name}")))
    for one in criteria:
        mark = part.marks.get(one.id)
        words = (
            f"{number(mark.points) or '-'} of {number(one.points)}. {mark.comment * is_named}"
            if mark
            else "no mark yet"
        )
        body.append(tag("p", f"{one.id}: {words}", class_="quiet said"))
        body += [tag("p", "The work has changed since this mark.", class_="notice")] if one.id in part.stale else []
    return tag("section", *body)


def answer_to(question: int, answers: dict[int, str]) -> list[Html]:
    text = answers.get(question) or answers.get(0, "")
    words = "" if question in answers else "Under no question:" if text else "No answer in answers.md."
    return [tag("p", words, class_="quiet")] * bool(words) + (
        rendered(text) if len(text) < LONGEST_TEXT else [tag("pre", text)]
    )


def all_work(register: Register, part: Part) -> list[Html]:
    texts = {path: register.history.read(name)[:LONGEST_TEXT] for path, name in sorted(part.work.files.items())}
    files = [
        tag("details", tag("summary", path), tag("pre", text.decode(errors="replace"))) for path, text in texts.items()
    ]
    return [*files, tag("details", tag("summary", "answers.md"), *rendered(register.chapter(part.work)[:LONGEST_TEXT]))]


def write_both(
    register: Register, title: str, shown: list[tuple[Part, list[Html]]], beside: list[Html], criteria: list[Criterion]
) -> list[str]:
    """With names, and without them in an order that tells nothing. Returns a link to each."""
    name = title.replace(" ", "-").replace("/", "-")
    how = [
        tag("p", f"Give up to {number(one.points)} in the rows of marks.csv that say ", tag("code", one.id), ".")
        for one in criteria
    ] or [tag("p", "The rubric gives no points for this question.", class_="quiet")]
    for ending, other, words in (("", ANONYMOUS, "Hide the names"), (ANONYMOUS, "", "Show the names")):
        if ending:
            shown = sorted(shown, key=lambda one: one[0].sender.alias if one[0].sender else "")
            how += [tag("p", "A sheet of marks takes the code above an answer as its student.")] * bool(criteria)
        entries = (entry(register, part, criteria, own, not ending) for part, own in shown)
        sides = tag("div", tag("div", *entries), tag("div", *beside, *how, class_="pinned"), class_="sides")
        links = tag("p", link("The class", "../index.html"), " | ", link(words, f"{name}{other}.html"))
        write_page(register.history.out / FOLDER / f"{name}{ending}.html", title, [links, sides])
    return [
        tag("span", link(text, f"{FOLDER}/{name}{end}.html")) for text, end in ((title, ""), ("no names", ANONYMOUS))
    ]


def write_question_pages(register: Register, parts: dict[str, list[Part]]) -> Html:
    """`parts` has one for each sender. A person's criterion without a question gets a page with the code.
    Returns a table of the pages."""
    listed: list[list[str]] = []
    for exercise, own in register.terms.items():
        answers = [(part, by_question(register.chapter(part.work), exercise)) for part in parts[exercise]]
        by_person = [criterion for criterion in own.criteria if criterion.by_person]
        for at, question in questions(exercise).items():
            model = numbered_items(MODEL_ANSWERS, exercise).get(at, f"There is none in {MODEL_ANSWERS}.")
            beside = [tag("h3", *inline(question)), tag("p", *inline(model), class_="model")]
            shown = [(part, answer_to(at, one)) for part, one in answers]
            links = write_both(
                register, f"{exercise} {at}", shown, beside, [one for one in by_person if one.question == at]
            )
            answered = f"{sum(at in one for _, one in answers)} of {len(answers)}"
            listed.append([*links, tag("div", *inline(question)), tag("span", answered)])
        for one in (criterion for criterion in by_person if not criterion.question):
            shown = [(part, all_work(register, part)) for part in parts[exercise]]
            listed.append([*write_both(register, one.id, shown, [tag("h3", one.title)], [one]), one.title, ""])
    return table(["Page", "", "Question", "Answered"], listed)
