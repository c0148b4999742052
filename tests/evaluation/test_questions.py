import json

import pytest

from factmend import FactmendError
from factmend.evaluation.questions import Run, read_2wiki, run_questions
from factmend.evaluation.scoring import calibration_error
from factmend.loaders.questions import read_questions


@pytest.fixture
def facts(tmp_path):
    path = tmp_path / "facts.csv"
    path.write_text("subject,relation,object\nEbb,author,Ann Ash\nEbb,author,Bo\nFlow,author,Cy\n")
    return path


def test_an_answer_is_right_only_with_every_value_and_no_other(facts, target, tmp_path):
    lines = [
        {"question": "Who wrote Ebb?", "answers": ["bo", "Ann Ash"], "kind": "list"},
        {"question": "Who wrote Ebb?", "answer": "Bo"},
        {"question": "How many authors does Ebb have?", "answer": 2},
        {"question": "Who wrote Undertow?", "answers": []},
        {"question": "Who wrote Flow?", "answers": []},
    ]
    file = tmp_path / "questions.json"
    file.write_text(json.dumps(lines))
    result = run_questions(Run(facts, target["target"], auth=target["auth"]), read_questions(file))
    assert [answer["right"] for answer in result.answers] == [True, False, True, True, False]
    assert (result.scores["list"].total, result.wrong.right) == (1, 2)


def test_2wiki_is_read_by_part_and_grouped_by_type(tmp_path):
    data, split = tmp_path / "data.json", tmp_path / "split.json"
    types = ["inference", "bridge_comparison", "compositional"]
    data.write_text(
        json.dumps([{"_id": t, "type": t, "question": "?", "answer": "a"} for t in types])
    )
    split.write_text(json.dumps({"test": types[:2]}))
    assert [q.groups[0] for q in read_2wiki(data, split, None)] == ["chains", "comparisons"]
    with pytest.raises(FactmendError, match="expected 2WikiMultihopQA"):
        read_2wiki(split, None, None)


def test_calibration_error_is_the_gap_between_confidence_and_being_right():
    assert calibration_error([(0.75, True)] * 3 + [(0.75, False)]) == 0
    assert calibration_error([(0.9, False), (0.5, True), (None, True)]) == pytest.approx(0.7)
