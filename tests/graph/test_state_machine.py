"""Each store against a plain model of the rules, at every version that it has ever had."""

import copy
from dataclasses import dataclass, field

import pytest
from hypothesis import HealthCheck, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    precondition,
    rule,
    run_state_machine_as_test,
)

import factmend
from factmend import FactmendError
from factmend.graph.batch import Options
from factmend.graph.history import preview
from factmend.loaders import read_records

ONE, MANY = "boss", "member"
slots = st.tuples(st.sampled_from(["Ann", "Bo"]), st.sampled_from([ONE, MANY]))
values = st.sampled_from(["Ann", "Cy", "Di", "42", "1999-05"])
batches = st.sampled_from(["", "a", "b"])
edits = st.tuples(st.sampled_from([None, "set", "add", "retract", "lift"]), values)


class Refused(Exception):
    pass


@dataclass
class Model:
    """`base` maps a slot to its (value, batch) pairs, and `edits` to (op, value, batch) triples."""

    base: dict = field(default_factory=dict)
    edits: dict = field(default_factory=dict)

    def values(self, slot):
        edits = self.edits.get(slot, set())
        given = {value: "edit" for op, value, _ in edits if op != "retract"}
        is_set = any(op == "set" for op, _, _ in edits)
        base = {} if is_set else {value: "graph" for value, _ in self.base.get(slot, ())}
        retracted = {value for op, value, _ in edits if op == "retract"}
        return {value: origin for value, origin in (base | given).items() if value not in retracted}

    def facts(self):
        known = self.base.keys() | self.edits.keys()
        return sorted((*slot, *fact) for slot in known for fact in self.values(slot).items())

    def load(self, rows, batch, replace):
        for slot in list(self.base) if replace else [slot for slot, _ in rows]:
            drop(self.base, slot, batch)
        for slot, value in rows:
            self.base.setdefault(slot, set()).add((value, batch))

    def apply(self, rows, batch, replace):
        was = {slot: self.values(slot) for slot in rows}
        for slot in list(self.edits) if replace else rows:
            drop(self.edits, slot, batch)
        for slot, (op, value) in rows.items():
            now = self.values(slot)
            if op is None and slot[1] == MANY and len(was[slot]) > 1 and len(now) > 1:
                raise Refused
            if op == "add" and slot[1] == ONE:
                if now.keys() - {value} and was[slot].keys() != {value}:
                    raise Refused
                op = "set"
            old = self.edits.pop(slot, set())
            if op in (None, "set"):
                self.edits[slot] = {("set", value, batch)}
            elif op != "lift":
                kept = {edit for edit in old if edit[0] == "set" or edit[1] != value}
                is_set_already = op == "add" and any(edit[1] == value for edit in kept)
                self.edits[slot] = kept if is_set_already else kept | {(op, value, batch)}

    def revert(self, before, after):
        for rank in ("base", "edits"):
            old, new, now = (getattr(model, rank) for model in (before, after, self))
            for slot in old.keys() | new.keys():
                if old.get(slot) != new.get(slot):
                    if now.get(slot) != new.get(slot):
                        if said(now, slot) != said(old, slot):
                            raise Refused
                        continue
                    now.pop(slot, None)
                    if slot in old:
                        now[slot] = set(old[slot])


def said(rank, slot):
    return {claim[:-1] for claim in rank.get(slot, ())}


def drop(rank, slot, batch):
    kept = {claim for claim in rank.pop(slot, ()) if not batch or claim[-1] != batch}
    if kept:
        rank[slot] = kept


def plain(facts):
    return sorted((str(f.subject), str(f.relation), str(f.object), f.origin) for f in facts)


def records(rows):
    return [
        {"subject": subject, "relation": relation, "object": value, "op": op}
        for (subject, relation), (op, value) in rows.items()
    ]


class Graph(RuleBasedStateMachine):
    def __init__(self, target):
        super().__init__()
        self.target = target
        self.kb = factmend.connect(**target)
        self.versions = []

    @initialize()
    def declare(self):
        self.kb.relation(ONE, many=False)
        self.versions.append((self.kb.relation(MANY, many=True).id, Model()))

    def both(self, on_model, on_store):
        head, before = self.versions[-1]
        model = copy.deepcopy(before)
        try:
            on_model(model)
        except Refused:
            with pytest.raises(FactmendError):
                on_store()
            assert self.kb.head == head
            return None
        commit = on_store()
        assert commit.parent == head
        assert commit or model == before
        if commit:
            self.versions.append((commit.id, model))
        assert plain(self.kb.facts()) == model.facts()
        return commit

    @rule(rows=st.lists(st.tuples(slots, values), max_size=5), name=batches, replace=st.booleans())
    def load(self, rows, name, replace):
        replace = replace and bool(name)

        def load():
            triples = [(*slot, value) for slot, value in rows]
            return self.kb.load(triples, name=name, replace=replace)

        self.both(lambda model: model.load(rows, name, replace), load)
        assert not load()

    @rule(rows=st.dictionaries(slots, edits, max_size=3), name=batches, replace=st.booleans())
    def apply(self, rows, name, replace):
        replace = replace and bool(name)

        def apply():
            return self.kb.apply(records(rows), name=name, replace=replace)

        if self.both(lambda model: model.apply(rows, name, replace), apply) is not None:
            assert not apply()

    @precondition(lambda self: len(self.versions) > 1)
    @rule(data=st.data())
    def revert(self, data):
        at = data.draw(st.integers(1, len(self.versions) - 1))
        (_, before), (id, after) = self.versions[at - 1 : at + 1]
        self.both(lambda model: model.revert(before, after), lambda: self.kb.revert(id))

    @rule(rows=st.dictionaries(slots, edits, min_size=1, max_size=3), hidden=slots, data=st.data())
    def overlay(self, rows, hidden, data):
        id, model = copy.deepcopy(data.draw(st.sampled_from(self.versions)))
        try:
            model.apply(rows, "", replace=False)
        except Refused:
            return
        model.edits.pop(hidden, None)
        batch = read_records(records(rows), edits=True)
        view = preview(self.kb._history.at(id), batch, Options(edits=True))
        view = view.hiding([tuple(f"name:{name.lower()}" for name in hidden)])
        assert plain(view.facts()) == model.facts()
        assert plain(view.edits()) == [fact for fact in model.facts() if fact[-1] == "edit"]

    def teardown(self):
        self.kb.close()
        if not self.versions:
            return
        # A new connection has nothing cached.
        with factmend.connect(**self.target) as kb:
            assert [c.id for c in kb.log()[:-1]] == [id for id, _ in reversed(self.versions)]
            last = set(self.versions[-1][1].facts())
            for id, model in self.versions:
                assert plain(kb.at(id).facts()) == model.facts()
                differing = {fact[:2] for fact in last ^ set(model.facts())}
                assert {(str(d.subject), str(d.relation)) for d in kb.diff(id)} == differing


def test_a_store_agrees_with_the_model_at_every_version(new_target):
    examples = 12 if "://" in new_target()["target"] else 120
    run_state_machine_as_test(
        lambda: Graph(new_target()),
        settings=settings(
            max_examples=examples, stateful_step_count=20, suppress_health_check=list(HealthCheck)
        ),
    )
