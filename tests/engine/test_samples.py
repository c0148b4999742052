import factmend
from factmend.engine.proposed import Proposed
from factmend.engine.samples import samples
from factmend.graph.batch import Options
from factmend.graph.history import preview
from factmend.loaders import read_records


def sampled(view):
    found = samples(view, view.relations(), 5)
    return [([str(fact) for fact in facts], is_cut) for facts, is_cut in found]


def ships(count, port):
    return [(f"Ship {n}", "port", f"{port} {n % 7}") for n in range(count)]


def test_what_another_branch_holds_does_not_change_a_sample(target):
    with factmend.connect(**target) as kb:
        kb.load([*ships(3, "Moss"), *((f"Ship {n}", "berth", n) for n in range(9))])
        before = sampled(kb._view())
        assert [(len(facts), is_cut) for facts, is_cut in before] == [(5, True), (3, False)]
        kb.branch("draft").apply([*ships(60, "Alta"), ("Ship 8", "berth", -1)])
    with factmend.connect(**target) as kb:
        assert sampled(kb._view()) == before


def test_a_dry_run_is_sampled_as_its_commit_will_be(target):
    with factmend.connect(**target) as kb:
        for rows in (ships(9, "Moss"), ships(4, "Zed"), [*ships(2, "Alta"), ("Ship 1", "age", 3)]):
            options = Options(edits=False, name="ships")
            after = preview(kb._view(), read_records(rows, edits=False), options)
            foreseen = sampled(Proposed(after.snapshot, after.overlay))
            kb.load(rows, name="ships")
            assert foreseen == sampled(kb._view())
