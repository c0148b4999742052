"""How often a new name gets a suggestion, rightly and wrongly, and what looking for one costs.

The costs are of one-edit commits in two graphs, each an SQLite file or a Neo4j server of its own.
"""

import argparse
import random
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from functools import partial
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

import factmend
from benchmarks.companies import company, name
from benchmarks.linking import FILLER, real_names, tries
from benchmarks.scaling.graphs import opened
from benchmarks.scaling.timing import Trial, medians
from factmend import KnowledgeBase
from factmend.graph.spool import pages
from factmend.graph.suggesting import EXAMINED_IN_EDITS


def suggested(kb: KnowledgeBase, names: Sequence[str]) -> dict[str, set[str]]:
    """For each name that is new and close to some, their labels."""
    found: dict[str, set[str]] = {}
    for page in pages(names, EXAMINED_IN_EDITS // 4):
        # A lift makes nothing, so no two rows can clash.
        rows = [{"subject": text, "relation": FILLER[0], "op": "lift"} for text in page]
        for suggestion in kb.apply(rows, dry_run=True).report.suggestions:
            found.setdefault(suggestion.name, set()).add(suggestion.known)
    return found


def accuracy(file: Path, folder: Path, most: int) -> None:
    chance = random.Random(0)
    names = real_names(file, chance)
    known, others = names[::2], names[1::2][:most]
    typos = tries(known, min(most, len(known)), chance)
    with factmend.connect(folder / "names.db") as kb:
        kb.load((text, *FILLER) for text in known)
        found = suggested(kb, [written for _, _, written in typos])
        alarms = suggested(kb, others)
    caught = sum(meant in found.get(written, ()) for _, meant, written in typos)
    print(f"Beside {len(known):,} known names")
    print(f"  one slip, and the name meant is suggested: {caught:,} of {len(typos):,}")
    print(f"  another real name, and something is suggested: {len(alarms):,} of {len(others):,}")
    for text, labels in sorted(alarms.items()):
        print(f"    {text}: {'; '.join(sorted(labels))}")


def commits(kb: KnowledgeBase, value: Callable[[int], str], new: int) -> Iterator[Trial]:
    def edit(number: int) -> int:
        return kb.edit(name(number % 100), "manager", value(number)).report.new_entities

    return (Trial(partial(edit, number), new) for number in count())


def costs(store: str, folder: Path, sizes: Sequence[int], samples: int) -> None:
    values: dict[str, tuple[Callable[[int], str], int]] = {
        "a known name": (lambda number: name(100 + number % 701), 0),
        "a new name": (lambda number: name(10_000_000 + number), 1),
    }
    with ExitStack() as stack:
        bases = []
        for facts in sizes:
            (place := folder / f"{store}-{facts}").mkdir()
            graph = stack.enter_context(opened(store, place, facts))
            bases.append(stack.enter_context(graph.connect()))
            bases[-1].load(company(graph.people))
        for title, how in values.items():
            sides = [commits(kb, *how) for kb in bases]
            medians(sides, samples)
            small, large = medians(sides, samples)
            print(
                f"{store}, a commit with {title}: {small:.1f} ms at {sizes[0]:,} facts, "
                f"and {large / small:.2f} times that at {sizes[1]:,}"
            )


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.suggestions", description=__doc__)
    parser.add_argument("--real", type=Path, help="a CSV of facts: half its names are loaded")
    parser.add_argument("--tries", type=int, default=1000)
    parser.add_argument("--stores", nargs="*", choices=("sqlite", "neo4j"), default=["sqlite"])
    parser.add_argument("--facts", type=int, nargs=2, default=(100_000, 1_000_000))
    parser.add_argument("--samples", type=int, default=100)
    given = parser.parse_args()
    with TemporaryDirectory() as folder:
        if given.real:
            accuracy(given.real, Path(folder), given.tries)
        for store in given.stores:
            costs(store, Path(folder), given.facts, given.samples)


if __name__ == "__main__":
    main()
