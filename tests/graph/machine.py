"""A state machine that makes each move on a store and on the model, and compares the two."""

import pytest

from factmend import FactmendError, MergeConflict
from factmend.graph.batch import Options
from factmend.graph.history import preview
from factmend.loaders import read_records
from tests.graph import model, readings
from tests.graph.model import Clash, Refused, Version
from tests.graph.readings import NAMED, RELATIONS, SUBJECTS, plain

SLOTS = [(id, relation) for id in SUBJECTS for relation in RELATIONS]
VALUES = ["Cy", "Di", "Ed", "42", "1999-05"]
OPS = [None, "set", "add", "add", "retract", "lift"]
SIDES = ["ours", "theirs", "both"]
BRANCHES = ["main", "draft", "trial"]


def records(rows):
    return [
        {"subject_id": id, "relation": relation, "object": value, "op": op}
        for (id, relation), (op, value) in rows.items()
    ]


def some_edits(chance):
    slots = chance.sample(SLOTS, chance.randint(1, 2))
    return {slot: (chance.choice(OPS), chance.choice(VALUES)) for slot in slots}


def thing_of(conflict):
    if conflict.kind == "slot":
        return conflict.subject.id, conflict.relation.label
    return conflict.subject.id if conflict.subject else conflict.name.split("'")[1]


class Machine:
    """`chance` is a `random.Random`, and `seen` counts what the moves have come to."""

    def __init__(self, kb, chance, seen):
        self.kb, self.chance, self.seen = kb, chance, seen
        self.versions, self.heads, self.tags = [], {}, {}
        self.lanes, self.handles = {"main": 0}, {"main": kb}
        for name, many in zip(RELATIONS, (False, True), strict=True):
            self.kb.relation(name, many=many)
        for id, label in SUBJECTS.items():
            self.label(self.kb, id, label)
        state = {("label", id): label for id, label in SUBJECTS.items()}
        state |= {("many", "boss"): False, ("many", "member"): True}
        self.heads["main"] = Version(self.kb.head, state)
        self.versions.append(self.heads["main"])
        self.make_branch("draft", self.heads["main"])

    def move(self):
        moves = {
            self.change: 10,
            self.merge: 4,
            self.merge_an_old_version: 1,
            self.merge_both_ways_at_once: 2,
            self.revert: 4,
            self.branch: 1,
            self.tag: 1,
            self.overlay: 1,
        }
        self.chance.choices(list(moves), list(moves.values()))[0]()

    def label(self, kb, id, label, **how):
        row = {"subject": label, "subject_id": id, "relation": NAMED, "object": "1"}
        return kb.load([row], name="names", **how)

    def any_branch(self):
        return self.chance.choice(list(self.heads))

    def make_branch(self, name, start):
        self.handles[name] = self.kb.branch(name, start.id)
        self.heads[name] = start
        self.seen["branches"] += 1
        self.lanes[name] = self.seen["branches"]

    def write(self, branch, on_model, on_store, merged=None):
        """The commit, or the error that refused it. Now and then it is tried as a dry run first."""
        kb, head = self.handles[branch], self.heads[branch]
        is_rehearsed = self.chance.random() < 0.3
        try:
            state = on_model(head.state)
        except Refused as refusal:
            is_clash = isinstance(refusal, Clash)
            with pytest.raises(MergeConflict if is_clash else FactmendError) as raised:
                on_store(kb, dry_run=is_rehearsed)
            if is_clash:
                assert set(map(thing_of, raised.value.conflicts)) == refusal.things
            assert kb.head == head.id
            return raised.value
        rehearsal = on_store(kb, dry_run=True) if is_rehearsed else None
        commit = on_store(kb, expect=head.id)
        assert (commit.parent, commit.merged) == (head.id, merged and merged.id)
        assert commit or (state == head.state and not merged)
        if commit:
            self.heads[branch] = Version(commit.id, state, self.lanes[branch], head, merged)
            self.versions.append(self.heads[branch])
        assert plain(kb.facts()) == model.facts(state)
        if is_rehearsed:
            self.seen["dry runs"] += 1
            assert rehearsal.report == commit.report
            assert list(map(str, rehearsal.diff)) == list(map(str, kb.diff(head.id)))
        return commit

    def load(self, branch):
        chance, name = self.chance, self.chance.choice(["", "a", "b"])
        replace = bool(name) and chance.random() < 0.4
        rows = [(chance.choice(SLOTS), chance.choice(VALUES)) for _ in range(chance.randint(0, 3))]
        given = [{"subject_id": s, "relation": r, "object": value} for (s, r), value in rows]

        def load(kb, **how):
            return kb.load(given, name=name, replace=replace, **how)

        self.write(branch, lambda state: model.load(state, rows, name, replace), load)
        assert not load(self.handles[branch])

    def apply(self, branch):
        rows, name = some_edits(self.chance), self.chance.choice(["", "a", "b"])
        replace = bool(name) and self.chance.random() < 0.3

        def apply(kb, **how):
            return kb.apply(records(rows), name=name, replace=replace, **how)

        done = self.write(branch, lambda state: model.apply(state, rows, name, replace), apply)
        assert isinstance(done, FactmendError) or not apply(self.handles[branch])

    def rename(self, branch):
        id = self.chance.choice(list(SUBJECTS))
        label = SUBJECTS[id] + self.chance.choice(["", " Quill", " Reed"])
        self.write(
            branch,
            lambda state: model.rename(state, id, label),
            lambda kb, **how: self.label(kb, id, label, **how),
        )

    def declare(self, branch):
        name, pick = self.chance.choice(RELATIONS), self.chance.choice
        words = pick(["first", "second"])
        part, given = pick(
            [
                ("many", pick([False, True])),
                ("question", f"Who is the {words} {name} of {{}}?"),
                ("aliases", {f"{words} {name}"}),
            ]
        )
        known = self.heads[branch].state.get((part, name), set())
        changes = {(part, name): known | given if part == "aliases" else given}
        self.write(
            branch,
            lambda state: model.changed(state, changes),
            lambda kb, **how: kb.relation(name, **{part: given}, **how),
        )

    def keep_check(self, branch):
        key, answer = ("expected", "Who is the boss of Ann?"), self.chance.choice(VALUES[:3])
        if key in self.heads[branch].state and self.chance.random() < 0.3:
            held, on_store = None, lambda kb, **how: kb.remove_checks(key[1], **how)
        else:
            held, on_store = (answer,), lambda kb, **how: kb.add_checks({key[1]: answer}, **how)
        self.write(branch, lambda state: model.changed(state, {key: held}), on_store)

    def change_on(self, branch):
        changes = [self.load, self.apply, self.rename, self.declare, self.keep_check]
        self.chance.choices(changes, [4, 6, 1, 2, 1])[0](branch)

    def merge_into(self, branch, name, theirs):
        """Conflicts are met first, and then settled one by one, by a strategy, or by both."""
        bases = model.newest_shared([self.heads[branch]], [theirs])
        if bases == [theirs]:
            self.seen["merges of nothing new"] += 1
            assert not self.write(branch, dict, lambda kb, **how: kb.merge(name, **how))
            return
        self.seen["criss-cross merges"] += len(bases) > 1
        self.seen["repeated merges"] += any(v.merged in bases for v in self.versions)
        base, strategy, sides, choices = model.as_one(bases), None, {}, {}
        for open_sides in (SIDES, SIDES[:2], None):
            done = self.write(
                branch,
                lambda ours, s=strategy: model.merge(
                    base, ours, theirs.state, lambda of: sides.get(of, s)
                ),
                lambda kb, s=strategy, **how: kb.merge(name, strategy=s, resolve=choices, **how),
                merged=theirs,
            )
            if not isinstance(done, MergeConflict):
                return
            self.seen["conflicts"] += 1
            self.seen["criss-cross conflicts"] += len(bases) > 1
            strategy = strategy or self.chance.choice(SIDES)
            for conflict in done.conflicts:
                if "both" not in open_sides or self.chance.random() < 0.5:
                    thing = thing_of(conflict)
                    is_by_slot = conflict.kind == "slot" and "both" in open_sides
                    which = self.chance.choice([conflict, conflict.id, *[thing] * is_by_slot])
                    sides[thing] = choices[which] = self.chance.choice(open_sides)

    def change(self):
        self.change_on(self.any_branch())

    def merge(self):
        branch, source = self.chance.sample(list(self.heads), 2)
        self.merge_into(branch, source, self.heads[source])

    def merge_an_old_version(self):
        named = [*self.tags.items(), *((v.id, v) for v in self.versions[-6:])]
        self.merge_into(self.any_branch(), *self.chance.choice(named))

    def merge_both_ways_at_once(self):
        pair = self.chance.sample(list(self.heads), 2)
        for branch in pair:
            self.change_on(branch)
        for branch, theirs in zip(pair, [self.heads[name] for name in pair[::-1]], strict=True):
            self.merge_into(branch, theirs.id, theirs)

    def revert(self):
        if not (recent := self.versions[1:][-6:]):
            return
        branch, version = self.any_branch(), self.chance.choice(recent)

        def undone(state):
            if version not in self.heads[branch].ancestors:
                raise Refused
            return model.merge(version.state, state, version.parent.state)

        done = self.write(branch, undone, lambda kb, **how: kb.revert(version.id, **how))
        if isinstance(done, MergeConflict):
            self.seen["refused reverts"] += 1
        elif done and not isinstance(done, FactmendError):
            self.seen["reverted merges" if version.merged else "reverts"] += 1

    def branch(self):
        name = self.chance.choice(BRANCHES[1:])
        if name in self.heads:
            assert self.kb.delete_branch(name) == self.heads[name].id
            self.seen["branches made again"] += 1
        self.make_branch(name, self.chance.choice([*self.heads.values(), *self.versions]))

    def tag(self):
        name = self.chance.choice(["v1", "v2"])
        if name in self.tags:
            assert self.kb.delete_tag(name) == self.tags[name].id
        self.tags[name] = version = self.chance.choice(self.versions)
        assert self.kb.tag(name, version.id) == version.id

    def overlay(self):
        version, rows = self.chance.choice(self.versions), some_edits(self.chance)
        hidden = self.chance.choice(SLOTS)
        try:
            state = model.apply(version.state, rows, "", replace=False)
        except Refused:
            return
        state.pop(("edits", hidden), None)
        batch = read_records(records(rows), edits=True)
        view = preview(self.kb._history.at(version.id), batch, Options(edits=True))
        view = view.hiding([(hidden[0], f"name:{hidden[1]}")])
        assert plain(view.facts()) == model.facts(state)
        assert plain(view.edits()) == [fact for fact in model.facts(state) if fact[-1] == "edit"]
        readings.compare_steps(view, state)

    def compare_every_version(self, kb):
        assert kb.branches() == {name: version.id for name, version in self.heads.items()}
        assert kb.tags() == {name: version.id for name, version in self.tags.items()}
        for version in self.versions:
            readings.compare(kb.at(version.id), version.state)
            differing = readings.differing(version.state, self.heads["main"].state)
            assert readings.slots_of(kb.diff(version.id)) == differing
        for name, head in self.heads.items():
            line = [version.id for version in head.line()]
            assert [commit.id for commit in kb.at(name).log(len(line))] == line
            assert kb.at(f"{name}~{len(line) // 2}").head == line[len(line) // 2]
            for slot in SLOTS:
                readings.compare_history(kb.at(name), head, slot)
        self.seen["versions"] += len(self.versions)
