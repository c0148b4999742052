"""A passage that contradicts itself. Read whole, it gives one answer, so its clauses are tried."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from factmend.engine.passages.claims import OPPOSITE, Case
from factmend.engine.passages.evidence import Line, evidence_of
from factmend.engine.passages.miscounts import recounted
from factmend.engine.passages.quantities import quantities
from factmend.engine.passages.reading import Asked, Finding, Judge
from factmend.engine.passages.rows import is_other_row
from factmend.engine.passages.statements import statement
from factmend.graph.passages import Passage
from factmend.retrieval.passages.reranker import shared_reranker

MOST_CLAUSES = 8
# In words, of a clause.
SHORTEST = 4
# The reranker's logits, for a clause alone: one with "it" for its subject scores low.
UNRELATED, NEAR = -10.0, -4.0
POSSIBLE, LIKELY, DENIED, FIRM = 0.25, 0.5, 0.6, 0.7
# A clause alone lacks some of the question's words, which the reader doubts it for.
DOUBTFUL = 0.75

_TURN = re.compile(
    r"(?:;|,? (?:but|although|though|while|whereas|yet|however,?|despite)"
    r"|, and(?= (?:it|he|she|they|is|are|was|were|has|have|had|\w+ed)\b)) (?![^()]*\))"
)


class _Claim(NamedTuple):
    """An answer with the clause in which it stands, and one other clause of its passage."""

    case: Case
    first: Finding
    anchor: Line
    other: Line

    @property
    def question(self) -> str:
        return self.case.asked.question


def add_second_claims(judge: Judge, cases: Sequence[Case]) -> None:
    """For cases with one answer so far. Each gains at most one more."""
    firsts = [(case, first) for case in cases for first in case.claims]
    tests = [one for one in firsts if one[1].text in OPPOSITE]
    opens = [one for one in firsts if one[1].text not in OPPOSITE and not one[0].is_list]
    recounts = [(c, other) for c, one in firsts if (other := recounted(c.asked.question, one))]
    found = [*recounts, *_opposites(judge, tests), *_rivals(judge, opens)]
    for case, second in found:
        if len(case.merged()) == 1 and all(case.is_rival(second, c) for c in case.claims):
            case.claims.append(second)


def _opposites(judge: Judge, firsts: list[tuple[Case, Finding]]) -> list[tuple[Case, Finding]]:
    clauses = [(case, first, some) for case, first in firsts if (some := _clauses(case, first))]
    asked = [
        (line.with_topic, statement(c.asked.question)) for c, _, some in clauses for line in some
    ]
    stances = iter(judge.stances(asked))
    found, unsure = [], []
    for case, first, some in clauses:
        said = {line: next(stances) for line in some}
        bears_out = {line: getattr(said[line], first.text) for line in some}
        anchor = max(
            (one for one in some if one.cited == first.citations[0]), key=bears_out.__getitem__
        )
        others = [line for line in some if line != anchor and bears_out[line] < LIKELY]
        for line, is_near in zip(others, _above(NEAR, case, others), strict=True):
            against = getattr(said[line], OPPOSITE[first.text])
            # A clause on something else seldom says yes, but often seems to say no.
            if against >= FIRM and (is_near or first.text == "no"):
                found.append((_Claim(case, first, anchor, line), against))
            elif is_near or max(against, bears_out[anchor]) >= LIKELY:
                unsure.append((_Claim(case, first, anchor, line), against))
    for (one, against), both in zip(
        unsure, _denials(judge, [one for one, _ in unsure]), strict=True
    ):
        if min(both) >= DENIED or (against >= FIRM and max(both) >= POSSIBLE):
            found.append((one, max(both)))
    return [
        (one.case, Finding(OPPOSITE[one.first.text], (one.other.cited,), chance))
        for one, chance in found
    ]


def _rivals(judge: Judge, firsts: list[tuple[Case, Finding]]) -> list[tuple[Case, Finding]]:
    """A clause that denies the answer, and read alone gives another."""
    tried = [one for case, first in firsts for one in _alike(case, first)]
    asked = [(one.other.with_topic, statement(one.question, one.first.text)) for one in tried]
    against = {id(one): s.no for one, s in zip(tried, judge.stances(asked), strict=True)}
    tried = [one for one in tried if against[id(one)] >= POSSIBLE]
    alone = [Asked(o.question, (Passage(o.other.topic, (o.other.text,)),)) for o in tried]
    seconds = [
        (one, guess.finding._replace(citations=(one.other.cited,)))
        for one, guess in zip(tried, judge.guess(alone), strict=True)
        if guess and guess.doubt < DOUBTFUL and guess.finding.text in one.other.text
        if one.case.is_rival(one.first, guess.finding)
    ]
    own = judge.stances([(o.other.with_topic, statement(o.question, s.text)) for o, s in seconds])
    seconds = [pair for pair, stance in zip(seconds, own, strict=True) if stance.no < LIKELY]
    denials = _denials(judge, [one for one, _ in seconds])
    return [
        (one.case, second)
        for (one, second), both in zip(seconds, denials, strict=True)
        if min(both) >= DENIED or min(max(both), against[id(one)]) >= DENIED
    ]


def _alike(case: Case, first: Finding) -> list[_Claim]:
    """The other clauses that may hold an answer of its sort."""
    clauses = _clauses(case, first)
    own = [line for line in clauses if line.cited == first.citations[0]]
    anchor = next((line for line in own if first.text in line.text), None)
    has_figure = bool(quantities(first.text)[0])
    others = [
        line
        for line in clauses
        if anchor and line != anchor and (not has_figure or quantities(line.text)[0])
    ]
    kept = zip(others, _above(UNRELATED, case, others), strict=True)
    return [
        _Claim(case, first, anchor, line)
        for line, bears in kept
        if anchor and (bears or has_figure)
    ]


def _clauses(case: Case, first: Finding) -> list[Line]:
    """Those of the answer's sentence, and then those nearest the question. None, if it has one."""
    cited = first.citations[0]
    lines = evidence_of(Asked(case.asked.question, (cited.passage,))).nearest()
    found = []
    for line in sorted(lines, key=lambda line: line.cited != cited):
        if is_other_row(cited.text, line.cited.text):
            continue
        parts = _TURN.split(line.text)
        # Several semicolons part a list, whose members differ by design.
        is_parted = line.text.count("; ") < 2 and all(len(p.split()) >= SHORTEST for p in parts)
        found += [line._replace(text=part) for part in parts] if is_parted else [line]
    return found[:MOST_CLAUSES] if found[1:] and found[0].cited == cited else []


def _above(logit: float, case: Case, lines: list[Line]) -> list[bool]:
    # With the title before it, every clause would seem to bear on the question.
    scores = shared_reranker().scores([(case.asked.question, line.text) for line in lines])
    return [score > logit for score in scores]


def _denials(judge: Judge, claims: list[_Claim]) -> list[tuple[float, float]]:
    """Both ways round, as a clause that is merely about something else often denies one way."""
    onward = judge.stances([(one.other.with_topic, one.anchor.with_topic) for one in claims])
    half = [one for one, stance in zip(claims, onward, strict=True) if stance.no >= LIKELY]
    back = iter(judge.stances([(one.anchor.with_topic, one.other.with_topic) for one in half]))
    return [(stance.no, next(back).no if stance.no >= LIKELY else 0.0) for stance in onward]
