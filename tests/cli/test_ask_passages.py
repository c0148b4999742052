import pytest

QUESTION = "Who is the author of Tidewater?"
SENTENCE = "The author of Tidewater is Mara Voss."


@pytest.fixture
def notes(tmp_path):
    (file := tmp_path / "notes.md").write_text(f"# Tidewater\n\n{SENTENCE}\n")
    return file


def test_a_file_is_read_with_no_graph(run, notes):
    assert run("ask", QUESTION, "--passages", notes).out.splitlines() == [
        "Mara Voss",
        "    Tidewater — author → Mara Voss  [passage, Tidewater in notes.md]",
        f'        "{SENTENCE}"',
    ]


def test_an_edit_shows_the_sentence_that_it_overrides(run, notes, tmp_path):
    db = ("--db", tmp_path / "facts.db")
    run("load", notes, *db)
    run("edit", "Tidewater", "author", "Idris Penhale", *db)
    (hop,) = run("ask", QUESTION, *db, "--json").json["hops"]
    assert hop["object"] == "Idris Penhale"
    assert [cited["text"] for cited in hop["overrides"][0]["citations"]] == [SENTENCE]
    assert "overrides: Tidewater — author → Mara Voss" in run("ask", QUESTION, *db).out


def test_a_question_needs_a_graph_or_passages(run):
    result = run("ask", QUESTION)
    assert result.status != 0
    assert "--db" in result.err
