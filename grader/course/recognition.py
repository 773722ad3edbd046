"""What a student's file is, when its name does not say."""

from __future__ import annotations

import re
from functools import cache
from pathlib import Path, PurePosixPath

from .sheets import key_of

SOURCE_ENDINGS = (".cu", ".cpp", ".cc", ".c", ".txt", "")
DOCUMENT_ENDINGS = (".pdf", ".doc", ".docx", ".odt", ".rtf", ".pages", ".md", ".txt", "text.html")


def as_typed(data: bytes) -> bytes:
    return data.removeprefix(b"\xef\xbb\xbf").replace(b"\r\n", b"\n").rstrip()


@cache
def handed_out(path: str) -> bytes:
    file = Path("starter", path)
    return as_typed(file.read_bytes()) if file.is_file() else b""


def is_as_handed_out(path: str, data: bytes) -> bool:
    """Also the starter file of an earlier pack, as long as only its comments differ."""

    def code(text: bytes) -> list[bytes]:
        return (re.sub(rb"//.*", b"", text) if path.endswith(".cu") else text).split()

    return code(as_typed(data)) == code(handed_out(path))


@cache
def definition_in(path: str) -> re.Pattern[bytes]:
    """Of the one function that the grader calls."""
    declared = re.search(rb"^\w+ (cuda_\w+)\(", handed_out(path), re.MULTILINE)
    name = declared[1] if declared else Path(path).stem.encode()
    return re.compile(rb"\w\s+" + name + rb"\s*\([^;{}]{0,999}\{")


def could_be_wanted(name: str) -> bool:
    return PurePosixPath(name).suffix in (*SOURCE_ENDINGS, ".md", ".sh")


def recognise(name: str, data: bytes, wanted: dict[str, str]) -> str:
    """The path under starter/ that the file stands for, or nothing. Code is known by the function that it defines,
    or else, like other files, by a name such as nina_warmup.cu."""
    ending = PurePosixPath(name).suffix
    found = [
        path
        for path in wanted.values()
        if path.endswith(".cu") and ending in SOURCE_ENDINGS and b"\0" not in data and definition_in(path).search(data)
    ]
    if len(found) != 1:
        endings = (ending, ".md") if ending == ".txt" else (ending,)
        found = [
            path
            for own_name, path in wanted.items()
            if Path(own_name).suffix in endings and key_of(Path(own_name).stem.removeprefix("cuda_")) in key_of(name)
        ]
    return found[0] if len(found) == 1 else ""
