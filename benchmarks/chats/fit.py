"""Fit the weights that decide whether a turn wants facts, on the `dev*` sets and `turns/`."""

import json
import random
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import torch

import factmend
from benchmarks.chats.sets import HERE, load_set
from factmend.client.chatting import turns_of
from factmend.engine.briefing import weighing
from factmend.engine.briefing.briefer import Briefer
from factmend.engine.briefing.mentions import WordLinker, find_mentions
from factmend.engine.briefing.text import Text
from factmend.engine.briefing.weighing import Evidence, Weights
from factmend.engine.briefing.wording import Wording, masked, wordings_of
from factmend.engine.encoder import weights
from factmend.engine.encoder.options import Features
from factmend.engine.planner_files import planner_for

RELATED, UNRELATED, CROSSED = "related", "unrelated", "crossed"
# A shape counts if so many turns have it, and for this much beside the vector.
FEWEST_TURNS, A_SHAPE = 5, 0.3
# How hard the weights are pulled towards zero.
PULL_ON_WORDING, PULL_ON_SIGNS = 1.5, 1.0
NEWTON_STEPS = 12


class Example(NamedTuple):
    """`is_given` if the edit, or for an unrelated chat any fact, is given once facts bear."""

    world: str
    kind: str
    turn: str
    evidence: Evidence | None = None
    is_given: bool = False


def examples_of(kb: factmend.KnowledgeBase, folder: Path) -> Iterator[Example]:
    chats = load_set(kb, folder)
    # Changes of subject are the hard case and few, so unrelated turns are put after related ones.
    starts = [chat["messages"][:-1] for chat in chats[RELATED] if len(chat["messages"]) > 2]
    alone = [chat["messages"][-1] for chat in chats[UNRELATED] if len(chat["messages"]) <= 2]
    draw = random.Random(0)
    chats[CROSSED] = [{"messages": [*draw.choice(starts), turn]} for turn in alone]
    seen: list[Evidence] = []

    def note(evidence: Evidence) -> bool:
        seen.append(evidence)
        return True

    briefer, linker, view = Briefer(bears=note), WordLinker(), kb._view()
    for kind, some in chats.items():
        texts = [Text(chat["messages"][-1]["content"]) for chat in some]
        for chat, text, named in zip(some, texts, find_mentions(view, linker, texts), strict=True):
            hops = briefer.brief(view, turns_of(chat["messages"])).hops
            given = [
                {"subject": h.subject.label, "relation": h.relation.label, "object": h.object.label}
                for h in hops
            ]
            is_given = chat["edit"] in given if kind == RELATED else bool(given)
            evidence = seen.pop() if seen else None
            yield Example(folder.name, kind, masked(text, named), evidence, is_given)


def fit_wording(examples: list[Example], wordings: dict[str, Wording]) -> Weights:
    """Least squares, towards 1 for a related turn and -1 for another."""
    pairs = sorted({(one.turn, one.kind == RELATED) for one in examples})
    found = [wordings[turn] for turn, _ in pairs]
    counts = Counter(shape for wording in found for shape in wording.shapes)
    shapes = sorted(shape for shape, count in counts.items() if count >= FEWEST_TURNS)
    x = torch.tensor([[*w.vector, *(A_SHAPE * (s in w.shapes) for s in shapes)] for w in found])
    y = torch.tensor([1.0 if is_related else -1.0 for _, is_related in pairs])
    fitted = torch.linalg.solve(x.T @ x + PULL_ON_WORDING * torch.eye(x.shape[1]), x.T @ y)
    vector, rest = fitted[: -len(shapes)], fitted[-len(shapes) :] * A_SHAPE
    return Weights(_rounded(vector), dict(zip(shapes, _rounded(rest), strict=True)), {})


def fit_signs(examples: list[Example], apart: dict[str, Weights]) -> dict[str, float]:
    """Logistic regression. A wording is scored by weights that never saw its world."""
    rows, labels = [], []
    for world, kind, _, evidence, is_given in examples:
        if evidence and (is_given or kind == RELATED):
            rows.append(evidence.signs | {"wording": apart[world].score(evidence.wording)})
            labels.append(float(kind == RELATED))
    x, y = torch.tensor([list(row.values()) for row in rows]), torch.tensor(labels)
    pull = torch.diag(torch.tensor([PULL_ON_SIGNS * (name != "always") for name in rows[0]]))
    fitted = torch.zeros(len(pull))
    for _ in range(NEWTON_STEPS):
        chance = torch.sigmoid(x @ fitted)
        curve = (x.T * chance * (1 - chance)) @ x + pull
        fitted -= torch.linalg.solve(curve, x.T @ (chance - y) + pull @ fitted)
    return dict(zip(rows[0], _rounded(fitted), strict=True))


def report(world: str, examples: list[Example], fitted: Weights) -> None:
    counts = Counter(one.kind for one in examples)
    given = Counter(
        one.kind
        for one in examples
        if one.is_given and (one.evidence is None or fitted.bears(one.evidence))
    )
    print(f"  {world}:", ", ".join(f"{kind} {given[kind]} of {n}" for kind, n in counts.items()))


def _rounded(values: torch.Tensor) -> list[float]:
    return [round(value, 3) for value in values.tolist()]


def main() -> None:
    examples = [
        Example("turns", kind, line)
        for kind, name in ((RELATED, "wanting.txt"), (UNRELATED, "other.txt"))
        for line in (HERE / "turns" / name).read_text("utf-8").splitlines()
    ]
    folders = sorted(HERE.glob("dev*"))
    for folder in folders:
        with tempfile.TemporaryDirectory() as scratch, factmend.connect(Path(scratch, "db")) as kb:
            examples += examples_of(kb, folder)
            planner = planner_for(kb._view())
    turns = sorted({one.turn for one in examples})
    found = wordings_of(turns, Features(weights.load(planner).bert))
    wordings = dict(zip(turns, found, strict=True))
    others = {f.name: [one for one in examples if one.world != f.name] for f in folders}
    apart = {world: fit_wording(some, wordings) for world, some in others.items()}
    print("Chats that are given facts, by weights fitted on the other worlds:")
    for world, some in others.items():
        own = [one for one in examples if one.world == world]
        report(world, own, apart[world]._replace(signs=fit_signs(some, apart)))
    fitted = fit_wording(examples, wordings)._replace(signs=fit_signs(examples, apart))
    file = Path(weighing.__file__).with_name("weights.json")
    file.write_text(json.dumps(fitted._asdict()) + "\n", "utf-8")
    print(fitted.signs)


if __name__ == "__main__":
    main()
