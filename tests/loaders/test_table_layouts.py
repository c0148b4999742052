import pytest

from factmend.errors import InputError
from factmend.graph.rows import IgnoredColumn, Name, Notice, Row
from factmend.loaders import read
from factmend.loaders.headings import columns_of
from factmend.loaders.tables.separated import looks_like_table

BODY = "Norland,leader,Zoë Quill\nSudland,area,1.50\n"
FACTS = [("Norland", "leader", "Zoë Quill"), ("Sudland", "area", "1.50")]
WIDE = "name,leader,area\nNorland,Zoë Quill,\nSudland,,1.50\n"


@pytest.fixture
def rows(save):
    def rows(content, name="facts.csv", edits=False, **options):
        return list(read(save(content, name), edits=edits, options=options))

    return rows


def triples(rows):
    return [tuple(part.label for part in row[:3]) for row in rows if isinstance(row, Row)]


def said(rows):
    return " ".join(row.text for row in rows if isinstance(row, Notice))


@pytest.mark.parametrize(
    "header",
    [
        "subject,predicate,object",
        "head,relation,tail",
        "S,P,O",
        "Entity,Attribute,Value",
        "item,property,value",
        "Name,Field,New value",
        "source,relation,target",
        "from,type,to",
        "subjectLabel,propertyLabel,valueLabel",
    ],
)
@pytest.mark.parametrize("name", ["facts.csv", "facts.txt"])
def test_usual_synonyms_name_the_columns(rows, header, name):
    found = rows(f"{header}\n{BODY}", name)
    assert (triples(found), len(found)) == (FACTS, 2)


@pytest.mark.parametrize(
    ("headings", "columns"),
    [
        ("subject,relation,object,value,target", "subject,relation,object,,"),
        ("head,relation,tail,source", "subject,relation,object,source"),
        ("entity,property,target,source", "subject,relation,object,source"),
        ("Source,Target,Type,Label", "subject,object,,relation"),
        ("entity,attribute,old value,new value", "subject,relation,old_object,object"),
        ("item,itemLabel,property,value", "subject_id,subject,relation,object"),
        ("head_id,relation,tail_id", "subject_id,relation,object_id"),
        ("name,source,target", ",source,"),
    ],
)
def test_a_heading_means_what_the_others_leave_to_it(headings, columns):
    assert [column or "" for column in columns_of(headings.split(","))] == columns.split(",")


def test_beside_a_new_value_the_object_is_what_an_edit_replaces(rows):
    (row,) = rows("subject,relation,object,new value\nNorland,leader,Ada,Zoë\n", edits=True)
    assert (row.old_object, row.object) == (Name("Ada"), Name("Zoë"))


def test_synonyms_beside_other_columns_are_pointed_out(rows):
    assert "'head' as subject" in said(rows("head,relation,tail,score\na,b,c,1\n"))


@pytest.mark.parametrize(
    "content",
    [
        BODY,
        BODY.replace(",", "\t"),
        BODY.replace(",", ";"),
        BODY.replace(",", ", "),
        "Facts\nAs of:,March\n\n" + BODY,
        "0,1,2\n" + BODY,
        "".join(f",,{line}\n" for line in BODY.splitlines()),
    ],
)
@pytest.mark.parametrize("name", ["facts.csv", "facts.txt"])
def test_three_columns_with_no_header_are_triples(rows, content, name):
    found = rows(content, name)
    assert triples(found) == FACTS
    assert "no header" in said(found)
    assert not any(isinstance(row, IgnoredColumn) for row in found)


@pytest.mark.parametrize(
    "content",
    [
        "ada,knows,bob\nbob,likes,cy\n",
        "Norland,Capital,Tide\nSudland,Capital,Port\n",
        "Q1,P31,Q5\nQ2,P19,Q7\n",
        "Norland,capital,Tide\n",
    ],
)
def test_a_first_row_like_the_rest_is_not_lost(rows, content):
    assert triples(rows(content)) == [tuple(line.split(",")) for line in content.splitlines()]


@pytest.mark.parametrize(
    "content",
    [
        "Wer,Was,Wert\n" + BODY,
        "who,what,which\n" + BODY,
        "country,aspect,detail\n" + BODY,
        "subject,relaton,objet\nNorland,Leader,Ada\nSudland,Capital,Port\n",
        "Norland,Capital,Tide\nSudland,Leader,Ada\n",
        "Norland,Tide,67\nSudland,Port,125\n",
        "Ada,leader,Norland\n1.5,area,Norland\n",
        "Ada,Norland,leads\nBob,Norland,visits\n",
        "Norland,leader,Ada,Atlas\nSudland,area,5,Gazette\n",
        "name,bond,other\nAda,works at,Acme\nBob,born in,Tide\n",
        "First name,Last name,Age\nAda,Quill,30\n",
        "subject,kind\nNorland,leader\n",
        "name,year,score\nAda,2020,1\nAda,2021,2\n",
    ],
)
def test_a_table_that_could_be_read_two_ways_is_refused(refusal, content):
    cause = refusal(content).cause
    assert "columns=" in cause
    assert "the wide option" in cause


@pytest.mark.parametrize(
    "columns",
    [
        "subject,relation,object",
        "s, p, o",
        ["subject", "relation", "object"],
        "subject=Wer,relation=was,object=Wert",
        ["subject=Wer", "relation=Was", "object=Wert"],
        {"subject": "Wer", "relation": "Was", "object": "Wert"},
        {"Wer": "subject", "Was": "relation", "Wert": "object"},
    ],
)
def test_columns_name_unknown_headings(rows, columns):
    assert triples(rows("Title\nWer,Was,Wert\n" + BODY, "f.txt", columns=columns)) == FACTS


def test_columns_by_position_skip_some_and_keep_the_first_row(rows):
    content = "1,Zoë Quill,Norland,leader\n2,1.50,Sudland,area\n"
    for columns in ("-,object,subject,relation", ",object,subject,relation"):
        found = rows(content, columns=columns)
        assert (found[0], triples(found)) == (IgnoredColumn("column 1"), FACTS)


def test_a_doubtful_first_row_is_data_where_columns_go_by_position(rows):
    found = rows("a,b,c\nd,e,f\n", columns="subject,relation,object")
    assert len(triples(found)) == 2
    assert "if it is a header" in said(found)


def test_columns_by_heading_overrule_the_header_and_leave_it_the_rest(rows):
    content = 'subject,relation,object,"Checked, final"\nNorland,leader,Ada,Zoë Quill\n'
    assert triples(rows(content, columns="object=Checked, final")) == FACTS[:1]


@pytest.mark.parametrize(
    ("columns", "cause"),
    [
        ("subject,relaton,object", "'relaton', which is no column"),
        ("subject,relation", "no column named object"),
        ("subject,relation,object,note", "names 4 columns"),
        ("subject=Wo", "no column is headed 'Wo'"),
        ("subject=Wer", "no column named relation"),
        ("subject=Wer,subject=Was", "one heading"),
        ("", "must be names"),
        (7, "must be names"),
    ],
)
def test_columns_that_do_not_fit_are_refused(rows, columns, cause):
    with pytest.raises(InputError, match=cause):
        rows("Wer,Was,Wert\n" + BODY, columns=columns)


@pytest.mark.parametrize(
    "content",
    [
        WIDE,
        WIDE.replace("name", "Country"),
        WIDE.replace("name", "subject"),
        WIDE.replace(",", ";"),
        WIDE + "Total,,1.50\n",
        "Lands of the north\nMade,2024\n\n" + WIDE,
        "leader,name,area\nZoë Quill,Norland,\n,Sudland,1.50\n",
        ",name,leader,area\n0,Norland,Zoë Quill,\n1,Sudland,,1.50\n",
        "id,name,leader,area\n1,Norland,Zoë Quill,\n2,Sudland,,1.50\n",
        "|name|leader|area|\n|---|---|---|\n|Norland|Zoë Quill||\n|Sudland||1.50|\n",
    ],
)
@pytest.mark.parametrize("name", ["facts.csv", "facts.txt"])
def test_a_wide_table_gives_a_fact_for_each_cell_that_holds_something(rows, content, name):
    found = rows(content, name)
    assert triples(found) == FACTS
    assert "wide table" in said(found)
    assert not any(row.subject.id for row in found if isinstance(row, Row))


def test_a_wide_table_has_ids_for_its_subjects_and_objects(rows):
    content = "Employee ID,Name,Manager,Manager ID\nE1,Ada,Bob,E2\nE2,Bob,,\n"
    (row,) = (row for row in rows(content) if isinstance(row, Row))
    assert row[:3] == (Name("Ada", "E1"), Name("Manager"), Name("Bob", "E2"))


def test_numbers_are_ids_only_where_they_tell_namesakes_apart(rows):
    found = rows("id,name,age\n1,Ada,30\n2,Ada,40\n")
    assert [row.subject for row in found[1:]] == [Name("Ada", "1"), Name("Ada", "2")]
    late = "id,name,age\n" + "".join(f"{n},Ada {n % 1500},30\n" for n in range(1501))
    with pytest.raises(InputError, match="subject_id=id"):
        rows(late)
    assert rows(late, wide=True, columns="subject_id=id")[-1].subject == Name("Ada 0", "1500")


def test_wide_can_be_forced_with_a_header_or_without(rows):
    body = "Norland,Zoë Quill,\nSudland,,1.50\n"
    assert triples(rows("Land,leader,area\n" + body, wide=True)) == FACTS
    assert triples(rows(body, wide=True, columns="name,leader,area")) == FACTS
    turned = "leader,Land,area\nZoë Quill,Norland,\n,Sudland,1.50\n"
    assert triples(rows(turned, wide=True, columns="subject=Land")) == FACTS


def test_a_wide_table_of_edits_may_have_an_op(rows):
    found = rows("name,port,leader,op\nNorland,Tide,,add\nSudland,,Ada,\n", edits=True)
    assert [(row.relation.label, row.op) for row in found[1:]] == [
        ("port", "add"),
        ("leader", None),
    ]


def test_the_guess_of_a_wide_table_can_be_forbidden(rows):
    with pytest.raises(InputError, match="no header"):
        rows(WIDE, wide=False)


def test_a_table_of_triples_is_not_made_wide(rows):
    with pytest.raises(InputError, match="leave out the wide option"):
        rows("subject,relation,object\n" + BODY, wide=True)


@pytest.mark.parametrize(
    "text",
    [
        "The CEO of Norland Rail is now Ada Quill\nAda lives in Tide, Norland\n",
        "Ada Quill, the CEO of Norland Rail, lives in Tide.\nBob, a banker, moved to Port.\n",
        "Ada lives in Tide, Norland, Europe\nBob works in Port, Norland, Europe\n",
        "The population of Norland is 1,234,567\n",
        "Yesterday, in Tide, Ada joined Acme\n",
        "Norland's capital is Tide; its leader is Ada; its area is 5\n",
        "Company, as of March, is led by Ada\nTeam, as of May, is led by Bob\n",
        '{"a":"x","b":"y","c":"z"}\n',
        "# people\n<e:a>\t<e:b>\t<e:c> .\n",
    ],
)
def test_sentences_and_other_formats_are_not_tables(text):
    assert not looks_like_table(text)
