"""Facts that were stated the other way round: "Ada runs Petrel", for "Who is Petrel's manager?"."""

import re

from factmend.graph.records import Relation
from factmend.retrieval.words import stems

MUTUAL = stems(
    "spouse husband wife partner sibling brother sister twin neighbour neighbor married border"
)

_NOUN = re.compile(r"The (.+ (?:of|at|for)) \{\} (is|was)")
_OWNED = re.compile(r"\{\}'s (.+) (is|was)")
# Of "Ebb counts Ada among its pilots", whose value stood after the verb.
_AROUND = re.compile(r"What \{\} ((?:has |have )?\w+) (.+) is")
# Each finds a verb, or a noun made of one: the first if the subject does it, the second if not.
_DOES = re.compile(
    r"\b(?:do|does|did) \{\} (\w+)|^\{\} (?:has |have )?(?!is |was |has )(\w+(?:s|ed))\b(?! by)"
    r"|\{\} (?:is |was )?(?:the|an?) (\w+[eo]r) of|(\w+) by \{\}"
)
_IS_DONE = re.compile(
    r"^Wh(?:o|at|ich \w+) (?:has |have )?(?!is |was |has |does )(\w+(?:s|ed))(?: [a-z]{2,4})? \{\}"
    r"|\{\} (?:is |was )?(\w+) by\b|(\w+[eo]r) of \{\}|\{\}['’]s? (\w+[eo]r)\b"
    r"|^Who (?:is|was) (?:the (?:\w+ )?(\w+) of \{\}|\{\}['’]s? (\w+)\?)"
)


def turned(relation: Relation) -> str:
    """Its statement with the value as the subject, or nothing where grammar gives no such one."""
    said = relation.statement
    if noun := _NOUN.fullmatch(said):
        return f"{{}} {noun[2]} the {noun[1]}"
    if noun := _OWNED.fullmatch(said):
        return f"{{}} {noun[2]} the {noun[1]} of"
    if around := _AROUND.fullmatch(said):
        return f"What {around[1]} {{}} {around[2]}?"
    return f"What {said[3:]} {{}}?" if said.startswith("{} ") and said.count("{}") == 1 else ""


def swaps_doer(one: str, other: str) -> bool:
    """Whether they share a verb, which the subject does in one and has done to it in the other."""
    return any(
        _verbs(_DOES, does) & _verbs(_IS_DONE, is_done) - MUTUAL
        for does, is_done in ((one, other), (other, one))
    )


def _verbs(pattern: re.Pattern[str], wording: str) -> frozenset[str]:
    return stems(" ".join(verb for found in pattern.findall(wording) for verb in found))
