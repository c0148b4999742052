"""The passages that bear on a question: BM25 and FAISS propose, and the reranker judges."""

import threading
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache, partial
from itertools import islice

from factmend.graph.corpus import has_passages
from factmend.graph.passages import Passage
from factmend.graph.snapshot import Snapshot
from factmend.retrieval.encoder import Vectors
from factmend.retrieval.passages import meanings
from factmend.retrieval.passages.chains import Chain
from factmend.retrieval.passages.excerpts import excerpt
from factmend.retrieval.passages.naming import naming
from factmend.retrieval.passages.pool import FEW, Pool
from factmend.retrieval.passages.queries import Hit, Query
from factmend.retrieval.passages.reranker import shared_reranker
from factmend.retrieval.passages.shelves import CorpusShelf, HeldShelf, Shelf

# How many are reranked at each hop of a chain.
RERANKED_BY_HOP = (6, 4, 2)
PROPOSED = 15
# Of reciprocal rank fusion. The usual 60 suits far longer lists.
RANK_OFFSET = 3
HELD_SETS_KEPT = 8


class PassageSearch:
    """It keeps one index for each graph that it has searched. Threads may share it."""

    def __init__(self) -> None:
        self._corpora: list[CorpusShelf] = []
        self._held = lru_cache(HELD_SETS_KEPT)(partial(HeldShelf, known={}))
        self._lock = threading.Lock()

    def search(self, queries: Sequence[Query], count: int) -> list[list[Hit]]:
        """For each query, up to `count` passages, the best first."""
        if count < 1:
            return [[] for _ in queries]
        with self._lock:
            pools = [self._pool(query) for query in queries]
            most = max(count, FEW)
            found = _reranked(pools, [some[:most] for some in _proposed(pools, count)])
        return [
            sorted(hits, key=partial(_order, query))[:count]
            for query, hits in zip(queries, found, strict=True)
        ]

    def chain(self, queries: Sequence[Query], count: int) -> list[list[Hit]]:
        """As `search`, but with what the best passages lead to, and the best pair first.

        `about` narrows only the first hop.
        """
        if count < 1:
            return [[] for _ in queries]
        with self._lock:
            pools = [self._pool(query) for query in queries]
            proposed = _proposed(pools, count)
            first, *later = RERANKED_BY_HOP
            read = [
                some if pool.size <= FEW else some[: max(first, count)]
                for pool, some in zip(pools, proposed, strict=True)
            ]
            chains = list(map(Chain, pools, _reranked(pools, read), proposed))
            for most in later:
                found = _reranked(pools, [chain.onward(most) for chain in chains])
                for chain, hits in zip(chains, found, strict=True):
                    chain.add(hits)
        return [chain.hits[:count] for chain in chains]

    def _pool(self, query: Query) -> Pool:
        view, shelves = query.view, list[Shelf]()
        held = query.held
        if has_passages(view):
            # No commit holds an overlay's passages, so they stay out of the cache file.
            held = (*held, *(p for p in view.overlaid_passages.values() if isinstance(p, Passage)))
            if view.snapshot.passage_count:
                shelves.append(self._corpus(view.snapshot))
        return Pool(query, [self._held(held), *shelves] if held else shelves)

    def _corpus(self, snapshot: Snapshot) -> CorpusShelf:
        corpus = next((one for one in self._corpora if one.serves(snapshot)), None)
        # One that is interrupted half way is not used again.
        self._corpora = [one for one in self._corpora if one is not corpus]
        corpus = corpus or CorpusShelf(snapshot)
        corpus.catch_up(snapshot)
        self._corpora.append(corpus)
        return corpus


def _proposed(pools: list[Pool], count: int) -> list[list[Passage]]:
    """For each pool, the passages worth reranking, the likeliest first."""
    large = [pool for pool in pools if pool.large and not pool.query.about]
    for pool in large:
        for shelf in pool.large:
            shelf.embed(pool.query.view)
    texts = [pool.query.text for pool in large]
    vectors = dict(zip(large, meanings.embed(texts) if texts else (), strict=True))
    return [
        _about(pool, count)
        if pool.query.about
        else _fused(pool, vectors[pool], max(count, PROPOSED))
        if pool in vectors
        else list(pool.everything())
        for pool in pools
    ]


def _about(pool: Pool, count: int) -> list[Passage]:
    names, most = pool.query.about, max(count, FEW)
    found = sorted(islice(pool.titled(names), most), key=lambda one: naming(one, names))
    if len(found) < count:
        found += islice(pool.mentioning(names), most - len(found))
    return found


def _fused(pool: Pool, vector: Vectors, depth: int) -> list[Passage]:
    lists: list[Iterator[Passage]] = [
        pool.by_words(pool.terms),
        pool.by_meaning(vector),
        pool.mentioned_in(pool.query.text, pool.terms),
    ]
    votes: defaultdict[Passage, float] = defaultdict(float)
    for listed in lists:
        for rank, passage in enumerate(islice(listed, depth)):
            votes[passage] += 1 / (RANK_OFFSET + rank)
    return sorted(votes, key=lambda passage: -votes[passage])


def _reranked(pools: list[Pool], passages: list[list[Passage]]) -> list[list[Hit]]:
    """In one call of the model."""
    pairs = [
        (pool.query.text, excerpt(passage, pool.query.text))
        for pool, some in zip(pools, passages, strict=True)
        for passage in some
    ]
    logits = iter(shared_reranker().scores(pairs) if pairs else ())
    return [[Hit(passage, next(logits)) for passage in some] for some in passages]


def _order(query: Query, hit: Hit) -> tuple[int, float]:
    return naming(hit.passage, query.about) if query.about else 0, -hit.score
