"""Read each source on its own, then compare what they say."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import combinations
from typing import NamedTuple

from factmend.engine.passages.agreement import agree, most_precise
from factmend.engine.passages.asking import wants_list
from factmend.engine.passages.evidence import LONGEST_LINE, stated
from factmend.engine.passages.lists import members
from factmend.engine.passages.quantities import quantities
from factmend.engine.passages.readers import NamedReader
from factmend.engine.passages.reading import Asked, Finding, Guess, Judge, Reader, Verdict
from factmend.graph.passages import Citation, Passage
from factmend.graph.view import View
from factmend.retrieval.passages.reranker import shared_reranker
from factmend.retrieval.words import stems

DENIED = 0.5
# With more doubt than this, not even a denial makes an answer of a guess.
HOPELESS = 0.98
# A sentence that the reranker puts below this makes no claim on the question.
ASIDE = -5.0

# What may stand between two members of a list.
_LISTED = r"(?:,? (?:and|&|as well as) |, |; )(?:[^,;.]{1,40}(?:,? and |, |; )){0,8}(?:an? |the )?"
# What shows, shortly before a name, that there are others.
_ONE_OF_SOME = r"(?i)\b(?:also|another|among|includ(?:es?|ed|ing)|such as)(?: \S+){0,3} "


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
        return not self.agree(one, other) and not self._are_members(one, other)

    def _are_members(self, one: Finding, other: Finding) -> bool:
        if _is_yes_or_no(one) or _is_yes_or_no(other):
            return False
        if self.asked.many is not None:
            return self.asked.many
        # "What were the losses?" is plural in form only, and two figures are two accounts.
        if quantities(one.text)[0] and quantities(other.text)[0]:
            return False
        is_one_of_some = any(
            re.search(_ONE_OF_SOME + re.escape(found.text), found.citations[0].text)
            for found in (one, other)
        )
        return self.is_list or is_one_of_some or _are_listed(self.asked.passages, one, other)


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
    if isinstance(reader, Judge):
        for case in cases:
            _weaken_seconds(case)
        _admit_weak(reader, cases)
    return [_verdict(case) for case in cases]


def _guess(reader: Reader, sources: list[tuple[_Case, Passage]]) -> list[Guess | None]:
    if not (asked := [Asked(case.asked.question, (passage,)) for case, passage in sources]):
        return []
    if isinstance(reader, Judge):
        return reader.guess(asked)
    return [finding and Guess(finding, 0) for finding in reader.read(asked)]


def _read_again(reader: Reader, cases: list[_Case]) -> None:
    """A passage may hold a second claim, which shows once the first one's sentence is hidden."""
    is_judge = isinstance(reader, Judge)
    firsts = [
        (case, first, others)
        for case in cases
        if len(_merged(case)) == 1 or case.is_list
        for first in case.claims
        if (others := _others(case.asked.question, first.citations[0], by_score=is_judge))
    ]
    guesses = _guess(reader, [(case, _without(first.citations[0])) for case, first, _ in firsts])
    for (case, first, others), guess in zip(firsts, guesses, strict=True):
        if not guess or guess.doubt >= HOPELESS or case.agree(first, guess.finding):
            continue
        cited = Citation(first.citations[0].passage, guess.finding.citations[0].sentence)
        if cited in others:
            is_member = case.is_list and guess.is_sure and not _is_yes_or_no(first)
            kept = case.claims if is_member or not is_judge else case.weak
            kept.append(guess.finding._replace(citations=(cited,)))


def _others(question: str, first: Citation, *, by_score: bool) -> list[Citation]:
    """The passage's other sentences that may bear on the question."""
    places = range(len(first.passage.sentences))
    others = [Citation(first.passage, at) for at in places if at != first.sentence]
    if not by_score:
        return [cited for cited in others if stems(f"{question} {first}") & stems(cited.text)]
    # With the title before it, every sentence would seem to.
    pairs = [(question, stated(cited.text[:LONGEST_LINE])) for cited in others]
    scores = shared_reranker().scores(pairs)
    return [cited for cited, score in zip(others, scores, strict=True) if score > ASIDE]


def _without(cited: Citation) -> Passage:
    sentences = list(cited.passage.sentences)
    sentences[cited.sentence] = ""
    return replace(cited.passage, sentences=tuple(sentences))


def _weaken_seconds(case: _Case) -> None:
    """Passages of one document are like sentences of one passage: its surest claim is the first."""
    firsts: dict[tuple[str, str], Finding] = {}
    for claim in sorted(case.claims, key=lambda claim: -claim.chance):
        cited = claim.citations[0]
        first = firsts.setdefault((cited.title, cited.source), claim)
        if cited.source and case.is_rival(first, claim):
            case.claims.remove(claim)
            case.weak.append(claim)


def _admit_weak(judge: Judge, cases: list[_Case]) -> None:
    tried = [
        (case, weak, max(case.claims, key=lambda claim: _standing(claim, weak)))
        for case in cases
        if case.claims
        for weak in case.weak
        if all(case.is_rival(weak, claim) for claim in case.claims)
    ]
    pairs = [(weak.citations[0], claim.citations[0]) for _, weak, claim in tried]
    # One way round, a sentence that is merely about something else often seems to deny another.
    onward = judge.denies(pairs)
    half = [at for at, odds in enumerate(onward) if odds >= DENIED]
    back = judge.denies([(pairs[at][1], pairs[at][0]) for at in half])
    for at, odds in zip(half, back, strict=True):
        if odds >= DENIED:
            tried[at][0].claims.append(tried[at][1])


def _standing(claim: Finding, beside: Finding) -> tuple[bool, float]:
    return claim.citations[0].passage == beside.citations[0].passage, claim.chance


def _verdict(case: _Case) -> Verdict:
    findings = _merged(case)
    return Verdict(tuple(findings), any(case.is_rival(*pair) for pair in combinations(findings, 2)))


def _merged(case: _Case) -> list[Finding]:
    """Agreeing is not transitive, so each group forms around the answer that says most."""
    left, groups = list(case.claims), []
    while left:
        text = most_precise(claim.text for claim in left)
        head = next(claim for claim in left if claim.text == text)
        groups.append([head, *(c for c in left if c is not head and case.agree(head, c))])
        left = [claim for claim in left if claim not in groups[-1]]
    groups.sort(key=lambda group: min(map(case.claims.index, group)))
    return [_joined(group) for group in groups]


def _joined(group: list[Finding]) -> Finding:
    citations = tuple(dict.fromkeys(cited for one in group for cited in one.citations))
    return Finding(group[0].text, citations, max(one.chance for one in group))


def _is_yes_or_no(finding: Finding) -> bool:
    return finding.text in ("yes", "no")


def _are_listed(passages: Sequence[Passage], one: Finding, other: Finding) -> bool:
    a, b = ("|".join(map(re.escape, members(found.text))) for found in (one, other))
    listed = re.compile(rf"(?i)\b(?:(?:{a}){_LISTED}(?:{b})|(?:{b}){_LISTED}(?:{a}))(?!\w)")
    return any(
        (found := listed.search(sentence)) and len(members(found[0])) > 1
        for passage in passages
        for sentence in passage.sentences
    )
