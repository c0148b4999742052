"""Names that differ only by a legal form or a title."""

import pytest

import factmend
from factmend.retrieval.linker import link_by_form

NAMES = [
    "Sir Rob Hale plc",
    *("Brightwell Packaging Ltd", "Orion Tools, Inc.", "Fabbri S.p.A.", "Hale & Co.", "Norvik"),
    *("Halden Ltd", "Halden GmbH", "Wattle Pty Ltd", "Roth GmbH & Co. KG", "Tern AS (Oslo)"),
    *("Monaco", "Bath Spa", "The Walt Disney Company", "Dr Ana Petrova", "Dr Pepper", "Bo Lind"),
]


@pytest.fixture(scope="module")
def view(new_target):
    with factmend.connect(**new_target()) as kb:
        kb.load([(name, "rank", at) for at, name in enumerate(NAMES)])
        yield kb._view()


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("brightwell packaging", ["Brightwell Packaging Ltd"]),
        ("Brightwell Packaging Limited", ["Brightwell Packaging Ltd"]),
        ("Orion Tools", ["Orion Tools, Inc."]),
        ("Fabbri", ["Fabbri S.p.A."]),
        ("Hale", ["Hale & Co."]),
        ("Hale and Company", ["Hale & Co."]),
        ("Wattle", ["Wattle Pty Ltd"]),
        ("Roth", ["Roth GmbH & Co. KG"]),
        ("Tern", ["Tern AS (Oslo)"]),
        ("Norvik, Inc.", ["Norvik"]),
        ("Halden", ["Halden GmbH", "Halden Ltd"]),
        ("Sir Rob Hale", ["Sir Rob Hale plc"]),
        ("Ana Petrova", ["Dr Ana Petrova"]),
        ("Mr. Bo Lind", ["Bo Lind"]),
    ],
)
def test_a_form_may_be_left_off_added_or_spelled_out(view, written, meant):
    assert [entity.label for entity in link_by_form([(view, written)])[0]] == meant


@pytest.mark.parametrize(
    "written",
    [
        "Halden AG",
        "Brightwell",
        "Mona",
        "Bath",
        "Walt Disney",
        "Pepper",
        "Mrs Ana Petrova",
        "",
        ",",
    ],
)
def test_other_names_are_not_linked(view, written):
    assert link_by_form([(view, written)]) == [()]
