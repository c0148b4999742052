"""Headers that could pass for facts, and values that could pass for relations."""

import pytest

HEADER = "subject,relation,object\n"
BODY = "Norland,leader,Ada\nSudland,capital,Port\n"
SHIPS = "Aurora,norway,Acme\nBorealis,panama,Zed\n"


@pytest.mark.parametrize(
    "content",
    [
        "Ship,flag,Owner\n" + SHIPS,
        "Ship class,flag,Operators\n" + SHIPS,
        "Trawler,flag,Price\nAurora,norway,5\nBorealis,panama,7\n",
        "Art,farbe,Preis\nA1,rot,5\nA2,blau,7\n",
        "Schiff,flagge,Reeder\n" + "".join(f"{name}ra,norway,{name}co\n" for name in "ABCDEFGHIJ"),
        "Ada,Sales,100\nBob,Sales,200\n",
        "Ada,Sales,London\nBob,Sales,Paris\nCy,Legal,Rome\n",
    ],
)
def test_three_columns_that_may_not_be_triples_are_refused(refusal, content):
    assert "the wide option" in refusal(content).cause


@pytest.mark.parametrize(
    "content",
    [
        "Ada,Salary,100\nBob,Salary,200\n",
        "Ada,Gehalt,100\nBob,Gehalt,200\nAda,Alter,30\n",
        "".join(f"{name},Gehalt,100\n" for name in ("Ada", "Bob", "Cy", "Di")),
        "Ada,role,Owner\nBob,team,Red\n",
        "Car,has part,Wheel\nKettle,is a,Pot\n",
        "Norland,capital,Tide\nSudland,area,5\nEastland,population,7\n",
    ],
)
def test_triples_that_only_resemble_them_are_read(facts, content):
    assert len(facts(content)) == content.count("\n")


def test_common_nouns_are_a_header_where_columns_go_by_position(facts):
    columns = "subject,relation,object"
    assert facts("Ship,flag,Owner\n" + SHIPS, columns=columns) == facts(HEADER + SHIPS)


@pytest.mark.parametrize(
    "content",
    [
        HEADER + BODY.replace("\n", "\nSubject,Relation,Object\n", 1),
        "Subjects,Relations,Objects\n" + BODY,
        (HEADER + BODY).replace(",", " "),
        (HEADER + BODY).replace(",", ":"),
        "Entity-Attribute-Value\n" + HEADER + BODY,
        "# " + HEADER + HEADER + BODY,
    ],
)
def test_a_header_is_never_a_fact(facts, content):
    assert facts(content) == facts(HEADER + BODY)


@pytest.mark.parametrize(
    "content",
    [
        HEADER + BODY + "object,relation,subject\nTide,capital,Eastland\n",
        "name,capital\nNorland,Tide\n\ncompany,ceo\nAcme,Ada\n",
    ],
)
def test_a_second_table_with_other_columns_is_refused(refusal, content):
    error = refusal(content)
    assert (error.line, "second table" in error.cause) == (4, True)


@pytest.mark.parametrize("space", ["\u200b", "\u2003", "\u3000"])
def test_a_row_of_any_kind_of_space_is_empty(facts, refusal, space):
    assert "empty" in refusal(f"{space},{space}\n").cause
    assert facts(f"{space}\n{HEADER}{space},,\n{BODY}") == facts(HEADER + BODY)
