"""Dates as people, spreadsheets and data frames spell them."""

import re

from factmend.graph.values import Kind, Literal, as_date
from factmend.loaders.readings import Doubt, Spelled, unread

MONTH_NAMES = (
    *("january", "february", "march", "april", "may", "june"),
    *("july", "august", "september", "october", "november", "december"),
)
# The calendar module's names follow the locale.
_MONTHS = {name[:3]: number for number, name in enumerate(MONTH_NAMES, 1)}
_WEEKDAY = r"(?:mon|tues?|wed(?:nes)?|thu(?:rs?)?|fri|sat(?:ur)?|sun)(?:day)?\.?,?\s"
_MONTH = rf"(?P<month>{'|'.join((*MONTH_NAMES, *_MONTHS, 'sept'))})\.?"
_DAY = r"(?P<day>[0-9]{1,2})(?:st|nd|rd|th|\.)?"
# Other years are more likely part of a code or a telephone number.
_YEAR = r"(?P<year>[12][0-9]{3})"
_ANY_YEAR = r"(?P<year>[12][0-9]{3}|[0-9]{2})"
_TIME = (
    r"(?:(?:,? (?:at )?|T)(?P<hour>[0-9]{1,2}):(?P<minute>[0-9]{2})"
    r"(?P<second>:[0-9]{2}(?:\.[0-9]+)?)?(?: ?(?P<half>[ap])\.?m\.?)?"
    r" ?(?P<zone>Z|UTC|GMT|[+-][0-9]{2}:?[0-9]{2})?)?"
)
_SPELLINGS = [
    re.compile(spelling, re.IGNORECASE | re.ASCII)
    for spelling in (
        rf"{_YEAR}(?P<mark>[/-])(?P<month>[0-9]{{1,2}})(?P=mark)(?P<day>[0-9]{{1,2}}){_TIME}",
        # Padded only: 2020.1.2 is a version.
        rf"{_YEAR}\.(?P<month>[0-9]{{2}})\.(?P<day>[0-9]{{2}}){_TIME}",
        r"(?P<one>[0-9]{1,2})(?P<mark>[/-]|\. ?)(?P<two>[0-9]{1,2})(?P=mark)" + _ANY_YEAR + _TIME,
        rf"(?:{_WEEKDAY})?{_DAY}(?: of |[ /-])?{_MONTH}(?:,? |[/-])?{_ANY_YEAR}{_TIME}",
        rf"(?:{_WEEKDAY})?{_MONTH}[ /-]{_DAY}(?:, ?|[ /-]){_ANY_YEAR}{_TIME}",
        rf"{_YEAR}[ /-]{_MONTH}[ /-]{_DAY}{_TIME}",
        rf"{_MONTH}(?:,? |[/-]){_YEAR}",
    )
]
# A month or a file number; a month or a day.
_UNSURE = re.compile(rf"(0[1-9]|1[0-2])/{_YEAR}|{_MONTH}-[0-9]{{2}}", re.IGNORECASE | re.ASCII)
# How a date may start, to spare most names the patterns above.
FIRST_WORD = rf"(?:{_WEEKDAY})?(?:[0-9]|{_MONTH},?[\s/-][0-9])"

Parts = dict[str, str]


def spelled_date(text: str, typed: str) -> Literal | None:
    """Read `text`, which is `typed` with plain digits and spaces. None means that it is no date."""
    for spelling in _SPELLINGS:
        if match := spelling.fullmatch(text):
            return _read(match.groupdict(""), typed)
    return unread(typed) if _UNSURE.fullmatch(text) else None


def _read(parts: Parts, typed: str) -> Literal | None:
    if "one" in parts:
        one, two = parts["one"], parts["two"]
        orders = {"dmy": _date(parts, two, one), "mdy": _date(parts, one, two)}
    else:
        orders = {"": _date(parts, parts["month"], parts.get("day", ""))}
    readings = {order: date for order, date in orders.items() if date}
    if len(parts["year"]) == 2:
        if "one" not in parts or parts["mark"] == "/":
            return Spelled(Kind.DATE, typed, Doubt.CENTURY, {}) if readings else None
        # 1.2.10 is a version, and 10-11-12 a bank's code.
        return unread(typed) if readings and len(typed) == len("11.03.52") else None
    if not readings:
        return unread(typed)
    if "" in readings or orders["dmy"] == orders["mdy"]:
        return readings.popitem()[1]
    # Where dates are written with points, the day comes first.
    usual = "dmy" if parts["mark"].startswith(".") else ""
    return Spelled(Kind.DATE, typed, Doubt.DATES, readings, usual)


def _date(parts: Parts, month: str, day: str) -> Literal | None:
    number = int(month) if month.isdigit() else _MONTHS[month[:3].lower()]
    iso = f"{parts['year']:0>4}-{number:02}"
    return as_date(f"{iso}-{day:0>2}{_time(parts)}" if day else iso)


def _time(parts: Parts) -> str:
    if not parts["hour"]:
        return ""
    hour, zone = int(parts["hour"]), parts["zone"]
    if parts["half"] and hour <= 12:
        hour = hour % 12 + 12 * (parts["half"] in "pP")
    clock = f"{hour:02}:{parts['minute']}{parts['second']}"
    if zone:
        return f"T{clock}{'Z' if zone.isalpha() else f'{zone[:3]}:{zone[-2:]}'}"
    # Spreadsheets and data frames write a day as its midnight.
    return f"T{clock}" if clock.strip("0:.") else ""
