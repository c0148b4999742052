"""The countries, by all their names and adjectives, and the states of a few of them."""

import re
from functools import cache

from factmend.graph.names import fold

# What countryinfo lacks. A part of the United Kingdom is no rival of the whole.
_BRITISH = ("England", "Scotland", "Wales", "Northern Ireland")
_MORE = {
    "England": ("English",),
    "Northern Ireland": ("Northern Irish",),
    "Soviet Union": ("Soviet", "USSR", "Union of Soviet Socialist Republics"),
    "Swaziland": ("Eswatini",),
    "United Kingdom": ("Britain",),
    "United States": ("America",),
    "Vatican City State": ("Vatican", "Vatican City", "Holy See"),
}
# Their towns are commonly given with the state alone.
_FEDERATIONS = ("United States", "Canada", "Australia")
_ENDINGS = ("n", "an", "ian", "ese", "ish", "ic", "i", "e")


def countries(name: str) -> frozenset[str]:
    """Those that a name, a code or an adjective may stand for."""
    names, codes, _ = _known()
    bare = name.removeprefix("the ").replace(".", "")
    # "CAN" is a country and "can" is not, but nobody means another thing by "usa".
    code = codes.get(bare.upper() if bare in ("usa", "uk") else bare)
    return names.get(key := fold(name)) or code or names.get(key.removesuffix("s"), frozenset())


def country_of_state(name: str) -> str | None:
    return _known()[2].get(fold(name))


def is_region(name: str) -> bool:
    return bool(country_of_state(name) or countries(name))


@cache
def joined_names() -> tuple[str, ...]:
    """The names that look like lists."""
    from countryinfo import CountryInfo

    found = {"Newfoundland and Labrador"}
    for country in CountryInfo.all().values():
        names = (country["name"], *country.get("altSpellings", ()), *country.get("provinces", ()))
        found.update(name for name in names if " and " in name)
    return tuple(sorted(found, key=lambda name: (-len(name), name)))


@cache
def _known() -> tuple[dict[str, frozenset[str]], dict[str, frozenset[str]], dict[str, str]]:
    from countryinfo import CountryInfo

    spelled = {name: list(more) for name, more in _MORE.items()}
    states: dict[str, str] = {}
    for country in CountryInfo.all().values():
        adjectives = re.split("[,/]", country.get("demonym") or "")
        spelled.setdefault(country["name"], []).extend(country.get("altSpellings", ()))
        spelled[country["name"]] += adjectives
        if country["name"] in _FEDERATIONS:
            states |= dict.fromkeys(map(fold, country["provinces"]), country["name"])
    names: dict[str, frozenset[str]] = {}
    codes: dict[str, frozenset[str]] = {}
    for name, spellings in spelled.items():
        meant = frozenset([name, *(_BRITISH if name == "United Kingdom" else ())])
        for spelling in filter(None, [name, *spellings]):
            is_code = spelling.isupper()
            index, key = (codes, spelling) if is_code else (names, fold(spelling))
            index[key] = index.get(key, frozenset()) | meant
    # A country has one adjective there, and many have two: Slovene and Slovenian.
    for name in spelled:
        for root in (fold(name), fold(name).rstrip("aeoy")):
            for ending in _ENDINGS if len(root) > 5 else ():
                names.setdefault(root + ending, names[fold(name)])
    return names, codes, states
