"""Kill writers and a Neo4j server at random moments of a write, then race writers beside readers.

It exits with 1 at the first violation. The seed fixes the draws, but not the machine's timing.
"""

import argparse
import os
import signal
import sys
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.faults.kills import Kills, Outage
from benchmarks.faults.rivals import READERS, WRITERS, race
from benchmarks.faults.workload import FULL_CHUNK, KINDS, Target, Violation, require
from factmend import FactmendError
from factmend.graph.neo4j.lease import LEASE_SECONDS
from scripts.neo4j_server import LaunchError, start, stop

STORES = ("sqlite", "neo4j")


def run(target: Target, options: argparse.Namespace, outage: Outage | None = None) -> None:
    """With an `outage`, the target is a server."""
    started = time.monotonic()

    def say(text: str) -> None:
        print(f"{time.monotonic() - started:5.0f} s  {text}", flush=True)

    kills = Kills(target, options.seed, LEASE_SECONDS if outage else 0.0)
    of_server = options.server_kills if outage else 0
    of_writers = options.kills - of_server
    if outage:
        kills.kill_a_first_writer()
    for number in range(1, of_writers + 1):
        kills.kill_a_writer()
        if number % 20 == 0 and number < of_writers:
            say(f"{number} of {of_writers} writers killed")
    say(_summary(kills.tally, "writer"))
    waited = kills.wait_behind_a_dead_writer()
    say(f"A write behind a writer that was killed holding the branch took {waited:.1f} s")

    raced = race(target, options.writes)
    require(raced.versions_read > 1, "The readers saw no commit land, so they prove nothing.")
    say(
        f"{sum(WRITERS)} writers landed {raced.commits} commits in one order, and none waited "
        f"behind more than {raced.overtaken}. {READERS} readers read {raced.versions_read} "
        f"versions {raced.reads} times, all whole"
    )

    if outage and of_server:
        for number in range(1, of_server + 1):
            kills.kill_the_server(outage)
            say(f"{number} of {of_server} servers killed")
        ridden = kills.tally["server ridden"]
        say(f"{_summary(kills.tally, 'server')}; {ridden} writes rode through the restart")
    kills.verify()
    say(f"verify is clean, and none of {kills.tally['acknowledged']} acknowledged commits is lost")


def _summary(tally: Counter[str], victim: str) -> str:
    kinds = ", ".join(f"{tally[f'{victim} {kind}']} {kind}s" for kind in KINDS)
    return (
        f"{tally[victim]} {victim}s killed inside a write: {tally[f'{victim} in']} batches wholly "
        f"in, {tally[f'{victim} out']} wholly out ({kinds}; {tally[f'{victim} chunked']} of "
        f"several chunks, {tally[f'{victim} large']} of them over {FULL_CHUNK:,} slots; "
        f"{tally[f'{victim} aimed']} drawn within the last step)"
    )


def on_sqlite(folder: Path, options: argparse.Namespace) -> None:
    run({"target": str(folder / "facts.db"), "graph": "faults"}, options)


def on_neo4j(folder: Path, options: argparse.Namespace) -> None:
    @contextmanager
    def outage() -> Iterator[None]:
        require(stop(folder, kill=True), "The server had ended by itself.")
        yield
        if start(folder, throwaway=True) != server:
            raise LaunchError("Another program took the server's port: run this again.")

    # The server starts many times and lives briefly, so its optimising compiler would only cost.
    os.environ.setdefault("JAVA_TOOL_OPTIONS", "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC")
    try:
        server = start(folder, throwaway=True)
        url = server.url.replace("bolt", options.scheme, 1)
        run({"target": url, "graph": "faults", "auth": server.auth}, options, outage)
    finally:
        stop(folder, kill=True)


def main(arguments: list[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.faults", description=__doc__)
    parser.add_argument("--store", choices=STORES, help="by default both")
    parser.add_argument("--kills", type=int, default=200, help="on each store")
    parser.add_argument("--server-kills", type=int, default=20, help="how many of Neo4j's kills")
    parser.add_argument("--writes", type=int, default=25, help="by each of the rival writers")
    parser.add_argument("--scheme", choices=("neo4j", "bolt"), default="neo4j")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args(arguments)
    if options.kills < 1 or options.writes < 1 or options.server_kills < 0:
        parser.error("--kills and --writes must be at least 1, and --server-kills at least 0")
    if options.store != "sqlite" and options.server_kills > options.kills:
        parser.error("--server-kills must be no more than --kills")
    for store in [options.store] if options.store else STORES:
        print(f"{store}, seed {options.seed}", flush=True)
        try:
            with TemporaryDirectory() as folder:
                (on_sqlite if store == "sqlite" else on_neo4j)(Path(folder), options)
        except (Violation, FactmendError) as error:
            print(f"VIOLATION on {store}: {error}", file=sys.stderr)
            return 1
        except LaunchError as error:
            print(error, file=sys.stderr)
            return 2
    return 0


if __name__ == "__main__":
    # So that the server is stopped and its folder removed.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit("Terminated."))
    sys.exit(main())
