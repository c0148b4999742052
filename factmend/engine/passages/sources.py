"""Read each source on its own, then compare what they say."""

from collections.abc import Sequence
from dataclasses import replace

from factmend.engine.passages.claims import Case, Sources
from factmend.engine.passages.readers import loaded
from factmend.engine.passages.reading import Asked, Guess, Judge, Reader, Verdict
from factmend.engine.passages.second_claims import add_second_claims
from factmend.engine.passages.weighing import weigh
from factmend.graph.passages import Citation, Passage
from factmend.retrieval.words import stems

# With more doubt than this, not even a denial makes an answer of a guess.
HOPELESS = 0.98


def read_sources(reader: Reader, asked: Sequence[Sources]) -> list[Verdict]:
    """Each step is one batch for all the questions."""
    if any(one.passages for one in asked):
        reader = loaded(reader)
    cases = [Case(one) for one in asked]
    sources = [(case, passage) for case in cases for passage in dict.fromkeys(case.asked.passages)]
    for (case, _), guess in zip(sources, _guess(reader, sources), strict=True):
        if guess and guess.doubt < HOPELESS:
            (case.claims if guess.is_sure else case.weak).append(guess.finding)
    if isinstance(reader, Judge):
        _read_again(reader, [case for case in cases if case.is_list])
        weigh(reader, cases)
        add_second_claims(reader, [case for case in cases if len(case.merged()) == 1])
    else:
        _read_again(reader, [case for case in cases if case.is_list or len(case.merged()) == 1])
    return [case.verdict() for case in cases]


def _guess(reader: Reader, sources: list[tuple[Case, Passage]]) -> list[Guess | None]:
    if not (asked := [Asked(case.asked.question, (passage,)) for case, passage in sources]):
        return []
    if isinstance(reader, Judge):
        return reader.guess(asked)
    return [finding and Guess(finding, 0) for finding in reader.read(asked)]


def _read_again(reader: Reader, cases: list[Case]) -> None:
    """A passage may hold another answer, which shows once the first one's sentence is hidden."""
    firsts = [
        (case, first, others)
        for case in cases
        for first in case.claims
        if (others := _others(case.asked.question, first.citations[0]))
    ]
    guesses = _guess(reader, [(case, _without(first.citations[0])) for case, first, _ in firsts])
    for (case, first, others), guess in zip(firsts, guesses, strict=True):
        if guess and guess.is_sure and not case.agree(first, guess.finding):
            cited = Citation(first.citations[0].passage, guess.finding.citations[0].sentence)
            case.claims += [guess.finding._replace(citations=(cited,))] * (cited in others)


def _others(question: str, first: Citation) -> list[Citation]:
    """The passage's other sentences that may bear on the question."""
    places = range(len(first.passage.sentences))
    others = [Citation(first.passage, at) for at in places if at != first.sentence]
    return [cited for cited in others if stems(f"{question} {first}") & stems(cited.text)]


def _without(cited: Citation) -> Passage:
    sentences = list(cited.passage.sentences)
    sentences[cited.sentence] = ""
    return replace(cited.passage, sentences=tuple(sentences))
