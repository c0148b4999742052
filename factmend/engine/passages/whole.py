"""A question with no usable plan, answered as a whole from the passages that bear on it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from factmend.engine.magnitudes import Holds, magnitude
from factmend.engine.passages.agreement import agree
from factmend.engine.passages.claims import Sources
from factmend.engine.passages.company import Company, Pair, company
from factmend.engine.passages.reading import Asked, Finding, Reader, Verdict
from factmend.engine.passages.sides import by_dates, chosen, sides_of, split
from factmend.engine.passages.sources import read_sources
from factmend.engine.passages.support import supported
from factmend.retrieval.passages.queries import Query
from factmend.retrieval.passages.search import PassageSearch

PASSAGES = 6

_WHAT_YEAR = re.compile(r"\b(?:what|which) year\b", re.IGNORECASE)


@dataclass(slots=True)
class _Question:
    query: Query
    company: Company
    verdict: Verdict = field(default_factory=Verdict)


def read_whole(search: PassageSearch, reader: Reader, queries: Sequence[Query]) -> list[Verdict]:
    """Each way of reading takes, as one batch, the questions that are still open."""
    questions = [
        _Question(query, company(query.text, hits))
        for query, hits in zip(queries, search.chain(queries, PASSAGES), strict=True)
    ]
    for read in (_read_rivals, _read_chains, _read_spares):
        read(reader, [question for question in questions if not question.verdict.findings])
    return [question.verdict for question in questions]


def _read_chains(reader: Reader, questions: list[_Question]) -> None:
    chains = [(one.query.text, chain) for one in questions for chain in one.company.chains]
    found = iter(_read_together(reader, chains))
    for one in questions:
        one.verdict = _compared(one, [next(found) for _ in one.company.chains])


def _read_rivals(reader: Reader, questions: list[_Question]) -> None:
    questions = [one for one in questions if one.company.rivals]
    asked = [Sources(one.query.text, one.company.rivals, one.query.view) for one in questions]
    for one, verdict in zip(questions, read_sources(reader, asked) if asked else [], strict=True):
        findings = list(verdict.findings)
        if verdict.is_conflict:
            findings.sort(key=_support, reverse=True)
        if verdict.is_conflict or not one.company.chains:
            one.verdict = verdict._replace(findings=tuple(findings))


def _read_spares(reader: Reader, questions: list[_Question]) -> None:
    chains = [(one, one.company.spare) for one in questions if one.company.spare]
    found = _read_together(reader, [(one.query.text, chain) for one, chain in chains])
    for (one, _), finding in zip(chains, found, strict=True):
        one.verdict = Verdict((finding,) if finding else ())


def _read_together(reader: Reader, chains: list[tuple[str, Pair]]) -> list[Finding | None]:
    found = _read_sides(reader, chains)
    waiting = [at for at, finding in enumerate(found) if not finding]
    for at, finding in zip(
        waiting, _read(reader, [Asked(*chains[n]) for n in waiting]), strict=True
    ):
        found[at] = finding
    return [
        finding and supported(question, _as_asked(question, finding, chain), chain)
        for finding, (question, chain) in zip(found, chains, strict=True)
    ]


def _as_asked(question: str, finding: Finding, chain: Pair) -> Finding:
    """A year where one is asked for, and a choice in the question's own words."""
    if _WHAT_YEAR.search(question) and (date := magnitude(finding.text)):
        year = str(date.parts[0])
        is_date = date.holds is Holds.DATES and not date.unit and year in finding.text
        return finding._replace(text=year) if is_date else finding
    sides = sides_of(question, chain)
    return finding._replace(text=(sides and chosen(sides, finding.text)) or finding.text)


def _read_sides(reader: Reader, chains: list[tuple[str, Pair]]) -> list[Finding | None]:
    sides = [sides_of(question, chain) for question, chain in chains]
    found = [by_dates(one) if one else None for one in sides]
    splits = {
        at: made for at, one in enumerate(sides) if one and not found[at] and (made := split(one))
    }
    read = iter(_read(reader, [asked for made in splits.values() for asked in made.asked]))
    for at, made in splits.items():
        one, other = next(read), next(read)
        if one and other and (text := made.join(one.text, other.text)):
            found[at] = Finding(
                text, one.citations + other.citations, min(one.chance, other.chance)
            )
    return found


def _read(reader: Reader, asked: list[Asked]) -> list[Finding | None]:
    return reader.read(asked) if asked else []


def _compared(question: _Question, found: list[Finding | None]) -> Verdict:
    """Chains that differ in one source are in conflict if their answers are."""
    kept: list[Finding] = []
    for finding in filter(None, found):
        view = question.query.view
        same = next(
            (n for n, other in enumerate(kept) if agree(finding.text, other.text, view)), None
        )
        if same is None:
            kept.append(finding)
        else:
            citations = tuple(dict.fromkeys(kept[same].citations + finding.citations))
            kept[same] = kept[same]._replace(citations=citations)
    return Verdict(tuple(sorted(kept, key=_support, reverse=True)), len(kept) > 1)


def _support(finding: Finding) -> tuple[int, float]:
    return len({cited.passage for cited in finding.citations}), finding.chance
