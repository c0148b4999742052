"""A version, or what leads to it from another, as the plain rows that a batch takes."""

from collections.abc import Iterable, Iterator
from itertools import chain

from factmend.graph.corpus import PASSAGE_PAGE, read_passages
from factmend.graph.diff import distinct
from factmend.graph.facts import Fact, value_key
from factmend.graph.names import derived_id, normalise, relation_words
from factmend.graph.records import (
    ENTITY,
    PASSAGE,
    RELATION,
    SLOT,
    Entity,
    Named,
    Relation,
    State,
    key_of,
)
from factmend.graph.rows import AnyRow, EntityRow, Name, Notice, Op, RelationRow, Row
from factmend.graph.spool import pages
from factmend.graph.view import View

# Past so many, those described are forgotten, and one that recurs is described again.
_REMEMBERED = 200_000
_EXPORT_PASSAGES = "export them to a file of their own, with passages=True or --passages."

Edit = tuple[Op | None, Fact]


def version_rows(view: View) -> Iterator[AnyRow]:
    """Every current fact as a base fact, by subject and relation, whatever the store.

    What is known of an entity or a relation comes just before the first row that names it.
    """
    described = _Described()
    if count := view.passage_count:
        yield Notice(f"This version's passages ({count:,}) are left out: {_EXPORT_PASSAGES}")
    for keys in distinct(view.snapshot.keys(SLOT)):
        for facts in view.uncached().slots(keys).values():
            for fact in facts:
                yield from described.rows(_named_in(fact))
                yield _row(None, fact)
    # That it holds one value is no reason to keep a relation that has no facts.
    yield from described.rows(
        r for r in view.relations() if r.many or r.aliases or r.question or r.statement
    )


def diff_rows(old: View, new: View) -> Iterator[AnyRow]:
    """The edits that give `old` the facts of `new`, and notices of what no edit can do.

    They rest only on the old version's facts and not on their ranks, so they also fit an export.
    """
    described = _Described()
    if old.passage_count or new.passage_count:
        compared = pages(chain.from_iterable(_changed(old, new, PASSAGE)), PASSAGE_PAGE)
        if any(read_passages(old, keys) != read_passages(new, keys) for keys in compared):
            yield Notice(f"Passages differ too, which no edit can change: {_EXPORT_PASSAGES}")
    for keys in distinct(_changed(old, new, SLOT)):
        before, after = old.uncached(), new.uncached()
        was, now = before.slots(keys), after.slots(keys)
        edits: list[Edit] = []
        for key in keys:
            of_slot = _edits(was.get(key, ()), facts := now.get(key, ()))
            if any(op is Op.ADD and not fact.relation.many for op, fact in of_slot):
                yield Notice(
                    f"({facts[0].subject}, {facts[0].relation}) has conflicting values, which "
                    "edits cannot give, so apply will refuse the file: keep one of its rows."
                )
            edits += of_slot
        yield from _edit_rows(edits, before, after, described)
    for keys in distinct(_changed(old, new, ENTITY, RELATION)):
        known, states = old.uncached().read(keys), new.uncached().read(keys)
        for key, state in states.items():
            yield from _redefinition(known.get(key), state, described)


class _Described:
    """Says once what there is to say of each entity and relation."""

    def __init__(self) -> None:
        self._keys: set[str] = set()

    def rows(self, named: Iterable[Named], *, bare_too: bool = False) -> Iterator[AnyRow]:
        for one in named:
            if not (bare_too or any(_description(one))) or (key := key_of(one)) in self._keys:
                continue
            if len(self._keys) >= _REMEMBERED:
                self._keys.clear()
            self._keys.add(key)
            if isinstance(one, Relation):
                yield RelationRow(_name(one), one.aliases, one.many, one.question, one.statement)
            else:
                yield EntityRow(_name(one), one.aliases)


def _edits(before: tuple[Fact, ...], after: tuple[Fact, ...]) -> list[Edit]:
    was, now = ({value_key(fact.object): fact for fact in facts} for facts in (before, after))
    if was.keys() == now.keys():
        return []
    gained = [fact for value, fact in now.items() if value not in was]
    if after and not after[0].relation.many and (gained or len(after) == 1):
        return [(Op.SET, after[0]), *((Op.ADD, fact) for fact in after[1:])]
    lost: list[Edit] = [(Op.RETRACT, fact) for value, fact in was.items() if value not in now]
    return lost + [(Op.ADD, fact) for fact in gained]


def _edit_rows(edits: list[Edit], old: View, new: View, described: _Described) -> Iterator[AnyRow]:
    named = {key_of(one): one for _, fact in edits for one in _named_in(fact)}
    # A new id would go to what has only its label, unless the batch names both.
    namesakes = old.read(sorted(set(map(_derived_key, named.values())) - named.keys()))
    yield from _Described().rows(_only_named(namesakes.values()), bare_too=True)
    current = new.read(named)
    for op, fact in edits:
        # Even if it is no news: the old version's export lacks what no fact named.
        yield from described.rows(_only_named(map(current.get, map(key_of, _named_in(fact)))))
        yield _row(op, fact)


def _redefinition(before: State | None, after: State, described: _Described) -> Iterator[AnyRow]:
    assert isinstance(after, Named)
    if isinstance(before, Named):
        is_renamed = before.label != after.label and before.named_by is not None
        if is_renamed or not set(before.other_ids) <= set(after.other_ids):
            yield Notice(
                f"{before.label!r} ({before.id}) was renamed or split, which edits cannot do: "
                "do that apart, or export the whole version."
            )
        if before.label != after.label or _description(before) != _description(after):
            yield from described.rows([after], bare_too=True)
    elif isinstance(after, Relation):
        yield from described.rows([after])


def _changed(old: View, new: View, *kinds: str) -> Iterator[list[str]]:
    for page in new.snapshot.changed_since(old.snapshot):
        yield [key for key in page if key[0] in kinds]


def _row(op: Op | None, fact: Fact) -> Row:
    value = _name(fact.object) if isinstance(fact.object, Entity) else fact.object
    # They say where the fact came from, and not why it went.
    source, note = ("", "") if op is Op.RETRACT else (fact.source, fact.note)
    return Row(_name(fact.subject), _name(fact.relation), value, op, None, source, note)


def _named_in(fact: Fact) -> tuple[Named, ...]:
    if isinstance(fact.object, Entity):
        return fact.subject, fact.relation, fact.object
    return fact.subject, fact.relation


def _description(named: Named) -> tuple[object, ...]:
    if isinstance(named, Relation):
        holds = () if named.many is None else (named.many,)
        return named.aliases, holds, named.question, named.statement
    return (named.aliases,)


def _only_named(states: Iterable[State | None]) -> Iterator[Named]:
    return (state for state in states if isinstance(state, Named))


def _derived_key(named: Named) -> str:
    if isinstance(named, Relation):
        return RELATION + derived_id(relation_words(named.label))
    return ENTITY + derived_id(normalise(named.label))


def _name(named: Named) -> Name:
    return Name(named.label, named.id)
