"""What reads and writes cost as a graph grows, and on Neo4j beside a hand-written query.

Three databases are compared, each an SQLite file or a Neo4j server of its own: a small one, a large
one with more facts, and an old one with more commits. Those commits all edit one slot, the busy
one. A tenth as many more declare its relation again, and a hundredth as many branches edit it too.
Every figure is a ratio of medians in one run, and every trial's result is checked.
"""

import argparse
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, suppress
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.scaling import trials
from benchmarks.scaling.graphs import (
    BUSY,
    CHANGED,
    HUB,
    QUIET,
    SPARE_FACTS,
    Graph,
    build,
    fill_company,
    fill_crowd,
    opened,
)
from benchmarks.scaling.plain import fill_plain, plain_hops
from benchmarks.scaling.timing import Trial, medians

Source = Callable[[Graph], Iterator[Trial]]

STORES = ("sqlite", "neo4j")
# A JVM goes on compiling for thousands of calls.
WARM_UP = 4
# With what share of the samples each is timed.
READS: dict[str, tuple[Source, float]] = {
    "hop": (trials.hops, 1),
    "get": (trials.gets, 1),
    "get on a branch": (partial(trials.gets, branch="10 changed"), 0.25),
    "hop on the busy slot": (trials.busy_hops, 0.25),
    "get of all the busy subject's facts": (trials.busy_subjects, 0.1),
    "diff of 10 slots": (partial(trials.diffs, branch="10 changed"), 0.05),
    "log(limit=5)": (trials.logs, 0.1),
    "connect, and a first get": (trials.first_gets, 0.025),
}
WRITES: dict[str, Source] = {
    "one-edit commit": trials.edits,
    "commit on the busy slot": partial(trials.edits_of, slot=BUSY),
    "get after another writer's commit": trials.gets_after_commits,
    "new branch": trials.branches,
}
# Few, as each lengthens the short history.
WRITE_SHARE = 0.04


def warmed(sides: list[Iterator[Trial]], count: float) -> list[float]:
    medians(sides, WARM_UP * count)
    return medians(sides, count)


def show(title: str, base: float, *others: float) -> None:
    ratios = "".join(f"{other / base:9.2f}" for other in others)
    print(f"  {title:<38}{base:9.3f}{ratios}", flush=True)


def heading(title: str, *columns: str) -> None:
    print(f"\n{title:<40}" + "".join(f"{column:>9}" for column in columns), flush=True)


def read_through(folders: Iterable[Path]) -> None:
    """Into the system's cache. Otherwise only the large store's reads would wait for the disk."""
    for path in (path for folder in folders for path in folder.rglob("*") if path.is_file()):
        if "transactions" not in path.parts:
            with suppress(FileNotFoundError), path.open("rb") as file:
                while file.read(1 << 20):
                    pass


def growth(graphs: list[Graph], folders: Iterable[Path], samples: int) -> None:
    heading("Over the small graph (aim: at most 1.3)", "small ms", "large", "old")
    reads = {
        title: ([source(graph) for graph in graphs], share * samples)
        for title, (source, share) in READS.items()
    }
    writes = WRITE_SHARE * samples
    # All warm up before any is timed, as new work makes a JVM compile its old code again.
    for source in WRITES.values():
        medians([source(graph.spare) for graph in graphs], WARM_UP * writes)
    for sides, count in reads.values():
        medians(sides, WARM_UP * count)
    read_through(folders)
    for title, (sides, count) in reads.items():
        show(title, *medians(sides, count))
    for title, source in WRITES.items():
        show(title, *medians([source(graph) for graph in graphs], writes))


def crowding(graph: Graph, samples: int) -> None:
    heading("Over a quiet entity (aim: at most 1.3)", "quiet ms", "crowded")
    sources: dict[str, tuple[Callable[[Graph, str], Iterator[Trial]], float]] = {
        "hop from it": (trials.trait_hops, 0.25),
        "get from it": (trials.trait_gets, 0.25),
        "commit about it": (lambda g, it: trials.edits_of(g, (it, "seat")), WRITE_SHARE),
        "commit that points to it": (trials.edits_to, WRITE_SHARE),
    }
    for title, (source, share) in sources.items():
        show(title, *warmed([source(graph, it) for it in (QUIET, HUB)], share * samples))


def diff_sizes(graph: Graph, samples: int) -> None:
    heading("A diff in the large graph", "ms", "a slot")
    taken = medians([trials.diffs(graph, branch) for branch in CHANGED], samples / 100)
    for count, time in zip(CHANGED.values(), taken, strict=True):
        print(f"  {f'{count:,} slots':<38}{time:9.3f}{time / count:9.3f}")


def against_plain(graph: Graph, samples: int) -> None:
    heading("Over plain Cypher (aim: at most 2)", "plain ms", "hop", "get")
    with plain_hops(graph) as plain:
        hop, get, *bases = warmed(
            [trials.hops(graph), trials.gets(graph), *plain.values()], samples
        )
    for title, base in zip(plain, bases, strict=True):
        show(title, base, hop, get)


def run(store: str, folder: Path, given: argparse.Namespace) -> None:
    (few, many), (short, long) = given.facts, given.commits

    def small(graph: Graph) -> None:
        fill_company(graph, short)
        if store == "neo4j":
            fill_plain(graph)

    def large(graph: Graph) -> None:
        fill_company(graph, short)
        fill_crowd(graph.crowd, given.incoming)

    databases: dict[Path, tuple[int, Callable[[Graph], None]]] = {
        folder / f"{store}-small-{few}-{short}": (few, small),
        folder / f"{store}-large-{many}-{short}-{given.incoming}": (many, large),
        folder / f"{store}-old-{few}-{long}": (few, partial(fill_company, commits=long)),
    }
    for place, (facts, fill) in databases.items():
        build(store, place, facts, fill)
    with ExitStack() as stack:
        graphs = [stack.enter_context(opened(store, at, n)) for at, (n, _) in databases.items()]
        before = list(map(_commits, graphs))
        print(f"\n== {store} ==")
        growth(graphs, databases, given.samples)
        crowding(graphs[1].crowd, given.samples)
        diff_sizes(graphs[1], given.samples)
        if store == "neo4j":
            against_plain(graphs[0], given.samples)
        print(f"\nThe crowded entity is the object of {given.incoming:,} facts.")
        for title, graph, commits in zip(("Small", "Large", "Old"), graphs, before, strict=True):
            print(
                f"{title}: {graph.facts:,} facts; {commits:,} commits while reads were timed, "
                f"rising to {_commits(graph):,} as writes were."
            )


def _commits(graph: Graph) -> int:
    with graph.connect() as kb:
        return kb.log(limit=1)[0].generation


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.scaling", description=__doc__)
    parser.add_argument("--stores", nargs="+", choices=STORES, default=STORES)
    parser.add_argument("--facts", type=int, nargs=2, default=(100_000, 1_000_000))
    parser.add_argument("--commits", type=int, nargs=2, default=(10, 10_000))
    parser.add_argument("--incoming", type=int, default=100_000, help="the crowded entity's facts")
    parser.add_argument("--samples", type=int, default=1000, help="timed hops on each side")
    parser.add_argument("--keep", type=Path, help="a folder to build in, and to reuse next time")
    given = parser.parse_args()
    if min(given.facts) < SPARE_FACTS or min(given.commits) < 5 or given.samples < 1:
        parser.error(f"it needs {SPARE_FACTS:,} facts, 5 commits and a sample at least")
    with TemporaryDirectory() as folder:
        for store in given.stores:
            run(store, given.keep or Path(folder), given)


if __name__ == "__main__":
    main()
