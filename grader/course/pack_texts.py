"""Writes the texts that students read, with the facts of a rubric and of the site.

    python3 -m grader.course.pack_texts TARGET RUBRIC EXERCISES SETTING=VALUE...

For `make handout`, TARGET is the lab itself. For a pack, other exercises are left out, and the chosen ones are printed.
"""

from __future__ import annotations

import json
import sys
from pathlib import Path

from .answers import QUESTIONS
from .chapters import chapters_of, handout, lab_exercises
from .facts import PHRASES, Facts, Site, with_site, without_comments
from .storage import InputError, text_of, write_whole
from .terms import SHIPPED_RUBRIC, choose_exercises

HANDOUT = "handout.md"
WRITTEN_FOR = Path("grader/scripts/handout-site.json")  # the settings that stand in the repository's texts
OTHER_TEXTS = ("handout/**/*.md", "handout/*.ipynb")
NOT_IN_THE_PACK = ("README.md", "docs/instructor.md", "solutions/*/job.sh")
UNCALIBRATED = (
    "Note: the solutions of {exercises} have not been timed on the {card}, so students' own gradings there will show\n"
    "speed as provisional. Class grading is not affected. To give students their speed points at once: {srun} make dist"
)


def texts_in(patterns: tuple[str, ...]) -> dict[str, str]:
    return {str(file): text_of(file.read_bytes()) for pattern in patterns for file in Path().glob(pattern)}


def handout_for(facts: Facts, chosen: list[str], kept: list[str]) -> str:
    anchors = [chapter.anchor for chapter in handout() if chapter.exercise not in kept]
    text = "".join(
        facts.in_chapter(chapter.text, chapter.exercise) if chapter.exercise in chosen else chapter.text
        for chapter in handout()
        if chapter.exercise in kept
    )
    lines = facts.in_overview(text, chosen, kept).splitlines(keepends=True)
    return "".join(line for line in lines if not line.startswith("|") or not any(one in line for one in anchors))


def main(target: Path, rubric: str, typed: str, site: Site) -> None:
    is_pack = target.resolve() != Path.cwd()
    facts = Facts(rubric, site["CARD"])
    chosen = choose_exercises(typed, facts.terms)
    if unknown := set(chosen) - set(lab_exercises()):
        raise InputError(f"{rubric} has the exercise '{min(unknown)}', but starter/ has not")
    kept = ["", *(chosen if is_pack else lab_exercises())]
    texts = texts_in(OTHER_TEXTS if is_pack else OTHER_TEXTS + NOT_IN_THE_PACK)
    texts[HANDOUT] = handout_for(facts, chosen, kept)
    texts[QUESTIONS] = "".join(chapter.text for chapter in chapters_of(QUESTIONS) if chapter.exercise in kept)

    written_for = json.loads(WRITTEN_FOR.read_bytes())
    for name, text in texts.items():
        fresh = with_site(facts.in_prose(text), written_for, site)
        if is_pack:
            write_whole(target / name, without_comments(fresh, site))
        elif fresh != text_of(Path(name).read_bytes()):
            Path(name).write_text(fresh)
            print(f"Refreshed {name}")
    if is_pack:
        print(*chosen)
        if uncalibrated := [exercise for exercise in chosen if not facts.is_calibrated(exercise)]:
            print(
                UNCALIBRATED.format(card=site["CARD"], srun=site["SRUN"], exercises=", ".join(uncalibrated)),
                file=sys.stderr,
            )
    else:
        write_whole(WRITTEN_FOR, json.dumps({name: site[name] for name in PHRASES if name in site}, indent=2) + "\n")


if __name__ == "__main__":
    try:
        folder, named, exercises, *settings = sys.argv[1:]
        main(Path(folder), named or SHIPPED_RUBRIC, exercises, dict(setting.split("=", 1) for setting in settings))
    except (InputError, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(2)
