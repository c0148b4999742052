"""Read each source on its own, then compare what they say."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from itertools import combinations
from typing import NamedTuple

from factmend.engine.passages.agreement import agree, members, most_precise
from factmend.engine.passages.asking import wants_list
from factmend.engine.passages.evidence import stated
from factmend.engine.passages.quantities import quantities
from factmend.engine.passages.readers import NamedReader
from factmend.engine.passages.reading import Asked, Finding, Guess, Judge, Reader, Verdict
from factmend.graph.passages import Citation, Passage
from factmend.graph.view import View
from factmend.retrieval.words import stems

DENIED = 0.5
# With more doubt than this, not even a denial makes an answer of a guess.
HOPELESS = 0.98

# What may stand between two members of a list.
_LISTED = r"(?:,? (?:and|&|as well as) |, |; )(?:[^,;.]{1,40}(?:,? and |, |; )){0,8}(?:an? |the )?"


class Sources(NamedTuple):
    """`many` says whether the question has a list for its answer. None leaves it to its words."""

    question: str
    passages: Sequence[Passage]
    view: View | None
    many: bool | None = None


@dataclass(slots=True)
class _Case:
    """`claims` stand on their own. One that is `weak` has to be shown to contradict another."""

    asked: Sources
    claims: list[Finding] = field(default_factory=list)
    weak: list[Finding] = field(default_factory=list)

    @property
    def is_list(self) -> bool:
        many = self.asked.many
        return wants_list(self.asked.question) if many is None else many

    def agree(self, one: Finding, other: Finding) -> bool:
        return agree(one.text, other.text, self.asked.view)

    def is_rival(self, one: Finding, other: Finding) -> bool:
        return not self.agree(one, other) and not _are_listed(self.asked, one.text, other.text)


def read_sources(reader: Reader, asked: Sequence[Sources]) -> list[Verdict]:
    """Each step is one batch for all the questions."""
    if isinstance(reader, NamedReader) and any(one.passages for one in asked):
        reader = reader.loaded
    cases = [_Case(one) for one in asked]
    sources = [(case, passage) for case in cases for passage in dict.fromkeys(case.asked.passages)]
    for (case, _), guess in zip(sources, _guess(reader, sources), strict=True):
        if guess and guess.doubt < HOPELESS:
            (case.claims if guess.is_sure else case.weak).append(guess.finding)
    _read_again(reader, cases)
    if not isinstance(reader, Judge):
        return [_verdict(case, {}) for case in cases]
    _admit_weak(reader, cases)
    names = [(case, pair) for case in cases for pair in _may_be_members(case)]
    denials = _denials(reader, [pair for _, pair in names], max)
    are_denied = {pair: odds >= DENIED for (_, pair), odds in zip(names, denials, strict=True)}
    return [_verdict(case, are_denied) for case in cases]


def _guess(reader: Reader, sources: list[tuple[_Case, Passage]]) -> list[Guess | None]:
    if not (asked := [Asked(case.asked.question, (passage,)) for case, passage in sources]):
        return []
    if isinstance(reader, Judge):
        return reader.guess(asked)
    return [finding and Guess(finding, 0) for finding in reader.read(asked)]


def _read_again(reader: Reader, cases: list[_Case]) -> None:
    """A passage may hold a second claim, which shows once the first one's sentence is hidden."""
    rests = [
        (case, first, rest)
        for case in cases
        if len(_merged(case)) == 1 or case.is_list
        for first in case.claims
        if (rest := _without(case.asked.question, first.citations[0]))
    ]
    guesses = _guess(reader, [(case, rest) for case, _, rest in rests])
    for (case, first, _), guess in zip(rests, guesses, strict=True):
        if guess and guess.doubt < HOPELESS and not case.agree(first, guess.finding):
            cited = Citation(first.citations[0].passage, guess.finding.citations[0].sentence)
            is_member = case.is_list and guess.is_sure and not _is_verdict(guess.finding)
            stands = is_member or not isinstance(reader, Judge)
            if cited != first.citations[0]:
                (case.claims if stands else case.weak).append(
                    guess.finding._replace(citations=(cited,))
                )


def _without(question: str, cited: Citation) -> Passage | None:
    """None if no other sentence has a word of the question or of the one that is hidden."""
    sentences = list(cited.passage.sentences)
    sentences[cited.sentence] = ""
    if not (stems(question) | stems(cited.text)) & stems(" ".join(sentences)):
        return None
    return replace(cited.passage, sentences=tuple(sentences))


def _admit_weak(judge: Judge, cases: list[_Case]) -> None:
    tried = [
        (case, weak, max(case.claims, key=lambda claim: _standing(claim, weak)))
        for case in cases
        if case.claims and not case.is_list
        for weak in case.weak
        if all(case.is_rival(weak, claim) for claim in case.claims)
    ]
    # One way round, a sentence that is merely about something else often seems to deny another.
    denials = _denials(judge, [(weak, claim) for _, weak, claim in tried], min)
    for (case, weak, _), odds in zip(tried, denials, strict=True):
        if odds >= DENIED:
            case.claims.append(weak)


def _standing(claim: Finding, beside: Finding) -> tuple[bool, float]:
    return claim.citations[0].passage == beside.citations[0].passage, claim.chance


def _denials(
    judge: Judge, pairs: list[tuple[Finding, Finding]], join: Callable[[float, float], float]
) -> list[float]:
    """The chances that each pair's sentences deny each other, in both directions, as one."""
    cited = [(one.citations[0], other.citations[0]) for one, other in pairs]
    odds = judge.denies([*cited, *((other, one) for one, other in cited)]) if cited else []
    return list(map(join, odds[: len(cited)], odds[len(cited) :]))


def _may_be_members(case: _Case) -> list[tuple[Finding, Finding]]:
    """ "Who stars in it?" does not show that it has many answers. A figure or a date has one."""
    if case.asked.many is not None or case.is_list:
        return []
    names = [one for one in _merged(case) if not (_is_verdict(one) or quantities(one.text)[0])]
    return [pair for pair in combinations(names, 2) if case.is_rival(*pair)]


def _verdict(case: _Case, are_denied: dict[tuple[Finding, Finding], bool]) -> Verdict:
    findings = _merged(case)
    is_conflict = any(
        _is_verdict(pair[0])
        or (not (case.is_list and _are_members(case, *pair)) and are_denied.get(pair, True))
        for pair in combinations(findings, 2)
        if case.is_rival(*pair)
    )
    return Verdict(tuple(findings), is_conflict)


def _are_members(case: _Case, one: Finding, other: Finding) -> bool:
    """ "What were the losses?" is plural in form only."""
    return bool(case.asked.many) or not (quantities(one.text)[0] and quantities(other.text)[0])


def _merged(case: _Case) -> list[Finding]:
    """Agreeing is not transitive, so an answer joins a group only if it agrees with all of it."""
    groups: list[list[Finding]] = []
    for claim in case.claims:
        group = next((g for g in groups if all(case.agree(claim, other) for other in g)), None)
        if group is None:
            groups.append([claim])
        else:
            group.append(claim)
    return [_joined(group) for group in groups]


def _joined(group: list[Finding]) -> Finding:
    text = most_precise(one.text for one in group)
    ordered = sorted(group, key=lambda one: one.text != text)
    citations = tuple(dict.fromkeys(cited for one in ordered for cited in one.citations))
    return Finding(text, citations, max(one.chance for one in group))


def _is_verdict(finding: Finding) -> bool:
    return finding.text in ("yes", "no")


def _are_listed(asked: Sources, one: str, other: str) -> bool:
    """Whether a sentence lists the two. Two figures side by side are as often two accounts."""
    if asked.many is False or one in ("yes", "no") or quantities(one)[0] or quantities(other)[0]:
        return False
    a, b = ("|".join(map(re.escape, members(text))) for text in (one, other))
    listed = re.compile(rf"(?i)\b(?:(?:{a}){_LISTED}(?:{b})|(?:{b}){_LISTED}(?:{a}))(?!\w)")
    return any(
        (found := listed.search(sentence)) and len(members(found[0])) > 1 and stated(sentence)
        for passage in asked.passages
        for sentence in passage.sentences
    )
