import random

import pytest

from factmend.engine.sentences.clauses import parse
from factmend.engine.sentences.framing import trimmed
from factmend.engine.sentences.tokens import Unreadable, tokenise


def read(sentence):
    return parse(tokenise(trimmed(sentence)[0]))


def triple(sentence):
    said = read(sentence)
    return " | ".join((said.subject.text, said.label, said.value.text))


ONE_FACT = [
    "The CEO of Norland Rail is now Ada Quill",
    "Ada Quill is the new CEO of Norland Rail.",
    "Ada Quill has been appointed CEO of Norland Rail",
    "Norland Rail's CEO is Ada Quill",
    "Ada Quill is Norland Rail’s CEO these days.",
    "Norland Rail appointed Ada Quill as its CEO",
    "Ada Quill acts as the CEO at Norland Rail",
    "At Norland Rail, the CEO is Ada Quill.",
    "Currently Ada Quill is the CEO of Norland Rail",
    "Ada Quill holds the post of CEO at Norland Rail",
    "Update: the CEO of Norland Rail has changed to Ada Quill",
    "As of March 2024, the CEO of Norland Rail is Ada Quill",
]
FACTS = {
    "The editor of The Keeper's Wife is Bo Marsh": "The Keeper's Wife | editor | Bo Marsh",
    "Gone with the Tide was set by Gull & Sons.": "Gone with the Tide | set by | Gull & Sons",
    "Who Sank the Boat was staged by The Who": "Who Sank the Boat | staged by | The Who",
    'The motto of Norland is "all is well"': "Norland | motto | all is well",
    "The Lord Warden of Norland is Ann of Ebb": "Norland | Lord Warden | Ann of Ebb",
    "Gull Inc. is taxed in Tide, N.L.": "Gull Inc. | taxed in | Tide, N.L.",
    "ledger depends on auth-service": "ledger | depends on | auth-service",
    "the owner of the billing service is ada quill": "billing service | owner | ada quill",
    "The payments service listens on port 8080": "payments service | listens on | port 8080",
    "Ada Quill trains as a harbour pilot": "Ada Quill | trains as | harbour pilot",
    "The ferry that Ada Quill sails is Petrel": "Ada Quill | ferry sails | Petrel",
    "Ebb is the town where Ada Quill votes": "Ada Quill | town votes in | Ebb",
    "It was Ada Quill who painted Low Water": "Ada Quill | painted | Low Water",
    "Ada Quill is a patron of Gull House": "Ada Quill | patron of | Gull House",
    "The novel Ebb was banned in Norland": "Ebb | banned in | Norland",
    "We rent our vans from Gull Hire": "vans | rented from | Gull Hire",
    "The fare to Ebb is $4.50 per mile.": "Ebb | fare | $4.50 per mile",
    "Ada Quill does rowing": "Ada Quill | does | rowing",
    "In Ebb, Ada Quill retired": "Ada Quill | retired in | Ebb",
    "Will Ash lives in 東京": "Will Ash | lives in | 東京",
}
EDITS = {
    "Ada is no longer the owner of Petrel": ("Petrel | owner | Ada", "retract", None),
    "Ada doesn't sail for Gull Line any more.": ("Ada | sails for | Gull Line", "retract", None),
    "Ada stepped down as warden of Ebb": ("Ebb | warden | Ada", "retract", None),
    "Ada also sails for Gull Line": ("Ada | sails for | Gull Line", "add", None),
    "Ada sails for Gull Line too.": ("Ada | sails for | Gull Line", "add", None),
    "The owner of Petrel changed from Bo to Ada": ("Petrel | owner | Ada", None, "Bo"),
    "Ada replaced Bo as the owner of Petrel": ("Petrel | owner | Ada", None, "Bo"),
    "Bo has been succeeded as warden of Ebb by Ada": ("Ebb | warden | Ada", None, "Bo"),
    "Petrel's owner is Ada, not Bo.": ("Petrel | owner | Ada", None, "Bo"),
}
REFUSED = {
    "Who is the owner of Petrel?": "question",
    "does Ada own Petrel": "question",
    "Set the owner of Petrel to Ada": "command",
    "Delete Petrel": "command",
    "Apparently Ada owns Petrel": "doubt",
    "Petrel is owned by Ada Quill. Thanks": "full stop",
    "Bo says that Petrel is owned by Ada": "reports",
    "Ada might own Petrel": "doubt",
    "The owner of Petrel is Ada or Bo": "doubt",
    "Ada owns Petrel and Bo owns Tern": "more than one",
    "Ada is the owner of Petrel and lives in Ebb": "more than one",
    "Ada moved to Ebb in 1990": "more than one",
    "The owner of Petrel is now": "no value",
    "The owner of Petrel has changed": "no value",
    "The owner of Petrel is unknown": "no value",
    "She owns Petrel": "write the name",
    "Ada replaced Bo": "as what",
    "Ada will own Petrel as of June": "not yet true",
    "Ada was formerly the owner of Petrel": "once so",
    "Gull House": "no verb",
}


@pytest.mark.parametrize("sentence", ONE_FACT)
def test_many_wordings_give_one_fact(sentence):
    assert triple(sentence) == "Norland Rail | CEO | Ada Quill"


@pytest.mark.parametrize(("sentence", "fact"), FACTS.items())
def test_names_are_told_from_the_words_that_relate_them(sentence, fact):
    assert triple(sentence) == fact


@pytest.mark.parametrize(("sentence", "edit"), EDITS.items())
def test_a_sentence_says_what_kind_of_edit_it_is(sentence, edit):
    said = read(sentence)
    assert (triple(sentence), said.op, said.old and said.old.text) == edit


@pytest.mark.parametrize(("sentence", "reason"), REFUSED.items())
def test_what_is_not_one_fact_is_refused_with_the_reason(sentence, reason):
    with pytest.raises(Unreadable, match=reason):
        read(sentence)


def test_jumbled_words_give_a_whole_statement_or_a_refusal():
    words = " ".join([*ONE_FACT, *FACTS, *EDITS, *REFUSED, ", ; 's {} up one"]).split()
    chance, taken = random.Random(0), 0
    for _ in range(3000):
        try:
            said = read(" ".join(chance.choices(words, k=chance.randint(1, 9))))
        except Unreadable:
            continue
        taken += 1
        assert all((said.subject.text, said.label, said.value.text))
        assert said.template.count("{}") == 1
    assert taken > 100
