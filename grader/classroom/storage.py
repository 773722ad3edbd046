"""Writing files, and the error that stops a run."""

from __future__ import annotations

import uuid
from pathlib import Path


class InputError(Exception):
    """Something that the instructor must put right. Its text says what."""


def write_whole(path: Path, data: bytes | str) -> None:
    """Writes all of it or nothing, so that a killed run never leaves half a file."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".writing-{uuid.uuid4().hex}")
    try:
        draft.write_bytes(data.encode(errors="replace") if isinstance(data, str) else data)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
