import json

import pytest

import factmend
from factmend.graph.rows import Name, Notice, Op, RelationRow
from factmend.loaders.wordings import label_of, template_of


def counterfact(subject="Ann Ash", prompt="The mother tongue of {} is", new=("Norse", "Q1")):
    return {
        "case_id": 0,
        "requested_rewrite": {
            "prompt": prompt,
            "relation_id": "P103",
            "target_new": {"str": new[0], "id": new[1]},
            "target_true": {"str": "Tidal", "id": "Q2"},
            "subject": subject,
        },
        "paraphrase_prompts": [f"It rained. {subject} SECRET"],
        "neighborhood_prompts": ["SECRET speaks"],
    }


KNOWEDIT = {
    "subject": "Ann Ash",
    "prompt": "The name of the mother tongue of Ann Ash is",
    "target_new": "Norse",
    "ground_truth": [["Tidal", "Old Tidal"]],
    "rephrase": "Ann Ash SECRET",
    "portability": {"Reasoning": [{"prompt": "SECRET", "ground_truth": [["x"]]}]},
    "locality": {"Relation_Specificity": [{"prompt": "SECRET", "ground_truth": [["y"]]}]},
}
ZSRE = {
    "subject": "Ann Ash",
    "src": "What is Ann Ash's mother tongue?",
    "pred": "Gull",
    "rephrase": "SECRET of Ann Ash?",
    "alt": "Norse",
    "answers": ["Tidal"],
    "loc": "nq question: SECRET",
    "loc_ans": "SECRET",
}
SHAPES = pytest.mark.parametrize("record", [counterfact(), KNOWEDIT, ZSRE])


def lines(*records):
    return "".join(json.dumps(record) + "\n" for record in records)


@SHAPES
@pytest.mark.parametrize("write", [lines, lambda record: json.dumps([record], indent=2)])
def test_edits_are_the_new_targets_and_facts_the_true_ones(facts, record, write):
    for edits, value, op in ((True, "Norse", Op.SET), (False, "Tidal", None)):
        [row] = facts(write(record), "cases.json", edits)
        assert [name.label for name in row[:3]] == ["Ann Ash", "mother tongue", value]
        assert row[3] is op


@SHAPES
def test_prompts_for_scoring_reach_no_row(load, record):
    assert "SECRET" not in repr(load(lines(record), "cases.jsonl", True))


def test_a_relation_id_gathers_its_wordings(load):
    prompts = ("{}, a native", "The mother tongue of {} is", "Which tongue is {}'s {{own}}?")
    records = [counterfact(f"Ann {at}", prompt) for at, prompt in enumerate(prompts)]
    [row] = [r for r in load(lines(*records), "c.jsonl", True) if isinstance(r, RelationRow)]
    assert row.name == Name("mother tongue", "P103")
    assert row.aliases == (*prompts[:2], "Which tongue is {}'s {own}?")
    assert (row.statement, row.question) == (prompts[1], row.aliases[2])


@pytest.mark.parametrize(
    ("prompt", "subject", "expected"),
    [
        ("Who wrote Who?", "Who", ("Who wrote {}?", "Who")),
        ("Where is the Isle of Man?", "isle of man", ("Where is the {}?", "Isle of Man")),
        ("Where was Zoë Adler born?", "Zoe Adler", ("Where was {} born?", "Zoë Adler")),
        ("Where was Adler born?", "Zoe Adler", ("Where was {} born?", "Adler")),
        ("Where was Zoe Adler born?", "Zoe Adler Korn", ("Where was {} born?", "Zoe Adler")),
        ("Who directed Ebb?", "Ebb (film)", ("Who directed {}?", "Ebb")),
        ("Who owns Art and Artem?", "Art", ("Who owns {} and Artem?", "Art")),
        ("The {x} or {} of C++ is", "C++", ("The {x} or { } of {} is", "C++")),
        ("The capital of {} is", "Norland", ("The capital of {} is", "Norland")),
        ("诺兰的首都是", "诺兰", ("{}的首都是", "诺兰")),
        ("Who leads the country?", "Norland", None),
    ],
)
def test_the_subject_is_found_in_its_prompt(prompt, subject, expected):
    assert template_of(prompt, subject) == expected


@pytest.mark.parametrize(
    ("template", "label"),
    [
        ("The place of birth of {} is", "place of birth"),
        ("Who was the architect of the {}?", "architect"),
        ("{}'s record label is", "record label"),
        ("{} was born in", "was born in"),
        ("Where was {} born?", "Where was {} born?"),
        ("The city that is twin of {} is", "The city that is twin of {} is"),
    ],
)
def test_a_label_is_the_wordings_noun_if_it_has_one(template, label):
    assert label_of(template) == label


def test_cases_that_give_no_edit_are_named(load):
    records = (ZSRE, ZSRE | {"alt": ""}, ZSRE | {"src": "Who is it?"})
    rows = load(lines(*records), "z.jsonl", True)
    notices = [row.text for row in rows if isinstance(row, Notice)]
    assert "1 with no new answer, on line 2" in notices[0]
    assert "does not name its subject, on line 3" in notices[1]
    assert [row.line for row in rows if hasattr(row, "op")] == [1]


@pytest.mark.parametrize(
    ("record", "edits", "cause"),
    [
        ({"prompt": "Ann is", "target_new": "x"}, True, "subject is missing"),
        (ZSRE | {"src": {"a": 1}}, True, "src must be a string"),
        (ZSRE | {"alt": {"id": "Q1"}}, True, "alt.str is missing"),
        ({"requested_rewrite": "Ann"}, True, "requested_rewrite must be an object"),
        ({"requested_rewrite": []}, True, "requested_rewrite is empty"),
        (ZSRE | {"answers": []}, False, "use apply"),
    ],
)
def test_a_bad_case_is_refused_with_its_field(refusal, record, edits, cause):
    assert cause in str(refusal(lines(record), "cases.jsonl", edits))


@pytest.fixture
def kb(target):
    with factmend.connect(**target) as kb:
        yield kb


def values(kb, subject, relation):
    return [str(fact.object) for fact in kb.get(subject, relation)]


def test_an_edit_meets_the_graphs_own_relation_by_id_or_by_noun(kb, save):
    spoken = {"subject": "Ann Ash", "relation": "speaks", "relation_id": "P103", "object": "Tidal"}
    kb.load([spoken, ("Norland", "capital", "Harbourg")])
    capital = {"subject": "Norland", "prompt": "The capital of Norland is", "target_new": "Ebb"}
    kb.apply(save(lines(counterfact(), capital), "edits.jsonl"))
    assert values(kb, "Ann Ash", "speaks") == ["Norse"]
    assert values(kb, "Norland", "capital") == ["Ebb"]
    assert len(list(kb.facts())) == 2


def test_a_slot_that_is_edited_twice_needs_a_winner(kb, save):
    again = counterfact(prompt="{} natively speaks", new=("Gull", "Q3"))
    file = save(lines(counterfact(), counterfact(), again), "edits.jsonl")
    with pytest.raises(factmend.FactmendError, match="contradicts line 1"):
        kb.apply(file)
    kb.apply(file, wins="last")
    assert values(kb, "Ann Ash", "P103") == ["Gull"]


def test_a_subject_named_like_two_targets_is_neither(kb, save):
    namesakes = [counterfact(f"Ann {id}", new=("Georgia", id)) for id in ("Q7", "Q8")]
    file = save(lines(*namesakes, counterfact("Georgia")), "edits.jsonl")
    kb.load(file, name="true")
    kb.apply(file)
    assert values(kb, "Georgia", "P103") == ["Norse"]
