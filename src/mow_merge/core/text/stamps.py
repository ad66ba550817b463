"""Read a timestamp, in any of its usual spellings, as a span of time."""

import re
from datetime import date
from typing import NamedTuple

# Among a policy's stamps, this entry says that a YAML file writes the month before the day.
MONTH_FIRST = "MM-DD-YYYY"

_SECOND = 10**9
_DAY = 86_400 * _SECOND
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
# Hours from UTC. Abbreviations that several zones share, such as CST and IST, are left out.
_ZONES = {
    "z": 0,
    "utc": 0,
    "gmt": 0,
    "bst": 1,
    "cet": 1,
    "cest": 2,
    "eet": 2,
    "eest": 3,
    "jst": 9,
    "kst": 9,
    "edt": -4,
    "est": -5,
    "cdt": -5,
    "mdt": -6,
    "mst": -7,
    "pdt": -7,
    "pst": -8,
    "aest": 10,
    "aedt": 11,
}

# These stay strings, so that only the spellings that a file uses are ever compiled.
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? +)?"
_MONTH = rf"(?P<month>{'|'.join(_MONTHS)})[a-z]*\.?"
_DATES = (
    r"(?P<year>\d{4})[-/.年] ?(?P<month>\d\d?)[-/.月] ?(?P<day>\d\d?)日?",
    rf"{_WEEKDAY}{_MONTH} +(?P<day>\d\d?)(?:st|nd|rd|th)?,? +(?P<year>\d{{4}})",
    rf"{_WEEKDAY}(?P<day>\d\d?)(?:st|nd|rd|th|\.)?[ -]{_MONTH},?[ -](?P<year>\d{{4}})",
    r"(?P<day>\d\d?)\. ?(?P<month>\d\d?)\. ?(?P<year>\d{4})",
)
_DAY_AND_MONTH = r"(\d\d?)[/-](\d\d?)[/-](\d{4})"
_DATE_COMMAND = rf"^{_WEEKDAY}([a-z]{{3}} +\d\d?) (\d\d:\d\d:\d\d(?: [a-z]+)?) (\d{{4}})"
_TIME = (
    r"(?:t|,? +(?:at +)?)(\d\d?):(\d\d)(?::(\d\d)(?:[.,](\d+))?)?(?: ?([ap])\.?m\b\.?)?"
    r"(?: ?([a-z]{1,4})\b)?(?: ?([+-])(\d\d?)(?::?(\d\d))?(?![\d:-]))?"
)


class Span(NamedTuple):
    """Nanoseconds since 1970, both ends included. A bare date spans its whole day."""

    start: int
    end: int

    def is_after(self, other: "Span") -> bool:
        return self.start > other.end


def parse_stamp(text: str) -> Span | None:
    """The time that `text` starts with. A date further on is prose, and may be a deadline."""
    text = _trimmed(text)
    if text.isascii() and text.isdigit() and len(text) in (10, 13, 16, 19):
        instant = int(text.ljust(19, "0"))
        return Span(instant, instant)
    try:
        return _parse(text)
    except ValueError:  # The calendar has no such day.
        return None


def is_day_of(day: str, moment: str) -> bool:
    """Whether the one is nothing but a date, and the other a time on that date, in its own zone."""
    found = (re.match(pattern, _trimmed(moment)) for pattern in _DATES)
    start = next(filter(None, found), None)
    is_bare = any(re.fullmatch(pattern, _trimmed(day)) for pattern in _DATES)
    return bool(start and is_bare and parse_stamp(start[0]) == parse_stamp(day) != parse_stamp(moment))


def is_ambiguous(text: str) -> bool:
    """Whether it is a date like 03/04/2026, which may have its day or its month first."""
    found = re.match(_DAY_AND_MONTH, _trimmed(text)) if text[:4].strip("0123456789") else None
    return bool(found and int(found[1]) != int(found[2]) and max(int(found[1]), int(found[2])) <= 12)


def year_first(text: str) -> str:
    """A stamp that is known to have its month first, in a spelling that leaves no doubt."""
    return re.sub(rf"^([\"']?){_DAY_AND_MONTH}", r"\1\4-\2-\3", text)


def _trimmed(text: str) -> str:
    return text[:80].lower().strip(" \t\n\"'`*_[(")


def _parse(text: str) -> Span | None:
    for pattern in _DATES:
        if found := re.match(pattern, text):
            month = _MONTHS.index(found["month"]) + 1 if found["month"] in _MONTHS else int(found["month"])
            return _on(date(int(found["year"]), month, int(found["day"])), text[found.end() :])
    if (found := re.match(_DAY_AND_MONTH, text)) and not is_ambiguous(text):
        month, day = sorted((int(found[1]), int(found[2])))
        return _on(date(int(found[3]), month, day), text[found.end() :])
    if found := re.match(_DATE_COMMAND, text):
        return _parse(f"{found[1]} {found[3]} {found[2]}")
    return None


def _on(day: date, rest: str) -> Span:
    midnight = (day - date(1970, 1, 1)).days * _DAY
    found = re.match(_TIME, rest)
    if not found:
        return Span(midnight, midnight + _DAY - 1)
    hour, minute, second, fraction, half, zone, sign, offset_hours, offset_minutes = found.groups("")
    hours = int(hour) % 12 + 12 * (half == "p") if half else int(hour)
    offset = _ZONES.get(zone, 0) * 60
    if sign:
        offset = int(f"{sign}1") * (int(offset_hours) * 60 + int(offset_minutes or 0))
    seconds = (hours * 60 + int(minute) - offset) * 60 + int(second or 0)
    instant = midnight + seconds * _SECOND + int(fraction[:9].ljust(9, "0"))
    return Span(instant, instant)
