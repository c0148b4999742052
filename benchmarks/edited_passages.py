"""An edit in the middle of text: 2Wiki's two-hop questions, with their first hop edited.

Each question keeps its ten passages. Its first triple is edited to the bridge entity of another
question with the same second relation, whose passage is added. The graph holds only those edits, so
the second hop must come from that passage, although the old chain is all there to be read.
"""

import argparse
import json
import random
import time
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import factmend
from factmend.engine.passages.agreement import agree
from factmend.evaluation.scoring import accuracy
from factmend.graph.names import fold

BATCH = 10


class Case(NamedTuple):
    question: str
    passages: list[Any]
    edit: tuple[str, str, str]
    old: str
    new: str


def cases(folder: Path, part: str, count: int) -> list[Case]:
    """No two edit one slot, and none edits a slot that another's second hop takes."""
    ids = set(json.loads((folder / "split.json").read_text())[part])
    records = json.loads((folder / "train_500.json").read_text(encoding="utf-8"))
    chains = [r for r in records if r["type"] == "compositional" and r["_id"] in ids]
    chains = [r for r in chains if len(r["evidences"]) == 2 and _bridge_passage(r)]
    (dice := random.Random(0)).shuffle(chains)
    taken = {(fold(r["evidences"][1][0]), r["evidences"][1][1]) for r in chains}
    found = []
    for record in chains:
        (subject, relation, _), (_, second, _) = record["evidences"]
        others = [r for r in chains if r["evidences"][1][1] == second]
        others = [r for r in others if not agree(r["answer"], record["answer"])]
        if others and (slot := (fold(subject), relation)) not in taken:
            taken.add(slot)
            other = dice.choice(others)
            passages = [*record["context"], _bridge_passage(other)]
            edit = (subject, relation, other["evidences"][1][0])
            found.append(
                Case(record["question"], passages, edit, record["answer"], other["answer"])
            )
    return found[:count]


def _bridge_passage(record: dict[str, Any]) -> list[Any] | None:
    title = record["supporting_facts"][-1][0]
    return next((passage for passage in record["context"] if passage[0] == title), None)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="The one with train_500.json and split.json.")
    parser.add_argument("--part", choices=["dev", "test"], default="test")
    parser.add_argument("--cases", type=int, default=100)
    parser.add_argument("--reader")
    parser.add_argument("--failures", action="store_true", help="Print each with its hops.")
    given = parser.parse_args()
    asked, started = cases(given.folder, given.part, given.cases), time.process_time()
    answers = []
    with (
        TemporaryDirectory() as folder,
        factmend.connect(f"{folder}/db", reader=given.reader) as kb,
    ):
        kb.apply([case.edit for case in asked])
        for at in range(0, len(asked), BATCH):
            some = asked[at : at + BATCH]
            answers += kb.ask_many([c.question for c in some], passages=[c.passages for c in some])
    verdicts = [_verdicts(case, answer) for case, answer in zip(asked, answers, strict=True)]
    for case, answer, verdict in zip(asked, answers, verdicts, strict=True):
        if given.failures and not verdict["The new entity's value"]:
            print(case.question, case.edit, case.new, f"{answer.status}: {answer}", sep="\n  ")
            print("", *answer.hops, *answer.missing, sep="\n    ")
    for measure in verdicts[0]:
        print(f"{measure}: {accuracy([[verdict[measure]] for verdict in verdicts])}")
    print(f"{(time.process_time() - started) / len(asked):.1f} s of CPU a question")


def _verdicts(case: Case, answer: factmend.Answer) -> dict[str, bool]:
    is_answered = answer.status is factmend.Status.ANSWERED
    return {
        "The new entity's value": is_answered and agree(answer.text, case.new),
        "  spelled as the data set has it": is_answered and fold(answer.text) == fold(case.new),
        "The old value": any(agree(value, case.old) for value in answer.values),
        "A conflict": answer.status is factmend.Status.CONFLICT,
        "Unknown": answer.status is factmend.Status.UNKNOWN,
        "The trace shows an overridden passage": any(hop.overrides for hop in answer.hops),
    }


if __name__ == "__main__":
    main()
