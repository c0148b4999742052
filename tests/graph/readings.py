"""Every way of reading one version, compared with the model's."""

from factmend.graph.lookup import Lookup, look_up, relations_of
from factmend.graph.records import Entity
from tests.graph import model

RELATIONS = ["boss", "member"]
SUBJECTS = {"E1": "Ann", "E2": "Bo"}
# Each subject has this fact from the start, and is renamed by loading it again.
NAMED = "is"


def plain(facts):
    return sorted(
        (fact.subject.id, str(fact.relation), str(fact.object), fact.origin)
        for fact in facts
        if str(fact.relation) != NAMED
    )


def slots_of(differences):
    return {(found.subject.id, str(found.relation)) for found in differences}


def differing(old, new):
    """An emptied slot is not one that the graph is silent on."""
    slots = model.slots_in(old) ^ model.slots_in(new)
    return slots | {fact[:2] for fact in set(model.facts(old)) ^ set(model.facts(new))}


def compare(kb, state):
    view = kb._view()
    assert plain(kb.facts()) == model.facts(state)
    assert plain(view.edits()) == [fact for fact in model.facts(state) if fact[-1] == "edit"]
    checks = {("expected", check.question): check.expected for check in kb.checks()}
    assert checks == {key: held for key, held in state.items() if key[0] == "expected"}
    compare_names(view, state)
    compare_steps(view, state)


def compare_names(view, state):
    labels = {id: state["label", id] for id in SUBJECTS}
    named = view.entities_named(list(labels.values()))
    for id, label in labels.items():
        (entity,) = named[label]
        aliases = sorted(state.get(("aliases", id), ()))
        assert (entity.id, entity.label, sorted(entity.aliases)) == (id, label, aliases)
    for name in RELATIONS:
        (relation,) = view.relations_named(name)
        assert relation.many == state["many", name]
        assert relation.question == state.get(("question", name), "")
        assert sorted(relation.aliases) == sorted(state.get(("aliases", name), ()))


def compare_steps(view, state):
    relations = {name: view.relations_named(name)[0] for name in RELATIONS}
    steps = [(value, name) for value in ("Cy", "Di") for name in RELATIONS]
    backward = [
        Lookup(view, Entity(f"name:{value.lower()}", value), relations[name], backward=True)
        for value, name in steps
    ]
    for (value, name), found in zip(steps, look_up(backward, 10), strict=True):
        held = [fact for fact in model.facts(state) if fact[1:3] == (name, value)]
        assert plain(found.facts or ()) == held
    subjects = [(view, Entity(id, "")) for id in SUBJECTS]
    for id, found in zip(SUBJECTS, relations_of(subjects), strict=True):
        names = [NAMED, *(name for subject, name in model.slots_in(state) if subject == id)]
        assert sorted(found) == sorted(f"name:{name}" for name in names)


def compare_history(kb, version, slot):
    def labels(facts):
        return {str(fact.object): fact.origin for fact in facts}

    revisions, expected = kb.history(*slot), {v.id: v for v in version.revisions(slot)}
    assert sorted(found.commit.id for found in revisions) == sorted(expected)
    versions = [expected[found.commit.id] for found in revisions]
    for at, (found, own) in enumerate(zip(revisions, versions, strict=True)):
        assert labels(found.before) == model.values(own.parent.state, slot)
        assert labels(found.after) == model.values(own.state, slot)
        assert own.ancestors.isdisjoint(versions[:at])
    assert kb.history(*slot, limit=2) == revisions[:2]
