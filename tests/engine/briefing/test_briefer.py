"""Which facts bear on a chat, on each store."""

import time
import unicodedata

import pytest

import factmend

WORLD = [
    ("Halden Works", "chief executive officer", "Tom Hale"),
    ("Halden Works", "headquarters", "Lisbon"),
    ("Ebb", "manufacturer", "Corvid Labs"),
    ("Ebb", "price", "€499"),
    ("Ebb", "warranty", "2 years"),
    ("Tide Lamp", "manufacturer", "Halden Works"),
    ("Tide Lamp", "price", "€80"),
    ("Corvid Labs", "chief executive officer", "Ines Pardo"),
    ("Mara Voss", "reports to", "Tom Hale"),
    ("Bo Lind", "reports to", "Ines Pardo"),
    ("Halden Works", "auditor", "Prynne Partners"),
]
EDITS = [
    ("Halden Works", "chief executive officer", "Ada Quill"),
    ("Corvid Labs", "chief executive officer", "Noor Aziz"),
    ("Ebb", "price", "€599"),
    ("Mara Voss", "reports to", "Ada Quill"),
    ("Halden Works", "auditor", "Dace Audit"),
]
FIRM = {"role": "system", "content": "You are the assistant of Halden Works."}
CODE = "```\n" + "x = 1\n" * 400 + "```\n"
PROSE = "The rain went on all week. " * 120 + "\n"


@pytest.fixture(scope="module")
def kb(new_target):
    with factmend.connect(**new_target()) as kb:
        kb.load(WORLD, name="world")
        kb.tag("loaded")
        kb.apply(EDITS, name="edits")
        kb.edit("Ebb", "warranty", "2 years", op="retract")
        yield kb


def chat(*turns):
    system = [turn for turn in turns if isinstance(turn, dict)]
    said = turns[len(system) :]
    roles = ("user", "assistant")
    return system + [{"role": roles[at % 2], "content": text} for at, text in enumerate(said)]


def triples(brief):
    return [(str(hop.subject), str(hop.relation), str(hop.object)) for hop in brief.hops]


@pytest.mark.parametrize(
    ("turns", "edit"),
    [
        (["Who makes Ebb?", "Corvid Labs.", "and who is its CEO?"], EDITS[1]),
        (["How much is the Tide Lamp?", "€80.", "what about Ebb?"], EDITS[2]),
        (["Is Ebb any good?", "It is our best lamp.", "sounds expensive"], EDITS[2]),
        (["Who makes Ebb?", "Corvid Labs.", "who calls the shots over there?"], EDITS[1]),
        (["Is Ebb any good?", "Yes.", "Lovely, lucky us.", "Enjoy!", "and its price?"], EDITS[2]),
        ([FIRM, "Draft a note to our CEO about the picnic"], EDITS[0]),
        (["Write to our auditor and ask for a date"], EDITS[4]),
        (["Email the boss of the company that makes Ebb"], EDITS[1]),
        (["who is voss's manager"], EDITS[3]),
        (["Who reports to Ada Quill?"], EDITS[3]),
        (["Who reports to Tom Hale?"], EDITS[3]),
        (["Tweet that Ebb is now just €499!"], EDITS[2]),
        (["Tell me about Corvid Labs"], EDITS[1]),
        (["Tell me about Corvid Labs in two lines"], EDITS[1]),
        ([FIRM, "Translate our chief executive officer's name into Greek letters"], EDITS[0]),
    ],
)
def test_the_edit_that_bears_is_found_among_few_facts(kb, turns, edit):
    found = triples(kb.brief(chat(*turns)))
    assert edit in found
    assert len(found) <= 5


@pytest.mark.parametrize(
    "turns",
    [
        [FIRM, "What does a CEO do?"],
        [FIRM, "Who is the CEO of Microsoft?"],
        ["What's the weather like in Lisbon?"],
        ["Write a haiku about Ebb"],
        ["What is Ebb in Morse code?"],
        ["Translate into French: Mara Voss made a cake"],
        ["Who is Mara Smith's manager?"],
        ["How much is Ebb?", "€599.", "what is the price of gold?"],
        ["How much is Ebb?", "€599.", "Best cheap guitar?", "A Yamaha F310.", "how much is it?"],
        ["How much is Ebb?", "€599.", "Different topic: what drives prices?"],
        ["How much is Ebb?", "€599.", "how much does a blue whale weigh"],
        ["Who makes Ebb?", "Corvid Labs.", "thanks, that's all"],
        [""],
        ["\ud800 \x00 ???"],
        [FIRM],
    ],
)
def test_no_fact_bears_on_other_chats(kb, turns):
    assert not kb.brief(chat(*turns))


def test_a_question_is_answered_with_its_hops_in_order(kb):
    brief = kb.brief(chat("Who is the CEO of the manufacturer of Ebb?"))
    assert brief.answer.text == "Noor Aziz"
    assert triples(brief)[:2] == [WORLD[2], EDITS[1]]
    assert brief.version == kb.head


def test_a_pronoun_that_fits_two_things_gives_the_facts_of_both_and_no_answer(tmp_path):
    with factmend.connect(tmp_path / "facts.db") as kb:
        offices = [("Priya Nair", "office", "Leeds"), ("Sam Okafor", "office", "Porto")]
        kb.load([("Priya Nair", "manager", "Sam Okafor"), *offices])
        brief = kb.brief(chat("Who manages Priya Nair?", "Sam Okafor.", "which office is he in?"))
    assert brief.answer is None
    assert set(offices) <= set(triples(brief))


@pytest.mark.parametrize("typed", ["C++", "C#", "C", "किरण", "Re\u0301sume\u0301 Maker"])
def test_a_name_is_read_with_its_signs_and_marks(tmp_path, typed):
    names = ["C++", "C#", "C", "किरण", "Résumé Maker"]
    with factmend.connect(tmp_path / "facts.db") as kb:
        kb.load([(name, "maintainer", f"Team {at}") for at, name in enumerate(names)])
        found = triples(kb.brief(chat(f"Draft a note to the maintainer of {typed}, please")))
    assert [subject for subject, _, _ in found] == [unicodedata.normalize("NFC", typed)]


@pytest.mark.parametrize(
    ("text", "is_question"),
    [
        ("What is the price of Ebb?", True),
        ("oh and who makes Ebb", True),
        ("Could you tell me the price of Ebb?", True),
        ("List the people who report to Ada Quill", True),
        ("I am writing a quote. How much is Ebb? Thanks!", True),
        ("Can you draft a note with the price of Ebb?", False),
        ("Give me a slogan with the price of Ebb", False),
        ("Who makes Ebb? Draft a note to its CEO.", False),
        ("Draft a reminder for Corvid Labs", False),
        ("Tell me about Corvid Labs", False),
    ],
)
def test_a_question_is_told_from_a_task_and_from_an_overview(kb, text, is_question):
    assert kb.brief(chat(text)).is_question is is_question


def test_a_slot_that_edits_emptied_is_told(kb):
    brief = kb.brief(chat("What is the warranty of Ebb?"))
    assert [str(slot) for slot in brief.emptied] == ["Ebb — warranty → ?"]


def test_an_older_version_gives_its_own_facts(kb):
    assert triples(kb.at("loaded").brief(chat("What is the price of Ebb?"))) == [WORLD[3]]


def test_a_correction_is_given_where_only_the_model_knows_the_way_to_it(tmp_path):
    with factmend.connect(tmp_path / "facts.db") as kb:
        kb.edit("Portugal", "capital", "Porto")
        asked = chat("What is the capital of the country where Fernando Pessoa was born?")
        assert triples(kb.brief(asked)) == [("Portugal", "capital", "Porto")]
        assert not kb.brief(chat("What is the capital of Spain?"))


@pytest.mark.parametrize("pasted", [CODE + PROSE, PROSE + CODE], ids=["opening", "closing"])
def test_a_question_is_read_after_long_material_with_one_fence_near_an_end(kb, pasted):
    assert EDITS[2] in triples(kb.brief(chat(pasted + "What is the price of Ebb?")))


def test_a_name_that_many_things_share_may_be_repeated_without_a_long_wait(tmp_path):
    with factmend.connect(tmp_path / "facts.db") as kb:
        kb.load([(f"Springfield (county {n})", "mayor", f"Mayor {n}") for n in range(60)])
        assert kb.brief(chat("Who is the mayor of Springfield?"))
        start = time.thread_time()
        assert kb.brief(chat("Who is the mayor of Springfield? " * 90))
        assert time.thread_time() - start < 5


def test_a_long_list_gives_its_edits_without_a_long_wait_however_often_it_is_asked_for(tmp_path):
    with factmend.connect(tmp_path / "facts.db") as kb:
        kb.load([("Bigco", "employee", f"Worker {n}") for n in range(3000)])
        hired = [("Bigco", "employee", name) for name in ("Ada Quill", "Noor Aziz", "Zoe Zeller")]
        for edit in hired:
            kb.edit(*edit, op="add")
        assert kb.brief(chat("Who are the employees of Bigco?")).is_cut
        start = time.thread_time()
        brief = kb.brief(chat("Who are the employees of Bigco? " * 48))
        assert time.thread_time() - start < 5
    assert brief.is_cut
    assert set(hired) <= set(triples(brief))


@pytest.mark.parametrize("messages", ["Hello", None, [{"content": "Hi"}], [FIRM | {"content": 3}]])
def test_what_is_no_chat_is_refused(kb, messages):
    with pytest.raises(factmend.FactmendError, match="must be"):
        kb.brief(messages)
