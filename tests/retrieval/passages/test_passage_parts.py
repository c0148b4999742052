"""The parts of the search, each held to a library that does the same."""

import bm25s
import numpy as np
import pytest

from factmend.retrieval.encoder import shared_encoder
from factmend.retrieval.passages import meanings
from factmend.retrieval.passages.reranker import RERANKER, shared_reranker
from factmend.retrieval.passages.terms import K1, B, TermIndex, rarity

TEXTS = ["Ebbford is a port on the river Sull, in the north.", "Bolts.", "Mara Voss is a poet."]


def test_the_reranker_gives_the_logits_of_transformers():
    from sentence_transformers import CrossEncoder

    pairs = [("Where is Ebbford?", text) for text in TEXTS]
    wanted = CrossEncoder(RERANKER).predict(pairs)
    assert shared_reranker().scores(pairs) == pytest.approx(wanted, abs=1e-3)


def test_the_encoder_gives_the_vectors_of_sentence_transformers():
    assert meanings.embed(TEXTS) == pytest.approx(shared_encoder().encode(TEXTS), abs=1e-4)


@pytest.mark.parametrize(("step", "lengths"), [(60, (3, 20)), (1, (8, 9)), (7, (8, 9))])
def test_an_index_that_grew_scores_as_bm25s_does_on_all_of_it(step, lengths):
    chance = np.random.default_rng(0)
    texts = [list(chance.choice(list("abcdefghij"), chance.integers(*lengths))) for _ in range(60)]
    index, whole = TermIndex(), bm25s.BM25(k1=K1, b=B)
    whole.index(texts, show_progress=False)
    for start in range(0, len(texts), step):
        index.add(texts[start : start + step], start)
    for one in (index, TermIndex(index.arrays())):
        scores = np.zeros(len(texts))
        for places, weights in one.postings(["a", "j", "z"]).values():
            scores[places] += weights * rarity(len(places), len(texts))
        assert scores == pytest.approx(whole.get_scores(["a", "j"]), abs=1e-5)


def test_a_large_index_is_sorted_into_lists_and_again_as_it_grows(monkeypatch):
    monkeypatch.setattr(meanings, "LARGEST_FLAT", 100)
    vectors = np.random.default_rng(0).normal(size=(1000, 16)).astype(np.float32)
    index, lists = meanings.VectorIndex(), []
    for start in range(0, 1000, 100):
        index.add(range(5000 + start, 5100 + start), vectors[start : start + 100])
        lists.append(getattr(index._index, "nlist", 0))
        index = meanings.VectorIndex(index.arrays())
    assert lists == [0, *[28] * 6, *[56] * 3]
    assert [index.nearest(vectors[row], 1)[0] for row in (0, 450, 999)] == [5000, 5450, 5999]
