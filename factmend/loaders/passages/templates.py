"""What Wikipedia's common templates show in a sentence. Any other shows nothing."""

import re
from collections.abc import Callable, Mapping, Sequence

from factmend.loaders.dates import MONTH_NAMES
from factmend.loaders.passages.blocks import visible

Named = Mapping[str, str]
Shower = Callable[[Sequence[str], Named], str]

# The names of the tags that say that something else contradicts a sentence, a section or a page.
TAG_NAMES = r"(?:self[ _-]?|internally[ _-])?(?:contradict|inconsisten)[\w -]{0,30}"

_MONTHS = tuple(map(str.capitalize, MONTH_NAMES))
_RANGES = {"-": "–", "–": "–", "x": "×", "by": "by", "to": "to", "and": "and", "or": "or"}
_RANGES |= {"to(-)": "to", "and(-)": "and", "+/-": "±", "×": "×"}
_UNITS = {"C": "°C", "F": "°F", "km2": "km²", "m2": "m²", "m3": "m³", "sqmi": "sq mi"}
_UNITS |= {"sqft": "sq ft", "acre": "acres", "kmh": "km/h"}
_NUMBER = re.compile(r"[-−+]?\d[\d,./+]*")
_BULLET = re.compile(r"\n[*#:; ]*")
_FIELDS_OF_LOOKS = re.compile(
    r"(?:^| )(?:image|img|logo|photo|caption|alt|signature|map|pushpin|size|width|upright|style|"
    r"colou?r|embed|module|footnotes?|ref)\d*(?: |$)"
)
_PICTURE = re.compile(r"\.(?:jpe?g|png|svg|gif|tiff?|webp)\Z", re.IGNORECASE)


def shown(name: str, values: Sequence[str], named: Named) -> str:
    """`name` is in lower case, and the values have lost their own markup."""
    if name.startswith(("lang-", "formatnum:")):
        return name.partition(":")[2] or _nth(0)(values, named)
    return _SHOWERS[name](values, named) if name in _SHOWERS else _SIGNS.get(name, "")


def is_infobox(name: str) -> bool:
    return name.startswith("infobox") or name.endswith((" infobox", "taxobox", "speciesbox"))


def infobox_fields(named: Named) -> list[str]:
    """As in "Birth place: Tide"."""
    fields = []
    for key, value in named.items():
        label, text = " ".join(key.replace("_", " ").split()), _listed([value], {})
        if label and text and not (_FIELDS_OF_LOOKS.search(label) or _PICTURE.search(text)):
            fields.append(f"{label[0].upper()}{label[1:]}: {text}")
    return fields


def _nth(place: int, before: str = "", after: str = "") -> Shower:
    def show(values: Sequence[str], named: Named) -> str:
        value = values[place] if -len(values) <= place < len(values) else named.get("text", "")
        return f"{before}{value}{after}" if value else before.strip()

    return show


def _date(values: Sequence[str], named: Named) -> str:
    year, month, day = [*values, "", "", ""][:3]
    if month.isdecimal() and len(month) < 3 and 1 <= int(month) <= len(_MONTHS):
        month = _MONTHS[int(month) - 1]
    elif month.capitalize() not in _MONTHS:
        return year
    day = day.lstrip("0") if day.isdecimal() and len(day) < 3 else ""
    if day and named.get("mf", "").lower().startswith("y"):
        return f"{month} {day}, {year}"
    return f"{day} {month} {year}".lstrip()


def _amount(values: Sequence[str], named: Named) -> str:
    """The amount as it was written, without its conversion."""
    words, rest = list(values[:1]), list(values[1:12])
    while len(rest) > 1 and rest[0] in _RANGES:
        words += [_RANGES[rest[0]], rest[1]]
        del rest[:2]
    words += [_UNITS.get(unit, unit) for unit in rest[:1]]
    # As in 6|ft|2|in. A last number alone is the precision.
    if len(rest) > 2 and _NUMBER.fullmatch(rest[1]) and rest[2].isalpha():
        words += rest[1:3]
    return " ".join(words).replace(" – ", "–")


def _listed(values: Sequence[str], named: Named) -> str:
    items = (visible(item).strip(", ") for value in values for item in _BULLET.split(f"\n{value}"))
    return ", ".join(filter(None, items))


def _fraction(values: Sequence[str], named: Named) -> str:
    parts = ["1", *values] if len(values) == 1 else values
    return " ".join([*parts[:-2], "/".join(parts[-2:])])


def _marriage(values: Sequence[str], named: Named) -> str:
    years = "–".join(filter(None, values[1:3]))
    return "".join(values[:1]) + f" (married {years})" * bool(years)


def _height(values: Sequence[str], named: Named) -> str:
    return " ".join(f"{named[unit]} {unit}" for unit in ("m", "cm", "ft", "in") if named.get(unit))


def _ship(prefix: str) -> Shower:
    return _nth(0, f"{prefix.upper()} ")


_SHOWERS: dict[str, Shower] = {
    name: show
    for names, show in (
        ("convert|cvt", _amount),
        ("birth date|birth date and age|death date|death date and age|bda|dob|dda", _date),
        ("start date|start date and age|end date|end date and age|film date|dts", _date),
        ("birth year and age|death year and age|birth-date|death-date|start-date|date", _nth(0)),
        ("nowrap|nobr|small|smaller|big|em|strong|sup|sub|nobold|noitalic|sic|abbr", _nth(0)),
        ("tooltip|ill|interlanguage link|nihongo|flag|flagcountry|flagu|url|val|nts", _nth(0)),
        ("math|mvar|code|quote|blockquote|cquote|linktext|citation needed span", _nth(0)),
        ("lang|langx", _nth(1)),
        ("transl|transliteration|sort|resize", _nth(-1)),
        ("plainlist|plain list|flatlist|flat list|hlist|ubl|unbulleted list", _listed),
        ("bulleted list|collapsible list|ubil", _listed),
        ("circa|c.", _nth(0, "c. ")),
        ("floruit|fl.", _nth(0, "fl. ")),
        ("us$|usd", _nth(0, "US$")),
        ("gbp", _nth(0, "£")),
        ("eur|euro", _nth(0, "€")),
        ("inr", _nth(0, "₹")),
        (
            "as of",
            lambda values, named: f"{'as' if 'lc' in named else 'As'} of {_date(values, {})}",
        ),
        ("sortname", lambda values, _: " ".join(values[:2])),
        ("chem", lambda values, _: "".join(values)),
        ("frac|sfrac|fraction", _fraction),
        ("marriage", _marriage),
        ("height", _height),
        *((prefix, _ship(prefix)) for prefix in ("hms", "uss", "ss", "rms", "mv")),
    )
    for name in names.split("|")
}
_SIGNS = {"ndash": "–", "mdash": "—", "snd": " – ", "spaced ndash": " – ", "nbsp": " ", "'": "'"}
_SIGNS |= {"'s": "'s", "=": "=", "·": ", ", "dot": ", ", "yes": "Yes", "no": "No", "break": "\n"}
