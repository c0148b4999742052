"""Targets that are refused before anything is opened."""

import pytest

import factmend
from factmend import FactmendError


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ({"target": ""}, "a file's path"),
        ({"target": None}, "a file's path"),
        ({"target": ":memory:"}, "a file's path"),
        ({"target": "~no-such-user/facts.db"}, "home (folder|directory)"),
        ({"target": "localhost:7687"}, "neo4j://host:7687"),
        ({"target": "neo4j:hunter22@localhost:7687"}, "neo4j://host:7687"),
        ({"target": "http://neo4j:hunter22@localhost:7474"}, "the schemes are"),
        ({"target": "neo4j://neo4j:hunter22@localhost"}, "NEO4J_PASSWORD"),
        ({"target": "neo4j://neo4j:hunter22"}, "no valid port"),
        ({"target": "neo4j://localhost/movies"}, "`database`"),
        ({"target": "neo4j://localhost", "auth": "hunter22"}, "pair of strings"),
        ({"target": "facts.db", "database": "movies"}, "choose a `graph`"),
        ({"target": "facts.db", "graph": ""}, "graph's name"),
    ],
)
def test_a_bad_target_says_what_to_do_and_shows_no_password(given, cause):
    with pytest.raises(FactmendError, match=cause) as refusal:
        factmend.connect(**given)
    assert "hunter22" not in str(refusal.value)
