"""An index of passages that only grows: one place for each distinct title and text."""

import hashlib
import json
from collections.abc import Mapping
from typing import Any
from zipfile import ZipFile

import numpy as np
from numpy.lib.format import read_array, write_array

from factmend.graph.passages import Passage
from factmend.retrieval.passages.meanings import VectorIndex
from factmend.retrieval.passages.naming import Name, term, title_names, words_of
from factmend.retrieval.passages.terms import TermIndex

# Its number changes with the encoder, and with how a text is made into terms.
KIND = "passages1"

_ARRAY = ".npy"
_DIGEST_SIZE = 16


def digest_of(passage: Passage) -> bytes:
    text = f"{passage.title}\0{passage.text}".encode(errors="replace")
    return hashlib.blake2b(text, digest_size=_DIGEST_SIZE).digest()


def title_terms(name: Name) -> set[str]:
    """What a title is indexed under: its words together, and without any middle names."""
    return {"=" + " ".join(words) for words in (name, name[:1] + name[1:][-1:])}


class PassageIndex:
    """It holds no text, but for each place the keys that have held its text in some version."""

    def __init__(self, arrays: Mapping[str, Any] | None = None) -> None:
        self.terms, self.vectors = TermIndex(arrays), VectorIndex(arrays)
        self.keys: list[list[str]] = json.loads(arrays["keys"].tobytes()) if arrays else []
        joined = arrays["digests"].tobytes() if arrays else b""
        self.digests = [
            joined[at : at + _DIGEST_SIZE] for at in range(0, len(joined), _DIGEST_SIZE)
        ]
        self._places = {digest: place for place, digest in enumerate(self.digests)}

    def __len__(self) -> int:
        return len(self.keys)

    @classmethod
    def load(cls, archive: ZipFile) -> "PassageIndex":
        names = [name for name in archive.namelist() if name.endswith(_ARRAY)]
        return cls({n.removesuffix(_ARRAY): read_array(archive.open(n)) for n in names})

    def save(self, archive: ZipFile) -> None:
        arrays = {
            "keys": np.frombuffer(json.dumps(self.keys).encode(), np.uint8),
            "digests": np.frombuffer(b"".join(self.digests), np.uint8),
            **self.terms.arrays(),
            **self.vectors.arrays(),
        }
        for name, array in arrays.items():
            with archive.open(name + _ARRAY, "w", force_zip64=True) as file:
                write_array(file, np.asarray(array), allow_pickle=False)

    def add(self, passages: Mapping[str, Passage]) -> None:
        """By their words. Nothing is embedded."""
        digests = {key: digest_of(passage) for key, passage in passages.items()}
        new = {d: passages[key] for key, d in digests.items() if d not in self._places}
        self.terms.add([_terms(passage) for passage in new.values()], len(self))
        for digest in new:
            self._places[digest] = len(self)
            self.digests.append(digest)
            self.keys.append([])
        for key, digest in digests.items():
            if key not in (keys := self.keys[self._places[digest]]):
                keys.append(key)

    def unembedded(self) -> list[int]:
        lacking = np.ones(len(self), bool)
        lacking[self.vectors.places] = False
        return list(np.flatnonzero(lacking).tolist())


def _terms(passage: Passage) -> list[str]:
    titles = {one for name in title_names(passage.title) for one in title_terms(name)}
    return [*map(term, words_of(f"{passage.title} {passage.text}").plain), *sorted(titles)]
