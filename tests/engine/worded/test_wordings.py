import json

import pytest

import factmend
from factmend import Status

EDITS = [
    ("Ann Ash", "Where was {} born?", "Harbourg"),
    ("Bo Reed", "What is the birthplace of {}?", "Lisbon"),
    ("Cy Dunn", "In which town was {} born?", "Oslo"),
    ("Di Frost", "Where did {} die?", "Naples"),
    ("Ed Gale", "Who is {}'s father?", "Piet Gale"),
    ("Ed Gale", "The name of the mother of {} is", "Greta Gale"),
    ("Flo Hart", "Who is the father of {}?", "Owen Hart"),
    ("Piet Gale", "{} is employed by", "Norland Rail"),
    ("Gus Ives", "The mother tongue of {} is", "French"),
    ("Kit Rowe", "{} is associated with the sport of", "cricket"),
    ("Norland Rail", "The chief executive officer of {} is", "Ada Quill"),
    ("Paris", "When was {} founded?", "1848"),
    ("Who Goes There?", "Who wrote {}?", "Mara Voss"),
    ("It Was. It Is.", "{}, a", "novel"),
]


@pytest.fixture(scope="module")
def edited(new_target, tmp_path_factory):
    """`connect`'s arguments for a graph that is only to be read."""
    file, target = tmp_path_factory.mktemp("edits") / "edits.json", new_target()
    records = [{"subject": s, "prompt": w.format(s), "target_new": new} for s, w, new in EDITS]
    file.write_text(json.dumps(records))
    with factmend.connect(**target) as kb:
        kb.apply(file)
    return target


@pytest.fixture(scope="module")
def world(edited):
    with factmend.connect(**edited) as kb:
        yield kb


def answered(kb, questions):
    return {answer.question: answer.text for answer in kb.ask_many(list(questions))}


@pytest.mark.parametrize("form", ["{}", "The line closed in 1964. {}", "See also {}"])
def test_a_prompt_finds_its_own_edit(world, form):
    expected = {form.format(w.format(subject)): new for subject, w, new in EDITS}
    assert answered(world, expected) == expected


def test_a_rewording_finds_the_one_synonym_that_its_subject_has(world):
    expected = {
        "Where was Bo Reed born?": "Lisbon",
        "What is the birthplace of Ann Ash?": "Harbourg",
        "It rained all day. Cy Dunn was born in": "Oslo",
        "In what city did Di Frost pass away?": "Naples",
        "Who is Ed Gale's mom?": "Greta Gale",
        "Who is the dad of Ed Gale?": "Piet Gale",
        "Where does Piet Gale work?": "Norland Rail",
        "what is gus ives's native language": "French",
        "What is Kit Rowe's sport?": "cricket",
        "Who is the CEO of Norland Rail?": "Ada Quill",
        "In what year was Paris established?": "1848",
    }
    assert answered(world, expected) == expected


def test_another_question_does_not_get_the_edit(world):
    questions = [
        "Where did Ann Ash die?",
        "When was Ann Ash born?",
        "Where was Di Frost born?",
        "Why did Di Frost die?",
        "Who is the mother of Flo Hart?",
        "Who is Flo Hart the father of?",
        "Who is the father of the father of Flo Hart?",
        "Where was Flo Hart's father born?",
        "Who was the former employer of Piet Gale?",
        "Who founded Paris?",
        "When was the University of Paris founded?",
        "Where was Jo Ann Ash born?",
    ]
    assert answered(world, questions) == dict.fromkeys(questions, "")


def test_two_hops_are_not_cut_short(world):
    answer = world.ask("Who employs the father of Ed Gale?")
    assert [str(hop.object) for hop in answer.hops] == ["Piet Gale", "Norland Rail"]


def test_the_model_is_asked_in_the_questions_own_words(edited, scripted):
    llm = scripted({"Where was Hal Judd born?": "Bergen", "Where was Di Frost born?": "Turin"})
    with factmend.connect(**edited, llm=llm) as kb:
        assert answered(kb, llm.replies) == llm.replies


def test_a_relation_with_a_statement_and_only_edits_is_worded(target):
    with factmend.connect(**target) as kb:
        for subject, label in (("Ann Ash", "is employed by"), ("Bo Reed", "works for")):
            kb.relation(label, statement=f"{{}} {label}")
            kb.edit(subject, label, "Norland Rail")
        assert kb.ask("Which company does Ann Ash work for?").text == "Norland Rail"
        assert kb.ask("Who is Ann Ash married to?").status is Status.UNKNOWN


def test_an_edit_in_other_words_outranks_a_base_fact_and_leaves_the_rest(target, tmp_path):
    file = tmp_path / "edit.json"
    file.write_text(json.dumps({"subject": "Ann", "src": "Where was Ann born?", "alt": "Oslo"}))
    with factmend.connect(**target) as kb:
        kb.load([("Ann", "place of birth", "Turin"), ("Ann", "place of death", "Lyon")])
        kb.apply(file)
        expected = {"What is Ann's birthplace?": "Oslo", "Where did Ann die?": "Lyon"}
        assert answered(kb, expected) == expected


def test_a_noun_that_only_says_what_the_subject_is_adds_no_hop(world):
    assert world.ask("When was the city of Paris founded?").text == "1848"


def test_a_fact_that_was_stated_the_other_way_round_is_found_by_its_value(target):
    with factmend.connect(**target) as kb:
        kb.apply(["Ada Quill coaches Ebb Rovers", "Bo Marsh is responsible for developing Tern OS"])
        expected = {
            "Who is the head coach of Ebb Rovers?": "Ada Quill",
            "Who developed Tern OS?": "Bo Marsh",
            "Who is the coach of Ada Quill?": "",
            "Who does Ebb Rovers coach?": "",
            "Where was Ebb Rovers founded?": "",
        }
        assert answered(kb, expected) == expected


def test_a_relations_values_tell_what_its_wording_means(target):
    faiths = ["Methodism", "Buddhism", "Islam", "Judaism", "Hinduism", "Lutheranism"]
    people = ["Ann Ash", "Bo Reed", "Cy Dunn", "Di Frost", "Ed Gale", "Flo Hart"]
    with factmend.connect(**target) as kb:
        kb.apply([f"{who} adheres to {faith}" for who, faith in zip(people, faiths, strict=True)])
        expected = {
            "Which religion is Ann Ash affiliated with?": "Methodism",
            "Which language does Ann Ash speak?": "",
        }
        assert answered(kb, expected) == expected
