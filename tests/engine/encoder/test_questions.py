"""The shipped planner, with no LLM, as a user meets it."""

import pytest

import factmend
from factmend.graph.batch import Options
from factmend.graph.rows import EntityRow, Name

ANSWERS = {
    "Who is Sam Okafor's boss?": ["Priya Nair"],
    "Who reports to Priya Nair?": ["Sam Okafor"],
    "Which services does Priya Nair's team own?": ["billing-api", "ledger"],
    "Who is on the team that owns indexer?": ["Lena Berg", "Omar Haddad"],
    "Which services are written in Go?": ["billing-api", "indexer"],
    "Who is Sam Okafor's manager's manager's manager's manager?": ["Zoë Adler"],
    "What is the capital of the place where the director of Tidewater was born?": ["Harbourg"],
    "How many services does Payments own?": ["2"],
    "Does Payments own ledger?": ["yes"],
    "Is Lena Berg the manager of Sam Okafor?": ["no"],
    "Are Priya Nair and Sam Okafor on the same team?": ["yes"],
    "Which team has the bigger budget, Payments or Search?": ["Search"],
    "Which film's director was born first, Tidewater or It Ends at Noon?": ["It Ends at Noon"],
    "Who is younger, Idris Penhale or Mara Voss?": ["Mara Voss"],
    "Was Mara Voss born before Idris Penhale?": ["no"],
    "Who is Mara Voss's paternal grandmother?": ["Greta Voss"],
    "The capital of Norland is": ["Harbourg"],
}
NAMES = {
    "who does ZOE ADLER report to": ["Kit Rowe"],
    "Who directed “Tidewater”?": ["Mara Voss"],
    "who directed it ends at noon?": ["Idris Penhale"],
    "When was Idris Penhlae born?": ["1960-03-03"],
    "Who directed Mercury?": ["Mara Voss"],
    "Who directed the 2021 film Ebb?": ["Idris Penhale"],
    "Who directed Tidewater (film)?": ["Mara Voss"],
}
UNANSWERABLE = [
    "What is the capital of Austria?",
    "Who is the mayor of Paris Springs?",
    "Who is the mother of Mara Voss?",
    "Who is the CFO of Norland Rail?",
    "Who is the deputy mayor of Paris?",
    "When did Mara Voss die?",
    "Where did the director of Tidewater die?",
    "Who is the director of Tidewater married to?",
    "Which services does Payments not own?",
    "Write me a poem about the sea.",
    "?",
    "Norland " * 200,
]


@pytest.mark.parametrize(("question", "values"), [*ANSWERS.items(), *NAMES.items()])
def test_a_question_is_answered_from_the_graph(world, question, values):
    answer = world.ask(question)
    assert (sorted(answer.values), answer.status) == (values, "answered")
    assert 0 < answer.confidence <= 1


@pytest.mark.parametrize("question", UNANSWERABLE, ids=lambda text: text[:40])
def test_what_the_graph_cannot_answer_is_unknown(world, question):
    answer = world.ask(question)
    assert (answer.status, answer.values, answer.confidence) == ("unknown", [], 0)


def test_an_unknown_answer_has_the_hops_found_and_the_one_missing(world):
    answer = world.ask("Who is the mother of the director of Tidewater?")
    assert [str(hop.object) for hop in answer.hops] == ["Mara Voss"]
    assert [str(hop) for hop in answer.missing] == ["Mara Voss — mother → ?"]


def test_namesakes_that_the_question_does_not_tell_apart_are_each_listed(world):
    answer = world.ask("Who directed Ebb?")
    assert answer.status == "ambiguous"
    assert answer.text == "Mara Voss (for Ebb (1999 film)) or Idris Penhale (for Ebb (2021 film))"


def test_a_batch_answers_as_its_questions_do_alone(world):
    questions = [*ANSWERS, *NAMES, *UNANSWERABLE]
    together, alone = world.ask_many(questions), map(world.ask, questions)
    assert [(a.text, a.hops) for a in together] == [(a.text, a.hops) for a in alone]


def test_a_relation_added_a_second_ago_works(target):
    with factmend.connect(**target) as kb:
        assert kb.ask("Who tunes the Steinway?").status == "unknown"
        kb.edit("Steinway", "tunedBy", "Ada Quill")
        assert kb.ask("Who tunes the Steinway?").text == "Ada Quill"
        kb.relation("xq7", aliases=["insurer"])
        kb.edit("Steinway", "xq7", "Anchor Mutual")
        assert kb.ask("Who is the insurer of the Steinway?").text == "Anchor Mutual"


def test_the_model_fills_a_gap_in_the_questions_own_words(target, scripted):
    llm = scripted({"What is the capital of Japan?": "Tokyo", "What is the author of Ebb?": "Bo"})
    with factmend.connect(**target, llm=llm) as kb:
        kb.edit("Bo", "country of birth", "Japan")
        answer = kb.ask("What is the capital of the country where the author of Ebb was born?")
    assert answer.text == "Tokyo"
    assert [hop.origin for hop in answer.hops] == ["model", "edit", "model"]


@pytest.mark.parametrize(
    ("question", "first"),
    [
        ("Where was the person who founded Ebb born?", "What is the person who founded Ebb?"),
        (
            "Who is the dean of the college where Ann Ash studied?",
            "What is the college where Ann Ash studied?",
        ),
    ],
)
def test_a_clause_is_asked_with_the_words_that_open_it(target, scripted, question, first):
    llm = scripted({})
    with factmend.connect(**target, llm=llm) as kb:
        kb.ask(question)
    assert llm.batches == [[first]]


def test_the_models_name_for_a_thing_finds_its_edit_and_no_other_name_does(target, scripted):
    llm = scripted({"Where was Ann Ash born?": "the U.S.", "Where was Bo Reed born?": "US Lecce"})
    states = {"subject": "United States", "relation": "capital", "object": "Denver"}
    with factmend.connect(**target, llm=llm) as kb:
        kb.apply([states])
        kb.relation("country of birth", question="Where was {} born?")
        kb._history.commit([EntityRow(Name("United States"), ("US",))], Options(edits=False))
        asking = "What is the capital of the country of birth of {}?"
        answers = kb.ask_many([asking.format(name) for name in ("Ann Ash", "Bo Reed")])
    assert [answer.text for answer in answers] == ["Denver", ""]


def test_name_is_not_taken_for_a_relation_whose_label_ends_in_it(target):
    with factmend.connect(**target) as kb:
        kb.apply([("Norland", "capital", "Harbourg"), ("Ebb", "script of title or name", "Latin")])
        assert kb.ask("What is the name of the capital of Norland?").text == "Harbourg"


def test_the_llm_plans_where_the_encoder_is_unsure(target, scripted, monkeypatch):
    monkeypatch.setattr("factmend.engine.auto_method.THRESHOLD_WITH_LLM", 1.1)
    llm = scripted({"Who edits X?": "editor(X)"})
    with factmend.connect(**target, llm=llm) as kb:
        kb.edit("Ebb", "editor", "Bo")
        answer = kb.ask("Who edits Ebb?")
    assert (answer.text, answer.confidence) == ("Bo", None)


def test_on_neo4j_a_batch_makes_one_round_trip_a_level(neo4j_server, monkeypatch, tmp_path):
    where = {"graph": f"test_{tmp_path.stat().st_mtime_ns}", "auth": neo4j_server.auth}
    with factmend.connect(neo4j_server.url, **where) as kb:
        kb.load([(f"Person {n}", "manager", f"Person {n + 1}") for n in range(900)])
        kb.ask("Who is the manager of Person 0?")
        server, trips = kb._history.store._server, []
        query = server._read
        monkeypatch.setattr(server, "_read", lambda *a: trips.append(a) or query(*a))

        def count(levels, people):
            trips.clear()
            steps = "the manager of " * levels
            answers = kb.ask_many([f"Who is {steps}Person {n}?" for n in people])
            assert [a.text for a in answers] == [f"Person {n + levels}" for n in people]
            return len(trips)

        one = count(1, [500])
        assert count(1, range(600, 700, 5)) == one
        assert count(3, range(700, 800, 5)) == one + 2
