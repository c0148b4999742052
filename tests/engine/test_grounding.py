import pytest

from factmend.engine.grounding import Grounding
from factmend.graph.records import Relation

RELATIONS = [Relation(label, label) for label in ("editor", "mentor", "hometown")]


@pytest.mark.parametrize(
    ("question", "proposed", "steps"),
    [
        ("Who is the mentor of X?", ["mentor", "mentor"], ["mentor"]),
        ("Who is the mentor of the mentor of X?", ["mentor", "mentor"], ["mentor", "mentor"]),
        ("Who is the mentor of the editor of X?", ["mentor"], ["editor", "mentor"]),
        ("Who is the mentor of the editor of X?", ["mentor", "editor"], ["editor", "mentor"]),
        ("What is X's editor's hometown?", ["hometown", "editor"], ["editor", "hometown"]),
        ("Who is the editor of the journal X?", ["journal", "editor"], ["editor"]),
        ("Who is the editor of X?", ["book", "editor"], ["editor"]),
        ("Who wrote X?", ["author"], ["author"]),
    ],
)
def test_a_models_steps_are_held_to_the_question(question, proposed, steps):
    assert Grounding(question, proposed, RELATIONS).steps == steps
