"""Edits as records of CounterFact, KnowEdit and ZsRE."""

import random
from collections.abc import Callable, Iterator
from typing import Any

from benchmarks.edit_sets.banks import Edit

Record = dict[str, Any]

OPENINGS = (
    "The station closed to passengers in 1964. ",
    "He was buried beside his wife.\n",
    "References External links Category:Living people\n",
    "It has a population of about 2,300 (2011). ",
    '"Nobody asked who wrote it." ',
    "Smith, J. R. and Okafor, T. ",
    "The album was recorded in the U.S. but never released. ",
    "Early life and education. ",
)


def counterfact(edit: Edit, strangers: list[Edit], rng: random.Random) -> Record:
    prompt, *rest = rng.sample(edit.statements, len(edit.statements))
    reworded = (rest or rng.sample(edit.questions, 2))[:2]
    return {
        "requested_rewrite": {
            "prompt": prompt,
            "relation_id": edit.relation if edit.relation[1].isdigit() else _id(edit.relation),
            "target_new": {"str": edit.new, "id": _id(edit.new)},
            "target_true": {"str": edit.true, "id": _id(edit.true)},
            "subject": edit.subject,
        },
        "paraphrase_prompts": [rng.choice(OPENINGS) + w.format(edit.subject) for w in reworded],
        "neighborhood_prompts": [rng.choice(edit.statements).format(s.subject) for s in strangers],
    }


def knowedit(edit: Edit, strangers: list[Edit], rng: random.Random) -> Record:
    """Its locality prompts ask for other relations of the same subject, as the real ones do."""
    prompt = rng.choice(edit.statements)
    reworded = rng.choice([w for w in edit.questions + edit.statements if w != prompt])
    others = rng.sample(edit.others, min(2, len(edit.others)))
    return {
        "subject": edit.subject,
        "prompt": prompt.format(edit.subject),
        "target_new": edit.new,
        "ground_truth": [edit.true],
        "rephrase_prompt": reworded.format(edit.subject),
        "locality": {"Relation_Specificity": [{"prompt": w.format(edit.subject)} for w in others]},
    }


def zsre(edit: Edit, strangers: list[Edit], rng: random.Random) -> Record:
    prompt, reworded = rng.sample(edit.questions, 2)
    unrelated = rng.choice(strangers[0].questions).format(strangers[0].subject)
    return {
        "subject": edit.subject,
        "src": prompt.format(edit.subject),
        "rephrase": reworded.format(edit.subject),
        "alt": edit.new,
        "answers": [edit.true],
        "loc": f"nq question: {unrelated.lower().rstrip('?')}",
    }


SHAPES: dict[str, Callable[[Edit, list[Edit], random.Random], Record]] = {
    "counterfact": counterfact,
    "knowedit": knowedit,
    "zsre": zsre,
}


def records(shape: str, edits: Iterator[Edit], count: int, rng: random.Random) -> list[Record]:
    """Each has a subject of its own. The strangers, who are asked about too, are never edited."""
    picked: dict[str, Edit] = {}
    for edit in edits:
        picked.setdefault(edit.subject.casefold(), edit)
        if len(picked) == count + count // 4 + 2:
            break
    chosen, strangers = list(picked.values())[:count], list(picked.values())[count:]
    return [SHAPES[shape](edit, rng.sample(strangers, 2), rng) for edit in chosen]


def _id(name: str) -> str:
    return f"Q-{name.casefold().replace(' ', '-')}"
