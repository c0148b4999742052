import pytest

import factmend
from factmend.graph.batch import Options
from factmend.graph.rows import EntityRow, Name
from factmend.retrieval.encoder import shared_encoder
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
    linked = NearLinker(shared_encoder()).link([(kb._view(), name) for name in names])
    assert labels(linked) == [["Zoë Lindqvist"], ["Zoë Lindqvist"], ["Mercury (planet)"], [], []]


def test_the_index_follows_commits_and_never_leaks_a_later_name(kb):
    linker, before = NearLinker(shared_encoder()), kb._view()
    assert linker.link([(before, "Idris Penhhale")]) == [()]
    kb.edit("Idris Penhale", "kind", "person")
    linked = linker.link([(kb._view(), "Idris Penhhale"), (before, "Idris Penhhale")])
    assert labels(linked) == [["Idris Penhale"], []]
