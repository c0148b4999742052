"""A staff list, where a role is a value and not a relation."""

import pytest

import factmend

STAFF = """Name,Job title,Site
Raj Mehta,Buyer,Cardiff
Claire Dubois,CEO,Lyon
Mei Tanaka,Office Manager,Bristol
"""
CEO = "Raj Mehta — Job title → CEO"
MANAGER = "Mei Tanaka — Job title → Office Manager"


@pytest.fixture(scope="module")
def kb(new_target, tmp_path_factory):
    (sheet := tmp_path_factory.mktemp("roles") / "staff.csv").write_text(STAFF)
    with factmend.connect(**new_target()) as kb:
        kb.load(sheet)
        kb.apply([("Raj Mehta", "Job title", "CEO"), ("Claire Dubois", "Job title", "Chair")])
        kb.edit("Mei Tanaka", "Site", "Leeds")
        yield kb


def brief(kb, text):
    return kb.brief([{"role": "user", "content": text}])


@pytest.mark.parametrize(
    ("text", "fact"),
    [
        ("Draft a note to our CEO", CEO),
        ("Draft a note to the CEO", CEO),
        ("Ask our new CEO for a meeting", CEO),
        ("Draft a note to our Office Manager", MANAGER),
        ("draft a note to our office manager", MANAGER),
        ("Draft a note to our Office Manager", "Mei Tanaka — Site → Leeds"),
        ("Tell me about our CEO", "Raj Mehta — Site → Cardiff"),
        ("Draft a note to our CEO", "Claire Dubois — Job title → Chair"),
    ],
)
def test_a_role_stands_for_its_holder_and_brings_the_edit_of_the_last(kb, text, fact):
    assert fact in map(str, brief(kb, text).hops)


@pytest.mark.parametrize(
    "text",
    [
        "What does a CEO do?",
        "Who is the CEO of Microsoft?",
        "Who is Microsoft's CEO?",
        "Write a letter to the CEO of Tesla",
        "Write a story where the CEO is a robot",
        "Who pays closing costs, the buyer or the seller?",
        "How do I fix the chair?",
        "Translate into French: our CEO is away",
    ],
)
def test_a_role_at_large_or_of_another_firm_gets_no_facts(kb, text):
    assert not brief(kb, text)


def test_who_has_a_role_is_answered_and_a_vacant_one_is_told(kb):
    assert brief(kb, "Who is our CEO?").answer.text == "Raj Mehta"
    vacant = brief(kb, "Who is our Buyer?")
    assert [str(slot) for slot in vacant.emptied] == ["? — Job title → Buyer"]
    assert CEO in map(str, vacant.hops)
