"""Whether sources that answer differently deny each other.

A reader will answer from a neighbouring fact, and may doubt an answer that is only implied. So each
answer is put to the other's passage as a statement.
"""

from collections.abc import Callable, Sequence
from itertools import combinations

from factmend.engine.passages.claims import OPPOSITE, Case
from factmend.engine.passages.evidence import LONGEST_LINE, alone, premise
from factmend.engine.passages.reading import Finding, Judge, Stance
from factmend.engine.passages.statements import statement
from factmend.engine.passages.topics import name_terms, terms_of
from factmend.graph.passages import Passage
from factmend.retrieval.passages.reranker import shared_reranker

LIKELY, CERTAIN, BEYOND_DOUBT = 0.5, 0.9, 0.95
# Two answers that are sure stay in conflict on less than it takes to believe a doubtful one.
POSSIBLE = 0.3
# A passage with no clear yes or no must lean against the other's, or firmly deny its sentence.
LEANING, FIRM = 0.1, 0.7
# The reranker's logit. A passage below it leans against whatever is merely different.
NEAR = -3.0

Pair = tuple[Case, Finding, Finding]


def weigh(judge: Judge, cases: Sequence[Case]) -> None:
    for case in cases:
        _weaken_seconds(case)
    _drop_echoes(judge, cases)
    _sift(judge, cases)
    _admit_clashing(judge, [case for case in cases if not case.claims])
    tried = [
        (case, weak, max(case.claims, key=lambda claim: _standing(claim, weak)))
        for case in cases
        if case.claims
        for weak in case.weak
        # A source that has its say in a conflict gets no second, doubtful one.
        if len(case.merged()) == 1 or not any(_is_same_source(weak, c) for c in case.claims)
    ]
    _admit_open(judge, [one for one in tried if one[2].text not in OPPOSITE])
    _admit_opposite(judge, [one for one in tried if {one[1].text, one[2].text} <= set(OPPOSITE)])


def _weaken_seconds(case: Case) -> None:
    """Passages of one document are like sentences of one passage: its surest claim is the first."""
    firsts: dict[tuple[str, str], Finding] = {}
    for claim in sorted(case.claims, key=lambda claim: -claim.chance):
        cited = claim.citations[0]
        first = firsts.setdefault((cited.title, cited.source), claim)
        if cited.source and case.is_rival(first, claim):
            case.claims.remove(claim)
            case.weak.append(claim)


def _drop_echoes(judge: Judge, cases: Sequence[Case]) -> None:
    """Two passages that say the same can give two answers only by a slip of the reader's."""
    # Of a very long sentence, the checker may not see the part that differs.
    pairs = [
        (case, one, other)
        for case, one, other in _rival_pairs(cases)
        if all(len(found.citations[0].text) <= LONGEST_LINE for found in (one, other))
    ]
    for turn in (1, -1):
        stances = judge.stances([_across(case, *both[::turn]) for case, *both in pairs])
        pairs = [pair for pair, s in zip(pairs, stances, strict=True) if s.yes >= CERTAIN]
    for case, one, other in pairs:
        _drop(case, min(other, one, key=lambda claim: claim.chance), one, other)


def _sift(judge: Judge, cases: Sequence[Case]) -> None:
    """Of two sure answers that do not deny each other, one may be misread, or both be true."""
    pairs = [pair for pair in _rival_pairs(cases) if not {pair[1].text, pair[2].text} & {*OPPOSITE}]
    tried = zip(pairs, _both_ways(judge, _test, pairs), strict=True)
    mild = [(pair, across) for pair, across in tried if min(s.no for s in across) < POSSIBLE]
    clashes = _clashes(judge, [pair for pair, _ in mild])
    mild = [one for one, is_clash in zip(mild, clashes, strict=True) if not is_clash]
    own = iter(_put(judge, [(case, one, one) for (case, *both), _ in mild for one in both]))
    for (case, *both), across in mild:
        owns = (next(own), next(own))
        # If it bears out neither, the checker has not understood the statement.
        if max(stance.yes for stance in owns) < LIKELY:
            continue
        if misread := [
            one for one, *two in zip(both, owns, across, strict=True) if _is_misread(one, *two)
        ]:
            _drop(case, misread[0], *both)
        elif max(stance.no for stance in across) >= LIKELY:
            continue
        elif max(stance.yes for stance in across) >= LIKELY:
            _drop(case, both[across[1].yes <= across[0].yes], *both)
        else:
            case.compatible.add(frozenset(one.text for one in both))


def _is_misread(claim: Finding, own: Stance, other: Stance) -> bool:
    """The checker's silence alone does not outweigh a reader that is firm."""
    is_firm = claim.chance >= FIRM and other.no >= LIKELY
    return own.no >= LIKELY or (own.yes < LIKELY and not is_firm)


def _admit_clashing(judge: Judge, cases: Sequence[Case]) -> None:
    """With no sure answer, two doubtful ones stand if their passages deny each other."""
    pairs = [
        (case, one, other)
        for case in cases
        for one, other in combinations(case.weak, 2)
        if case.is_rival(one, other)
        if all(_is_near(case, found.citations[0].passage) for found in (one, other))
    ]
    for (case, *both), is_clash in zip(pairs, _clashes(judge, pairs), strict=True):
        case.claims += both * (is_clash and not case.claims)


def _admit_open(judge: Judge, tried: list[Pair]) -> None:
    """Its passage must deny the sure answer, and bear out or be denied its own."""
    tried = [(case, weak, sure) for case, weak, sure in tried if _is_new(case, weak)]
    # Any answer denies a wrong one, so the telling way round comes first.
    onward = _put(judge, [(case, sure, weak) for case, weak, sure in tried])
    half = [one for one, stance in zip(tried, onward, strict=True) if stance.no >= LIKELY]
    own = _put(judge, [(case, weak, weak) for case, weak, _ in half])
    for (case, weak, _), back, stance in zip(half, _put(judge, half), own, strict=True):
        case.claims += [weak] * (back.no >= POSSIBLE or stance.yes >= CERTAIN)


def _admit_opposite(judge: Judge, tried: list[Pair]) -> None:
    """A passage that denies the grounds of a yes says no, whichever way the reader leant."""
    turned = [(case, weak._replace(text=OPPOSITE[sure.text]), sure) for case, weak, sure in tried]
    turned = [(case, weak, sure) for case, weak, sure in turned if _is_new(case, weak)]
    leans = zip(turned, _put(judge, [(case, weak, weak) for case, weak, _ in turned]), strict=True)
    open_ = [(one, lean) for one, lean in leans if getattr(lean, one[2].text) < LIKELY]
    stances = _both_ways(judge, _across, [one for one, _ in open_])
    for ((case, weak, _), lean), both in zip(open_, stances, strict=True):
        against = getattr(lean, weak.text) * (max(stance.yes for stance in both) < LIKELY)
        is_denied = max(stance.no for stance in both) >= FIRM
        passage = weak.citations[0].passage
        if _is_near(case, passage):
            case.claims += [weak] * (is_denied or against >= LEANING)
        elif name_terms(case.asked.question) & terms_of(passage):
            case.claims += [weak] * (is_denied or against >= BEYOND_DOUBT)


def _is_near(case: Case, passage: Passage) -> bool:
    question = case.asked.question
    return shared_reranker().scores([(question, premise(question, passage))])[0] > NEAR


def _clashes(judge: Judge, pairs: list[Pair]) -> list[bool]:
    """Whether one passage denies the sentence of the other's answer."""
    return [max(s.no for s in both) >= FIRM for both in _both_ways(judge, _across, pairs)]


def _both_ways(
    judge: Judge, put: Callable[[Case, Finding, Finding], tuple[str, str]], pairs: list[Pair]
) -> list[tuple[Stance, Stance]]:
    stances = judge.stances([put(case, *both[::turn]) for case, *both in pairs for turn in (1, -1)])
    return list(zip(stances[::2], stances[1::2], strict=True))


def _rival_pairs(cases: Sequence[Case]) -> list[Pair]:
    return [(c, *both) for c in cases for both in combinations(c.claims, 2) if c.is_rival(*both)]


def _drop(case: Case, claim: Finding, *pair: Finding) -> None:
    """Unless the claim that it lost to has gone itself."""
    if all(one in case.claims for one in pair):
        case.claims.remove(claim)


def _across(case: Case, one: Finding, other: Finding) -> tuple[str, str]:
    """One's passage, and the other's sentence as a statement."""
    return premise(case.asked.question, one.citations[0].passage), alone(other.citations[0])


def _put(judge: Judge, asked: list[Pair]) -> list[Stance]:
    return judge.stances([_test(*one) for one in asked])


def _test(case: Case, claim: Finding, other: Finding) -> tuple[str, str]:
    """The other's passage, and the claim as a statement."""
    question = case.asked.question
    answer = "yes" if claim.text in OPPOSITE else claim.text
    return premise(question, other.citations[0].passage), statement(question, answer)


def _is_new(case: Case, weak: Finding) -> bool:
    return all(case.is_rival(weak, claim) for claim in case.claims)


def _is_same_source(one: Finding, other: Finding) -> bool:
    a, b = one.citations[0], other.citations[0]
    return bool(a.source) and (a.title, a.source) == (b.title, b.source)


def _standing(claim: Finding, beside: Finding) -> tuple[bool, float]:
    return claim.citations[0].passage == beside.citations[0].passage, claim.chance
