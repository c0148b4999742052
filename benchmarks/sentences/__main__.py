"""How well sentences are understood, and whether questions then find them. No LLM is used.

MQuAKE's edits go into an empty graph as one text file, and workplace sentences each into its own.
"""

import argparse
import json
import re
import tempfile
from pathlib import Path

import factmend
from benchmarks.sentences.cases import HERE, Case, fitted_on, read_cases, reworded, unseen
from factmend.errors import InputError
from factmend.graph.names import fold

_TRIPLE = re.compile(r"(.+?) — (.+) → (.+?)(?: \((add|retract|in place of .+)\))?")


def row(name: str, right: int, count: int) -> None:
    print(f"| {name} | {right:,} of {count:,} | {right / max(count, 1):.1%} |", flush=True)


def as_one_file(kb: factmend.KnowledgeBase, cases: list[Case], file: Path) -> dict[Case, str]:
    """A refused line is taken out, as a user would, and counts as wrong."""
    kept = list(cases)
    while True:
        file.write_text("".join(f"{case.sentence}\n" for case in kept), "utf-8")
        try:
            return dict(zip(kept, kb.apply(file).report.understood, strict=True))
        except InputError as error:
            del kept[error.line - 1]


def one_by_one(kb: factmend.KnowledgeBase, cases: list[Case]) -> dict[Case, str]:
    understood = {}
    for case in cases:
        try:
            (understood[case],) = kb.edit(case.sentence).report.understood
        except InputError:
            continue
    return understood


def ends(triple: str) -> tuple[str, str]:
    found = _TRIPLE.fullmatch(triple)
    assert found, triple
    return fold(found[1]), fold(found[3])


def on_mquake(args: argparse.Namespace, folder: Path) -> None:
    data, is_test = args.data / "mquake", args.part == "test"
    cases = read_cases(data, int(is_test), args.seed)
    cases, others = cases[: args.edits], cases[args.edits :]
    if not args.own_words:
        file = args.wordings or HERE / ("wordings.json" if is_test else "wordings-dev.json")
        wordings = json.loads(file.read_text("utf-8"))
        new = unseen(wordings, data, fitted_on() if is_test else [])
        row("Wordings found nowhere else", *(sum(map(len, w.values())) for w in (new, wordings)))
        lacking = {case.relation for case in cases if not new[case.relation]}
        row("Edits with only such a wording", sum(c.relation in lacking for c in cases), len(cases))
        cases = reworded(cases, {id: new[id] or wordings[id] for id in new}, args.seed)
    with factmend.connect(folder / "facts.db") as kb:
        understood = (
            one_by_one(kb, cases) if args.one_by_one else as_one_file(kb, cases, folder / "in.txt")
        )
        read = {case: ends(triple) for case, triple in understood.items()}
        gold = {case: (fold(case.subject), fold(case.value)) for case in cases}
        row("Right subject and value", sum(read.get(c) == gold[c] for c in cases), len(cases))
        row("Right, but swapped", sum(read.get(c) == gold[c][::-1] for c in cases), len(cases))
        row("Refused", len(cases) - len(read), len(cases))
        for case in cases if args.show else ():
            if read.get(case) != gold[case]:
                print(f"{case.sentence} => {understood.get(case)}")
        if not args.no_questions:
            _ask(kb, cases, others, understood, args.show)


def _ask(
    kb: factmend.KnowledgeBase,
    cases: list[Case],
    others: list[Case],
    understood: dict[Case, str],
    show: bool,
) -> None:
    asked = [(case, text) for case in cases for text in case.questions]
    answers = kb.ask_many([text for _, text in asked])
    missed = [
        (case, text, answer)
        for (case, text), answer in zip(asked, answers, strict=True)
        if list(map(fold, answer.values)) != [fold(case.value)]
    ]
    row("Questions that get the new answer", len(asked) - len(missed), len(asked))
    for case, text, answer in missed if show else ():
        print(f"{text} [{understood.get(case)}] {answer.text or answer.missing}")
    subjects = {case.subject for case in cases}
    groups = {
        "Questions on other slots that get an answer": others[: len(cases) // 2],
        "The same, of edited subjects only": [case for case in others if case.subject in subjects],
    }
    for name, group in groups.items():
        questions = [text for case in group for text in case.questions]
        answers = kb.ask_many(questions)
        row(name, sum(bool(answer.values) for answer in answers), len(questions))
        for text, answer in zip(questions, answers, strict=True) if show else ():
            if answer.values:
                print(f"{text} {[(str(hop.relation), str(hop.object)) for hop in answer.hops]}")


def on_workplace(args: argparse.Namespace, folder: Path) -> None:
    file = HERE / ("workplace.jsonl" if args.part == "test" else "workplace-dev.jsonl")
    records = [json.loads(line) for line in file.read_text("utf-8").splitlines()]
    exact = close = refused = 0
    with factmend.connect(folder / "empty.db") as kb:
        for record in records:
            try:
                (triple,) = kb.edit(record["sentence"], dry_run=True).report.understood
            except InputError as error:
                refused += 1
                if args.show:
                    print(error)
                continue
            gold = fold(record["subject"]), fold(record["object"])
            orders = [gold, gold[::-1]] if record.get("either_way") else [gold]
            op = next((op for op in ("add", "retract") if triple.endswith(f"({op})")), "set")
            is_op = op == record["op"]
            exact += is_op and ends(triple) in orders
            is_close = any(all(map(_overlap, ends(triple), order)) for order in orders)
            close += is_op and is_close
            if args.show and not (is_op and ends(triple) in orders):
                print(f"{record['sentence']} => {triple}")
    row("Workplace: right subject, value and op", exact, len(records))
    row("Workplace: the same, give or take words at a name's edge", close, len(records))
    row("Workplace: refused", refused, len(records))


def _overlap(one: str, other: str) -> bool:
    return one in other or other in one


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds mquake/")
    parser.add_argument("--part", choices=("dev", "test"), default="test")
    parser.add_argument("--edits", type=int, default=1000, help="at most 1,000")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--wordings", type=Path, help="in place of the part's own")
    parser.add_argument("--own-words", action="store_true", help="MQuAKE's own sentences")
    parser.add_argument("--one-by-one", action="store_true", help="an edit for each sentence")
    parser.add_argument("--no-questions", action="store_true")
    parser.add_argument("--show", action="store_true", help="print what goes wrong")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        on_workplace(args, Path(folder))
        on_mquake(args, Path(folder))


if __name__ == "__main__":
    main()
