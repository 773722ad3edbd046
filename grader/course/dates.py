"""Dates as course platforms print them. They have no time zone: all go by the platform's clock."""

from __future__ import annotations

import re
import unicodedata
from datetime import datetime
from functools import cache

# Each language's months, without accents, in every form that a date has.
MONTHS = {
    "en": "january|jan february|feb march|mar april|apr may june|jun july|jul august|aug september|sep|sept "
    "october|oct november|nov december|dec",
    "de": "januar|janner februar marz|mrz april mai juni juli august september oktober|okt november dezember|dez",
    "fr": "janvier fevrier mars avril mai juin juillet aout septembre octobre novembre decembre",
    "es": "enero febrero marzo abril mayo junio julio agosto septiembre|setiembre octubre noviembre diciembre",
    "it": "gennaio febbraio marzo aprile maggio giugno luglio agosto settembre ottobre novembre dicembre",
    "pt": "janeiro fevereiro marco abril maio junho julho agosto setembro outubro novembro dezembro",
    "nl": "januari februari maart april mei juni juli augustus september oktober november december",
    "sv": "januari februari mars april maj juni juli augusti september oktober november december",
    "sk": "januara februara marec|marca aprila maja juna jula augusta septembra oktobra novembra decembra",
    "cs": "leden|ledna unora? brezen|brezna duben|dubna kveten|kvetna cerven|cervna cervenec|cervence srpen|srpna zari "
    "rijen|rijna listopadu? prosinec|prosince",
    "pl": "styczen|stycznia luty|lutego marzec|marca kwiecien|kwietnia maja? czerwiec|czerwca lipiec|lipca "
    "sierpien|sierpnia wrzesien|wrzesnia pazdziernika? listopada? grudzien|grudnia",
    "hr": "sijecanj|sijecnja veljac[ae] ozujak|ozujka travanj|travnja svibanj|svibnja lipanj|lipnja srpanj|srpnja "
    "kolovoza? rujan|rujna listopada? studeni|studenoga? prosinac|prosinca",
    "fi": " ".join(f"{one}kuu(ta)?" for one in ("tammi", "helmi", "maalis", "huhti", "touko", "kesa", "heina", "elo"))
    + " syyskuu(ta)? lokakuu(ta)? marraskuu(ta)? joulukuu(ta)?",
}
# Listopad is October in Croatian, and November in Czech and Polish. The day's name tells the language.
WEEKDAYS = {
    "cs": "pondeli utery streda ctvrtek patek sobota nedele",
    "pl": "poniedziałek wtorek sroda czwartek piatek sobota niedziela",
    "hr": "ponedjeljak utorak srijeda cetvrtak petak subota nedjelja",
}
# What may stand around the time. Any other word might mean "in the afternoon".
FILLER = re.compile(r"[\W_]|\b(at|um|uhr|a|las?|as|alle|ore|om|kl|klo|godz|v|o|u|h|r|t)\b|星期.|.曜日|日")
ORDERS = [
    re.compile(pattern)
    for pattern in (
        r"(?P<year>\d{4})[-/年] ?(?P<month>\d\d?)[-/月] ?(?P<day>\d\d?)",
        r"(?P<day>\d\d?)\. ?(?P<month>\d\d?)\. ?(?P<year>\d{4})",
        r"(?P<day>\d\d?)(?:\.|er)? (?:de )?(?P<month>[a-z]+)\.?,? (?:de )?(?P<year>\d{4})",
        r"(?P<month>[a-z]+)\.? (?P<day>\d\d?),? (?P<year>\d{4})",
    )
]
CLOCK = re.compile(r"(\d\d?)[:.h](\d\d)(?::\d\d)? ?(?:([ap])\.? ?m\b)?")


@cache
def months_named(word: str) -> dict[str, int]:
    """By language."""
    forms = ((language, at, one) for language, own in MONTHS.items() for at, one in enumerate(own.split(), 1))
    return {language: at for language, at, one in forms if re.fullmatch(one, word)}


def read_date(text: str) -> datetime | None:
    """To the minute. A day without a time lasts until its last one. 01/02/2026 is ambiguous, and so is not read."""
    plain = "".join(letter for letter in unicodedata.normalize("NFKD", text) if not unicodedata.combining(letter))
    plain = " ".join(plain.lower().split())
    found = next(filter(None, (order.search(plain) for order in ORDERS)), None)
    if not found:
        return None
    named = {"": int(found["month"])} if found["month"].isdigit() else months_named(found["month"])
    words = set(re.findall(r"\w+", plain))
    months = {at for language, at in named.items() if words & set(WEEKDAYS.get(language, "").split())}
    months, rest = months or set(named.values()), plain[found.end() :].partition(" - ")[0]
    clock = CLOCK.search(rest)
    hour, minute = (int(clock[1]), int(clock[2])) if clock else (23, 59)
    if clock and clock[3]:
        hour = hour % 12 + (12 if clock[3] == "p" else 0)
    if len(months) != 1 or FILLER.sub("", CLOCK.sub(" ", rest, 1)):
        return None
    try:
        return datetime(int(found["year"]), months.pop(), int(found["day"]), hour, minute)
    except ValueError:
        return None


def typed_date(text: str) -> datetime | None:
    """What an instructor writes must be a date and nothing else, so that no slip is read as another time."""
    return read_date(text) if re.fullmatch(r"\d{4}-\d\d-\d\d([ T]\d\d?:\d\d(:\d\d)?)?", text) else None


def spell(date: datetime | None) -> str:
    return date.isoformat(" ", "minutes") if date else ""
