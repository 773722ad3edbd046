"""CSV files as spreadsheets save and open them."""

from __future__ import annotations

import csv
import io
import re
import unicodedata
from collections.abc import Callable
from pathlib import Path

from .storage import InputError, text_of, write_whole

Table = list[list[str]]
FORMULA_STARTS = ("=", "+", "-", "@")
NUMBER = re.compile(r"[+-]?(\d+[.,]?\d*|[.,]\d+)")


def guarded(cell: str) -> str:
    """A spreadsheet would run a cell that starts like a formula."""
    is_formula = cell.lstrip().startswith(FORMULA_STARTS) and not re.fullmatch(r"-(\d+(\.\d+)?)?", cell)
    return "'" + cell if is_formula else cell


def as_text(text: str) -> str:
    return guarded(" ".join(text.split()))


def unguarded(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and cell[1:].startswith(FORMULA_STARTS) else cell


def number(value: float | None) -> str:
    return "" if value is None else f"{round(value, 4) + 0.0:.10g}"


def read_number(cell: str) -> float | None:
    text = cell.replace("\N{MINUS SIGN}", "-").strip()
    return float(text.replace(",", ".")) if NUMBER.fullmatch(text) else None


def key_of(text: str) -> str:
    """Only the letters and digits, in lower case, which is what survives platforms and typing alike."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", text).casefold()))


def plain(name: str) -> str:
    return " ".join(name.casefold().split())


def words_of(name: str) -> set[str]:
    return set(map(key_of, name.split()))


def whole_number(cell: str) -> str:
    """An id as it was before a spreadsheet made 101.0 or 1,001 of it. Other text stays as it is."""
    found = re.fullmatch(r"(\d{1,3}(?:[,.\s']\d{3})+|\d+)(?:[.,]00?)?", cell)
    return re.sub(r"\D", "", found[1]) if found else cell


def csv_text(table: Table, delimiter: str = ",") -> str:
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter).writerows(table)
    return text.getvalue()


def write_csv(path: Path, table: Table) -> None:
    write_whole(path, csv_text([[as_text(cell) for cell in line] for line in table]))


def read_sheet(
    data: bytes, name: str, is_telling: Callable[[list[str]], bool], lacking: str, delimiters: str = ",;\t|"
) -> tuple[Table, int, str]:
    """All rows, the index of the first that `is_telling`, and the delimiter with which it is."""
    try:
        text = unicodedata.normalize("NFC", text_of(data, "strict"))
    except UnicodeError as error:
        raise InputError(f"{name} is not UTF-8 text. Save it as 'CSV UTF-8'.") from error
    for delimiter in delimiters:
        try:
            table = list(csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True))
        except csv.Error:
            continue
        for at, row in enumerate(table):
            if is_telling(row):
                return table, at, delimiter
    raise InputError(f"{name} {lacking}")
