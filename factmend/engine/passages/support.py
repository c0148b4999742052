"""The sentences that support an answer, in each passage of its chain."""

import math
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from factmend.engine.passages.reading import Finding
from factmend.engine.passages.topics import mention, share_named, terms, topics
from factmend.graph.names import squeezed
from factmend.graph.passages import Citation, Passage
from factmend.retrieval.passages.reranker import shared_reranker

# Of a longer passage, its opening and those with most of the question's words are weighed.
MOST_SENTENCES = 12
# Each passage's likeliest sentence is cited, and any other with these log-odds.
LIKELY = -0.2


class Signs(NamedTuple):
    """What speaks for one sentence. `behind` and `leads` compare it with those of its passage."""

    always: float
    logit: float
    behind: float
    opens: float
    opens_unnamed: float
    early: float
    covers: float
    alone_covers: float
    covers_most: float
    names_other: float
    leads: float
    has_answer: float
    first_has_answer: float


# From `python -m scripts.support_weights`.
WEIGHTS = Signs(
    always=-2.3,
    logit=0.06,
    behind=-1.59,
    opens=1.46,
    opens_unnamed=-0.36,
    early=1.14,
    covers=0.38,
    alone_covers=1.47,
    covers_most=0.52,
    names_other=0.76,
    leads=1.6,
    has_answer=0.83,
    first_has_answer=2.3,
)


def supported(question: str, finding: Finding, chain: Sequence[Passage]) -> Finding:
    """With the supporting sentences after the one in which its answer stands."""
    odds = {
        cited: math.fsum(weight * sign for weight, sign in zip(WEIGHTS, found, strict=True))
        for cited, found in signs(question, finding.text, chain).items()
    }
    kept = list(finding.citations)
    for passage in chain:
        own = [cited for cited in odds if cited.passage == passage]
        best = max(own, key=odds.__getitem__, default=None)
        is_cited = any(cited.passage == passage for cited in kept)
        kept += [c for c in own if odds[c] >= LIKELY or (c == best and not is_cited)]
    return finding._replace(citations=tuple(dict.fromkeys(kept)))


def signs(question: str, answer: str, chain: Sequence[Passage]) -> dict[Citation, Signs]:
    asked = terms(question)
    weighed = [_weighed(passage, asked) for passage in chain]
    counts = Counter(term for own in weighed for c in own for term in terms(c.text) & asked)
    found = {}
    for passage, own in zip(chain, weighed, strict=True):
        others = [name for other in chain if other != passage for name in topics(other)]
        logits = shared_reranker().scores([(question, f"{c.title}: {c.text}") for c in own])
        # Each sentence is on the passage's topic, whether it says so or not.
        shared = [terms(c.text) & asked - terms(passage.title) for c in own]
        covers = [math.fsum(1 / counts[term] for term in words) for words in shared]
        naming = [share_named(others, c.text) for c in own]
        has_answer = [_has(c.text, answer) and not _has(question, answer) for c in own]
        is_named = bool(mention(topics(passage), question))
        for at, cited in enumerate(own):
            found[cited] = Signs(
                always=1,
                logit=logits[at] / 5,
                behind=(max(logits) - logits[at]) / 5,
                opens=at == 0,
                opens_unnamed=at == 0 and not is_named,
                early=1 / (1 + cited.sentence),
                covers=math.tanh(covers[at] / 3),
                alone_covers=math.tanh(sum(counts[term] == 1 for term in shared[at]) / 2),
                covers_most=covers[at] == max(covers) > 0,
                names_other=naming[at],
                leads=naming[at] >= 0.5 and at == naming.index(max(naming)),
                has_answer=has_answer[at],
                first_has_answer=has_answer[at] and at == has_answer.index(True),
            )
    return found


def _weighed(passage: Passage, asked: frozenset[str]) -> list[Citation]:
    places = [at for at, sentence in enumerate(passage.sentences) if sentence.strip()]
    rest = sorted(places[1:], key=lambda at: -len(terms(passage.sentences[at]) & asked))
    return [Citation(passage, at) for at in sorted([*places[:1], *rest[: MOST_SENTENCES - 1]])]


def _has(text: str, answer: str) -> bool:
    return answer not in ("yes", "no") and squeezed(answer) in squeezed(text)
