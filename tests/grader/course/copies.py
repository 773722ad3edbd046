"""Disguised copies among independent solutions. For the tests and bench/similarity.py."""

import re
import tempfile
from pathlib import Path

from grader.course.downloads import versions_of
from grader.course.history import History, Run, Settings, Upload
from grader.course.terms import read_terms

KEPT = re.compile(
    r"(cuda|__|CU|threadIdx|block(Idx|Dim)|gridDim).*|[A-Z_]{9,}|if|else|for|while|return|continue|break|switch|case|"
    r"const|static|struct|namespace|include|define|void|bool|int|unsigned|float|double|auto|size_t|dim3|sizeof|std|"
    r"vector|nullptr|NULL|static_cast|abs|min|max|Image|Task|Operation"
)


def independent(exercise):
    """Each as a student would hand it in."""
    texts = [file.read_text() for file in sorted(Path("tests/data/independent", exercise).glob("*.cu"))]
    if exercise == "warmup":
        starter = Path("starter/warmup/cuda_warmup.cu").read_text()
        return [re.sub(r"(?sm)^void launch\(.*?^}\n", lambda _, text=text: text, starter) for text in texts]
    return texts


def renamed(text, chance):
    """With other comments and another layout too."""
    names = {}

    def name(found):
        return found[0] if KEPT.fullmatch(found[0]) else names.setdefault(found[0], f"v{chance.randrange(10**6)}")

    text = re.sub(r'(?<![\w."<:])[A-Za-z_]\w*', name, re.sub("//.*", "", text))
    return re.sub(r";\n", lambda _: chance.choice([";\n", "; // my step\n", ";\n\n"]), text.replace("    ", "\t"))


def restyled(text, chance):
    """Also with other increments, literals and qualifiers, and a useless line after one statement in five."""
    text = re.sub(r"\+\+(\w+)|(\w+)\+\+", lambda found: f"{found[1]}++" if found[1] else f"++{found[2]}", text)
    text = re.sub(r"(\d)\.0?f\b", r"\1.00f", text.replace("const ", ""))
    text = re.sub(r"(?m)^    .*;\n", lambda found: found[0] + "int spare = 0;\n" * (chance.random() < 0.2), text)
    return renamed(text, chance)


def rewritten(text, chance):
    """Also with comparisons and products turned round, and assignments written out."""
    text = re.sub(r"(\w+) \+= ", r"\1 = \1 + ", text)
    text = re.sub(r"([\w.]+) \* ([\w.]+)(?![\w.(\[])", r"\2 * \1", text)
    turned = {"<": ">", "<=": ">=", ">": "<", ">=": "<="}
    text = re.sub(r"(\w+) ([<>]=?) (\w+)(?=\)|;| &| \|)", lambda at: f"{at[3]} {turned[at[2]]} {at[1]}", text)
    return restyled(text, chance)


def write_class(out, students):
    """By name and exercise, each student's file. Nothing is graded, since similarity needs no marks."""
    with tempfile.TemporaryDirectory() as scratch:
        history, terms = History(out, Path(scratch)), read_terms("grader/rubric.ini")
        history.log.append(run := Run(1, "2026-03-01 12:00", Settings(terms=terms), list(terms)))
        for name, texts in students.items():
            files = {f"{exercise}/cuda_{exercise}.cu": text.encode() for exercise, text in texts.items()}
            run.uploads.append(Upload(name, versions=versions_of(files, list(files), history)))
        history.save()
