"""Run the network over a batch of questions, and give its findings as plain values."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray
from torch.nn import functional

from factmend.engine.encoder.bert import Tokens
from factmend.engine.encoder.network import NEVER, Encoded, Form, Network
from factmend.engine.start import Span
from factmend.retrieval.words import is_telling

# Tokens in one pass. More would not fit the processor's cache, and fewer would leave it idle.
TOKENS_A_PASS = 1536
SURELY_OTHER = 0.65


@dataclass
class Reading:
    """One question after the encoder. `names` are its two likeliest, by first and last token.

    `words` are the ranges of tokens of the words that are not just grammar.
    """

    question: str
    tokens: Tokens
    forms: list[float]
    lower: list[float]
    names: list[tuple[int, int]]
    words: list[tuple[int, int]]
    scores: NDArray[np.float32]
    encoded: Encoded
    row: int

    @cached_property
    def form(self) -> Form:
        """Where a plan can be made it is tried, and its confidence then decides."""
        if self.forms[Form.OTHER] >= SURELY_OTHER:
            return Form.OTHER
        return Form(self.forms.index(max(self.forms[1:]), 1))

    def span(self, first: int, last: int) -> Span:
        start, end = self.tokens.offsets[first][0], self.tokens.offsets[last][1]
        return Span(self.question[start:end], start, end)

    def tokens_of(self, span: Span) -> tuple[int, int]:
        offsets = enumerate(self.tokens.offsets)
        inside = [at for at, (start, end) in offsets if start < span.end and span.start < end]
        return (inside[0], inside[-1]) if inside else (0, 0)

    def score(self, span: Span) -> float:
        """The log of the chance that it is a name."""
        return float(self.scores[self.tokens_of(span)])


def read(network: Network, questions: Sequence[str]) -> list[Reading]:
    tokens = network.bert.tokens(list(questions))
    order = sorted(range(len(tokens)), key=lambda at: len(tokens[at].ids))
    readings: dict[int, Reading] = {}
    while order:
        size = max(1, TOKENS_A_PASS // len(tokens[order[-1]].ids))
        batch, order = order[-size:], order[:-size]
        found = _read(network, [questions[at] for at in batch], [tokens[at] for at in batch])
        readings.update(zip(batch, found, strict=True))
    return [readings[at] for at in range(len(tokens))]


def _read(network: Network, questions: list[str], tokens: list[Tokens]) -> list[Reading]:
    pad = network.bert.pad
    encoded = network.encode(pad([t.ids for t in tokens]), pad([t.capitals for t in tokens]))
    opens, closes, inside = functional.logsigmoid(encoded.names).cpu().numpy().transpose(2, 0, 1)
    count, length = opens.shape
    # A name begins and ends with a word, not with a piece of one.
    joins = np.ones((count, length + 1), dtype=bool)
    words = []
    for row, (question, entry) in enumerate(zip(questions, tokens, strict=True)):
        pairs = zip(entry.offsets[1:-2], entry.offsets[2:-1], strict=True)
        inner = [
            end == start and question[end - 1 : end + 1].isalnum() for (_, end), (start, _) in pairs
        ]
        joins[row, 1 : len(inner) + 3] = edges = [False, *inner, False]
        ranges = pairwise(at for at, is_joined in enumerate(edges, 1) if not is_joined)
        places = entry.offsets
        words.append(
            [(a, b) for a, b in ranges if is_telling(question[places[a][0] : places[b - 1][1]])]
        )
    sums = inside.cumsum(1)
    scores = (opens + inside - sums)[:, :, None] + (closes + sums)[:, None, :]
    is_name = ~joins[:, :-1, None] & ~joins[:, None, 1:] & np.tri(length, dtype=bool).T
    ranked = np.where(is_name, scores, NEVER)
    names = []
    at = np.arange(length)
    for _ in range(2):
        firsts, lasts = np.divmod(ranked.reshape(count, -1).argmax(1), length)
        is_found = ranked[np.arange(count), firsts, lasts] > NEVER
        names.append(
            [
                [(f, e)] * ok
                for f, e, ok in zip(firsts.tolist(), lasts.tolist(), is_found.tolist(), strict=True)
            ]
        )
        overlaps = (at <= lasts[:, None])[:, :, None] & (at >= firsts[:, None])[:, None]
        ranked = np.where(overlaps, NEVER, ranked)
    forms, lower = encoded.form.softmax(-1).tolist(), encoded.lower.sigmoid().tolist()
    return [
        Reading(
            questions[r],
            tokens[r],
            forms[r],
            lower[r],
            names[0][r] + names[1][r],
            words[r],
            scores[r],
            encoded,
            r,
        )
        for r in range(count)
    ]
