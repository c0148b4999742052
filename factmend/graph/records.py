"""Records: the whole state of one key, and how it is stored.

A key is one letter for its kind, then an id. A value is written the same way, so an entity's key
is also the value that points to it.
"""

import json
from dataclasses import dataclass, field
from json.encoder import encode_basestring as _quoted
from typing import NamedTuple

from factmend.graph.names import relation_words, squeezed, unqualified
from factmend.graph.passages import Mark, Passage
from factmend.graph.rows import Op
from factmend.graph.values import Kind, Literal

CHECK, ENTITY, LABEL, PASSAGE, RELATION, SLOT = "c", "e", "l", "p", "r", "s"
SEPARATOR = "\x1f"
EDITED, MARKED = "edited", "marked"
# How the terms of names begin.
NAMED = "n"
# So much of a value tells its slots from nearly all others, and an index key must be short.
INDEXED_LENGTH = 200

_LETTERS = {Kind.TEXT: "t", Kind.NUMBER: "n", Kind.DATE: "d"}
_KINDS = {letter: kind for kind, letter in _LETTERS.items()}


@dataclass(frozen=True, slots=True)
class Named:
    """What entities and relations share. `str()` gives the label."""

    id: str
    label: str
    aliases: tuple[str, ...] = ()
    # Ids that arrived after one had been derived from the name, and those of what was unified.
    other_ids: tuple[str, ...] = field(default=(), repr=False)
    # The batch that gave the label, and so may change it. None while the label is a stand-in.
    named_by: str | None = field(default=None, repr=False)

    def __str__(self) -> str:
        return self.label

    @property
    def names(self) -> tuple[str, ...]:
        return (self.label, *self.aliases)

    @property
    def ids(self) -> tuple[str, ...]:
        return (self.id, *self.other_ids)


_set_id, _set_label, _set_aliases, _set_other_ids, _set_named_by = (
    getattr(Named, name).__set__ for name in ("id", "label", "aliases", "other_ids", "named_by")
)


@dataclass(frozen=True, slots=True, init=False)
class Entity(Named):
    """A thing that facts are about."""

    def __init__(
        self,
        id: str,
        label: str,
        aliases: tuple[str, ...] = (),
        other_ids: tuple[str, ...] = (),
        named_by: str | None = None,
    ) -> None:
        # A load makes millions, and a frozen class's own constructor is far slower.
        _set_id(self, id)
        _set_label(self, label)
        _set_aliases(self, aliases)
        _set_other_ids(self, other_ids)
        _set_named_by(self, named_by)

    @property
    def kind(self) -> Kind:
        return Kind.ENTITY


@dataclass(frozen=True, slots=True)
class Relation(Named):
    """A kind of fact. `many` is None until it is declared or inferred, and counts as one value."""

    many: bool | None = None
    question: str = ""
    statement: str = ""


@dataclass(frozen=True, slots=True)
class Label(Named):
    """The names of a relation that no row has used yet. The first that does makes the relation."""


# A load makes a claim and a slot for every fact, and frozen ones take four times as long to make.
# Neither is ever changed.
@dataclass(slots=True, order=True, unsafe_hash=True)
class Claim:
    """What one batch says of one value in a slot: a base fact, or with `op` an edit."""

    value: str
    batch: str = ""
    source: str = ""
    note: str = ""
    op: Op | None = None
    # Saying the same again is no change, so the commit takes no part in comparisons.
    commit: str | None = field(default=None, compare=False)


@dataclass(slots=True, unsafe_hash=True)
class Slot:
    """Both ranks of a slot, each sorted by value. A `set`, of which there is at most one, leads."""

    base: tuple[Claim, ...] = ()
    edits: tuple[Claim, ...] = ()

    def __bool__(self) -> bool:
        return bool(self.base or self.edits)

    def current(self) -> dict[str, Claim]:
        """The slot's values, each with the claim that it rests on."""
        values: dict[str, Claim] = {}
        if not self.edits or self.edits[0].op is not Op.SET:
            for claim in self.base:
                values.setdefault(claim.value, claim)
        for edit in self.edits:
            if edit.op is Op.RETRACT:
                values.pop(edit.value, None)
            else:
                values[edit.value] = edit
        return values

    def entities(self) -> set[str]:
        """The keys of the entities that its claims name, hidden ones too."""
        return {claim.value for claim in self.base + self.edits if claim.value[0] == ENTITY}


@dataclass(frozen=True, slots=True)
class Check:
    """A question, and the answers that it should get. With none, it should be unknown."""

    question: str
    expected: tuple[str, ...]

    def __str__(self) -> str:
        return self.question


State = Check | Entity | Label | Passage | Relation | Slot
EMPTY_SLOT = Slot()


class Change(NamedTuple):
    """One key's state before and after a commit. None means that it does not exist."""

    key: str
    before: State | None
    after: State | None


def as_slot(state: State | None) -> Slot:
    return state if isinstance(state, Slot) else EMPTY_SLOT


def key_of(named: Named) -> str:
    return (RELATION if isinstance(named, Relation) else ENTITY) + named.id


def slot_key(subject_id: str, relation_id: str) -> str:
    return f"{SLOT}{subject_id}{SEPARATOR}{relation_id}"


def slot_parts(key: str) -> tuple[str, str]:
    """The keys of a slot's subject and relation."""
    subject_id, relation_id = key[1:].split(SEPARATOR)
    return ENTITY + subject_id, RELATION + relation_id


def names_in(key: str, slot: Slot) -> set[str]:
    """The keys of the entities and the relation that must exist wherever a slot does."""
    return {*slot_parts(key), *slot.entities()} if slot else set()


def literal_key(literal: Literal) -> str:
    return _LETTERS[literal.kind] + literal.label


def literal_of(value: str) -> Literal:
    return Literal(_KINDS[value[0]], value[1:])


def name_term(name: str) -> str:
    """Looser than any comparison of names, so that these can tighten with no migration."""
    return NAMED + squeezed(name)


def id_term(id: str) -> str:
    return "i" + id


def label_term(label: str) -> str:
    return LABEL + relation_words(label)


def holder_term(relation_id: str, value: str = "") -> str:
    """Lists the slots that name a value. With none, it is how all terms of the relation begin."""
    if not value:
        return f"h{relation_id}{SEPARATOR}"
    return f"h{relation_id}{SEPARATOR}{value[:INDEXED_LENGTH].replace(SEPARATOR, ' ')}{SEPARATOR}"


def new_terms(change: Change) -> set[str]:
    """The terms under which the index must list a key from now on, and may not yet."""
    key, before, after = change
    if before is None and type(after) is Slot and len(after.base) == 1 and not after.edits:
        return {holder_term(key.partition(SEPARATOR)[2], after.base[0].value)}
    terms = _terms(key, after)
    return terms if before is None else terms - _terms(key, before)


def _terms(key: str, state: State | None) -> set[str]:
    terms = set()
    if isinstance(state, Slot):
        if state.edits:
            terms.add(EDITED)
        relation_id = key.partition(SEPARATOR)[2]
        for claim in state.base + state.edits:
            terms.add(holder_term(relation_id, claim.value))
    elif isinstance(state, Entity):
        terms.add(name_term(state.label))
        if state.aliases or state.other_ids or state.label.endswith(")"):
            terms.update(map(name_term, (*state.aliases, unqualified(state.label))))
            terms.update(map(id_term, state.other_ids))
    elif isinstance(state, Label):
        terms.add(label_term(state.label))
    elif isinstance(state, Passage) and state.marks:
        terms.add(MARKED)
    return terms


_dump = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"), check_circular=False).encode


def _text(text: str | None) -> str:
    return "null" if text is None else _quoted(text)


def _claim_fields(c: Claim) -> str:
    commit = "null" if c.commit is None else _quoted(c.commit)
    return f"{_quoted(c.value)},{_quoted(c.batch)},{_quoted(c.source)},{_quoted(c.note)},{commit}"


def encode(state: State | None) -> str:
    """Common states are spelled out here, as starting the JSON encoder costs more than that."""
    if state is None:
        return "null"
    if isinstance(state, Slot):
        base, edits = state.base, state.edits
        if len(base) == 1 and not edits:
            return f"[[[{_claim_fields(base[0])}]],[]]"
        facts = ",".join([f"[{_claim_fields(claim)}]" for claim in base])
        edited = ",".join([f"[{_claim_fields(edit)},{_text(edit.op)}]" for edit in edits])
        return f"[[{facts}],[{edited}]]"
    if isinstance(state, Entity) and not (state.aliases or state.other_ids):
        return f"[{_quoted(state.label)},[],[],{_text(state.named_by)}]"
    if isinstance(state, Check):
        return _dump((state.question, state.expected))
    if isinstance(state, Passage):
        return _dump((state.title, state.sentences, state.source, state.marks, state.commit))
    named = (state.label, state.aliases, state.other_ids, state.named_by)
    if isinstance(state, Relation):
        return _dump((*named, state.many, state.question, state.statement))
    return _dump(named)


def decode(key: str, text: str) -> State | None:
    stored = json.loads(text)
    if stored is None:
        return None
    if key[0] == SLOT:
        base, edits = stored
        return Slot(
            tuple(Claim(c[0], c[1], c[2], c[3], None, c[4]) for c in base),
            tuple(Claim(c[0], c[1], c[2], c[3], Op(c[5]), c[4]) for c in edits),
        )
    if key[0] == CHECK:
        return Check(stored[0], tuple(stored[1]))
    if key[0] == PASSAGE:
        title, sentences, source, marks, commit = stored
        return Passage(title, tuple(sentences), source, tuple(map(Mark._make, marks)), commit)
    label, aliases, other_ids, *rest = stored
    kind = Entity if key[0] == ENTITY else Label if key[0] == LABEL else Relation
    return kind(key[1:], label, tuple(aliases), tuple(other_ids), *rest)
