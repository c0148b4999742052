"""Ranking passages by the pairs that they make.

The second passage of a bridge may share hardly a word with the question, and of a comparison's
many passages on one side only one is wanted. So what is weighed is how well two passages answer
together: whether the question names them, one leads to the other, and they cover its words.
"""

import math
from collections import Counter
from collections.abc import Iterable, Mapping
from itertools import permutations
from operator import mul
from typing import NamedTuple

from factmend.graph.passages import Passage
from factmend.retrieval.passages.naming import (
    Words,
    name_terms,
    places_of,
    subject_names,
    telling_terms,
    term,
    words_of,
)
from factmend.retrieval.passages.queries import Hit
from factmend.retrieval.words import is_telling

# The words before a link that say what it is: "directed by".
LEAD_IN = 3
# The best pair's second passage leads on as if its logit were at most this far below the first's.
HOP_COST = 2.0


class Signs(NamedTuple):
    """What speaks for reading one passage first and another second. All but logits are 0 to 1."""

    first_logit: float
    second_logit: float
    # The question mentions the title.
    first_named: float
    second_named: float
    both_named: float
    # A title such as "Film" is mentioned by chance, and then the reranker is against it.
    named_logit: float
    second_title_asked: float
    # Shares of the question's words.
    first_covers: float
    second_adds: float
    # The first mentions the second's title: in a sentence like the question, or after its words.
    linked: float
    link_asked: float
    link_introduced: float
    title_mentioned: float
    shared_names: float
    same_thing: float

    @property
    def score(self) -> float:
        return float(sum(map(mul, self, WEIGHTS)))

    @property
    def leads(self) -> bool:
        return not self.second_named and max(self.linked, self.shared_names) >= 0.4


# Rounded from `python -m benchmarks.pairs`.
WEIGHTS = Signs(
    first_logit=1.3,
    second_logit=0.12,
    first_named=0.6,
    second_named=1.3,
    both_named=3.3,
    named_logit=0.11,
    second_title_asked=2.2,
    first_covers=0.85,
    second_adds=6.5,
    linked=0.1,
    link_asked=2.9,
    link_introduced=1.0,
    title_mentioned=3.6,
    shared_names=2.4,
    same_thing=-0.8,
)


class _Candidate:
    def __init__(self, passage: Passage, question: Words) -> None:
        self.names = subject_names(passage)
        self.title = set(map(term, filter(is_telling, self.names[0]))) if self.names else set()
        self.sentences = [words_of(sentence) for sentence in passage.sentences]
        self.sentence_terms = [set(telling_terms(sentence)) for sentence in passage.sentences]
        self.terms = set(telling_terms(passage.title)).union(*self.sentence_terms)
        self.capitals = name_terms(passage)
        self.mention = max(self.places_in(question), key=len, default=frozenset())

    def places_in(self, words: Words) -> list[frozenset[int]]:
        """The words of each mention of its title. One word alone needs a capital."""
        return [
            frozenset(range(start, end))
            for name in self.names
            for start, end in places_of(name, words)
            if end - start > 1 or (words.capital[start] and is_telling(words.plain[start]))
        ]


class Pairs:
    """A word weighs by how few of these passages have it, as they all are near the question."""

    def __init__(self, question: str, logits: Mapping[Passage, float]) -> None:
        self._logits = logits
        self._asked = set(telling_terms(question))
        self._all = {passage: _Candidate(passage, words_of(question)) for passage in logits}
        self._counts = Counter(term for one in self._all.values() for term in one.terms)
        mentions = [one.mention for one in self._all.values()]
        # "Tidewater" is not named by "Tidewater Press".
        self._named = {
            passage
            for passage, one in self._all.items()
            if one.mention and not any(one.mention < other for other in mentions)
        }

    def signs(self, first: Passage, second: Passage) -> Signs:
        one, other, asked = self._all[first], self._all[second], self._asked
        is_same = bool(one.names) and one.names == other.names
        is_new = not is_same and second not in self._named
        links = [
            (terms, set(map(term, words.plain[max(0, min(at) - LEAD_IN) : min(at)])))
            for words, terms in zip(one.sentences, one.sentence_terms, strict=True)
            for at in (other.places_in(words) if is_new else ())
        ]
        shared = (one.capitals & other.capitals) - asked if is_new else set()
        overlap = bool(one.mention & other.mention)
        return Signs(
            first_logit=self._logits[first],
            second_logit=self._logits[second],
            first_named=first in self._named,
            second_named=second in self._named,
            both_named=first in self._named and second in self._named and not overlap,
            second_title_asked=self._share(asked, other.title),
            first_covers=self._share(one.terms, asked),
            second_adds=self._share(other.terms - one.terms, asked),
            linked=bool(links),
            link_asked=max((self._share(terms, asked) for terms, _ in links), default=0),
            link_introduced=any(before & asked - one.title for _, before in links),
            named_logit=min(self._logits[second], 0) * (second in self._named),
            title_mentioned=0 if is_same else self._share(one.terms - asked, other.title),
            shared_names=math.tanh(math.fsum((self._counts[n] - 1) ** -2 for n in shared) / 2),
            same_thing=overlap or is_same,
        )

    def ranked(self) -> list[Hit]:
        """The best pair, and then each other passage by the best pair that it is in."""
        logits = self._logits
        if len(logits) < 2:
            return list(map(Hit, logits, logits.values()))
        signs = {pair: self.signs(*pair) for pair in permutations(logits, 2)}
        first, second = max(signs, key=lambda pair: signs[pair].score)
        top = max(logits[first], logits[second])
        if second in self._named and signs[second, first].leads:
            first, second = second, first
        after = {second: first} if signs[first, second].leads else {}
        worth: dict[Passage, float] = {}
        for (one, other), sign in signs.items():
            is_onward = one in (first, second) and sign.leads
            raised = sign._replace(first_logit=max(sign.first_logit, top - HOP_COST))
            score = (raised if is_onward else sign).score
            worth[one] = max(worth.get(one, score), score)
            if score > worth.get(other, -math.inf):
                worth[other] = score
                if is_onward and other not in (first, second):
                    after[other] = one
        rest = sorted((p for p in logits if p not in (first, second)), key=lambda p: -worth[p])
        return [Hit(p, logits[p], after.get(p)) for p in (first, second, *rest)]

    def _share(self, found: set[str], wanted: set[str]) -> float:
        return self._weight(found & wanted) / (self._weight(wanted) or 1)

    def _weight(self, terms: Iterable[str]) -> float:
        size = len(self._all)
        return math.fsum(math.log((size + 1) / (max(self._counts[t], 1) - 0.5)) for t in terms)
