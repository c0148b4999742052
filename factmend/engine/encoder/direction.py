"""Which way a hop runs, where the question uses its relation's own verb.

The network is unsure of that between things of one kind, and the schema cannot help it there. But
"the person that X reports to" has X's phrase as the subject, and "who reports to X" as the object.
"""

import re

from factmend.engine.sentences.grammar import PREPOSITIONS, is_doer, is_past, is_present
from factmend.engine.start import Span
from factmend.graph.records import Relation
from factmend.retrieval.relations import names_of
from factmend.retrieval.words import stems, stems_in_order, words

# What is left to the other way, for a graph whose facts run against their label.
AGAINST_GRAMMAR = 0.01

# Their subject and object can change places, so a graph may hold either order.
_MUTUAL = stems(
    """married wed engaged related adjacent next close near similar equal equivalent same opposite
    connected linked borders adjoins neighbour neighbor knows meets sibling brother sister twin
    cousin spouse partner friend colleague peer rival competitor"""
)
_AS_NOUN = re.compile(r"(['’]s?|\b(the|an?|many)) $")
_OPENS_CLAUSE = re.compile(r"\b(who|that|which|(which|what) \w+) $")
_PRONOUN = re.compile(r" (\w+ )?(him|her|it|them)\b")


def runs_backward(question: str, name: Span, said: Span, relation: Relation) -> bool | None:
    """For words that spell one of a relation's names. None where the grammar does not tell."""
    # In a wording such as "the father of {}" the subject may come last, unlike in a label.
    names = [words(text) for text in names_of(relation) if "{}" not in text]
    if any(n[-1:] == ["with"] or not _MUTUAL.isdisjoint(stems(" ".join(n))) for n in names):
        return None
    before, after = question[: said.start].lower(), question[said.end :].lower()
    if _PRONOUN.match(after):
        return None
    is_object = name.start >= said.end
    verb, spelled = said.text.lower(), stems_in_order(said.text)
    is_active = " " not in verb and _is_active(question, name, said)
    found = set()
    for *_, last in (n for n in names if stems_in_order(" ".join(n)) == spelled):
        if last in PREPOSITIONS and _has(last, before, after, is_object):
            found.add(is_object)
        elif is_active and (last == "by" or is_present(last)):
            found.add(is_object != (last == "by"))
        elif is_present(last) and is_past(verb) and _has("by", before, after, is_object):
            found.add(not is_object)
    return found.pop() if len(found) == 1 else None


def turned(chances: dict[int, float], role: int) -> dict[int, float]:
    """With nearly all of a relation's chance given to this one of its two roles."""
    both = chances.get(role, 0) + chances.get(role ^ 1, 0)
    ways = {role: both * (1 - AGAINST_GRAMMAR), role ^ 1: both * AGAINST_GRAMMAR}
    return chances | ways if both else chances


def _has(preposition: str, before: str, after: str, is_object: bool) -> bool:
    """Whether the words have it: after them, or moved ahead as in "to whom X reports"."""
    if re.match(rf" {preposition}\b", after):
        # In "the reports to of X" a label is only quoted.
        return not is_object or not re.match(r" \w+ of\b", after)
    moved = rf"\b{preposition} (whom?|which|what)\b" + r"|\bwhere\b" * (preposition in ("in", "at"))
    return not is_object and not _AS_NOUN.search(before) and bool(re.search(moved, before))


def _is_active(question: str, name: Span, said: Span) -> bool:
    """Whether a word is surely a verb with a direct object, as a plural or a passive is not."""
    verb, (following, *_) = said.text.lower(), [*words(question[said.end :]), ""]
    if is_doer(verb) or following in PREPOSITIONS:
        return False
    if name.start >= said.end:
        is_led_on = following in ("the", "a", "an") or name.start == said.end + 1
        opens = _OPENS_CLAUSE.search(question[: said.start].lower())
        return bool(is_led_on and opens) and (is_present(verb) or is_past(verb))
    helper = words(question[: name.start])[-1:]
    is_finite = is_present(verb) or helper in (["do"], ["does"], ["did"])
    return said.start == name.end + 1 and is_finite and helper != ["the"]
