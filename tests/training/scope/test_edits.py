import random
from itertools import product

import numpy as np
import pytest

import factmend
from factmend.graph.history import History
from factmend.graph.opening import open_store
from factmend.loaders.scopes import Scope
from factmend.retrieval.scope import RADIUS
from factmend.training.scope import trial
from factmend.training.scope.batches import Families
from factmend.training.scope.detector import split
from factmend.training.scope.edits import GAP, Edit, Neighbours
from factmend.training.scope.from_file import file_edits
from factmend.training.scope.from_graph import graph_edits

# Each ship's escort is the next one, so every subject is an object too.
FLEET = [
    Edit(f"Ship {n}", word, object, f"The {word} of {GAP} is {object}", (f"{GAP}'s {word}?",))
    for n in range(60)
    for word, object in [("escort", f"Ship {n + 1}"), ("flag" if n % 2 else "port", "Norland")]
]


def test_a_files_subjects_objects_and_relations_are_worked_out():
    names = {"Isle of Ebb": "Bo", "The Reach": "The Elder", "Norland": "Ada Quill", "elm row": "Al"}
    forms = [
        ("The mayor of the {} council is {}", "Who is the mayor of the {} council?"),
        ("The firm that built {} is {}", "Which firm was {} built by?"),
        ("{}'s patron is {}", "Who is {}'s patron?"),
    ]
    scopes = [
        Scope(s.format(*pair), (q.format(*pair),)) for s, q in forms for pair in names.items()
    ]
    edits = file_edits([*scopes, scopes[0]])
    assert [(edit.sentence, *edit.questions) for edit in edits] == [(s, *q) for s, q in scopes]
    assert [(edit.subject, edit.object) for edit in edits] == [*names.items()] * 3
    assert len({edit.relation for edit in edits}) == 3


def test_a_graph_gives_its_edits_alone_in_their_relations_words(tmp_path):
    with factmend.connect(db := str(tmp_path / "facts.db")) as kb:
        kb.load([("Elm", "owner", "Al")])
        kb.relation("owner", question="Who holds {}?", statement="{} belongs to", aliases=["boss"])
        kb.edit("Oak", "owner", "Bo")
    store = open_store(db, "default", None, None)
    (edit,) = graph_edits(History(store).head())
    store.close()
    assert edit.sentence == "Oak belongs to Bo"
    assert {"Who holds Oak?", "What is the boss of Oak?"} <= set(edit.questions)


def test_no_batch_asks_about_a_subject_that_is_held_out():
    parts = split(FLEET, rng := random.Random(0))
    tuning, testing = ({edit.slot[0] for edit in part} for part in (parts.tuning, parts.testing))
    families = Families(parts.training, tuning | testing, rng)
    seen = {edit.slot[0] for _ in range(1000) for edit in families.draw()}
    assert (len(tuning), len(testing), tuning & testing) == (4, 8, set())
    assert len(seen) >= 48
    assert not seen & (tuning | testing)


def test_a_probe_has_an_answer_just_when_the_bank_holds_one():
    parts = split(FLEET, rng := random.Random(0))
    probes = trial.probes(FLEET, parts.bank, Neighbours(FLEET, rng), rng)
    assert len({probe.kind for probe in probes}) == 4
    for probe, (at, edit) in product(probes, enumerate(parts.bank)):
        assert (at in probe.answers) == (probe.question in edit.questions)


class OnALine:
    """A question is its own place. Stage two likes only the edit "b"."""

    def vectors(self, questions):
        return np.array([[float(question)] for question in questions], np.float32)

    def confirm(self, pairs):
        return [0.9 if sentence == "b" else 0.1 for sentence, _ in pairs]


def test_scores_count_each_kept_edit_and_then_each_chosen_one():
    bank = np.array([[0], [1], [10], [20], [21]], np.float32)
    asked = [
        trial.Probe(place, kind, frozenset(answers))
        for place, kind, answers in [
            ("0.4", trial.ANSWERED, [1]),
            ("10", trial.ANSWERED, [2]),
            ("12", trial.ANSWERED, [2]),
            ("10.5", trial.OTHER_RELATION, []),
            ("20.5", trial.OTHER_SUBJECT, []),
        ]
    ]
    one, both = trial.scores(OnALine(), "abcde", bank, asked)
    assert one == trial.Score(2 / 6, 2 / 3, {"other relation": 1, "other subject": 1})
    assert both == trial.Score(2 / 3, 2 / 3, {"other relation": 1, "other subject": 0})


def test_the_radius_is_put_between_answers_and_near_misses():
    asked = [
        trial.Probe("0.3", trial.ANSWERED, frozenset([0])),
        trial.Probe("0.5", "", frozenset()),
    ]
    bank = np.zeros((1, 1), np.float32)
    assert trial.best_radius(OnALine(), bank, asked * 50) == pytest.approx(0.24, abs=0.01)
    assert trial.best_radius(OnALine(), bank, asked) == RADIUS
