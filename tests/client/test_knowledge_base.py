from concurrent.futures import ThreadPoolExecutor
from datetime import date
from decimal import Decimal

import pytest

import factmend
from factmend import Answer, FactmendError, Status
from tests.client.ways import ON_EACH_STORE_AND_SERVED

pytestmark = ON_EACH_STORE_AND_SERVED

LEADER = ("Norland", "head of government")


def objects(facts):
    return [str(fact.object) for fact in facts]


class Leader:
    """A method that answers anything with Norland's leader."""

    def __init__(self):
        self.batches = []

    def prepare(self, snapshot, llm):
        pass

    def answer(self, items):
        self.batches.append([item.question for item in items])
        return [self._answer(item) for item in items]

    def _answer(self, item):
        hops = [fact for fact in item.view.facts() if str(fact.relation) == LEADER[1]]
        values = objects(hops)
        return Answer(
            item.question, values[0], values, Status.ANSWERED, hops, [], item.view.version
        )


def test_a_new_graph_is_empty(connect, target):
    with connect(**target) as kb:
        assert (kb.head, kb.log(), list(kb.facts()), kb.get("Norland")) == ("empty", [], [], [])


def test_a_file_is_one_commit_named_after_it(kb, tmp_path):
    file = tmp_path / "march.csv"
    file.write_text("subject,relation,object,desk\nNorland,head of government,Ada Quill,3\n")
    before = kb.head
    commit = kb.apply(file, message="March corrections")
    assert (commit.id, commit.parent, commit.name) == (kb.head, before, "march.csv")
    assert (commit.report.replaced, commit.report.ignored_columns) == (1, ["desk"])
    [fact] = kb.get(*LEADER)
    assert (fact.origin, fact.commit, fact.source) == ("edit", commit.id, "march.csv")


def test_the_log_is_a_list_with_the_newest_first(kb):
    first = kb.edit(*LEADER, "Ada Quill", message="first")
    second = kb.edit(*LEADER, "Bo Lind", message="second")
    assert [commit.message for commit in kb.log()] == ["second", "first", ""]
    assert kb.log(2) == [second, first]
    assert kb.log(0) == []
    assert kb.log(10**30) == kb.log()


def test_a_batch_that_changes_nothing_stands_for_the_version_it_left(kb):
    head = kb.head
    again = kb.load([(*LEADER, "Tomas Reyl")], name="world")
    assert (bool(again), again.id, kb.head, kb.at(again).head) == (False, None, head, head)
    with pytest.raises(FactmendError, match="no commit to revert"):
        kb.revert(again)


def test_replace_drops_what_the_name_no_longer_gives(kb):
    kb.load([(*LEADER, "Ada Quill")], name="world", replace=True)
    assert objects(kb.facts()) == ["Ada Quill"]


def test_the_caller_may_say_which_of_two_rows_wins(kb):
    rows = [(*LEADER, "Ada Quill"), (*LEADER, "Bo Lind")]
    with pytest.raises(FactmendError):
        kb.apply(rows)
    kb.apply(rows, wins="last")
    assert objects(kb.get(*LEADER)) == ["Bo Lind"]


@pytest.mark.parametrize("named", [lambda c: c, lambda c: c.id], ids=["object", "id"])
def test_a_commit_and_its_id_are_accepted_alike(kb, named):
    [first] = kb.log()
    edit = kb.edit(*LEADER, "Ada Quill")
    assert objects(kb.at(named(first)).get(*LEADER)) == ["Tomas Reyl"]
    [change] = kb.diff(named(first), named(edit))
    assert (objects(change.before), objects(change.after)) == (["Tomas Reyl"], ["Ada Quill"])
    kb.revert(named(edit))
    assert kb.diff(named(first)) == []
    assert len(kb.log()) == 3


def test_a_view_stays_at_its_version(kb):
    with kb.at(kb.head) as view:
        edit = kb.edit(*LEADER, "Ada Quill")
        assert objects(view.get(*LEADER)) == ["Tomas Reyl"]
        assert [commit.id for commit in view.log()] == [view.head] == [edit.parent]
    assert kb.head == edit.id, "leaving a view must not close its connection"


def test_a_view_refuses_every_write(kb, way):
    head = kb.head
    view = kb.at(head)
    for write in (
        lambda: view.load([("a", "b", "c")]),
        lambda: view.apply([("a", "b", "c")]),
        lambda: view.edit("a", "b", "c"),
        lambda: view.revert(head),
    ):
        with pytest.raises(FactmendError, match="read-only"):
            write()
    with pytest.raises(FactmendError, match="read-only" if way == "direct" else "not offered"):
        view.relation("b")
    assert kb.head == head


def test_facts_are_those_at_the_time_of_the_call(kb):
    facts = kb.facts()
    kb.edit(*LEADER, "Ada Quill")
    kb.edit("Sudland", "currency", "Sud")
    assert sorted(objects(facts)) == ["Mara Voss", "Norland crown", "Tomas Reyl"]


def test_the_parts_of_a_fact_print_as_their_labels(kb):
    [fact] = kb.get("norland", "Head_of_Government")
    assert list(map(str, (fact.subject, fact.relation, fact.object))) == [*LEADER, "Tomas Reyl"]
    assert str(fact) == "Norland — head of government → Tomas Reyl"


def test_values_keep_their_type_and_precision(kb):
    for value, kind, printed in [
        (date(1952, 3, 11), "date", "1952-03-11"),
        ("1952-03", "date", "1952-03"),
        (Decimal("1.50"), "number", "1.50"),
        (0, "number", "0"),
        ("007", "entity", "007"),
    ]:
        kb.edit("Norland", "mark", value)
        [fact] = kb.get("Norland", "mark")
        assert (fact.object.kind, str(fact.object)) == (kind, printed)


def test_get_with_no_relation_gives_all_about_the_subject(kb):
    assert objects(kb.get("Norland")) == ["Norland crown", "Tomas Reyl"]
    assert kb.get("Sudland") == kb.get("Norland", "anthem") == kb.get("") == []


def test_an_entity_from_a_fact_tells_homonyms_apart(kb):
    paris = {"subject": "Paris", "relation": "lies in"}
    kb.load([paris | {"subject_id": id, "object": at} for id, at in [("Q1", "FR"), ("Q2", "TX")]])
    assert objects(kb.get("Paris", "lies in")) == ["FR", "TX"]
    with pytest.raises(FactmendError, match="id"):
        kb.edit("Paris", "lies in", "Ohio")
    texan = kb.get("Paris")[1]
    kb.edit(texan.subject, texan.relation, "Ohio", old_object=texan.object)
    assert objects(kb.get(texan.subject, texan.relation)) == ["Ohio"]
    assert objects(kb.get("Q1")) == ["FR"]


def test_a_declared_relation_holds_many_values_and_goes_by_its_alias(kb, target):
    with factmend.connect(**target) as owner:
        owner.relation("member", many=True, aliases=["staff"], question="Who is in {}?")
    for name in ("Ada", "Bo", "Cy"):
        kb.edit("Gull House", "member", name, op="add")
    kb.edit("Gull House", "staff", "Bo", op="retract")
    facts = kb.get("Gull House", "staff")
    assert objects(facts) == ["Ada", "Cy"]
    assert (facts[0].relation.many, facts[0].relation.question) == (True, "Who is in {}?")


def test_a_lift_needs_no_object(kb):
    kb.edit(*LEADER, "Ada Quill")
    kb.edit(*LEADER, op="lift")
    assert objects(kb.get(*LEADER)) == ["Tomas Reyl"]


def test_questions_are_one_batch_in_order_on_one_version(kb, connect, target):
    before, method = kb.head, Leader()
    with connect(**target, method=method) as asking:
        kb.edit(*LEADER, "Ada Quill")
        answers = asking.ask_many(iter(["Who  leads?\n", "And now?"]))
        assert asking.ask_many([]) == []
        assert method.batches == [["Who leads?", "And now?"]]
        assert [(a.text, a.version) for a in answers] == [("Ada Quill", kb.head)] * 2
        past = asking.at(before).ask("Who led?")
        assert (str(past), past.version) == ("Tomas Reyl", before)


def test_the_llm_method_refuses_without_a_model(connect, target):
    with (
        connect(**target, method="llm") as kb,
        pytest.raises(FactmendError, match="llm"),
    ):
        kb.ask("Who leads Norland?")


def test_a_closed_connection_refuses_everything_even_what_it_has_cached(kb):
    view = kb.at(kb.head)
    assert view.get(*LEADER)
    kb.close()
    kb.close()
    for use in (
        lambda: kb.head,
        lambda: kb.get(*LEADER),
        lambda: kb.edit(*LEADER, "Ada Quill"),
        lambda: kb.at("empty"),
        lambda: kb.ask("Who leads Norland?"),
        lambda: view.get(*LEADER),
        lambda: view.head,
        kb.facts,
        kb.log,
    ):
        with pytest.raises(FactmendError, match="closed"):
            use()


def test_threads_may_share_a_connection(kb, connect, target):
    with connect(**target, method=Leader()) as shared:

        def work(number):
            shared.edit(f"Ship {number}", "berth", number)
            return objects(shared.get(f"Ship {number}")), shared.ask("Who leads?").text

        with ThreadPoolExecutor(4) as pool:
            results = list(pool.map(work, range(8)))
    assert results == [([str(number)], "Tomas Reyl") for number in range(8)]
    log = kb.log()
    assert [commit.parent for commit in log] == [commit.id for commit in log[1:]] + ["empty"]
    assert len(log) == 9
