import io
import sys
import textwrap

import pytest

from benchmarks.fuzz_texts import MARKDOWN, PLAIN, WIKITEXT
from factmend.graph.rows import Notice, PassageRow, Sentence
from factmend.loaders import read

PAGES = {"a.txt": PLAIN, "a.md": MARKDOWN, "a.wiki": WIKITEXT}
STORY = " ".join(f"In year {n}, Ada Quill, the warden, built a pier of stone." for n in range(5))


@pytest.mark.parametrize("width", [40, 72, 100])
def test_wrapped_lines_are_joined_and_paragraphs_stay_apart(passages, width):
    found = passages("\n\n".join([textwrap.fill(STORY, width)] * 2), "Ada_Quill.txt")
    assert [(p.title, p.text, len(p.sentences)) for p in found] == [("Ada Quill", STORY, 5)] * 2


def test_long_lines_are_paragraphs_without_blank_lines(passages):
    assert [p.text for p in passages(f"{STORY}\n{STORY}")] == [STORY, STORY]


def test_a_long_paragraph_is_split_evenly_between_sentences(passages):
    found = passages(text := " ".join([STORY] * 3))
    assert [len(p.sentences) for p in found] == [8, 7]
    assert " ".join(p.text for p in found) == text


@pytest.mark.parametrize("bullet", ["", "- ", "• ", "1) "])
def test_a_list_is_one_passage_with_a_sentence_an_item(passages, bullet):
    (found,) = passages(f"{bullet}Ada owns Petrel\n{bullet}Bo owns Tern\n")
    assert found.sentences == ("Ada owns Petrel.", "Bo owns Tern.")


@pytest.mark.parametrize("heading", ["Early life\n\n", "Early life\n", "Early life\n-----\n"])
def test_a_heading_leads_each_passage_of_its_section(passages, heading):
    found = passages(f"{STORY}\n\n{heading}{STORY}\n\n{STORY}")
    assert [p.text for p in found] == [STORY, *[f"Early life: {STORY}"] * 2]
    assert {p.title for p in found} == {"Tide"}


@pytest.mark.parametrize("name", PAGES)
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_file_as_windows_saves_it_gives_the_same(passages, name, encoding):
    expected = passages(PAGES[name], name)
    assert any("Zoë" in found.text for found in expected)
    assert passages(PAGES[name].replace("\n", "\r\n").encode(encoding), name) == expected


@pytest.mark.parametrize("name", PAGES)
@pytest.mark.parametrize("other", ["a", "a.txt"])
def test_markup_is_known_by_its_look(passages, name, other):
    assert passages(PAGES[name], other) == passages(PAGES[name], name)


@pytest.mark.parametrize(
    "text",
    [
        "Tide, Norland, is a port.",
        "Tide, a port, lies north of Ebb and has\ntwo piers, a light, and a school for pilots.",
        "[[Tide]] is a port.",
        "# Ports\n\nTwo open.\n\n| Port | Built |\n|---|---|\n| Tide | 1952 |\n| Ebb | 1960 |",
        "潮は港です。古い町です。",
    ],
)
def test_prose_that_looks_like_something_else_is_still_prose(load, text):
    assert {type(row) for row in load(text, "a.txt")} == {PassageRow}


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("Ada, employer, Tide Ltd.\nBo, employer, Ebb Ltd.\n", "a.txt"),
        ("subject\trelation\tobject\nAda\tmotto\tIt is late. We sail.\nBo\tage\t3\n", "a.txt"),
        ("# Facts\n\n|subject|relation|object|\n|-|-|-|\n|Ada|age|4|\n|Bo|age|3|\n", "a.md"),
    ],
)
def test_a_table_saved_as_text_is_still_a_table(facts, passages, text, name):
    assert [row[0].label for row in facts(text, name)] == ["Ada", "Bo"]
    assert "Ada" in passages(text, name, read_as="passages")[0].text


@pytest.mark.parametrize("row", ['"{}","{}","{}"', "{}, {}, {}", "{};{};{}", "{} | {} | {}"])
@pytest.mark.parametrize("header", [("subject", "relation", "object"), ("name", "role", "motto")])
def test_a_table_whose_cells_are_prose_reads_as_it_does_under_its_own_suffix(facts, row, header):
    motto = "The tide waits for nobody in this town. We sail at noon and come back at dusk."
    rows = [header, *((f"Ada {n}", "warden", motto) for n in range(9))]
    table = "\n".join(row.format(*cells) for cells in rows)
    assert facts(table, "a.txt") == facts(table, "a.csv") != []


def test_a_page_with_a_table_of_facts_in_it_is_a_page(said):
    page = f"{STORY}\n\n{STORY}\n\n|subject|relation|object|\n|---|---|---|\n|Ada|age|4|"
    assert said(page, "a.md")[-1] == "subject: Ada; relation: age; object: 4."


def test_edits_and_the_option_read_a_fact_a_line(load):
    for how in ({"edits": True}, {"read_as": "sentences"}):
        assert [type(row) for row in load("Ada owns Petrel.\n", "a.txt", **how)] == [Sentence]


def test_what_cannot_be_passages_or_edits_is_refused(refusal):
    assert "not edits" in refusal(WIKITEXT, "a.wiki", edits=True).cause
    assert "not edits" in refusal(PLAIN, "a.txt", edits=True, read_as="passages").cause
    assert "JSON Lines" in refusal("title,text\na,b", "a.csv", read_as="passages").cause
    assert "no text" in refusal("# Only a title", "a.md").cause
    assert refusal(f"{STORY}\n\nA \0 here.", "a.txt").line == 3


def test_a_folders_passages_are_cited_by_their_files(save):
    save("# Empty", "site/blank.md")
    save(STORY, "site/ebb/index.md")
    *rows, notice = read(save(STORY, "site/tide.txt").parent, edits=False)
    assert [(r.passage.title, r.passage.source) for r in rows] == [
        ("index", "ebb/index.md"),
        ("tide", "tide.txt"),
    ]
    assert isinstance(notice, Notice)
    assert "blank.md" in notice.text


def test_pages_beside_edits_are_skipped(save):
    save(STORY, "march/notes.md")
    row, notice = read(save("Ada owns Petrel", "march/edits.txt").parent, edits=True)
    assert row.text == "Ada owns Petrel"
    assert "notes.md" in notice.text


def test_standard_input_gives_no_title(monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(STORY.encode())))
    assert [(r.passage.title, r.passage.text) for r in read("-", edits=False)] == [("", STORY)]
