import pytest

QUESTION = "What is the homeland of the author of Tidewater?"


@pytest.mark.parametrize("method", ["gwalk", "pokemqa", "mello", "ice", "ike"])
def test_a_dry_run_foresees_the_answer_and_leaves_no_trace(method, connect):
    kb = connect(method)
    kb.add_checks({QUESTION: "Norland"})
    draft, edit = kb.branch("draft"), ("Tidewater", "author", "Ida Lund")
    (foreseen,) = kb.edit(*edit, dry_run=True, checks=True).diff.answers
    assert (foreseen.before, foreseen.after) == (("Norland",), ("Eastmark",))
    assert list(map(str, foreseen.through)) == ["Tidewater — author: (nothing) → Ida Lund"]
    assert kb.check()
    assert list(map(str, draft.edit(*edit, checks=True).diff.answers)) == [str(foreseen)]
    assert [one.ask(QUESTION).text for one in (kb, draft, kb)] == ["Norland", "Eastmark", "Norland"]


@pytest.mark.parametrize("method", ["mello", "ice"])
def test_a_dry_run_words_earlier_edits_by_its_own_template(method, connect, llm):
    kb = connect(method)
    kb.edit("Tidewater", "author", "Ida Lund")
    kb.add_checks({QUESTION: "Eastmark"})
    kb.relation("author", statement="{} was penned by", dry_run=True, checks=True)
    assert any("Tidewater was penned by Ida Lund" in p.text + p.lead for p in llm.prompts)
