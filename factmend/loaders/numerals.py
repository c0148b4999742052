"""Numbers as people and spreadsheets spell them."""

import re
from decimal import Decimal

from factmend.graph.rows import Name
from factmend.graph.values import Kind, Literal
from factmend.loaders.readings import Doubt, Spelled, unread


def _spelling(marks: str, decimal: str, more: str = "") -> re.Pattern[str]:
    grouped = rf"[1-9][0-9]{{0,2}}(?P<mark>[{marks}])[0-9]{{3}}(?:(?P=mark)[0-9]{{3}})*"
    return re.compile(rf"(-?(?:0|[1-9][0-9]*|{grouped}{more}))(?:[{decimal}](?P<part>[0-9]+))?")


# By the decimal mark. India groups by twos above the thousands.
_SPELLINGS = {
    ".": _spelling(", '", ".", r"|[1-9][0-9]?(?:,[0-9]{2})+,[0-9]{3}"),
    ",": _spelling(". '", ","),
}
_UNGROUPED = str.maketrans("", "", ",. '")
# A mark or a sign must show that it is one: 2E5 is a part's number.
_SCIENTIFIC = re.compile(r"-?[0-9](?:(?P<mark>[.,])[0-9]+[eE][+-]?|[eE][+-])[0-9]{1,3}")
_BYTE = r"(?:25[0-5]|2[0-4][0-9]|1[0-9]{2}|[1-9]?[0-9])"
_ADDRESS = re.compile(rf"{_BYTE}(?:\.{_BYTE}){{3}}")
_TELEPHONE = re.compile(r"[0-9]{3} [0-9]{3} (?!000)[0-9]{3}")
# As Stata, SPSS and Oracle write a fraction.
_BARE_FRACTION = re.compile(r"-?\.[0-9]+")
# Accountants' negatives, which are also how footnotes and open ranges are written; and what a
# spreadsheet saves for a formula that failed, or a number too wide for its column.
_UNSURE = re.compile(
    r"\([0-9][0-9,.]*\)|[0-9][0-9,.]*-|#(N/A|NAME\?|(DIV/0|NULL|NUM|REF|VALUE)!|#{3,})"
)


def spelled_number(text: str, typed: str) -> Literal | None:
    """Read `text`, which is `typed` with plain digits and marks. None means that it is none."""
    if _BARE_FRACTION.fullmatch(text):
        fraction = Literal(Kind.NUMBER, text.replace(".", "0."))
        return Spelled(Kind.NUMBER, typed, Doubt.DECIMAL, {".": fraction})
    readings = {
        decimal: Literal(Kind.NUMBER, _plain(match))
        for decimal, spelling in _SPELLINGS.items()
        if (match := spelling.fullmatch(text))
    }
    if not readings:
        return _scientific(text, typed) or (unread(typed) if _UNSURE.fullmatch(text) else None)
    if len(readings) == 1 or readings["."] != readings[","]:
        if _ADDRESS.fullmatch(text):
            return None
        # 1.234 is how a clean file spells a fraction.
        return Spelled(Kind.NUMBER, typed, Doubt.DECIMAL, readings, "." if "." in text else "")
    if " " not in text:
        return readings["."]
    meanings: dict[str, Name | Literal] = {"number": readings["."]}
    if _TELEPHONE.fullmatch(text):
        meanings["name"] = Name(typed)
    return Spelled(Kind.NUMBER, typed, Doubt.SPACES, meanings, "name")


def _plain(match: re.Match[str]) -> str:
    whole = match[1].translate(_UNGROUPED)
    return f"{whole}.{match['part']}" if match["part"] else whole


def _scientific(text: str, typed: str) -> Literal | None:
    match = _SCIENTIFIC.fullmatch(text)
    if not match:
        return None
    number = Literal(Kind.NUMBER, format(Decimal(text.replace(",", ".")), "f"))
    mark = match["mark"]
    return Spelled(Kind.NUMBER, typed, Doubt.DECIMAL, {mark: number}) if mark else number
