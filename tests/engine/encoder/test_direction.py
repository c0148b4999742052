import pytest

import factmend

FACTS = [
    ("Ann Ash", "REPORTS_TO", "Bo Reed"),
    ("Bo Reed", "REPORTS_TO", "Cy Dunn"),
    ("Di Frost", "REPORTS_TO", "Ann Ash"),
    ("Ann Ash", "WORKS_AT", "Gull House"),
    ("Bo Reed", "WORKS_AT", "Norland Rail"),
    ("Cy Dunn", "WORKS_AT", "Petrel Press"),
    ("Di Frost", "WORKS_AT", "Ebb Mill"),
    ("Norland Rail", "BASED_IN", "Harbourg"),
    ("Gull House", "BASED_IN", "Saltby"),
    ("Harbourg", "LOCATED_IN", "Norland"),
    ("Saltby", "LOCATED_IN", "Westmark"),
]


@pytest.fixture(scope="module")
def team(tmp_path_factory):
    with factmend.connect(tmp_path_factory.mktemp("team") / "facts.db") as kb:
        kb.load(FACTS)
        yield kb


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        ("Which company does the person that Ann Ash reports to work at?", "Norland Rail"),
        ("Which company does the person to whom Ann Ash reports work at?", "Norland Rail"),
        ("Which company does the person who reports to Ann Ash work at?", "Ebb Mill"),
        ("Who is reporting to Bo Reed?", "Ann Ash"),
        ("Bo Reed reports to whom?", "Cy Dunn"),
    ],
)
def test_grammar_tells_which_way_a_relations_own_verb_runs(team, question, expected):
    assert team.ask(question).values == [expected]
