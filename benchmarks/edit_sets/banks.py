"""What the stand-ins are made of: edits with several wordings, from MQuAKE's files or our own."""

import json
import random
import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from factmend.loaders.mquake import read_cases

HERE = Path(__file__).parent


class Edit(NamedTuple):
    """Wordings hold `{}`. `others` are of other relations that such a subject has."""

    subject: str
    relation: str
    new: str
    true: str
    questions: list[str]
    statements: list[str]
    others: list[str]


def written(data: Path, part: str, rng: random.Random) -> Iterator[Edit]:
    """Without end, edits in the model-written wordings. The two parts share no relation."""
    kinds, lines = _kinds(data), _lines(HERE / f"{part}.txt")
    relations = []
    for head, questions, statements in zip(lines[::3], lines[1::3], lines[2::3], strict=True):
        label, whose, what = re.split(": | > ", head)
        said = [*statements.split(" | "), f"The name of the {label} of {{}} is"]
        relations.append((label, whose, what, questions.split(" | "), said))
    while True:
        label, whose, what, asked, said = rng.choice(relations)
        others = [w for r in relations if r[1] == whose and r[0] != label for w in r[3] + r[4]]
        new, true = rng.sample(kinds[what], 2)
        yield Edit(rng.choice(kinds[whose]), label, new, true, asked, said, others)


def from_mquake(data: Path, part: str, rng: random.Random) -> Iterator[Edit]:
    """The scope detector's edits: those at even places for `dev`, and the others for `test`."""
    records = json.loads((data / "scope-detector-train.json").read_bytes())[part == "test" :: 2]
    clozes = json.loads((data / "cloze_templates.json").read_bytes())
    # The longest fits first: "is located in the country of" before "is located in".
    statements = {
        id: text.replace("[X]", "{}").removesuffix(" __")
        for id, text in sorted(clozes.items(), key=lambda item: -len(item[1]))
    }
    edits = [edit for record in records if (edit := _parsed(record, statements))]
    by_relation, held = defaultdict(list), defaultdict(set)
    for edit in edits:
        by_relation[edit.relation].append(edit)
        held[edit.subject].add(edit.relation)
    beside: defaultdict[str, set[str]] = defaultdict(set)
    for relations in held.values():
        for relation in relations:
            beside[relation] |= relations - {relation}
    rng.shuffle(edits)
    for edit in edits:
        peers = [rng.choice(by_relation[id]) for id in sorted(beside[edit.relation])]
        others = [wording for peer in peers for wording in peer.questions]
        yield edit._replace(true=rng.choice(by_relation[edit.relation]).new, others=others)


def _parsed(record: dict[str, str], statements: dict[str, str]) -> Edit | None:
    for id, statement in statements.items():
        pattern = re.escape(statement).replace(r"\{\}", "(.+?)") + " (.+)"
        if (found := re.fullmatch(pattern, record["edit"])) and found[1] in record["questions"][0]:
            asked = [q.replace(found[1], "{}") for q in record["questions"]]
            questions = list(dict.fromkeys(q for q in asked if q.count("{}") == 1))
            edit = Edit(found[1], id, found[2], "", questions, [statement], [])
            return edit if len(questions) > 1 else None
    return None


def _kinds(data: Path) -> dict[str, list[str]]:
    ends = defaultdict(set)
    for case in read_cases(data / "MQuAKE-CF-3k.json"):
        for subject, relation, value in (*case.path, *case.new_path):
            ends[f"{relation.id} subject"].add(subject.label)
            ends[f"{relation.id} object"].add(value.label)
    kinds = {}
    for line in _lines(HERE / "kinds.txt"):
        kind, sign, rest = line.split(" ", 2)
        names = rest.split(" | ")
        kinds[kind] = names if sign == "=" else sorted(set().union(*map(ends.__getitem__, names)))
    return kinds


def _lines(file: Path) -> list[str]:
    return [line for line in file.read_text("utf-8").splitlines() if not line.startswith("#")]
