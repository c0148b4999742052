import pytest

from benchmarks.fuzz_texts import MARKDOWN, WIKITEXT
from factmend.graph.passages import Mark


def test_markdown_loses_its_markup(passages):
    found = passages(MARKDOWN, "a.md")
    assert {p.title for p in found} == {"Tide: a port"}
    assert [p.text for p in found] == [
        "Tide is a port in Norland. Its warden is Zoë Quill. Fish & salt leave it.",
        "Ships: Ship: Petrel; Built: 1952. Ship: Tern. Call dock. Wait.",
        "Ships / Radio: channel = 16",
    ]


def test_each_first_level_heading_titles_what_follows(passages):
    found = passages("Two ports.\n# Tide\nIt is old.\n# Ebb\nIt is new.", "ports.md")
    assert [p.title for p in found] == ["ports", "Tide", "Ebb"]


def test_html_in_markdown_keeps_its_text(said):
    page = "<div><script>x()</script><p>Tide &amp; Ebb.</p></div>\n\nWrite <your name> <b>here</b>."
    assert said(page, "a.md") == ["Tide & Ebb.", "Write <your name> here."]


def test_wikitext_loses_its_markup_and_starts_with_its_lead(passages):
    lead, infobox, table = passages(WIKITEXT, "Tide.wiki")
    assert lead.text == "Tide is a port in Norland. It has three piers. The longest is 120 m long."
    assert lead.marks == (Mark(1, "Inconsistent", "Two, in Ships"),)
    assert infobox.text == "Name: Tide. Founded on: 4 March 1852. Wardens: Zoë Quill, Bo Reed."
    assert table.text == "Ships: Ship: Petrel; Built: 1952. Ship: Tern; Built: 1952."


@pytest.mark.parametrize(
    ("written", "shown"),
    [
        ("{{birth date and age|1952|03|01|df=y}}", "1 March 1952"),
        ("{{Death date and age|mf=yes|2001|5|11|1952|3|11}}", "May 11, 2001"),
        ("{{convert|3|to|5|km2|sqmi|abbr=on}}", "3 to 5 km²"),
        ("{{cvt|6|ft|2|in|m}}", "6 ft 2 in"),
        ("{{nowrap|{{circa|1850}}}} {{lang|fr|[[Marée]]}}", "c. 1850 Marée"),
        ("{{formatnum:1200}}{{citation needed|date=May}}", "1200"),
        ("<nowiki>{{x}}</nowiki>&nbsp;1 < 2 [sic]", "{{x}} 1 < 2 [sic]"),
        ("[[pier]]s<ref>never closed", "piersnever closed"),
        ("&#" + "0" * 5000 + "65;ok", "ok"),
    ],
    ids=lambda text: text[:20],
)
def test_inline_markup_keeps_its_value(said, written, shown):
    assert said(f"It is {written} now.", "a.wiki") == [f"It is {shown} now."]


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("One. It is two.{{Inconsistent}} Three.", ""),
        (
            "One. It is two {{contradict-inline|reason=Or 3? See. Above}}. Three.",
            "Or 3? See. Above",
        ),
        ("One. It is{{Contradictory inline|date=May}} two. Three.", ""),
        ("One.\n\n{{Self-contradictory|about=age}}\nIt is two. Three.", "age"),
        ("One.\n== B ==\n{{Multiple issues|{{Contradict|its age}}}}\n\nIt is two.", "its age"),
        ("One. It is two.\n\n{{Inconsistent}}", ""),
        ("One.\n{|\n|It is two{{Inconsistent}}\n|}", ""),
        ("One.\n{{Infobox|a=It is two{{Inconsistent}}|b=Three}}", ""),
    ],
)
def test_an_editors_tag_marks_its_sentence(passages, text, reason):
    marked = [(p.sentences[m.sentence], m.reason) for p in passages(text) for m in p.marks]
    assert [(text.removeprefix("A: "), why) for text, why in marked] == [("It is two.", reason)]


def test_a_mark_follows_its_sentence_into_a_later_passage(passages):
    first, last = passages("Tide has a pier of stone. " * 40 + "It is two.{{Inconsistent}}")
    assert not first.marks
    assert [last.sentences[mark.sentence] for mark in last.marks] == ["It is two."]


@pytest.mark.parametrize(
    ("name", "deep"),
    [("a.md", "- " * 40 + "x"), ("a.wiki", "{{a|" * 40 + "}}" * 40), ("a.wiki", "[[" * 40)],
    ids=["list", "template", "link"],
)
def test_deep_nesting_is_refused_with_its_line(refusal, name, deep):
    error = refusal(f"One.\n<!--\n-->\n\n{deep}", name)
    assert (error.line, "32 levels" in error.cause) == (5, True)


def test_nesting_within_the_limit_loses_nothing(said):
    assert said("- " * 32 + "Tide", "a.md") == ["Tide."]
    assert said("{{nowrap|" * 32 + "Tide." + "}}" * 32, "a.wiki") == ["Tide."]
