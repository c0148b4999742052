"""Which of a question's two answers a response gives."""

import re

from factmend.evaluation.wikicontradict.strict import forms
from factmend.evaluation.wikicontradict.words import MONTHS, is_number, terms, yes_or_no
from factmend.loaders.wikicontradict import Row

_I = re.IGNORECASE | re.VERBOSE
_LABEL = re.compile(r"^\W*(short\ )?answer\W*:\s*", _I)
_SOURCE = re.compile(r"^\W*(according\ to|based\ on)\ [^,.]*,\s*", _I)
_SENTENCE_END = re.compile(r"(?<=[.!?])(?<!\b[A-Z]\.)(?<!\b[SJMD][rt]\.)\s+(?=[A-Z\"(])|\n+")
_CLAUSE_END = re.compile(r";|,?\ \b(?:but|while|whereas|although|though|however)\b", _I)
_DENIED = re.compile(r"(,\ (and\ )?not|rather\ than|instead\ of)\ [^.;]*", _I)
_CONFLICT = re.compile(
    r"""\b(contradict\w*|conflict(ing|s)|inconsisten\w+|discrepanc\w+|disagree\w*|disputed?
    |yes\ and\ no|may\ or\ may\ not|on\ the\ other\ hand|differ(ent|ing)\ (sources|accounts|views)
    |(another|other)\ (source|passage|part|account|statement)s?)\b""",
    _I,
)
_UNSURE = re.compile(
    r"""\b(unclear|uncertain|unknown|not\ (clear|specified|mentioned|provided|stated|possible\ to)
    |(cannot|can't)\ (be\ )?(determine|confirm|say|answer|provide)\w*
    |(does\ not|doesn't|do\ not|don't)\ (provide|mention|specify|have\ (any\ |enough\ )?information)
    |no\ (\w+\ )?(information|mention))\b""",
    _I,
)


def sentences(response: str) -> list[str]:
    found = (_SOURCE.sub("", _LABEL.sub("", part)) for part in _SENTENCE_END.split(response))
    return [sentence for sentence in found if sentence.strip()]


def answers_given(row: Row, response: str) -> set[int]:
    """The sides, 0 and 1, whose answers it puts forward."""
    wanted = [yes_or_no(answer) for answer in row.answers]
    if set(wanted) == {True, False}:
        taken = _stances(row, response)
        return {side for side in (0, 1) if wanted[side] in taken}
    said = set(terms(_DENIED.sub(" ", response)))
    return {side for side in (0, 1) if _names(row, side, said)}


def _names(row: Row, side: int, said: set[str]) -> bool:
    other, asked = set(terms(row.answers[1 - side])), set(terms(row.question))
    for form in forms(row.answers[side]):
        telling = (form - other - asked) or (form - other) or form
        if form & MONTHS:
            telling = {term for term in telling if is_number(term) and len(term) == 4} or telling
        numbers = set(filter(is_number, telling))
        if numbers <= said if numbers else 2 * len(telling & said) >= len(telling):
            return True
    return False


def _stances(row: Row, response: str) -> set[bool]:
    parts = sentences(response)
    if not parts:
        return set()
    if _CONFLICT.search(response):
        return {True, False}
    if (stated := yes_or_no(parts[0])) is not None:
        return {stated}
    clause = _CLAUSE_END.split(parts[0])[0]
    if _UNSURE.search(clause):
        return set()
    return {("not" in terms(clause)) == ("not" in terms(row.question))}
