"""Common nouns that head columns. Their letter case alone does not tell them from names."""

from factmend.loaders.headings import is_heading_word, letters

_KINDS = """
    account actor agency agent aircraft airline airport animal app application area article asset
    bank band board branch brewery bridge building campaign candidate car case category channel
    character college component contact continent contract county course database dataset device
    disease dish district division doctor document domain driver drug engine event facility factory
    family file food fund game gene group host hospital hotel institution invoice island job journal
    lake language league library machine manufacturer material model module mountain museum network
    order package paper park part partner party plant port position program property province
    publisher restaurant river role room route school series server ship shop sku sport station
    store street system task teacher ticket tool unit university vehicle venue vessel warehouse word
"""
_TRAITS = """
    address age amount assignee birthday birthplace budget capacity capital captain ceo chair class
    coach code color colour cost count creator currency date deadline description director email
    employer father flag founded founder gender genre grade headquarters height industry lead leader
    length level maker manager mayor mother nationality number occupation operator origin owner
    parent phone population president price priority quantity rank rating result revenue salary
    score sector size spouse state status supervisor time total url version website weight width
    year
"""
_NOUNS = frozenset((_KINDS + _TRAITS).split())


def is_common(cell: str) -> bool:
    """Whether this is such a noun, or several: `Ship`, `Owners`, `Account manager`."""
    words = cell.replace("_", " ").split()
    return 0 < len(words) <= 3 and all(map(_is_noun, words))


def _is_noun(word: str) -> bool:
    key = letters(word)
    return key in _NOUNS or key.removesuffix("s") in _NOUNS or is_heading_word(word)
