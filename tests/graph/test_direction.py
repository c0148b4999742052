"""An edit that seems to be the wrong way round is made, and reported."""

from tests.graph.marks import sqlite_only


def test_only_an_edit_whose_value_has_been_a_subject_alone_is_doubted(kb, held):
    kb.load([("France", "capital", "Paris"), ("Peru", "capital", "Lima"), ("Chad", "rank", 1)])
    rows = [
        ("Chad", "capital", "Abeche"),
        ("Lyon", "capital", "France"),
        ("Peru", "capital", "France"),
        ("Fiji", "capital", "Paris"),
    ]
    (warning,) = kb.apply(rows).report.warnings
    assert "line 2: (Lyon, capital) is a new slot, and (France, capital) stays" in warning
    assert held("Lyon", "capital") == ["France"]


@sqlite_only
def test_a_relation_that_leads_on_from_its_values_is_not_doubted(kb):
    kb.load([("Ann", "reports to", "Bo"), ("Bo", "reports to", "Cy")])
    assert kb.edit("Di", "reports to", "Ann").report.warnings == []


@sqlite_only
def test_a_value_that_the_relation_already_holds_is_not_doubted(kb, monkeypatch):
    monkeypatch.setattr("factmend.graph.direction._WITNESSES", 1)
    kb.load([("Cy", "likes", "Ann"), ("Di", "likes", "Zed"), ("Zed", "likes", "Bo")])
    assert kb.edit("Eve", "likes", "Zed", dry_run=True).report.warnings == []
    assert kb.edit("Eve", "likes", "Di", dry_run=True).report.warnings != []
