"""New names that are close to known ones are reported, and refused by a strict batch."""

import subprocess
import sys

import pytest

from factmend import FactmendError
from factmend.graph.commits import Suggestion
from tests.graph.marks import sqlite_only

CLOSE = {
    "a slip": {
        "Frnace": "France",
        "Germny": "Germany",
        "Sweeden": "Sweden",
        "Ada Kuill": "Ada Quill",
        "Bortugal": "Portugal",
        "Масква": "Москва",
    },
    "accents, punctuation or 'the'": {
        "Sao Paulo": "São Paulo",
        "The Gambia": "Gambia",
        "mara-voss": "Mara Voss",
        "Lodz": "Łódź",
        "Tromsø Havn": "Tromso Havn",
    },
    "stray marks": {
        "Peru[12]": "Peru",
        "**Chile**": "Chile",
        "BogotÃ¡": "Bogotá",
        "New%20York": "New York",
        "AT&amp;T": "AT&T",
        "Yahoo": "Yahoo!",
        "Oslo": "\u200eOslo",
    },
    "a short form": {"Saint Louis": "St. Louis", "World War 2": "World War II"},
    "a middle initial": {"Bo T. Lind": "Bo Lind", "Cy Marsh": "Cy K. Marsh"},
    "a small word": {
        "Acme, Inc.": "Acme",
        "Globex": "Globex Corporation",
        "Initech Ltd": "Initech GmbH",
        "Dr. Tomas Reyl": "Tomas Reyl",
        "Marks and Spencer": "Marks & Spencer",
    },
    "word order": {"Lund, Eva": "Eva Lund", "Oxford University": "University of Oxford"},
    "a plural": {"Tern Industry": "Tern Industries", "Beatle": "The Beatles"},
    "a qualifier": {"Lyon (city)": "Lyon"},
    "an acronym": {
        "WHO": "World Health Organization",
        "U.S.A.": "United States of America",
        "North Atlantic Treaty Organization": "NATO",
        "United Kingdom": "UK",
    },
}
APART = {
    "Person 13": "Person 12",
    "INC-2042": "INC-2041",
    "Mark 15": "Mark 1.5",
    "Henry Ford III": "Henry Ford II",
    "Iraq": "Iran",
    "Jo B. Reed": "Jo A. Reed",
    "Louis 6": "Louis VII",
    "C++": "C",
    "Building B": "Building A",
    "Erica Smith": "Eric Smith",
    "Paris (Texas)": "Paris (Ontario)",
    "Route 2 1": "Route 1 2",
    "Big Old Barn": "Bob",
    "大阪府": "大阪市",
}
CLOSE_RELATIONS = {
    "an acronym": {"CEO": "chief executive officer", "gross domestic product": "gdp"},
    "a small word": {
        "hasCapital": "capital",
        "is member of": "member",
        "born": "born in",
        "new_owner_name": "owner",
    },
    "a prefix": {"schema:homePort": "home port"},
    "stray marks": {"tonnage[1]": "tonnage"},
    "word order": {"birth date": "date of birth"},
    "a plural": {"languages": "language", "subsidiary": "subsidiaries"},
    "a slip": {"populaton": "population"},
    "a synonym": {"works for": "employer", "directed by": "director", "wife": "spouse"},
    "accents or punctuation": {"resume": "résumé"},
}
APART_RELATIONS = {
    "employee": "employer",
    "founded": "founder",
    "born on": "born in",
    "place of death": "place of birth",
    "address 2": "address 1",
    "deputy mayor": "mayor",
}


def told(report):
    return {(found.name, found.known, found.difference) for found in report.suggestions}


def listed(kinds):
    return {(new, known, how) for how, pairs in kinds.items() for new, known in pairs.items()}


def test_each_kind_of_close_name_gets_its_suggestion_and_other_names_none(kb):
    pairs = [*((new, known) for new, known, _ in listed(CLOSE)), *APART.items()]
    kb.load([(known, "rank", 1) for _, known in pairs])
    assert told(kb.apply([(new, "rank", 2) for new, _ in pairs]).report) == listed(CLOSE)


@sqlite_only
@pytest.mark.parametrize("is_close", [True, False])
def test_close_relations_get_their_suggestions_and_other_relations_none(kb, is_close):
    expected = listed(CLOSE_RELATIONS) if is_close else set()
    pairs = [(new, known) for new, known, _ in expected] or APART_RELATIONS.items()
    kb.load([("A", known, 1) for _, known in pairs])
    assert told(kb.apply([("A", new, 2) for new, _ in pairs]).report) == expected


def test_a_suggestion_has_its_place_in_a_dry_run_and_stays_in_the_log(kb, table):
    kb.load([("France", "capital", "Paris")])
    path = table("fix.csv", "France,motto,Ahoy", "Frnace,capital,Lyon")
    found = [Suggestion("entity", "Frnace", "France", "name:france", "a slip", str(path), 3)]
    assert kb.apply(path, dry_run=True).report.suggestions == found
    assert "did you mean 'France' for 'Frnace'?" in str(kb.apply(path))
    assert kb.log()[0].report.suggestions == found


def test_a_strict_batch_is_refused_whole_and_names_every_close_name(kb):
    head = kb.load([("France", "capital", "Paris"), ("France", "population", 1)]).id
    rows = [("Peru", "capital", "Lima"), ("Frnace", "capital", "Lyon"), ("Peru", "populaton", 2)]
    with pytest.raises(FactmendError, match=r"line 2: .*'Frnace'.*'France'.* line 3: .*'popul"):
        kb.apply(rows, strict=True)
    assert kb.head == head
    assert kb.apply(rows[:1], strict=True).report.new_entities == 2


@sqlite_only
def test_objects_aliases_retractions_and_lifts_are_examined_too(kb):
    kb.load([("Ann", "home", "France"), ("Norland", "home", "Sweden")])
    kb.alias("Norland", "Nordia")
    rows = [
        ("Bo", "home", "Frnace"),
        ("Nordai", "home", "France"),
        {"subject": "Ann", "relation": "home", "object": "Farnce", "op": "retract"},
        {"subject": "Sweeden", "relation": "home", "op": "lift"},
    ]
    found = [(s.line, s.known) for s in kb.apply(rows).report.suggestions]
    assert found == [(1, "France"), (2, "Norland"), (3, "France"), (4, "Sweden")]


@sqlite_only
def test_a_new_id_is_questioned_in_an_edit_and_not_in_a_load(kb):
    def row(label, id):
        return {"subject": label, "subject_id": id, "relation": "rank", "object": 1}

    kb.load([row("France", "FR")])
    rows = [row("France", "Q142"), row("", "fr"), row("Frnace", "Q9")]
    assert told(kb.apply(rows, dry_run=True).report) == {
        ("France", "France", "the same name"),
        ("fr", "France", "its id"),
    }
    assert told(kb.load(rows).report) == set()


@sqlite_only
@pytest.mark.parametrize("name", ["e7", "ex:e7", "<http://example.org/e7>"])
def test_an_id_with_another_prefix_or_none_gets_its_suggestion(kb, name):
    ids = {"subject_id": "http://example.org/e7", "relation_id": "http://example.org/p/rank"}
    kb.load([{"subject": "Ada", "object": 1, **ids}, {**ids, "relation_id": "P9", "object": 2}])
    assert told(kb.apply([(name, "rank", 2), ("Ada", "wdt:P9", 3)]).report) == {
        (name, "Ada", "its id"),
        ("wdt:P9", "P9", "its id"),
    }


@sqlite_only
def test_an_id_that_a_spreadsheet_made_a_decimal_gets_its_suggestion(kb):
    kb.load([{"subject": "Ada", "subject_id": "1001", "relation": "rank", "object": 1}])
    assert told(kb.edit("1001.0", "rank", 2).report) == {("1001.0", "Ada", "its id")}


@sqlite_only
def test_only_names_of_this_version_are_suggested(kb):
    kb.edit("Ann", "rank", 1)
    kb.revert(kb.load([("France", "rank", 1)]))
    kb.branch("draft").edit("Sweden", "rank", 1)
    assert told(kb.apply([("Frnace", "rank", 2), ("Sweeden", "rank", 2)]).report) == set()


def test_in_a_large_graph_an_acronym_is_sought_among_the_relations_values(kb, monkeypatch):
    monkeypatch.setattr("factmend.graph.suggesting.FEW_ENTITIES", 3)
    monkeypatch.setattr("factmend.graph.suggesting.SAMPLED_SLOTS", 2)
    homes = ["Chad", "Cuba", "Fiji", "United States of America"]
    kb.load([*((f"P{n}", "home", home) for n, home in enumerate(homes)), ("AQ", "kind", "Code")])
    report = kb.apply([("P0", "home", "USA"), ("Ada Quill", "home", "Chad")]).report
    assert told(report) == {("USA", homes[-1], "an acronym")}


@sqlite_only
@pytest.mark.parametrize("is_spilled", [False, True])
def test_a_large_batch_counts_what_it_did_not_examine_and_a_strict_one_examines_all(
    kb, monkeypatch, request, is_spilled
):
    monkeypatch.setattr("factmend.graph.suggesting.EXAMINED_IN_A_LOAD", 5)
    if is_spilled:
        request.getfixturevalue("small_pages")
    rows = [*((f"Town {n}", "rank", n) for n in range(20)), ("Frnace", "rank", 1)]
    assert kb.load(rows, dry_run=True).report.unexamined == 0
    kb.load([("France", "rank", 1)])
    report = kb.load(rows, dry_run=True).report
    assert (report.suggestions, report.unexamined) == ([], 16)
    with pytest.raises(FactmendError, match="line 21"):
        kb.load(rows, strict=True)


def test_a_suggestion_loads_no_model_and_no_vector_index(tmp_path):
    program = """
import sys, factmend
kb = factmend.connect(sys.argv[1])
kb.load([("France", "capital", "Paris")])
print(len(kb.edit("Frnace", "capitol", "Lyon").report.suggestions))
print({"torch", "faiss", "transformers"} & set(sys.modules))
"""
    command = [sys.executable, "-c", program, tmp_path / "facts.db"]
    assert subprocess.check_output(command, text=True, timeout=60).split() == ["2", "set()"]
