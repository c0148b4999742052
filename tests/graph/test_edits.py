"""What an edit does to its slot, and how the ranks stand to each other."""

import pytest

from factmend import FactmendError, Origin

CREW = [("Ship", "crew", "Ann"), ("Ship", "crew", "Bo")]
LEADER = [("Norland", "leader", "Ann")]


def test_an_edit_hides_the_base_fact_and_says_where_it_came_from(kb):
    kb.load(LEADER)
    commit = kb.edit("Norland", "leader", "Bo", source="gazette", note="elected")
    (fact,) = kb.get("Norland", "leader")
    assert (str(fact.object), fact.origin, fact.commit) == ("Bo", Origin.EDIT, commit.id)
    assert (fact.source, fact.note) == ("gazette", "elected")
    assert (commit.report.added, commit.report.replaced) == (0, 1)


def test_an_edit_outranks_a_base_fact_that_is_loaded_later(kb, held):
    kb.edit("Norland", "leader", "Bo")
    assert kb.load(LEADER).report.hidden == 1
    assert held("Norland", "leader") == ["Bo"]


def test_set_replaces_earlier_edits_and_hides_every_base_fact(kb, held):
    kb.load(CREW)
    kb.edit("Ship", "crew", "Cy", op="add")
    kb.edit("Ship", "crew", "Di", op="set")
    assert held("Ship", "crew") == ["Di"]


def test_add_and_retract_each_change_one_value(kb):
    kb.load(CREW)
    kb.edit("Ship", "crew", "Cy", op="add")
    assert kb.edit("Ship", "crew", "Ann", op="retract").report.removed == 1
    facts = {str(fact.object): fact.origin for fact in kb.get("Ship", "crew")}
    assert facts == {"Bo": Origin.GRAPH, "Cy": Origin.EDIT}


def test_a_retracted_value_stays_out_when_it_is_loaded_again(kb, held):
    kb.load(CREW)
    kb.edit("Ship", "crew", "Ann", op="retract")
    kb.load([*CREW, ("Ship", "crew", "Cy")], name="later")
    assert held("Ship", "crew") == ["Bo", "Cy"]


def test_retracting_a_value_that_is_not_held_warns(kb, held):
    kb.load(CREW)
    (warning,) = kb.edit("Ship", "crew", "Anne", op="retract").report.warnings
    assert "does not hold" in warning
    assert held("Ship", "crew") == ["Ann", "Bo"]


def test_lift_removes_the_edits_and_shows_the_base_facts_again(kb, held):
    kb.load(CREW)
    kb.edit("Ship", "crew", "Cy", op="set")
    kb.edit("Ship", "crew", "Di", op="add")
    kb.edit("Ship", "crew", op="lift")
    assert held("Ship", "crew") == ["Ann", "Bo"]


@pytest.mark.parametrize("subject", ["Ship", "Raft"])
def test_lifting_nothing_warns_and_makes_no_commit(kb, subject):
    kb.load(CREW)
    commit = kb.edit(subject, "crew", op="lift")
    assert not commit
    assert "to lift" in commit.report.warnings[0]


def test_old_object_replaces_one_of_many_values_once(kb, held):
    kb.load(CREW)
    assert kb.edit("Ship", "crew", "Cy", old_object="ann").report.replaced == 1
    assert not kb.edit("Ship", "crew", "Cy", old_object="ann")
    assert held("Ship", "crew") == ["Bo", "Cy"]


def test_an_old_object_that_the_slot_does_not_hold_is_refused(kb, held):
    kb.load(LEADER)
    with pytest.raises(FactmendError, match="old_object is not a current value"):
        kb.edit("Norland", "leader", "Cy", old_object="Bo")
    kb.edit("Norland", "leader", "Cy", old_object="Ann")
    assert held("Norland", "leader") == ["Cy"]


def test_an_old_object_is_not_checked_where_the_graph_is_silent(kb, held):
    kb.edit("Norland", "leader", "Cy", old_object="What the model says")
    assert held("Norland", "leader") == ["Cy"]


def test_a_file_with_old_objects_applies_again_with_no_commit(kb, held, table):
    kb.load(CREW + LEADER)
    path = table("e.csv", "Ship,crew,Cy,Ann", "Norland,leader,Bo,Ann", more="old_object")
    assert kb.apply(path)
    assert not kb.apply(path)
    assert (held("Ship", "crew"), held("Norland", "leader")) == (["Bo", "Cy"], ["Bo"])


def test_a_row_that_would_wipe_several_values_must_say_set(kb, table):
    head = kb.load(CREW).id
    with pytest.raises(FactmendError, match=r"e\.csv, line 3: \(Ship, crew\) has 2 values.*'set'"):
        kb.apply(table("e.csv", "Norland,leader,Bo", "Ship,crew,Cy"))
    assert kb.head == head


def test_adding_a_second_value_to_a_one_value_slot_is_refused(kb):
    kb.load(LEADER)
    with pytest.raises(FactmendError, match="holds only one"):
        kb.edit("Norland", "leader", "Bo", op="add")


def test_identical_rows_count_as_one(kb, table):
    commit = kb.apply(table("e.csv", "Norland,leader,Bo", "norland,Leader,BO"))
    assert (commit.report.added, len(list(kb.facts()))) == (1, 1)


@pytest.mark.parametrize(
    ("first", "second"),
    [("set", "Cy,set"), ("", "Cy,"), ("add", "Bo,retract"), ("set", ",lift"), ("add", "Cy,set")],
)
def test_rows_that_contradict_each_other_are_refused_with_both_lines(kb, table, first, second):
    rows = f"Norland,leader,Bo,{first}", "Sudland,leader,Di,", f"Norland,leader,{second}"
    with pytest.raises(FactmendError, match=r"line 4: .*line 2 on \(Norland, leader\)"):
        kb.apply(table("e.csv", *rows, more="op"))
    assert kb.log() == []


@pytest.mark.parametrize(("wins", "winner"), [("first", "Ann"), ("last", "Bo")])
def test_the_caller_may_say_which_row_wins(kb, held, wins, winner):
    rows = [("Norland", "leader", name) for name in ("Ann", "Bo", "Cy", "Bo")]
    assert kb.apply(rows, wins=wins).report.added == 1
    assert held("Norland", "leader") == [winner]
    assert not kb.apply(rows, wins=wins)


def test_an_unknown_winner_is_refused(kb):
    with pytest.raises(FactmendError, match="'first' or 'last'"):
        kb.apply(LEADER, wins="best")


def test_a_row_may_not_replace_what_another_row_gives_even_in_an_empty_slot(kb, held, table):
    kb.relation("crew", many=True)
    path = table("e.csv", "Ship,crew,Bo,Ann", "Ship,crew,Cy,Bo", more="old_object")
    with pytest.raises(FactmendError, match=r"line 3: .*contradicts line 2"):
        kb.apply(path)
    assert kb.apply(path, wins="last")
    assert not kb.apply(path, wins="last")
    assert held("Ship", "crew") == ["Cy"]


def test_rows_that_give_every_value_again_wipe_nothing(kb, table):
    path = table("e.csv", "Ship,crew,Ann,", "Ship,crew,Bo,add", more="op")
    assert kb.apply(path, name="")
    assert not kb.apply(path, name="")


def test_a_file_can_be_corrected_when_its_old_object_was_the_models(kb, held, table):
    kb.apply(table("e.csv", "Norland,leader,Bo,Ann", more="old_object"))
    kb.apply(table("e.csv", "Norland,leader,Cy,Ann", more="old_object"))
    assert held("Norland", "leader") == ["Cy"]


def test_a_lift_finds_the_entity_that_another_row_makes(kb, table):
    path = table("e.csv", "Norland,leader,Bo,set,", "Norland,leader,,lift,Q7", more="op,subject_id")
    with pytest.raises(FactmendError, match="contradicts line 2"):
        kb.apply(path)
