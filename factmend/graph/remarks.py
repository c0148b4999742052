"""What a heading adds in brackets to a relation's name: the unit of "Price (EUR)" or "Weight [kg]".

Ids and the name index keep the whole name, so nothing here is stored.
"""

import re

from factmend.graph.records import Named

_REMARK = re.compile(r"(?<=\S)\s*(?:\(([^()]*)\)|\[([^\[\]]*)\])")


def plain_name(name: str) -> str:
    """ "Price (EUR)" gives "Price". A wording is a sentence, whose brackets are its own."""
    if "{}" in name or not (")" in name or "]" in name):
        return name
    plain = _REMARK.sub("", name)
    return plain if any(map(str.isalnum, plain)) else name


def remark(name: str) -> str:
    """What `plain_name` takes off."""
    if plain_name(name) == name:
        return ""
    return " ".join(one or other for one, other in _REMARK.findall(name))


def plain_names(relation: Named) -> list[str]:
    """Of those of its names that have a remark."""
    return [plain for name in relation.names if (plain := plain_name(name)) != name]
