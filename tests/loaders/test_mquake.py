import json

import pytest

from factmend.errors import InputError
from factmend.graph.rows import EntityRow, Name, Op, RelationRow, Row
from factmend.loaders import read
from factmend.loaders.mquake import Triple, alias_table, edit_rows, read_cases

BOOK, AUTHOR, HOME = Name("Tidewater", "Q1"), Name("author", "P1"), Name("home", "P2")
ADA, BO = Name("Ada Quill", "Q2"), Name("Bo Reed", "Q3")
NORLAND, SUDLAND = Name("Norland", "Q4"), Name("Sudland", "Q5")
PATH = (Triple(BOOK, AUTHOR, ADA), Triple(ADA, HOME, NORLAND))
NEW_PATH = (Triple(BOOK, AUTHOR, BO), Triple(BO, HOME, SUDLAND))


def make_case(case_id=1, question="Who wrote Tidewater?", bo=("B. Reed",)):
    def parts(path, part):
        return [[getattr(name, part) for name in hop] for hop in path]

    def hop(answer, *aliases):
        return {"question": "?", "cloze": "", "answer": answer.label, "answer_alias": aliases}

    rewrite = {
        "prompt": "{} was written by",
        "relation_id": "P1",
        "target_new": {"str": BO.label, "id": BO.id},
        "target_true": {"str": ADA.label, "id": ADA.id},
        "subject": BOOK.label,
        "question": question,
    }
    return {
        "case_id": case_id,
        "requested_rewrite": [rewrite],
        "questions": ["Where does Tidewater's author live?", "Where?", "And where?"],
        "answer": "Norland",
        "answer_alias": ["the North"],
        "new_answer": "Sudland",
        "new_answer_alias": ["the South"],
        "single_hops": [hop(ADA, "A. Quill"), hop(NORLAND, "the North")],
        "new_single_hops": [hop(BO, *bo), hop(SUDLAND)],
        "orig": {
            "triples": parts(PATH, "id"),
            "triples_labeled": parts(PATH, "label"),
            "new_triples": parts(NEW_PATH, "id"),
            "new_triples_labeled": parts(NEW_PATH, "label"),
            "edit_triples": parts(NEW_PATH[:1], "id"),
        },
    }


def as_json(*cases):
    return "[\n" + ",\n".join(map(json.dumps, cases)) + "\n]"


TWO = as_json(make_case(), make_case(2, "Whose is Tidewater?", bo=("Bo", "B. Reed")))


def test_a_case_has_its_paths_edits_and_answers(save):
    first, second = read_cases(save(TWO, "cases.json"))
    assert (first.id, first.line, second.id, second.line) == (1, 2, 2, 3)
    assert (first.path, first.new_path, first.edits) == (PATH, NEW_PATH, NEW_PATH[:1])
    assert (first.answers, first.new_answers) == (
        ("Norland", "the North"),
        ("Sudland", "the South"),
    )
    assert len(first.questions) == 3


def test_aliases_are_gathered_by_id_across_cases(save):
    assert alias_table(read_cases(save(TWO, "cases.json"))) == {
        "Q2": ("A. Quill",),
        "Q3": ("B. Reed", "Bo"),
        "Q4": ("the North",),
        "Q5": ("the South",),
    }


def test_loading_takes_each_unedited_fact_once(load):
    rows = load(TWO, "cases.json")
    assert [row[:4] for row in rows if isinstance(row, Row)] == [
        (*triple, None) for triple in (*PATH, NEW_PATH[1])
    ]
    assert [row.name for row in rows if not isinstance(row, Row)] == [ADA, NORLAND, BO, SUDLAND]


def test_applying_takes_the_edits_and_lets_nothing_else_through(save):
    file = str(save(TWO, "cases.json"))
    assert list(read(file, edits=True)) == [
        RelationRow(AUTHOR, (), None, "Who wrote {}?", "{} was written by", file, 2),
        EntityRow(BO, ("B. Reed", "Bo"), file, 2),
        Row(BOOK, AUTHOR, BO, Op.SET, file=file, line=2),
    ]


def test_a_given_alias_table_is_used_only_for_the_entities_of_the_edits(save):
    rows = edit_rows(read_cases(save(TWO, "cases.json")), "f", {"Q1": ("TW",), "Q4": ("N",)})
    assert [row[:2] for row in rows if isinstance(row, EntityRow)] == [(BOOK, ("TW",))]


def test_a_question_without_its_subject_is_no_template(load):
    rows = load(as_json(make_case(1, "Who wrote it?"), make_case(2)), "cases.json", edits=True)
    assert rows[0].question == "Who wrote {}?"


def test_an_edit_off_the_new_path_is_labelled_from_its_rewrite(save):
    case = make_case()
    case["orig"]["edit_triples"][0][2] = "Q9"
    case["requested_rewrite"][0]["target_new"] = {"str": "Cy", "id": "Q9"}
    (read_back,) = read_cases(save(as_json(case), "cases.json"))
    assert read_back.edits == (Triple(BOOK, AUTHOR, Name("Cy", "Q9")),)


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda case: case.pop("new_answer"), "new_answer is missing"),
        (lambda case: case.update(case_id=1), "case_id 1 is also on line 2"),
        (lambda case: case.update(case_id="two"), "case_id must be a whole number"),
        (lambda case: case.update(questions="Where?"), "questions must be a list"),
        (lambda case: case.update(orig=[]), "orig must be an object"),
        (lambda case: case["orig"].update(triples=[]), "orig.triples is empty"),
        (lambda case: case["orig"]["triples"][1].pop(), "orig.triples[1] must have 3 items"),
        (lambda case: case["single_hops"].pop(), "single_hops must have 2 items"),
        (lambda case: case["requested_rewrite"][0].update(relation_id="P2"), "another relation"),
    ],
)
def test_a_malformed_case_is_refused_by_line_and_field(save, damage, cause):
    case = make_case(2)
    damage(case)
    with pytest.raises(InputError) as caught:
        list(read_cases(save(as_json(make_case(), case), "cases.json")))
    assert cause in caught.value.cause
    assert caught.value.line == 3


@pytest.mark.parametrize(("edits", "count"), [(False, 3_960), (True, 2_786)])
def test_the_published_file_has_the_known_number_of_facts_and_edits(shared_data, edits, count):
    rows = read(shared_data / "mquake" / "MQuAKE-CF-3k.json", edits=edits)
    assert sum(isinstance(row, Row) for row in rows) == count
