"""Markdown to HTML, and back. Either way users' text stays text: there are no links, pictures or raw HTML."""

from __future__ import annotations

import re

from .markup import Html, table, tag

INLINE = re.compile(r"(`[^`]+`|\*\*\S.{0,500}?\*\*|(?<![\w*])\*[^\s*][^*]{0,500}\*(?![\w*]))")
ITEM = r" {0,3}(?:[-*+]|\d{1,3}[.)]) +"
BLOCK = re.compile(
    r"^ *(?P<fence>```+|~~~+).*\n(?P<code>(?:.*\n)*?)(?: *(?P=fence).*\n|\Z)"
    r"|^(?P<table>.*\|.*\n[ :|]*-[-:| ]*\n(?:.*\|.*\n)*)"
    r"|^#{1,6} +(?P<heading>.*)\n"
    rf"|^(?P<list>(?:{ITEM}.*\n(?: +(?!```)\S.*\n)*)+)",
    re.MULTILINE,
)


def inline(text: str) -> list[str]:
    return [
        tag("code" if piece[0] == "`" else "strong" if piece[1] == "*" else "em", piece.strip(piece[0]))
        if at % 2
        else piece
        for at, piece in enumerate(INLINE.split(text))
    ]


def paragraphs(text: str) -> list[Html]:
    own = [one.strip("\n") for one in re.split(r"\n\s*\n", text) if one.strip()]
    return [tag("pre", one) if one.startswith("    ") else tag("p", *inline(one), class_="said") for one in own]


def rendered(markdown: str) -> list[Html]:
    text, done, body = markdown + "\n", 0, []
    for block in BLOCK.finditer(text):
        body += paragraphs(text[done : block.start()])
        done = block.end()
        if block["fence"]:
            body.append(tag("pre", block["code"]))
        elif block["table"]:
            lines = [line.strip().strip("|").split("|") for line in block["table"].splitlines()]
            header, _, *rows = [[tag("div", *inline(cell.strip())) for cell in line] for line in lines]
            body.append(table(header, rows) if rows else tag("pre", block["table"]))
        elif block["list"]:
            _, *pieces = re.split(f"(?m)^({ITEM})", block["list"])
            numbers = [re.sub(r"\D", "", marker) for marker in pieces[::2]]
            items = (tag("li", *inline(one.strip()), value=at) for at, one in zip(numbers, pieces[1::2]))
            body.append(tag("ol" if numbers[0] else "ul", *items))
        else:
            body.append(tag("h4", *inline(block["heading"])))
    return body + paragraphs(text[done:])


def markdown_of(node: str) -> str:
    """Of what `tag` made for a feedback page. Posted on GitLab or GitHub, it mentions nobody and commands nothing."""
    if not isinstance(node, Html):
        text = re.sub(r"[\\`*_\[\]<>|&~$#!]|^[-+/]|(?<=:)/|(?<=www)\.", r"\\\g<0>", node)
        return "<br>".join(text.replace("@", "@\N{WORD JOINER}").splitlines())
    if node.name == "pre":
        text = "".join(node.children).rstrip()
        fence = "`" * (1 + max(map(len, ["``", *re.findall("`+", text)])))
        return f"{fence}text\n{text}\n{fence}\n\n"
    parts = list(map(markdown_of, node.children))
    if node.name == "table":
        parts.insert(1, "|---" * node.count("<th>") + "|\n")
    forms = {"h1": "# {}\n\n", "h2": "## {}\n\n", "h3": "### {}\n\n", "p": "{}\n\n", "table": "{}\n", "figure": ""}
    forms |= {"tr": "{}|\n", "td": "| {} ", "th": "| {} ", "strong": "**{}**", "del": "~~{}~~", "div": " {}"}
    return forms.get(node.name, "{}").format("".join(parts))
