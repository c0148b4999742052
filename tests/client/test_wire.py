"""Each document gives back what it was made from."""

import io
import json
from dataclasses import fields, is_dataclass
from datetime import UTC, datetime, timedelta
from enum import Enum
from random import Random
from types import NoneType, UnionType
from typing import Literal as OneOf
from typing import Union, get_args, get_origin, get_type_hints

import pytest

import factmend
from factmend import Answer, ChecksNotRun, Commit, Fact, FactmendError, MergeConflict, StaleWrite
from factmend.client import wire
from factmend.client.remote import listing
from factmend.engine.passages.marks import MarkedSentence
from factmend.errors import InputError, ModelError
from factmend.graph.conflicts import Conflict
from factmend.graph.differences import AnswerChange, Definition, Diff, Difference, Redefinition
from factmend.graph.disputes import DisputedSlot
from factmend.graph.passages import Citation, Passage
from factmend.graph.revisions import Revision, TextRevision
from factmend.graph.store import StoreError
from factmend.graph.values import Kind, Literal
from factmend.loaders.encoding import UnknownFormat
from tests.graph.histories import grow

TEXTS = ["", "Ada", "1952", 'a "b", c', "]},{", "Ω\n\x1f", "😀", "null"]
PLAIN = {
    str: TEXTS,
    int: [0, 2**55],
    float: [0.0, 0.1 + 0.2],
    bool: [False, True],
    NoneType: [None],
}


class Maker:
    """It goes by the classes' own fields, so a field that is added must come back too."""

    def __init__(self, seed):
        self.random = Random(seed)
        self.is_hop = False

    def some(self, kind):
        return [self.one(kind) for _ in range(self.random.randrange(3))]

    def one(self, kind):
        origin, parts, choice = get_origin(kind), get_args(kind), self.random.choice
        if origin in (Union, UnionType):
            return self.one(choice(parts))
        if origin is OneOf:
            return choice(parts)
        if origin is dict:
            return dict(self.some(tuple[parts]))
        if origin is tuple and parts[-1] is not ...:
            return tuple(map(self.one, parts))
        if origin:
            return origin(self.some(parts[0]))
        if issubclass(kind, Enum):
            return choice(list(kind))
        if special := getattr(self, f"_{kind.__name__.lower()}", None):
            return special()
        return choice(PLAIN[kind]) if kind in PLAIN else self.filled(kind)

    def filled(self, kind, /, **given):
        names = [field.name for field in fields(kind)] if is_dataclass(kind) else kind._fields
        hints = get_type_hints(kind)
        return kind(**{name: self.one(hints[name]) for name in names if name not in given} | given)

    def _datetime(self):
        return datetime(2020, 1, 1, tzinfo=UTC) + timedelta(seconds=self.random.random() * 1e8)

    def _literal(self):
        return Literal(self.random.choice([Kind.TEXT, Kind.NUMBER, Kind.DATE]), self.one(str))

    def _citation(self):
        return Citation(self.filled(Passage, sentences=("One.", "Two.")), self.random.randrange(2))

    def _fact(self):
        """Only a hop cites and overrides."""
        if not self.is_hop:
            return self.filled(Fact, citations=(), overrides=())
        overridden = [self.filled(Fact, overrides=()) for _ in range(self.random.randrange(2))]
        return self.filled(Fact, overrides=tuple(overridden))

    def _answer(self):
        self.is_hop = True
        return self.filled(Answer)

    def _redefinition(self):
        kind = self.random.choice(get_args(Definition))
        return Redefinition(*self.random.sample([self.one(kind), self.one(kind), None], 2))

    def _textrevision(self):
        return TextRevision(self.one(Commit), (Redefinition(None, self.one(Passage)),))

    def _diff(self):
        diff = Diff()
        diff += [self.filled(Difference, causes=()) for _ in range(self.random.randrange(3))]
        diff.definitions = self.some(Redefinition)
        if self.one(bool):
            diff.answers, diff.checked = self.some(AnswerChange), self.random.choice([2, 9])
        return diff


def whole(value):
    """With every type, and with the fields that `==` passes over."""
    if isinstance(value, Diff):
        return whole([list(value), vars(value)])
    if is_dataclass(value):
        return type(value), [whole(getattr(value, field.name)) for field in fields(value)]
    if isinstance(value, dict | list | tuple):
        return type(value), list(map(whole, value.items() if isinstance(value, dict) else value))
    return type(value), value


def sent(document):
    return json.loads(json.dumps(document))


WAYS = {
    Answer: (wire.answer_json, wire.answer_from),
    Fact: (wire.fact_json, wire.fact_from),
    Passage: (wire.passage_json, wire.passage_from),
    Commit: (wire.commit_json, wire.commit_from),
    Revision: (wire.revision_json, wire.revision_from),
    TextRevision: (wire.revision_json, wire.revision_from),
    Conflict: (wire.conflict_json, wire.conflict_from),
    DisputedSlot: (wire.open_conflict_json, wire.open_conflict_from),
    MarkedSentence: (wire.open_conflict_json, wire.open_conflict_from),
}


@pytest.mark.parametrize("kind", WAYS, ids=lambda kind: kind.__name__)
def test_any_result_comes_back_whole(kind):
    there, back = WAYS[kind]
    for seed in range(25):
        result = Maker(seed).one(kind)
        assert whole(back(sent(there(result)))) == whole(result), seed


def test_so_does_a_real_history(tmp_path):
    with factmend.connect(tmp_path / "facts.db") as kb:
        made = grow(kb)
        for commit in [*made.values(), kb.edit("Norland", "anthem", "Dawn", dry_run=True)]:
            assert whole(wire.commit_from(sent(wire.commit_json(commit)))) == whole(commit)
        diff = kb.diff("empty")
    assert len(diff) == 4
    assert whole(wire.diff_from(sent(list(wire.diff_json(diff))))) == whole(diff)


def test_an_error_comes_back_as_its_class_with_its_details():
    maker = Maker(0)
    for error in (
        *(kind("Do this.") for kind in (FactmendError, StaleWrite, ModelError, StoreError)),
        InputError("a.csv", 3, "mend it."),
        MergeConflict("Two clash.", [maker.one(Conflict), maker.one(Conflict)]),
        ChecksNotRun(maker.one(Commit), "No model."),
    ):
        back = wire.error_from(sent(wire.error_json(error)))
        assert (type(back), str(back), vars(back)) == (type(error), str(error), vars(error))
    assert type(wire.error_from(wire.error_json(UnknownFormat("a", 0, "b")))) is InputError


def test_what_a_newer_server_adds_is_passed_over():
    commit = Maker(0).one(Commit)
    document = sent(wire.commit_json(commit))
    document["report"]["applauded"] = 3
    assert wire.commit_from(document | {"signature": "x"}) == commit
    assert type(wire.error_from({"error": "Wait.", "type": "Asleep"})) is FactmendError


@pytest.mark.parametrize("chunk", [1, 7, 4096])
def test_a_list_is_read_in_pieces_and_one_cut_short_is_refused(chunk, monkeypatch):
    monkeypatch.setattr(listing, "CHUNK", chunk)
    for documents in ([], [{"text": text, "more": [{}]} for text in TEXTS]):
        text = json.dumps(documents, indent=1, ensure_ascii=False).encode()
        assert list(listing.items(io.BytesIO(text))) == documents
        with pytest.raises(ValueError, match="Expecting"):
            list(listing.items(io.BytesIO(text[:-1])))
