"""Which headers belong to a source file. grader/building/includes.cpp follows the same rule for `make submit`."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Callable, Container
from functools import cache
from pathlib import Path

INCLUDE = re.compile(
    rb'(?:^(?:\xef\xbb\xbf)?|(?<=\r))[ \t]*#[ \t]*include[ \t]*["<]([^">\r\n\0]{1,200})[">]', re.MULTILINE
)


def included_by(
    name: str, text: bytes, read: Callable[[str], bytes | None], left_out: Container[str] = (), above: bool = False
) -> dict[str, bytes]:
    """What a file includes, directly or not, by paths from its folder. Only with `above` may those lead out of it."""
    found = {name: text}
    waiting = [name]
    while waiting:
        file = waiting.pop()
        for included in (match.decode(errors="replace") for match in INCLUDE.findall(found[file])):
            for place in map(posixpath.normpath, (posixpath.join(posixpath.dirname(file), included), included)):
                if place in found or place in left_out:
                    break
                if place.startswith("/") or (place.startswith("../") and not above) or (data := read(place)) is None:
                    continue
                found[place] = data
                waiting.append(place)
                break
    del found[name]
    return found


def included_on_disk(path: Path, above: bool = False) -> list[Path]:
    def read(name: str) -> bytes | None:
        return (path.parent / name).read_bytes() if (path.parent / name).is_file() else None

    return [path.parent / name for name in included_by(path.name, path.read_bytes(), read, above=above)]


@cache
def lab_headers(exercise: str) -> frozenset[str]:
    """These are always taken from the lab, whatever a student hands in under their names."""
    folder = Path("starter", exercise)
    own = [folder / f"{exercise}.hpp", *included_on_disk(folder / f"{exercise}.hpp")]
    common = [file.name for file in Path("starter/common").iterdir()]
    return frozenset([*(str(file.relative_to(folder)) for file in own), *common])
