import pytest

from factmend.errors import InputError, ModelError
from tests.client.ways import ALSO_SERVED, ON_EACH_STORE_AND_SERVED

WORLD = [
    ("Norland Rail", "chief executive officer", "Bo Marsh"),
    ("Sudland Air", "chief executive officer", "Cy Dunn"),
    ("Ada Quill", "employer", "Sudland Air"),
    ("Bo Marsh", "employer", "Norland Rail"),
    ("Ada Quill", "born in", "Ebb"),
    ("Priya Nair", "team", "Payments"),
    ("Sam Okafor", "team", "Platform"),
    ("ledger", "ownedBy", "Payments"),
    ("All is lost", "author", "Mara Voss"),
]


@pytest.fixture
def empty(connect, tmp_path):
    return connect(target=tmp_path / "facts.db")


@pytest.fixture
def world(empty):
    empty.load(WORLD)
    return empty


def facts(kb):
    return {(str(f.subject), str(f.relation), str(f.object)) for f in kb.facts()}


def values(kb, subject, relation):
    return sorted(str(fact.object) for fact in kb.get(subject, relation))


@ON_EACH_STORE_AND_SERVED
def test_a_sentence_edits_the_slot_that_it_names(kb):
    commit = kb.edit("The head of government of Norland is now Ada Quill.", source="gazette")
    assert commit.report.understood == ["Norland — head of government → Ada Quill"]
    (fact,) = kb.get("Norland", "head of government")
    assert (str(fact.object), fact.source) == ("Ada Quill", "gazette")
    assert kb.log()[0].report.understood == commit.report.understood


@pytest.mark.parametrize(
    ("sentence", "triple"),
    [
        (
            "Ada Quill is the CEO of Norland Rail",
            "Norland Rail — chief executive officer → Ada Quill",
        ),
        ("Ada Quill now runs Norland Rail", "Norland Rail — chief executive officer → Ada Quill"),
        ("Ada Quill works for Norland Rail", "Ada Quill — employer → Norland Rail"),
        ("Norland Rail employs Ada Quill", "Ada Quill — employer → Norland Rail"),
        ("The Platform team owns ledger", "ledger — ownedBy → Platform"),
        ("Priya Nair moved to the Platform team", "Priya Nair — team → Platform"),
        ("Priya Nair has left Payments", "Priya Nair — team → Payments (retract)"),
        ("The author of All is lost is Cy Dunn", "All is lost — author → Cy Dunn"),
        (
            "Priya Nair moved from Payments to Platform",
            "Priya Nair — team → Platform (in place of Payments)",
        ),
    ],
)
def test_the_graphs_relations_and_names_are_used(world, sentence, triple):
    report = world.edit(sentence).report
    assert (report.understood, report.new_relations, report.new_entities) == ([triple], [], 0)


@pytest.mark.parametrize(
    "sentence",
    [
        "The CTO of Norland Rail is Ada Quill",
        "The deputy CEO of Norland Rail is Ada Quill",
        "The CEO of Norland Rail is in Ebb",
        "Ada Quill was born in 1980",
        "Ada Quill died in Tide",
        "All is lost was published by Gull House",
    ],
)
def test_a_neighbouring_relation_is_not_overwritten(world, sentence):
    world.edit(sentence)
    assert facts(world) > set(WORLD)


def test_with_no_model_a_new_wording_is_a_new_relation_and_says_so(world, monkeypatch):
    def offline(*_):
        raise ModelError("The encoder cannot be loaded.")

    monkeypatch.setattr("factmend.engine.sentences.meaning._planner", offline)
    report = world.edit("Ada Quill works for Norland Rail").report
    assert report.new_relations == ["works for"]
    assert "only by their words" in report.warnings[0]


def test_wordings_of_one_relation_share_it_and_others_do_not(empty):
    empty.apply(
        [
            "Petrel is owned by Ada",
            "Bo owns Tern",
            "The owner of Skua is Cy",
            "Ada was hired in Ebb",
            "Ada was hired in 1990",
            "Bo is an employee of Gull Line",
            "The employer of Cy is Gull Line",
        ]
    )
    assert facts(empty) == {
        ("Petrel", "owner", "Ada"),
        ("Tern", "owner", "Bo"),
        ("Skua", "owner", "Cy"),
        ("Ada", "hired in", "Ebb"),
        ("Ada", "date hired", "1990"),
        ("Bo", "employee of", "Gull Line"),
        ("Cy", "employer", "Gull Line"),
    }
    assert empty.get("Tern", "owner")[0].relation.statement == "The owner of {} is"


@ALSO_SERVED
def test_a_verb_with_several_objects_keeps_them_all(empty):
    empty.apply(["Ada sails Petrel", "Ada sails Tern"])
    assert values(empty, "Ada", "sails") == ["Petrel", "Tern"]


def test_the_slot_is_on_the_side_that_has_one_value(empty):
    ports = {"Petrel": "Ebb", "Tern": "Ebb", "Skua": "Tide", "Auk": "Tide"}
    empty.apply([f"{port} is home to {ship}" for ship, port in ports.items()])
    assert {ship: port for ship, _, port in facts(empty)} == ports


@ALSO_SERVED
def test_two_values_for_one_slot_are_refused_with_both_lines(empty):
    sentences = ["The owner of Petrel is Ada", "", "Bo is Petrel's owner"]
    with pytest.raises(InputError, match="line 3: this contradicts line 1"):
        empty.apply(sentences)
    empty.apply(iter(sentences), wins="last")
    assert values(empty, "Petrel", "owner") == ["Bo"]


@ALSO_SERVED
def test_a_file_is_read_as_people_write_lists(empty, tmp_path):
    file = tmp_path / "notes.md"
    file.write_text(
        "# March\r\n\r\nThese have changed:\r\n- The owner of Petrel is **Ada Quill**.\r\n"
        '2) "The length of Petrel is 12.5"\r\n* The launch of Petrel is 1952-03-11, as of May\r\n'
    )
    empty.load(file, read_as="sentences")
    found = {str(f.relation): (f.object.kind, str(f.object), f.note) for f in empty.facts()}
    assert found == {
        "owner": ("entity", "Ada Quill", ""),
        "length": ("number", "12.5", ""),
        "launch": ("date", "1952-03-11", "as of May"),
    }
    assert not empty.load(file, read_as="sentences")


@ALSO_SERVED
def test_every_unreadable_line_is_named_and_nothing_is_written(empty, tmp_path):
    file = tmp_path / "edits.txt"
    file.write_text("Ada owns Petrel\nWho owns Tern?\nSkua is owned by Ann Ash and Bo Reed\n")
    with pytest.raises(InputError, match=r"edits\.txt, line 2: .*question.*line 3: .*two things"):
        empty.apply(file)
    assert not empty.log()


@ALSO_SERVED
def test_a_load_takes_no_retraction(empty):
    with pytest.raises(InputError, match="use `apply`"):
        empty.load(["Ada no longer owns Petrel"])


@pytest.mark.parametrize("text", ["", "Petrel", "Ada owns Petrel\nBo owns Tern"])
@ALSO_SERVED
def test_an_edit_is_one_sentence(empty, text):
    with pytest.raises(InputError, match="sentence"):
        empty.edit(text)


def test_a_word_that_all_values_of_a_wording_share_is_the_wordings_but_a_unit_is_not(empty):
    styles = ["jazz", "folk", "soul", "punk", "choral"]
    bands = ["Tern", "Petrel", "Gull", "Skua", "Auk"]
    empty.apply([f"{band} makes {style} music" for band, style in zip(bands, styles, strict=True)])
    empty.apply([f"{band} rehearses for {at + 2} days" for at, band in enumerate(bands)])
    assert {value for band, _, value in facts(empty) if band == "Tern"} == {"jazz", "2 days"}
