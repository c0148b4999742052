import pytest

from factmend.graph.records import Relation
from factmend.retrieval.encoder import shared_encoder
from factmend.retrieval.relations import RelationMatcher

LABELS = ["reports_to", "ownedBy", "father", "chief executive officer", "date of birth"]
RELATIONS = [Relation(label, label) for label in LABELS] + [Relation("m", "member", ("staff",))]


@pytest.mark.parametrize(
    ("words", "label"),
    [
        ("reports to", "reports_to"),
        ("owner", "ownedBy"),
        ("staff", "member"),
        ("ceo", "chief executive officer"),
        ("birth date", "date of birth"),
        ("mother", None),
        ("date of death", None),
        ("chief financial officer", None),
        ("owns", None),
    ],
)
def test_words_match_the_relation_that_they_mean_and_no_neighbour(words, label):
    match = RelationMatcher(shared_encoder()).match(words, frozenset(), RELATIONS)
    assert (match.relation and match.relation.label) == label
