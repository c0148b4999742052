import json
import random

import pytest

from factmend import Answer, Reply
from factmend.evaluation.edits import Run, read_file, run_edits
from factmend.evaluation.other_questions import other_questions


def zsre(subject, wording, new, reworded):
    return {
        "subject": subject,
        "src": wording.format(subject),
        "alt": new,
        "answers": [f"old {new}"],
        "rephrase": reworded.format(subject),
        "loc": "nq question: who painted the night watch",
    }


CASES = [
    zsre("Ann Ash", "Where was {} born?", "Oslo", "What is the birthplace of {}?"),
    zsre("Bo Reed", "What is the birthplace of {}?", "Lisbon", "Where was {} born?"),
    zsre("Cy Dunn", "Who employs {}?", "Norland Rail", "Which company does {} work for?"),
]


@pytest.fixture
def data(tmp_path):
    def data(*records):
        (file := tmp_path / "cases.json").write_text(json.dumps(records))
        return file

    return data


class Eager:
    """It gives the subject's edit to any question that names the subject."""

    def prepare(self, snapshot, llm):
        self.edits = snapshot.edits()

    def answer(self, items):
        said = ([e for e in self.edits if str(e.subject) in item.question] for item in items)
        return [
            Answer.to(item, str(found[0].object) if found else str(len(self.edits)), found)
            for item, found in zip(items, said, strict=True)
        ]


class Silent:
    def generate(self, prompts):
        return [Reply("unknown") for _ in prompts]


def counts(result):
    return {name: (score.right, score.total) for name, score in result.scores.items()}


def test_the_command_scores_a_file_and_leaves_nothing_behind(command, data, tmp_path):
    file = data(*CASES)
    status, out, _ = command("bench", "edits", "--data", file, "--json")
    scores = json.loads(out)["scores"]
    assert status == 0
    assert {name: (s["right"], s["total"]) for name, s in scores.items()} == {
        "efficacy": (3, 3),
        "paraphrase": (3, 3),
        "locality": (3, 3),
        "other_question": (4, 4),
    }
    assert list(tmp_path.iterdir()) == [file]
    out = command("bench", "edits", "--data", file, "--limit", "1")[1]
    assert "100.0% (20.7% to 100.0%, 1/1)" in out


def test_a_method_that_goes_by_the_subject_alone_fails_the_other_questions(data, target):
    run = Run(data(*CASES), target["target"], method=Eager(), auth=target["auth"])
    result = run_edits(run)
    assert counts(result)["paraphrase"] == counts(result)["locality"] == (3, 3)
    assert counts(result)["other_question"] == (0, 4)
    assert {miss["measure"] for miss in result.misses} == {"other_question"}


def test_with_an_llm_locality_is_that_the_answer_is_unchanged(data):
    assert counts(run_edits(Run(data(*CASES), llm=Silent(), method=Eager())))["locality"] == (0, 3)


def test_a_case_that_a_later_one_overrides_is_counted_apart(data):
    file = data(*CASES, CASES[0] | {"alt": "Turin"}, CASES[1] | {"alt": ""})
    result = run_edits(Run(file, method=Eager()))
    assert counts(result)["efficacy"] == (3, 3)
    assert list(result.left_out.values()) == [1, 1]


def test_other_questions_avoid_what_the_file_shows_to_be_the_same_relation(data):
    cases = read_file(data(*CASES))
    assert other_questions(cases, cases, random.Random(0))[:2] == [
        ("Who employs Ann Ash?",),
        ("Who employs Bo Reed?",),
    ]


@pytest.mark.parametrize(
    ("records", "more", "cause"),
    [
        ([{"subject": "a", "relation": "b", "object": "c"}], (), "expected cases of CounterFact"),
        ([], (), "expected cases of CounterFact"),
        ([CASES[0] | {"alt": ""}], (), "no new answer"),
        (CASES, ("--limit", "0"), "at least 1"),
    ],
)
def test_what_cannot_be_scored_gets_a_message(command, data, records, more, cause):
    status, _, errors = command("bench", "edits", "--data", data(*records), *more)
    assert status != 0
    assert cause in " ".join(errors.split())
