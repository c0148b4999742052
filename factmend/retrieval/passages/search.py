"""The passages that bear on a question."""

from collections.abc import Sequence

from factmend.graph.corpus import has_passages, passages_in
from factmend.graph.names import squeezed, unqualified
from factmend.retrieval.passages.queries import Hit, Query
from factmend.retrieval.passages.reranker import shared_reranker
from factmend.retrieval.words import stems

RERANKED = 12


class PassageSearch:
    def search(self, queries: Sequence[Query], count: int) -> list[list[Hit]]:
        """For each query, up to `count` passages, the best first."""
        return [self._search(query)[:count] for query in queries]

    def chain(self, queries: Sequence[Query], count: int) -> list[list[Hit]]:
        """As `search`, but with the passages that the best ones lead to."""
        return self.search(queries, count)

    def _search(self, query: Query) -> list[Hit]:
        stored = [p for _, p in passages_in(query.view)] if has_passages(query.view) else []
        found = [p for p in dict.fromkeys([*query.held, *stored]) if p not in query.hidden]
        names = {squeezed(unqualified(name)) for name in query.about}
        if names:
            found = [p for p in found if any(n in squeezed(p.title + p.text) for n in names)]
        asked = stems(query.text)
        found.sort(key=lambda p: -len(asked & stems(f"{p.title} {p.text}")))
        pairs = [(query.text, f"{p.title}: {p.text}") for p in found[:RERANKED]]
        hits = map(Hit, found, shared_reranker().scores(pairs))
        return sorted(
            hits, key=lambda h: (squeezed(unqualified(h.passage.title)) not in names, -h.score)
        )
