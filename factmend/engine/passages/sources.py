"""Read each source on its own, then compare what they say."""

from collections.abc import Sequence
from typing import NamedTuple

from factmend.engine.passages.agreement import agree
from factmend.engine.passages.reading import Asked, Finding, Reader, Verdict
from factmend.graph.passages import Passage
from factmend.graph.view import View


class Sources(NamedTuple):
    """`many` says whether the question has a list for its answer. None leaves it to its words."""

    question: str
    passages: Sequence[Passage]
    view: View | None
    many: bool | None = None


def read_sources(reader: Reader, asked: Sequence[Sources]) -> list[Verdict]:
    read = iter(reader.read([Asked(one.question, (p,)) for one in asked for p in one.passages]))
    return [_verdict(one, [f for _ in one.passages if (f := next(read))]) for one in asked]


def _verdict(asked: Sources, findings: list[Finding]) -> Verdict:
    kept: list[Finding] = []
    for finding in findings:
        if not any(agree(finding.text, other.text, asked.view) for other in kept):
            kept.append(finding)
    return Verdict(tuple(kept), len(kept) > 1 and not asked.many)
