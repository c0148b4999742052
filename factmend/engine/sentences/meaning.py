"""Matching a statement to a relation by meaning, as "works for" is matched to "employer".

The planner is asked, so that an edit lands on the slot that a question in its words would read.
"""

import re
import threading
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from statistics import mean
from typing import NamedTuple

from factmend.engine.encoder import weights
from factmend.engine.encoder.planner import EncoderPlanner
from factmend.engine.plan import Item, Plan
from factmend.engine.planner_files import planner_for
from factmend.engine.sentences import grammar
from factmend.engine.sentences.senses import Match
from factmend.engine.sentences.statement import Form, Statement
from factmend.graph.names import relation_words
from factmend.graph.records import Relation
from factmend.graph.view import View
from factmend.retrieval.linker import NearLinker
from factmend.retrieval.words import CHANGING, stems

# A wrong match overwrites a fact, so these are above what a question needs: for two ways of asking
# that agree, and for one alone.
SURE = 0.72
SURE_ALONE = 0.92
# Much is done to one thing, and to an encoder whoever published a book is near its author.
SURE_OF_A_DEED = 0.96
# Of a verb in the present, as "runs", only the question for its doer is one that people ask.
SURE_OF_A_ROLE = 0.7

_PASSIVE = re.compile(r"\{\} (?P<be>is|was|are|were) (?P<verb>\w+(?: \w+)?) (?P<link>by|in|at|on)")
_PLACED = re.compile(r"((?!\{\} ).+) (?:is|are)(?: \w+ed)? (?:in|at)")
_lock = threading.Lock()


class Guess(NamedTuple):
    """One that is not sure is only worth a suggestion."""

    match: Match
    is_sure: bool


def by_meaning(statements: Sequence[Statement], view: View) -> list[Guess | None]:
    questions = [_questions(said) for said in statements]
    file = planner_for(view)
    with _lock:
        planner = _planner(file, file.stat().st_mtime_ns)
        plans = iter(planner.plan([Item(text, view) for some in questions for text in some]))
    found = []
    for said, some in zip(statements, questions, strict=True):
        guess = _agreed(said, [_read(next(plans), is_turned) for is_turned in some.values()])
        found.append(guess if guess and not _is_other(said, guess.match.relation) else None)
    return found


@lru_cache(maxsize=1)
def _planner(file: Path, written: int) -> EncoderPlanner:
    return EncoderPlanner(weights.load(file), NearLinker())


def _questions(said: Statement) -> dict[str, bool]:
    """Ways to ask for the fact, each with whether it starts from the value."""
    subject, template = said.subject.text, said.template
    questions = {template.replace("{}", subject): False}
    passive = _PASSIVE.fullmatch(template)
    if said.form is Form.NOUN:
        questions[f"What is the {said.label} of {subject}?"] = False
    elif passive and passive["link"] == "by":
        questions[f"Who {passive['be']} {subject} {passive['verb']} by?"] = False
    elif passive and grammar.is_past(passive["verb"]):
        asking = "When" if re.search(r"\d", said.value.text) else "Where"
        questions[f"{asking} {passive['be']} {subject} {passive['verb']}?"] = False
    elif placed := _PLACED.fullmatch(template):
        questions[f"Where is {placed[1].replace('{}', subject)}?"] = False
    elif template.startswith("{} "):
        questions[f"Who {template[3:]} {said.value.text}?"] = True
    return questions


def _read(plan: Plan, is_from_value: bool) -> tuple[Match, float] | None:
    if not (step := plan.only_step) or step.relation is None:
        return None
    return Match(step.relation, step.backward != is_from_value), plan.confidence or 0


def _agreed(said: Statement, readings: list[tuple[Match, float] | None]) -> Guess | None:
    """The surer one gives the direction, in which they differ where a relation runs both ways."""
    found = [reading for reading in readings if reading]
    if len({match.relation for match, _ in found}) != 1:
        return None
    match, best = max(found, key=lambda reading: reading[1])
    is_agreed = len(found) == len(readings) and mean(sure for _, sure in found) >= SURE
    is_past = said.template.startswith(("{} was", "{} were")) and said.label.endswith(" by")
    is_past |= said.form is Form.VERB and grammar.is_past(said.verb)
    label = relation_words(match.relation.label)
    if is_past and (grammar.is_doer(label) or label.endswith(" by")):
        return Guess(match, best >= SURE_OF_A_DEED)
    if not is_past and (said.form is Form.VERB or said.label.endswith(" by")) and readings[-1]:
        is_agreed |= readings[-1][1] >= SURE_OF_A_ROLE or (len(found) > 1 and best > SURE)
    return Guess(match, is_agreed or best >= SURE_ALONE)


def _is_other(said: Statement, relation: Relation) -> bool:
    """What an encoder overlooks: a deputy is not the mayor, nor one set of initials another."""
    if (stems(said.label) - stems(" ".join(relation.names))) & CHANGING:
        return True
    words = relation_words(relation.label).split()
    has_initials = any(word.isupper() and len(word) > 2 for word in said.label.split())
    if has_initials and (len(words) > 2 or relation.label.isupper()):
        return True
    # "A's owner is in B" does not say who that is.
    is_placed = not said.template.startswith("{} ") and said.label.endswith((" in", " at", " on"))
    return is_placed and (grammar.is_doer(words[-1]) or relation.label.isupper())
