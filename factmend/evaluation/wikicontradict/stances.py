"""Which of a question's two answers a response gives."""

import re
from collections import Counter
from collections.abc import Sequence

from factmend.evaluation.wikicontradict.strict import forms
from factmend.evaluation.wikicontradict.words import MONTHS, is_number, is_year, terms, yes_or_no
from factmend.loaders.wikicontradict import Row

FLAGS = re.IGNORECASE | re.VERBOSE

_SOURCE = r"(sources?|passages?|parts?|accounts?|statements?|sentences?|contexts?|texts?|claims?)"
_SENTENCE_END = re.compile(
    r"(?<=[.!?])(?<!\b[A-Z]\.)(?<!^\d\.)(?<!\n\d\.)(?<!\b[SJMD][rt]\.)\s+(?=[A-Z\"(])|\n+"
)
_OPENING = re.compile(
    r"""^(\d[.)]\ |\W*(short\ )?answer\W*:\s*|\W*(the\ )?(short\ )?answer\ (to\ .*?\ )?is\W+
    |\W*(according\ to|based\ on)\ (the|my)\ [^,.]*,\s*)+""",
    FLAGS,
)
_CHATTER = re.compile(r"\W*(sure|certainly|of\ course|okay)\b.*!$|.*[?]$", FLAGS)
_CLAUSE_END = re.compile(r"[;(]|,?\ \b(?:but|while|whereas|however|because|as\ it|which)\b", FLAGS)
# What is denied is not given. Nor do "two sources" and "may be" give 2 and May.
_NO_ANSWER = re.compile(
    rf"""(,\ (and\ )?not|rather\ than|instead\ of)\ ([^.;]|\.\d)*|\b(?-i:may)\b(?!\ \d)
    |\b(one|two)\ ((different|conflicting|contradictory)\ \w+|{_SOURCE})\b
    |\b{_SOURCE}\ [12]\b""",
    FLAGS,
)
_CONFLICT = re.compile(
    rf"""\b(contradict\w*|conflicting|(a|in)\ conflict|conflicts?\ (with|on)|inconsisten\w+
    |discrepanc\w+|disagree\w*|disputed|debated?|yes\ and\ no|may\ or\ may\ not
    |on\ the\ other\ hand|(different|differing|mixed)\ ({_SOURCE}|views|answers|information)
    |(another|other|second)\ {_SOURCE}|{_SOURCE}\ (differ|vary|conflict))\b""",
    FLAGS,
)
_NO_CONFLICT = re.compile(
    r"\b(no|not|without)\ (\w+\ )?(contradict|conflict|inconsisten)\w*", FLAGS
)
_UNSURE = re.compile(
    r"""\b(unclear|uncertain|unknown|not\ (clear|specified|stated|possible\ to)|not\ sure
    |(cannot|can't|unable\ to)\ (be\ )?(determine|confirm|say|answer|provide)\w*
    |do(es)?(\ not|n't)\ (provide|specify|know|have\ (\w+\ )?information)
    |no\ (\w+\ )?information)\b""",
    FLAGS,
)
_HEDGE = re.compile(r"\b(not\ (necessarily|always)|typically|usually|generally)\b", FLAGS)
_TURN = re.compile(r"\W*however\b", FLAGS)


def sentences(response: str) -> list[str]:
    """Without greetings, a repeated question, or openings such as "According to the text,"."""
    found = (_OPENING.sub("", part.strip()) for part in _SENTENCE_END.split(response))
    return [part for part in found if re.search(r"\w", part) and not _CHATTER.match(part)]


def names_conflict(said: Sequence[str]) -> bool:
    return bool(_CONFLICT.search(_NO_CONFLICT.sub("", " ".join(said))))


def is_yes_no(row: Row) -> bool:
    return {yes_or_no(answer) for answer in row.answers} == {True, False}


def answers_given(row: Row, said: Sequence[str]) -> set[int]:
    """The sides, 0 and 1, whose answers these sentences put forward."""
    if is_yes_no(row):
        taken = _stances(row, said)
        return {side for side in (0, 1) if yes_or_no(row.answers[side]) in taken}
    counts = Counter(term for part in said for term in terms(_NO_ANSWER.sub(" ", part)))
    given = {side for side in (0, 1) if _names(row, side, set(counts))}
    for side in sorted(given):
        own, other = (set(terms(row.answers[n])) for n in (side, 1 - side))
        # "Less than 36" does not give "36" as well.
        if 1 - side in given and own < other and any(counts[term] < 2 for term in own):
            given.remove(side)
    return given


def _names(row: Row, side: int, said: set[str]) -> bool:
    other, asked = set(terms(row.answers[1 - side])), set(terms(row.question))
    for form in forms(row.answers[side]):
        telling = (form - other - asked) or (form - other) or form
        if form & MONTHS:
            telling = set(filter(is_year, telling)) or telling
            if any(map(is_year, said)) and not set(filter(is_year, form)) <= said:
                continue
        numbers = set(filter(is_number, telling))
        if numbers <= said if numbers else 2 * len(telling & said) >= len(telling):
            return True
    return False


def _stances(row: Row, said: Sequence[str]) -> set[bool]:
    if not said:
        return set()
    is_hedged = _HEDGE.search(said[0]) and any(map(_TURN.match, said[1:]))
    if is_hedged or names_conflict(said):
        return {True, False}
    if (stated := yes_or_no(said[0])) is not None:
        return {stated}
    # With no yes or no, the first clause that takes up the question affirms or denies it.
    asked = terms(row.question)
    for clause in (clause for part in said for clause in _CLAUSE_END.split(part)):
        if _UNSURE.search(clause):
            break
        if (stated := yes_or_no(clause)) is not None:
            return {stated}
        if not set(asked).isdisjoint(found := terms(clause)):
            return {("not" in found) == ("not" in asked)}
    return set()
