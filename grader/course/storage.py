"""Reading and showing text, writing files, and the error that stops a run."""

from __future__ import annotations

import codecs
import re
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from typing import TextIO

MOST_NAMED = 12


class InputError(Exception):
    """Something that the instructor must put right. Its text says what."""


def show(text: str, stream: TextIO | None = None) -> None:
    """Names come from students, and must not steer the terminal."""
    print(re.sub(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]", "?", text), file=stream, flush=True)


def some_of(names: list[str]) -> str:
    return ", ".join(names[:MOST_NAMED]) + (f" and {len(names) - MOST_NAMED} more" if len(names) > MOST_NAMED else "")


def path_of(typed: str) -> Path:
    return Path(typed).expanduser().resolve()


def is_utf16(data: bytes) -> bool:
    return data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))


def text_of(data: bytes, errors: str = "replace") -> str:
    """With \\n for every line end."""
    return data.decode("utf-16" if is_utf16(data) else "utf-8-sig", errors).replace("\r\n", "\n").replace("\r", "\n")


@contextmanager
def drafting(path: Path) -> Iterator[Path]:
    """A file to write, which replaces `path` once it is whole. So a killed run never leaves half a file."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".writing-{uuid.uuid4().hex}")
    try:
        yield draft
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def write_whole(path: Path, data: bytes | str) -> None:
    content = data.encode(errors="replace") if isinstance(data, str) else data
    if not path.is_file() or path.read_bytes() != content:
        with drafting(path) as draft:
            draft.write_bytes(content)


def next_free(folder: Path, pattern: str) -> Path:
    """The pattern has a {} for the number."""
    return next(path for number in count(1) if not (path := folder / pattern.format(number)).exists())
