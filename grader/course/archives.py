"""Lists folders and archives alike. Nothing is ever unpacked under a name that a student chose."""

from __future__ import annotations

import bz2
import gzip
import lzma
import os
import re
import shutil
import stat
import tarfile
import tempfile
import unicodedata
import zipfile
import zlib
from collections.abc import Callable, Container, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import IO, Any

from .storage import InputError

MB = 1 << 20
LARGEST_ARCHIVE = 256 * MB  # packed, and unpacked
MOST_ENTRIES = 20000
TOO_LARGE = f"is past the limit of {LARGEST_ARCHIVE // MB} MB or {MOST_ENTRIES} files"

DECOMPRESSORS: dict[str, Callable[..., Any]] = {
    ".tar.gz": gzip.open,
    ".tgz": gzip.open,
    ".tar.bz2": bz2.open,
    ".tar.xz": lzma.open,
    ".tar": lambda file: file,
}
UNREADABLE = (".rar", ".7z")
ARCHIVE_ENDINGS = (".zip", *DECOMPRESSORS, *UNREADABLE)

CLUTTER = {"__MACOSX", "Thumbs.db", "desktop.ini", ".DS_Store", ".git", ".gitignore", ".gitkeep", ".hg", ".svn"}
CLUTTER |= {".cache", ".history", ".idea", ".ipynb_checkpoints", ".vs", ".vscode", ".directory", ".Trashes"}
CLUTTER_FILE = re.compile(r"\.[_#].*|\..+\.sw.|\.~lock\..*|\.nfs\w+")

# What the standard library raises for damaged, encrypted or exotic archives.
DAMAGE = (zipfile.BadZipFile, tarfile.TarError, zlib.error, lzma.LZMAError, EOFError, OSError, RuntimeError, ValueError)


class RefusedError(Exception):
    """One student's upload cannot be taken. Its text says why."""


@dataclass(frozen=True)
class Entry:
    parts: tuple[str, ...]
    size: int
    is_link: bool  # or anything else that is not a plain file
    open: Callable[[], Any]
    origin: str = ""  # its name in the download, where that differs

    @property
    def name(self) -> str:
        return "/".join(self.parts)

    @property
    def escapes(self) -> bool:
        return ".." in self.parts or self.parts[0] == "" or re.fullmatch(r"[A-Za-z]:", self.parts[0]) is not None


def archive_ending(name: str) -> str:
    # Browsers and Canvas number repeated uploads: lab.tar-1.gz, lab.tar (1).gz
    found = re.search(r"(\.tar)(?:-\d+| ?\(\d+\))?(\.gz|\.bz2|\.xz)$", name.lower())
    plain = found[1] + found[2] if found else name.lower()
    return next((ending for ending in ARCHIVE_ENDINGS if plain.endswith(ending)), "")


def is_clutter(parts: tuple[str, ...]) -> bool:
    """What systems and editors leave behind. Any other name counts, also one that starts with a dot."""
    return not CLUTTER.isdisjoint(parts) or CLUTTER_FILE.fullmatch(parts[-1]) is not None


def split_path(name: str) -> tuple[str, ...]:
    """An absolute path keeps an empty first part."""
    text = unicodedata.normalize("NFC", name.encode(errors="replace").decode())
    first, *rest = text.replace("\\", "/").split("/")
    return tuple(part for part in [first, *filter(None, rest)] if part != ".") or ("",)


def list_folder(folder: Path, above: tuple[str, ...] = (), skipped: Container[object] = ()) -> Iterator[Entry]:
    with os.scandir(folder) as listing:
        items = sorted(listing, key=lambda item: item.name)
    for item in items:
        parts = above + split_path(item.name)
        if not item.is_dir(follow_symlinks=False) or item.name in CLUTTER:
            size = item.stat(follow_symlinks=False).st_size
            yield Entry(parts, size, not item.is_file(follow_symlinks=False), partial(open, item.path, "rb"))
        elif parts not in skipped:
            yield from list_folder(Path(item.path), parts, skipped)


def list_zip(archive: zipfile.ZipFile) -> Iterator[Entry]:
    def open_member(info: zipfile.ZipInfo) -> IO[bytes]:
        if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):  # others unpack without bound
            raise zipfile.BadZipFile("it uses an unusual compression")
        return archive.open(info)

    utf8_flag = 0x800
    for info in archive.infolist():
        name = info.filename
        if not info.flag_bits & utf8_flag:  # macOS and Linux write UTF-8 without saying so
            with suppress(UnicodeError):
                name = name.encode("cp437").decode()
        if not name.endswith(("/", "\\")):
            is_link = stat.S_ISLNK(info.external_attr >> 16)
            yield Entry(split_path(name), info.file_size, is_link, partial(open_member, info))


def list_tar(archive: tarfile.TarFile) -> Iterator[Entry]:
    for member in archive:
        if not member.isdir():
            yield Entry(split_path(member.name), member.size, not member.isfile(), partial(archive.extractfile, member))


def pack_folder(folder: Path, target: Path, left_out: list[Path]) -> None:
    """The same files give the same zip. Of a link, and of what a copied pack has built, it keeps only the name."""
    skipped = {split_path(str(path.relative_to(folder))) for path in left_out}
    entries = list(list_folder(folder, skipped=skipped))
    built = {(*entry.parts[:-1], "build") for entry in entries if entry.parts[-1] == "site.mk"}
    with zipfile.ZipFile(target, "w") as archive:
        for entry in entries:
            info = zipfile.ZipInfo(entry.name)
            info.compress_type, info.file_size = zipfile.ZIP_DEFLATED, entry.size
            info.external_attr = ((stat.S_IFLNK if entry.is_link else stat.S_IFREG) | 0o644) << 16
            with archive.open(info, "w") as member:
                if not entry.is_link and built.isdisjoint(entry.parts[:at] for at in range(len(entry.parts))):
                    with entry.open() as source:
                        shutil.copyfileobj(source, member)


@contextmanager
def open_download(path: Path, name: str = "") -> Iterator[list[Entry]]:
    if path.is_dir():
        yield list(list_folder(path))
    elif zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as archive:
            yield list(list_zip(archive))
    else:
        problem = "is neither a folder nor a whole zip file" if path.exists() else "does not exist"
        raise InputError(f"{name or path} {problem}")


@contextmanager
def open_archive(entry: Entry) -> Iterator[list[Entry]]:
    """The entries of one student's archive, once it is known to be of a harmless size."""
    ending = archive_ending(entry.name)
    if ending in UNREADABLE:
        raise RefusedError(f"{entry.name} cannot be read: hand in a .zip or a .tar.gz")
    with ExitStack() as stack:
        copy = stack.enter_context(tempfile.TemporaryFile())
        with entry.open() as packed:
            source = packed if ending == ".zip" else DECOMPRESSORS[ending](packed)
            for chunk in iter(partial(source.read, MB), b""):
                if copy.tell() > LARGEST_ARCHIVE:
                    raise RefusedError(f"{entry.name} {TOO_LARGE}")
                copy.write(chunk)
        copy.seek(0)
        if ending == ".zip":
            listing = list_zip(stack.enter_context(zipfile.ZipFile(copy)))
        else:
            listing = list_tar(stack.enter_context(tarfile.open(fileobj=copy, mode="r:")))
        entries = [member for member, _ in zip(listing, range(MOST_ENTRIES + 1))]
        if len(entries) > MOST_ENTRIES or sum(member.size for member in entries) > LARGEST_ARCHIVE:
            raise RefusedError(f"{entry.name} {TOO_LARGE}")
        yield entries
