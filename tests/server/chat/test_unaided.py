"""With no model, a value stands alone only as the answer to a question."""

import openai
import pytest

import factmend
from factmend.engine.passages.reading import Finding
from factmend.graph.passages import Citation

SUPPLIERS = """Supplier,Country,Account Manager,Payment terms (days),Contract end,Annual spend
Kestrel Freight,Netherlands,Hannah Osei,45,2028-01-15,92000
Müller & Söhne GmbH,Germany,Raj Mehta,60,2027-09-30,480500
"""
STAFF = "Name,Job title,Site\nHannah Osei,Buyer,Bristol\nRaj Mehta,Senior Buyer,Cardiff\n"


class CapitalReader:
    def read(self, asked):
        return [Finding("Lisbon", (Citation(one.passages[0], 0),), 0.9) for one in asked]


def replier(url):
    client = openai.OpenAI(base_url=f"{url}/v1", api_key="none", max_retries=0)

    def reply(text):
        messages = [{"role": "user", "content": text}]
        return (
            client.chat.completions.create(model="x", messages=messages).choices[0].message.content
        )

    return reply


@pytest.fixture(scope="module")
def reply(tmp_path_factory, served_for_module):
    folder = tmp_path_factory.mktemp("unaided")
    with factmend.connect(folder / "facts.db") as kb:
        for name, text in (("suppliers.csv", SUPPLIERS), ("staff.csv", STAFF)):
            (folder / name).write_text(text, "utf-8")
            kb.load(folder / name)
        kb.apply([("Kestrel Freight", "Annual spend", 99000), ("Raj Mehta", "Job title", "CEO")])
        yield replier(served_for_module(kb))


@pytest.mark.parametrize(
    ("text", "value"),
    [("Tell me Kestrel Freight's annual spend", "99000"), ("Who is our CEO?", "Raj Mehta")],
)
def test_a_question_gets_its_value(reply, text, value):
    assert reply(text) == value


@pytest.mark.parametrize(
    "text",
    [
        "Draft a renewal reminder for Kestrel Freight",
        "Can you write a line on Kestrel Freight's annual spend?",
        "Tell me about Kestrel Freight",
    ],
)
def test_a_task_gets_the_facts_that_bear(reply, text):
    heading, *facts = reply(text).splitlines()
    assert heading == "Related facts:"
    assert "- Kestrel Freight — Annual spend → 99000" in facts


def test_what_the_graph_lacks_is_said_before_any_facts(reply):
    assert reply("What is Raj Mehta's salary?").splitlines() == [
        "That is not known. The graph lacks: Raj Mehta — salary → ?",
        "",
        "Related facts:",
        "- Raj Mehta — Job title → CEO",
    ]


@pytest.mark.parametrize(
    "text",
    [
        "When do we have to pay Müller's invoice dated 1 March?",
        "What is Kestrel Freight's address?",
    ],
)
def test_the_answer_to_another_question_is_only_a_related_fact(reply, text):
    assert reply(text).startswith("No sure answer was found.\n\nRelated facts:\n- ")


def test_passages_answer_a_question_and_no_task(tmp_path, served):
    (notes := tmp_path / "notes.txt").write_text("The capital of Portugal is Lisbon.")
    with factmend.connect(tmp_path / "facts.db", reader=CapitalReader()) as kb:
        kb.load(notes, read_as="passages")
        reply = replier(served(kb))
        assert reply("What is the capital of Portugal?") == "Lisbon"
        assert reply("Draft a postcard from the capital of Portugal") == "That is not known."
