"""What the encoder makes of a wording, whoever its subject is."""

import re
from collections.abc import Iterable
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional

from factmend.engine.encoder.matcher import Probe, plain_text
from factmend.engine.encoder.network import Form, Network
from factmend.engine.encoder.options import Features
from factmend.engine.encoder.reader import Reading, read
from factmend.engine.encoder.step_reader import read_paths
from factmend.engine.encoder.wording import step_words
from factmend.engine.start import Span
from factmend.graph.spool import pages
from factmend.retrieval.words import KINDS, is_telling, stems, words

SENSES_KEPT = 10_000
READ_AT_ONCE = 1024

_ANYONE = "X"
_IDLE = stems("called known named")
# "the novel {}" says only what the subject is, but "What is the language {} speaks?" says more.
_SUBJECTS_KIND = re.compile(
    r"(?P<kept>(^|^(what|who|which) (is|was) )(the name of )?the \w)"
    r"|\bthe ((?!(of|by|in|at|for|to|with|that|which|who|whom|where|when) )[\w-]+ ){0,2}\{\}",
    re.IGNORECASE,
)
# Nor do these nouns say more in "the city of {}", where the subject has what is asked of them.
_APPOSED = re.compile(
    r"\bthe (city|town|village|country|nation|state|province|region|island|character|genre|sport"
    r"|game) of \{\}"
)


class Sense(NamedTuple):
    """A wording read as a question, and as a relation's text.

    `steps` has a row for each step, and `whole` is all of them as one. `texts` are the encoder's
    features of the wording and of the words that say its steps, and `words` the sentence vector of
    each telling word.
    """

    wording: str
    steps: Probe
    whole: Probe
    texts: Tensor
    words: Tensor
    chance_of_one_step: float


class Senses:
    """Each wording is read once, for every version of a graph."""

    def __init__(self, network: Network, features: Features) -> None:
        self._network = network
        self._features = features
        self._known: dict[str, Sense] = {}

    def of(self, wordings: Iterable[str]) -> dict[str, Sense]:
        wanted = dict.fromkeys(wordings)
        if len(self._known) > SENSES_KEPT + len(wanted):
            self._known = {text: self._known[text] for text in wanted if text in self._known}
        for page in pages([text for text in wanted if text not in self._known], READ_AT_ONCE):
            self._known.update(zip(page, self._read(page), strict=True))
        return self._known

    def _read(self, wordings: list[str]) -> list[Sense]:
        wordings = [_SUBJECTS_KIND.sub(lambda found: found["kept"] or "{}", w) for w in wordings]
        wordings = [_unapposed(wording) for wording in wordings]
        readings = read_as_paths(self._network, [w.replace("{}", _ANYONE) for w in wordings])
        names = [Span(_ANYONE, at := text.index("{}"), at + len(_ANYONE)) for text in wordings]
        asked = [(reading, name, None) for reading, name in zip(readings, names, strict=True)]
        paths, probe = read_paths(self._network, asked)
        texts = [
            (plain_text(text), " ".join(step_words(r, step) for step in path.steps) or _ANYONE)
            for text, r, path in zip(wordings, readings, paths, strict=True)
        ]
        telling = [list(filter(is_telling, words(wording))) or [_ANYONE] for wording in wordings]
        features = self._features.of(text for some in (*texts, *telling) for text in some)
        senses = []
        for wording, path, pair, some in zip(wordings, paths, texts, telling, strict=True):
            steps = Probe(*(part[path.row : path.row + len(path.steps)].clone() for part in probe))
            one = path.chance * {1: 1.0, 2: path.shorter}.get(len(path.steps), 0.0)
            both = torch.stack([features[text] for text in pair])
            each = torch.stack([features[word][0] for word in some])
            senses.append(Sense(wording, steps, _as_one(steps), both, each, one))
        return senses


def _unapposed(wording: str) -> str:
    """In "What is the country of {}?" that noun is all that is asked, so it stays."""
    bare = _APPOSED.sub("{}", wording)
    return bare if stems(bare) - KINDS - _IDLE else wording


def read_as_paths(network: Network, questions: list[str]) -> list[Reading]:
    """A statement that breaks off, as "X plays the" does, may look like no question at all."""
    readings = read(network, questions)
    for reading in readings:
        reading.form = Form.PATH
    return readings


def _as_one(steps: Probe) -> Probe:
    mean = Probe(*(part.mean(0) for part in steps))
    return mean._replace(
        meaning=functional.normalize(mean.meaning, dim=-1),
        pieces=functional.normalize(mean.pieces, dim=-1),
        kind=steps.kind[-1],
    )
