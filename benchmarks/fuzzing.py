"""Damaged files of every format, with random options, go through the loaders and a dry run.

Each must be taken, or refused with a FactmendError. Any other exception, a crash, a slow or greedy
input or a use of the network is a finding: its file is saved, and the run exits with 1.
"""

import argparse
import gzip
import multiprocessing
import os
import random
import re
import resource
import sys
import time
import traceback
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import closing
from multiprocessing.connection import Connection
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import factmend
from benchmarks.fuzz_seeds import WORLD, Seed, parts_of, seeds, zipped
from factmend.loaders.mquake import read_cases
from factmend.loaders.questions import read_questions
from factmend.loaders.scopes import read_scopes

SLOW_SECONDS = 5
HUNG_SECONDS = 120
GREEDY_BYTES = 1 << 30
MAX_BYTES = 300_000
MAX_SENTENCES = 30
TAKEN, REFUSED = "taken", "refused"

_TOKEN = re.compile(rb'"[^"\n]{0,80}"|\w+|\s+|.', re.DOTALL)
_VALUE = re.compile(rb'(?<=")[^"<>=:,\n]+(?=")|(?<=>)[^<>\n]+(?=<)|[\w.]+')
_SYNTAX = [
    *(bytes([byte]) for byte in b"\0\x1a\x1f\r\n\t \"'\\,;|:.#@^_<>[]{}()&=%-+/\xff\xc3"),
    *b'null true [] {} [[]] [null] "" "{}" {"a":1} """ <!-- ]]> &a; &#0; sep= _: <> @id'.split(),
    *b"{{ }} [[ ]] {| |} || !! == ''' <ref> </ref> <br> ``` ** ~~ ]( --- {{Inconsistent}}".split(),
    *rb"\ud800 \u0000 \U00110000 \u001f \x {0} %s".split(),
    *(text.encode() for text in "\ufeff\u2028\u200b\x85\xa0\u0301İß²٣½😀"),
]
_VALUES = [
    b"",
    b"9" * 5000,
    *b"0 -1 -0 007 1e999 1e-999 1e999999999 NaN inf 4294967296 99999999999999999999 0.0.0".split(),
    *b"1,234 1.234,5 (5) 5% 03/04/2020 31/02/20 0000-00-00 9999-12-31T23:59:60+99:99 25:61".split(),
    *b"XFD1048576 A0 A1:XFD1048576 =1+1 #N/A lift retract date number entity subject".split(),
    *(text.encode() for text in ("²", "١٢٣", "\u200b", "_", "?", "the", "'s")),
]
_OPTIONS: dict[str, list[Any]] = {
    "columns": ["subject,relation,object", "object,-,subject,relation", "subject=name", "s,,", []],
    "wide": [True, False],
    "sheet": ["Sheet", "Notes", "2", ""],
    "dates": ["dmy", "mdy"],
    "decimal": [".", ","],
    "language": ["de", "en-GB", ""],
    "read_as": ["passages"],
    "strict": [True],
    "replace": [True],
}


def mutated(content: bytes, others: list[Seed], rng: random.Random) -> bytes:
    """Most changes are to whole words and values, which get past a parser's first checks."""
    for _ in range(rng.choice((1, 1, 1, 2, 2, 3, 8))):
        kind = rng.randrange(12)
        spans = [m.span() for m in (_VALUE if kind < 3 else _TOKEN).finditer(content[:20_000])]
        start, end = rng.choice(spans or [(0, 0)])
        far = min(len(content), end + rng.randrange(60))
        if kind < 3:
            new = rng.choice(_VALUES)
        elif kind < 5:
            new = rng.choice(_SYNTAX) + rng.choice((b"", content[start:end]))
        elif kind == 5:
            new = content[slice(*rng.choice(spans or [(0, 0)]))]
        elif kind == 6:
            new, end = b"", rng.choice((end, end, far, len(content)))
        elif kind == 7:
            piece = rng.choice((content[start:end], content[start:far], rng.choice(_SYNTAX)))
            new = piece * rng.choice((2, 2, 40, 1100, 20_000))
        elif kind == 8:
            other = rng.choice(others).content
            new, end = other[rng.randrange(len(other)) :][: rng.choice((20, 200, 9999))], far
        else:
            # In place, so that a binary format's offsets still hold.
            start = rng.randrange(len(content) + 1)
            new, end = bytes([rng.choice((0, 1, 127, 255, rng.randrange(256)))]), start + 1
        content = (content[:start] + new + content[end:])[:MAX_BYTES]
    return content


def cases(originals: list[Seed], seed: int) -> Iterator[Seed]:
    rng = random.Random(seed)
    # A workbook has many parts, and Parquet many bytes that nothing reads.
    weights = [4 if it.name.endswith((".xlsx", ".parquet")) else 1 for it in originals]
    while True:
        (name, content, call, options), *_ = rng.choices(originals, weights)
        if name.endswith((".xlsx", ".ods")) and rng.random() < 0.85:
            parts = parts_of(content)
            part = rng.choice([*parts, *[part for part in parts if "sheet1" in part] * 6])
            content = zipped(parts | {part: mutated(parts[part], originals, rng)})
        else:
            content = mutated(content, originals, rng)
        if name == "sentences.txt":
            # Each goes through a model, so thousands are slow without being a fault.
            content = b"".join(content.splitlines(keepends=True)[:MAX_SENTENCES])
        if rng.random() < 0.1:
            name = rng.choice(("bare", rng.choice(originals).name))
        if call in ("load", "apply"):
            call = rng.choice((call, call, call, "load", "apply"))
            chance = rng.choice((0, 0, 0.2))
            more = {key: rng.choice(of) for key, of in _OPTIONS.items() if rng.random() < chance}
            options = (options or {}) | more
            if rng.random() < 0.03:
                content = gzip.compress(content, mtime=0)
        yield Seed(name, content, call, options)


def outcome(kb: factmend.KnowledgeBase, case: Seed, folder: Path) -> tuple[str, str]:
    """`TAKEN`, `REFUSED` or the kind of finding, and what more there is to say."""
    readers: dict[str, Callable[[Path], Any]] = {
        reader.__name__: reader for reader in (read_cases, read_questions, read_scopes)
    }
    (path := folder / case.name).write_bytes(case.content)
    try:
        if case.call in readers:
            list(readers[case.call](path))
        else:
            getattr(kb, case.call)(path, dry_run=True, **case.options or {})
    except factmend.FactmendError as error:
        return REFUSED, str(error)
    except KeyboardInterrupt:
        raise
    # A panic in a library that is written in Rust is not an `Exception`.
    except BaseException as error:
        frames = traceback.extract_tb(error.__traceback__)
        own = [frame for frame in frames if "factmend" in Path(frame.filename).parts[-4:]]
        place = (own or frames)[-1]
        kind = f"{type(error).__name__} at {Path(place.filename).name}:{place.lineno}"
        return kind, traceback.format_exc(-12)[-6000:]
    return TAKEN, ""


def _work(parent: Connection, folder: Path) -> None:
    os.environ["HF_HUB_OFFLINE"] = "1"
    # Well above what counts as greedy: this only spares the machine.
    resource.setrlimit(resource.RLIMIT_DATA, (4 * GREEDY_BYTES, 4 * GREEDY_BYTES))
    reached: list[str] = []

    def refuse_network(event: str, _: object) -> None:
        if event in ("socket.connect", "socket.getaddrinfo", "urllib.Request"):
            reached.append(event)
            raise OSError("a parser must fetch nothing")

    def peak() -> int:
        unit = 1 if sys.platform == "darwin" else 1024
        return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit

    sys.addaudithook(refuse_network)
    with factmend.connect(folder / "facts.db") as kb:
        kb.load(WORLD, name="world")
        while True:
            case, is_timed = parent.recv()
            started, before = time.process_time(), peak()
            found = outcome(kb, case, folder)
            seconds = time.process_time() - started
            if reached:
                found = f"network in {case.name}", reached[0]
                reached.clear()
            elif is_timed and seconds > SLOW_SECONDS:
                found = f"slow {case.name}", f"{seconds:.0f} s"
            elif is_timed and peak() - before > GREEDY_BYTES / 2 and peak() > GREEDY_BYTES:
                found = f"greedy {case.name}", f"{peak():,} bytes"
            parent.send(found)


class Worker:
    """A process of its own, since a parser may crash or never return."""

    def __init__(self, folder: Path, originals: list[Seed]) -> None:
        context = multiprocessing.get_context("spawn")
        self._pipe, theirs = context.Pipe()
        self._process = context.Process(target=_work, args=(theirs, folder), daemon=True)
        self._process.start()
        theirs.close()
        self.is_lost = False
        # This also does the imports, which would make an input seem slow.
        self.of_seeds = [self.run(seed, is_timed=False) for seed in originals if not self.is_lost]

    def run(self, case: Seed, is_timed: bool = True) -> tuple[str, str]:
        self._pipe.send((case, is_timed))
        try:
            if self._pipe.poll(HUNG_SECONDS):
                found: tuple[str, str] = self._pipe.recv()
                return found
            kind = "hang"
        except (EOFError, ConnectionError):
            kind = "crash"
        self.close()
        return f"{kind} in {case.name}", f"exit status {self._process.exitcode}"

    def close(self) -> None:
        self.is_lost = True
        self._process.kill()
        self._process.join()


def trials(seed: int, folder: Path, is_over: Callable[[], bool]) -> Iterator[tuple[Seed, str, str]]:
    """Each seed that is not taken as it is, and then each case, with its outcome."""
    worker = Worker(folder, originals := seeds())
    try:
        for original, (kind, detail) in zip(originals, worker.of_seeds, strict=False):
            if kind != TAKEN:
                yield original, f"the seed {original.name} is not taken: {kind}", detail
        for case in cases(originals, seed):
            if is_over():
                return
            worker = Worker(folder, originals) if worker.is_lost else worker
            yield case, *worker.run(case)
    finally:
        worker.close()


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=float, default=10)
    parser.add_argument("--cases", type=int, default=sys.maxsize, help="stop after so many")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--out", type=Path, default=Path("fuzz-findings"))
    given = parser.parse_args()
    counts = Counter[str]()
    end = time.monotonic() + 60 * given.minutes

    def is_over() -> bool:
        return time.monotonic() > end or counts.total() >= given.cases

    with TemporaryDirectory() as folder, closing(trials(given.seed, Path(folder), is_over)) as run:
        for case, kind, detail in run:
            counts[kind] += 1
            if kind not in (TAKEN, REFUSED) and counts[kind] == 1:
                (saved := given.out / str(counts.total())).mkdir(parents=True, exist_ok=True)
                (saved / case.name).write_bytes(case.content)
                story = f"{kind}\n{case.call}({case.name!r}, **{case.options or {}})\n{detail}\n"
                (saved / "finding.log").write_text(story, "utf-8", "backslashreplace")
                print(f"{kind}: see {saved}", flush=True)
    total, taken, refused = counts.total(), counts.pop(TAKEN, 0), counts.pop(REFUSED, 0)
    print(
        f"{total:,} inputs: {taken:,} taken, {refused:,} refused, "
        f"{counts.total():,} findings of {len(counts)} kinds"
    )
    return bool(counts)


if __name__ == "__main__":
    sys.exit(main())
