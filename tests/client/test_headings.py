"""Writing and reading a relation by its name without the remark in brackets."""

import pytest

import factmend

HEADINGS = ["Payment terms (days)", "Weight [kg]", "Price (£)", "Price ($)"]


@pytest.fixture
def sheet(target):
    with factmend.connect(**target) as kb:
        kb.load([("Acme", heading, at) for at, heading in enumerate(HEADINGS)])
        yield kb


@pytest.mark.parametrize(("plain", "label"), [("payment terms", 0), ("weight", 1)])
def test_an_edit_goes_to_the_only_relation_with_that_plain_name(sheet, plain, label):
    report = sheet.edit("Acme", plain, 60, strict=True).report
    assert not report.new_relations
    assert f"taken to mean {HEADINGS[label]!r}" in report.warnings[0]
    for name in (plain, HEADINGS[label]):
        assert [str(fact.object) for fact in sheet.get("Acme", name)] == ["60"]


def test_a_plain_name_of_two_is_refused_in_an_edit_and_read_as_both(sheet):
    with pytest.raises(factmend.FactmendError, match=r"'Price \(\$\)' or 'Price \(£\)'"):
        sheet.edit("Acme", "price", 9)
    assert len(sheet.get("Acme", "price")) == 2


def test_another_unit_is_another_relation(sheet):
    for label in ("Price (€)", "Weight [lb]", "Payment terms (weeks)"):
        assert list(sheet.edit("Acme", label, 9, strict=True).report.new_relations) == [label]


def test_a_load_never_guesses_but_suggests(sheet):
    with pytest.raises(factmend.FactmendError, match=r"'Weight \[kg\]'.*a qualifier"):
        sheet.load([("Bolt", "weight", 2)], strict=True)
    assert list(sheet.load([("Bolt", "weight", 2)]).report.new_relations) == ["weight"]
    sheet.edit("Acme", "weight", 7)
    assert [str(fact.object) for fact in sheet.get("Acme", "Weight [kg]")] == ["1"]


def test_a_remark_added_to_a_known_name_is_suggested(sheet):
    sheet.load([("Acme", "Height", 2)])
    (found,) = sheet.edit("Acme", "Height (m)", 3).report.suggestions
    assert (found.known, found.difference) == ("Height", "a qualifier")


def test_a_batch_that_writes_both_names_means_two_relations(sheet):
    report = sheet.apply([("Acme", "Weight", 5), ("Acme", "Weight [kg]", 6)]).report
    assert (list(report.new_relations), len(report.suggestions)) == (["Weight"], 1)
