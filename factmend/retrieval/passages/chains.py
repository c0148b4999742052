"""One question's way from passage to passage. It says what to rerank next, and is told logits."""

from collections.abc import Iterable
from itertools import islice

from factmend.graph.passages import Passage
from factmend.retrieval.passages.excerpts import whole
from factmend.retrieval.passages.naming import name_terms, telling_terms
from factmend.retrieval.passages.pairs import Pairs
from factmend.retrieval.passages.pool import Pool
from factmend.retrieval.passages.queries import Hit

LEADS = 2
LINKS_A_LEAD = 12
MATCHES_A_LEAD = 5
# About what the reranker gives a passage that bears on a question but does not answer it.
UNREAD_LOGIT = -3.0


class Chain:
    """`spare` are passages that the question found, but not among its best."""

    def __init__(self, pool: Pool, hits: Iterable[Hit], spare: Iterable[Passage]) -> None:
        self._pool = pool
        self._logits = {hit.passage: hit.score for hit in hits}
        self._spare = dict.fromkeys(spare)
        self._followed: set[Passage] = set()
        self.hits = Pairs(pool.query.text, self._logits).ranked()

    def onward(self, count: int) -> list[Passage]:
        """The unread passages that would best pair with the leading two, if either is new."""
        leads = [hit.passage for hit in self.hits[:LEADS]]
        if self._followed.issuperset(leads):
            return []
        for lead in leads:
            if lead not in self._followed:
                self._followed.add(lead)
                self._spare.update(dict.fromkeys(self._led_to(lead)))
        unread = [passage for passage in self._spare if passage not in self._logits]
        # Each lead has an equal say, however well it fits the question.
        guessed = dict.fromkeys([*self._logits, *unread], UNREAD_LOGIT)
        pairs = Pairs(self._pool.query.text, guessed)
        unread.sort(key=lambda other: -max(pairs.signs(lead, other).score for lead in leads))
        return unread[:count]

    def add(self, hits: list[Hit]) -> None:
        if hits:
            self._logits.update((hit.passage, hit.score) for hit in hits)
            self.hits = Pairs(self._pool.query.text, self._logits).ranked()

    def _led_to(self, lead: Passage) -> list[Passage]:
        """Those that it mentions, and those with what it leaves open or with its names."""
        pool = self._pool
        left = set(pool.terms).difference(telling_terms(whole(lead)))
        names = name_terms(lead).difference(pool.terms)
        return [
            *islice(pool.mentioned_in(lead.text, {*pool.terms, *names}), LINKS_A_LEAD),
            *islice(pool.by_words(left), MATCHES_A_LEAD),
            *islice(pool.by_words(left | names), MATCHES_A_LEAD),
        ]
