"""Matching a statement to a relation by meaning, as "works for" is matched to "employer".

The planner is asked, so that an edit lands on the slot that a question in its words would read.
"""

import threading
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

from factmend.engine.encoder import weights
from factmend.engine.encoder.planner import EncoderPlanner
from factmend.engine.plan import Ask, Item, Plan
from factmend.engine.planner_files import planner_for
from factmend.engine.sentences.senses import Match
from factmend.engine.sentences.statement import Form, Statement
from factmend.graph.view import View
from factmend.retrieval.linker import NearLinker

# A wrong match overwrites a fact, so this is above what a question needs.
SURE = 0.7

_lock = threading.Lock()


def by_meaning(statements: Sequence[Statement], view: View) -> list[Match | None]:
    """Each is asked from its subject, and where it has a verb from its value too."""
    asked = [
        (at, question, is_from_value)
        for at, said in enumerate(statements)
        for question, is_from_value in _questions(said)
    ]
    file = planner_for(view)
    with _lock:
        planner = _planner(file, file.stat().st_mtime_ns)
        plans = planner.plan([Item(question, view) for _, question, _ in asked])
    found: list[set[Match]] = [set() for _ in statements]
    for (at, _, is_from_value), plan in zip(asked, plans, strict=True):
        if match := _match(plan, is_from_value):
            found[at].add(match)
    return [matches.pop() if len(matches) == 1 else None for matches in found]


@lru_cache(maxsize=1)
def _planner(file: Path, written: int) -> EncoderPlanner:
    return EncoderPlanner(weights.load(file), NearLinker())


def _questions(said: Statement) -> list[tuple[str, bool]]:
    questions = [(said.template.replace("{}", said.subject.text), False)]
    if said.form is not Form.NOUN and said.template.startswith("{} "):
        questions.append((f"Who {said.template[3:]} {said.value.text}?", True))
    return questions


def _match(plan: Plan, is_from_value: bool) -> Match | None:
    if plan.ask is not Ask.VALUES or len(plan.paths) != 1 or (plan.confidence or 0) < SURE:
        return None
    steps = plan.paths[0].steps
    if len(steps) != 1 or steps[0].relation is None:
        return None
    return Match(steps[0].relation, steps[0].backward != is_from_value)
