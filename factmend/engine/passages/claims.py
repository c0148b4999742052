"""What the sources claim in answer to one question, and which of those claims are rivals."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import combinations
from typing import NamedTuple

from factmend.engine.passages.agreement import agree, most_precise
from factmend.engine.passages.asking import wants_list
from factmend.engine.passages.evidence import stated
from factmend.engine.passages.lists import members
from factmend.engine.passages.quantities import quantities
from factmend.engine.passages.reading import Finding, Verdict
from factmend.graph.passages import Passage
from factmend.graph.view import View

OPPOSITE = {"yes": "no", "no": "yes"}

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
class Case:
    """`claims` stand on their own. One that is `weak` has to be shown to contradict another."""

    asked: Sources
    claims: list[Finding] = field(default_factory=list)
    weak: list[Finding] = field(default_factory=list)
    # Answers that differ, and were found not to deny each other.
    compatible: set[frozenset[str]] = field(default_factory=set)

    @property
    def is_list(self) -> bool:
        many = self.asked.many
        return wants_list(self.asked.question) if many is None else many

    def agree(self, one: Finding, other: Finding) -> bool:
        return agree(one.text, other.text, self.asked.view)

    def is_rival(self, one: Finding, other: Finding) -> bool:
        return not self.agree(one, other) and not self._are_members(one, other)

    def _are_members(self, one: Finding, other: Finding) -> bool:
        if one.text in OPPOSITE or other.text in OPPOSITE:
            return False
        if self.asked.many is not None:
            return self.asked.many
        # "What were the losses?" is plural in form only, and two figures are two accounts.
        if quantities(one.text)[0] and quantities(other.text)[0]:
            return False
        is_one_of_some = any(
            re.search(_ONE_OF_SOME + re.escape(found.text), stated(found.citations[0].text))
            for found in (one, other)
        )
        return (
            self.is_list
            or is_one_of_some
            or frozenset((one.text, other.text)) in self.compatible
            or _are_listed(self.asked.passages, one, other)
        )

    def verdict(self) -> Verdict:
        found = self.merged()
        return Verdict(tuple(found), any(self.is_rival(*pair) for pair in combinations(found, 2)))

    def merged(self) -> list[Finding]:
        """Agreeing is not transitive, so each group forms around the answer that says most."""
        left, groups = list(self.claims), []
        while left:
            text = most_precise(claim.text for claim in left)
            head = next(claim for claim in left if claim.text == text)
            groups.append([head, *(c for c in left if c is not head and self.agree(head, c))])
            left = [claim for claim in left if claim not in groups[-1]]
        groups.sort(key=lambda group: min(map(self.claims.index, group)))
        return [_joined(group) for group in groups]


def _joined(group: list[Finding]) -> Finding:
    citations = tuple(dict.fromkeys(cited for one in group for cited in one.citations))
    return Finding(group[0].text, citations, max(one.chance for one in group))


def _are_listed(passages: Sequence[Passage], one: Finding, other: Finding) -> bool:
    a, b = ("|".join(map(re.escape, members(found.text))) for found in (one, other))
    listed = re.compile(rf"(?i)\b(?:(?:{a}){_LISTED}(?:{b})|(?:{b}){_LISTED}(?:{a}))(?!\w)")
    return any(
        (found := listed.search(stated(sentence))) and len(members(found[0])) > 1
        for passage in passages
        for sentence in passage.sentences
    )
