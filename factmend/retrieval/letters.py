"""Names as vectors of their letters, in which one slip of the hand is always a short step.

The vectors are cached, so a change here needs a new `KIND` in `index`.
"""

import zlib
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from factmend.graph.names import unqualified
from factmend.graph.spelling import name_words, telling

DIMENSIONS = 128
LETTER_DIMENSIONS = 32
# One slip changes at most two letters and four pairs. This is its squared distance.
ONE_SLIP = 6

_SPACE = ord(" ")


def letter_vectors(names: Sequence[str]) -> NDArray[np.float32]:
    """Hashed counts of letters and of adjacent pairs. Each count fits a byte.

    The order within a pair does not count, which softens a swap; nor does that of the words.
    """
    texts = [f" {_text(name)} " for name in names]
    joined = "".join(texts).encode("utf-32-le", "surrogatepass")
    codes = np.frombuffer(joined, np.uint32).astype(np.int64)
    starts = np.repeat(np.arange(len(texts)) * DIMENSIONS, [len(text) for text in texts])
    low, high = np.minimum(codes[:-1], codes[1:]), np.maximum(codes[:-1], codes[1:])
    mixed = ((low * 7919 + high) & 0xFFFFFFF) * 2654435761 >> 15
    pairs = starts[:-1] + LETTER_DIMENSIONS + mixed % (DIMENSIONS - LETTER_DIMENSIONS)
    letters = starts + codes % LETTER_DIMENSIONS
    cells = np.concatenate([letters[codes != _SPACE], pairs[high != _SPACE]])
    counts = np.bincount(cells, minlength=len(texts) * DIMENSIONS)
    return np.minimum(counts, 255).astype(np.float32).reshape(-1, DIMENSIONS)


def _text(name: str) -> str:
    words = telling(name_words(unqualified(name)))
    return " ".join([_scrambled(word) if word.isdigit() else word for word in words])


def _scrambled(number: str) -> str:
    """A number is never taken for another, so INC-2041 should not be near INC-2042."""
    return "".join([chr(0x100 + byte) for byte in zlib.crc32(number.encode()).to_bytes(4)])
