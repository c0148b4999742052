import io
import subprocess
import sys
from dataclasses import replace

import pytest

import factmend
from factmend.graph.batch import Options
from factmend.graph.history import preview
from factmend.graph.passages import Passage
from factmend.graph.rows import PassageRow
from factmend.retrieval.passages import meanings, shelves
from factmend.retrieval.passages.queries import Query
from factmend.retrieval.passages.search import PassageSearch

STORY = {
    "Tidewater (novel)": "Tidewater is a 1998 novel by Mara Voss.",
    "Tidewater Press": "Tidewater Press is a publisher where many an author of a novel began.",
    "Tidewater (film)": "Tidewater is a 2004 film directed by Ivo Brandt.",
    "Mara Voss": "Mara Elise Voss (born in Ebbford) is a Norlandic poet.",
    "Ebbford": "Ebbford is a port on the river Sull.",
    "Ivo Brandt": "Ivo Brandt (born 1961) is a director from Karsk.",
    "Saltmarsh": "Saltmarsh is a book of 1975.",
    "Oskar Lind": "Oskar Lind is a physician who treats sick children.",
}
FILLER = {f"Lot {number}": f"Lot {number} is a crate of bolts." for number in range(8)}
BRIDGE = "Where was the author of the novel Tidewater born?"


def held(texts):
    return tuple(Passage(title, (text,)) for title, text in texts.items())


def records(texts):
    return [{"title": title, "text": text} for title, text in texts.items()]


def titles(hits):
    return [hit.passage.title for hit in hits]


def best(search, view, question, count=1, **more):
    return titles(search.search([Query(view, question, **more)], count)[0])


def passages_among(calls):
    return [text for texts in calls for text in texts if ": " in text]


@pytest.fixture
def empty(tmp_path):
    with factmend.connect(tmp_path / "none.db") as kb:
        yield kb._view()


@pytest.fixture
def kb(tmp_path):
    with factmend.connect(tmp_path / "texts.db") as kb:
        kb.load(records(STORY | FILLER), name="texts")
        yield kb


def test_a_bridge_gives_both_halves_and_says_which_led(empty, embedded):
    (hits,) = PassageSearch().chain([Query(empty, BRIDGE, held(STORY))], 5)
    assert titles(hits)[:2] == ["Tidewater (novel)", "Mara Voss"]
    led = {hit.passage.title: hit.after.title for hit in hits if hit.after}
    assert led == {"Mara Voss": "Tidewater (novel)", "Ebbford": "Mara Voss"}
    assert not embedded


@pytest.mark.parametrize("title", ["", "notes"])
def test_passages_without_telling_titles_lead_on_by_their_opening_names(empty, title):
    given = tuple(replace(passage, title=title) for passage in held(STORY))
    (hits,) = PassageSearch().chain([Query(empty, BRIDGE, given)], 2)
    assert [hit.passage.text for hit in hits] == [STORY["Tidewater (novel)"], STORY["Mara Voss"]]


def test_a_batch_shares_its_model_calls_and_a_comparison_gives_both_sides(kb, embedded, reranked):
    questions = [BRIDGE, "Which came first, Saltmarsh or the novel Tidewater?"] * 3
    found = PassageSearch().chain([Query(kb._view(), question) for question in questions], 2)
    assert titles(found[0]) == ["Tidewater (novel)", "Mara Voss"]
    assert set(titles(found[1])) == {"Saltmarsh", "Tidewater (novel)"}
    assert [hit.after for hit in found[1]] == [None, None]
    assert len(embedded) == 2
    assert len(reranked) <= 3


def test_a_chain_runs_from_a_held_passage_into_the_corpus(kb, embedded):
    given = held({"Nightjar": "Nightjar is a thriller directed by Ivo Brandt."})
    query = Query(kb._view(), "Where is the maker of Nightjar from?", given)
    assert titles(PassageSearch().chain([query], 2)[0]) == ["Nightjar", "Ivo Brandt"]
    assert len(passages_among(embedded)) == len(STORY | FILLER)


def test_a_passage_is_found_by_meaning_and_many_held_ones_are_embedded_once(empty, embedded):
    search, many = PassageSearch(), held(FILLER | STORY)
    assert best(search, empty, "paediatric doctor", held=many) == ["Oskar Lind"]
    assert best(search, empty, "paediatric doctor", held=many[1:]) == ["Oskar Lind"]
    assert len(passages_among(embedded)) == len(many)


def test_about_gives_the_titled_first_then_those_that_name_it_and_embeds_nothing(kb, embedded):
    found = best(PassageSearch(), kb._view(), "Who wrote a novel?", 5, about=("mára voss",))
    assert found == ["Mara Voss", "Tidewater (novel)"]
    assert not embedded


def test_a_thing_that_no_passage_names_costs_no_model_and_a_known_index_no_library(kb, tmp_path):
    code = f"""if True:
        import sys, factmend
        from factmend.retrieval.passages.search import PassageSearch, Query
        view = factmend.connect({str(tmp_path / "texts.db")!r})._view()
        assert PassageSearch().search([Query(view, "Who?", about=("Mara Brandt",))], 3) == [[]]
        assert not sys.modules.keys() & {{"torch", "faiss", "bm25s"}}"""
    assert best(PassageSearch(), kb._view(), "Who?", about=("Mara Brandt",)) == []
    subprocess.run([sys.executable, "-c", code], check=True)


def test_hidden_passages_are_left_out_but_not_their_copies_from_other_sources(kb):
    search, about = PassageSearch(), ("Saltmarsh",)
    ((hit,),) = search.search([Query(kb._view(), "When?", about=about)], 3)
    query = Query(
        kb._view(), "When?", about=about, hidden=frozenset([replace(hit.passage, commit=None)])
    )
    copy = replace(hit.passage, source="mine")
    gone, kept = search.search([query, query._replace(held=(copy,))], 3)
    assert (gone, [hit.passage for hit in kept]) == ([], [copy])


def test_one_index_serves_every_version_branch_and_overlay(target, embedded):
    def said(view):
        (hits,) = search.search([Query(view, "Where is Ebbford?")], 20)
        return [hit.passage.text for hit in hits if hit.passage.title == "Ebbford"]

    search, texts = PassageSearch(), [STORY["Ebbford"], "A town.", "A village.", "A farm."]
    with factmend.connect(**target) as kb:
        kb.load(records(STORY | FILLER), name="texts")
        old, draft = kb._view(), kb.branch("draft")
        kb.load(records({"Ebbford": texts[1]}), name="texts")
        draft.load(records({"Ebbford": texts[2]}), name="texts")
        row = PassageRow(Passage("Ebbford", (texts[3],)))
        tried = preview(kb._view(), [row], Options(edits=False, name="texts"))
        assert not embedded
        for view, text in [(kb._view(), 1), (old, 0), (draft._view(), 2), (tried, 3), (old, 0)]:
            assert said(view) == [texts[text]]
    assert len(passages_among(embedded)) == len(STORY | FILLER) + 2


def test_the_search_widens_past_passages_that_have_gone(kb):
    search = PassageSearch()
    doctors = {f"Doctor {number}": "A paediatric doctor." for number in range(40)}
    commit = kb.load(records(doctors), name="doctors")
    assert best(search, kb._view(), "paediatric doctor")[0] in doctors
    kb.revert(commit)
    assert best(search, kb._view(), "paediatric doctor") == ["Oskar Lind"]


def test_the_next_process_reads_and_embeds_only_what_is_new(kb, embedded, monkeypatch):
    best(PassageSearch(), kb._view(), BRIDGE)
    kb.load(records({"Karsk": "Karsk is a mining town."}), name="more")
    added, add = [], shelves.PassageIndex.add
    monkeypatch.setattr(shelves.PassageIndex, "add", lambda i, p: added.extend(p) or add(i, p))
    embedded.clear()
    assert best(PassageSearch(), kb._view(), "Which town has mines?") == ["Karsk"]
    assert passages_among(embedded) == ["Karsk: Karsk is a mining town."]
    assert len(added) == 1


def test_a_damaged_or_unwritable_cache_costs_only_time(kb, cache, monkeypatch):
    about = {"about": ("Ebbford",)}
    best(PassageSearch(), kb._view(), "Where?", **about)
    (path,) = cache.glob("passages*")
    whole = path.read_bytes()
    for damaged in (whole[:200], whole[:3000] + bytes(500) + whole[3500:]):
        path.write_bytes(damaged)
        assert best(PassageSearch(), kb._view(), "Where?", **about) == ["Ebbford"]
        assert list(cache.glob("passages*")) == [path]
        assert path.read_bytes() != damaged
    monkeypatch.setenv("FACTMEND_CACHE", str(path / "no folder"))
    assert best(PassageSearch(), kb._view(), "Where?", **about) == ["Ebbford"]


def test_a_long_indexing_is_shown_and_goes_on_where_it_was_stopped(kb, embedded, monkeypatch):
    class Terminal(io.StringIO):
        def isatty(self):
            return True

    def stopping(texts):
        if len(embedded) == 2:
            raise KeyboardInterrupt
        return embed(texts)

    embed = meanings.embed
    monkeypatch.setattr(shelves, "EMBEDDED_AT_ONCE", 5)
    with monkeypatch.context() as patch:
        patch.setenv("TERM", "xterm")
        patch.setattr(sys, "stderr", terminal := Terminal())
        patch.setattr(meanings, "embed", stopping)
        with pytest.raises(KeyboardInterrupt):
            best(PassageSearch(), kb._view(), BRIDGE)
    assert "Indexing 16 passages" in terminal.getvalue()
    assert best(PassageSearch(), kb._view(), "paediatric doctor") == ["Oskar Lind"]
    assert len(passages_among(embedded)) == 16


def test_the_reranker_is_shown_the_part_of_a_long_passage_that_was_asked_for(empty):
    padding = ("The weather was mild and the roads were dry that whole long year.",) * 60
    long = Passage("Annals", (*padding, "The lighthouse was built by Edda Kroll."))
    query = Query(empty, "Who built the lighthouse?", (*held(STORY)[:2], long))
    ((hit,),) = PassageSearch().search([query], 1)
    assert hit.passage == long
    assert hit.score > 0


@pytest.mark.parametrize("text", ["", "?", "the", "[SEP] \ud800", "灯台"])
def test_odd_questions_and_passages_are_searched_like_any(empty, text):
    search, odd = PassageSearch(), (Passage("", ("…",)), Passage("(x)", ()), Passage("", (text,)))
    for way in (search.search, search.chain):
        nothing, wordless, some = way([Query(empty, text, odd[:n]) for n in (0, 1, 3)], 5)
        assert (nothing, len(wordless), len(some)) == ([], 1, 3)
        assert way([Query(empty, text, odd)], 0) == [[]]
        assert way([Query(empty, "Who?", odd[:2], about=(text,))], 5) == [[]]
