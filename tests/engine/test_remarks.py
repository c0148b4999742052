"""The question's words choose among relations that differ in a remark, whatever was planned."""

import pytest

from factmend.engine.plan import Path, Plan, Step
from factmend.engine.remarks import Remarks
from factmend.graph.records import Relation

NET, GROSS = "Price (excl. VAT)", "Price (incl. VAT)"


def settled(question, labels, planned):
    relations = {label: Relation(label.lower(), label) for label in labels}
    plan = Plan((Path("Euro Desk", (), tuple(Step("", relations[one]) for one in planned)),))
    steps = Remarks(list(relations.values())).settle(question, plan).paths[0].steps
    return [relation.label for s in steps for relation in (s.relation, *s.others) if relation]


@pytest.mark.parametrize(
    ("question", "labels", "meant"),
    [
        ("Price of Euro Desk including VAT?", [NET, GROSS], [GROSS]),
        ("Price of Euro Desk?", ["Price (€)", "Price ($)"], ["Price (€)", "Price ($)"]),
        ("Price of Euro Desk in dollars?", ["Price (€)", "Price ($)"], ["Price ($)"]),
        ("Price of Euro Desk in ZAR?", ["Price (€)", "Price (ZAR)"], ["Price (ZAR)"]),
        ("Price of Euro Desk in euros?", ["Price (ZAR)"], []),
        ("Price of Euro Desk?", ["Price", "Price (old)"], ["Price"]),
        ("Old price of Euro Desk?", ["Price", "Price (old)"], ["Price (old)"]),
        ("Sales of Euro Desk in 2024?", ["Sales (2023)", "Sales (2024)"], ["Sales (2024)"]),
        ("Sales of Euro Desk in 2022?", ["Sales (2023)"], []),
        ("Price of Euro Desk in 2022?", ["Price (€)"], ["Price (€)"]),
    ],
)
def test_a_step_gets_the_relations_that_fit_the_words(question, labels, meant):
    assert settled(question, labels, labels[:1]) == meant


def test_two_remarks_said_for_two_hops_are_left_as_planned():
    labels = ["Manager (line)", "Manager (project)"]
    question = "Who is the project manager of Euro Desk's line manager?"
    assert settled(question, labels, labels) == labels
