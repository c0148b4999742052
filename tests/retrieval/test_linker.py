import pytest

import factmend
from factmend.graph.batch import Options
from factmend.graph.records import ENTITY, Change, Entity
from factmend.graph.rows import EntityRow, Name
from factmend.retrieval.linker import NearLinker, link_by_name

NAMES = ["Australia", "Henry Ford II", "Zoë Lindqvist", "Mercury (planet)", "The Salt Orchard"]


@pytest.fixture
def kb(target):
    with factmend.connect(**target) as kb:
        kb.load([(name, "kind", "thing") for name in NAMES])
        kb._history.commit([EntityRow(Name("Australia"), ("Oz",))], Options(edits=False))
        yield kb


def labels(linked):
    return [[entity.label for entity in entities] for entities in linked]


def test_a_name_or_alias_links_whatever_its_case_and_accents(kb):
    names = ["OZ", "zoe lindqvist", "Salt Orchard", "Henry Ford"]
    linked = link_by_name([(kb._view(), name) for name in names])
    assert labels(linked) == [["Australia"], ["Zoë Lindqvist"], ["The Salt Orchard"], []]


def test_a_near_name_links_only_if_it_is_the_same_name(kb):
    names = ["Zoe Lindqvst", "Lindqvist, Zoë", "Mercury", "Austria", "Henry Ford III"]
    linked = NearLinker().link([(kb._view(), name) for name in names])
    assert labels(linked) == [["Zoë Lindqvist"], ["Zoë Lindqvist"], ["Mercury (planet)"], [], []]


def test_the_index_follows_commits_and_never_leaks_a_later_name(kb):
    linker, before = NearLinker(), kb._view()
    assert linker.link([(before, "Idris Penhhale")]) == [()]
    kb.edit("Idris Penhale", "kind", "person")
    linked = linker.link([(kb._view(), "Idris Penhhale"), (before, "Idris Penhhale")])
    assert labels(linked) == [["Idris Penhale"], []]


def near(view, *names):
    return labels(NearLinker().link([(view, name) for name in names]))


def test_two_names_that_fit_equally_are_both_returned(kb):
    kb.load([("Mara Voss", "kind", "person"), ("Mara Vost", "kind", "person")], name="people")
    assert near(kb._view(), "Mara Vosk") == [["Mara Voss", "Mara Vost"]]


def test_a_name_without_its_qualifier_wins_over_a_typo(kb):
    kb.load([("Tidewater (novel)", "kind", "book"), ("Tidewaters", "kind", "film")], name="works")
    assert near(kb._view(), "Tidewater") == [["Tidewater (novel)"]]


def test_a_word_of_another_name_is_no_typo_in_the_versions_that_have_that_name(kb):
    linker, before = NearLinker(), kb._view()
    commit = kb.edit("Bo Lindquist", "kind", "person")
    after = kb._view()
    kb.revert(commit)
    linked = linker.link([(view, "Zoe Lindquist") for view in (after, before, kb._view())])
    assert labels(linked) == [[], ["Zoë Lindqvist"], ["Zoë Lindqvist"]]


def test_an_overlay_adds_and_hides_names_in_its_own_view_only(kb):
    view, added = kb._view(), Entity("q1", "Idris Penhale")
    [[hidden]] = link_by_name([(view, "Australia")])
    changes = [Change(ENTITY + added.id, None, added), Change(ENTITY + hidden.id, hidden, None)]
    asked = [
        (v, name) for v in (view.after(changes), view) for name in ("Idris Penhal", "Austrlia")
    ]
    assert labels(NearLinker().link(asked)) == [["Idris Penhale"], [], [], ["Australia"]]


def test_names_of_other_versions_do_not_crowd_out_the_one_that_is_meant(kb):
    crowd = kb.load([(f"Tidewatr (take {n})", "kind", "film") for n in range(200)], name="crowd")
    linker = NearLinker()
    assert len(linker.link([(kb._view(), "Tidewatr")])[0]) == 200
    kb.revert(crowd)
    kb.edit("Tidewater", "kind", "book")
    assert labels(linker.link([(kb._view(), "Tidewatr")])) == [["Tidewater"]]


def test_an_empty_graph_and_odd_names_link_to_nothing(kb):
    assert near(kb.at("empty")._view(), "Austrlia") == [[]]
    assert near(kb._view(), "", " ", ",", "()", "'", "the", "x" * 5000) == [[]] * 7
    assert NearLinker().link([]) == []
