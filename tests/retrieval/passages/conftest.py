import pytest

from factmend.retrieval.passages import meanings
from factmend.retrieval.passages.reranker import Reranker


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("FACTMEND_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture
def embedded(monkeypatch):
    """The texts of each call of the encoder."""
    calls, embed = [], meanings.embed
    monkeypatch.setattr(meanings, "embed", lambda texts: calls.append(texts) or embed(texts))
    return calls


@pytest.fixture
def reranked(monkeypatch):
    """The pairs of each call of the reranker."""
    calls, scores = [], Reranker.scores
    monkeypatch.setattr(
        Reranker, "scores", lambda r, pairs: calls.append(pairs) or scores(r, pairs)
    )
    return calls
