"""Recall of HotpotQA's gold paragraphs when all of a file's paragraphs are one corpus.

This is the pooled setting, and not fullwiki. The same command resumes an interrupted run.
"""

import argparse
import hashlib
import html
import json
import os
import random
import resource
import signal
import sys
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import fmean

import bm25s

import factmend
from factmend.evaluation.files import write_whole
from factmend.evaluation.hotpotqa_scoring import mean
from factmend.graph.spool import pages
from factmend.graph.view import View
from factmend.loaders.hotpotqa import Example, Paragraph, read_examples
from factmend.retrieval.passages.queries import Query
from factmend.retrieval.passages.search import PassageSearch

DEPTHS = (2, 5)
BATCH = 10


def row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def paragraphs_of(examples: Sequence[Example]) -> list[Paragraph]:
    """Given as sentences, each stays one passage, so both searches rank the same things."""
    listed = (paragraph for example in examples for paragraph in example.context)
    return [(title, said) for title, said in dict.fromkeys(listed) if "".join(said).strip()]


def filler(real: Sequence[Paragraph], count: int) -> Iterator[Paragraph]:
    """Distinct paragraphs with the lengths and word frequencies of the real ones, but no sense."""
    chance = random.Random(0)
    words = [word for _, said in real for sentence in said for word in sentence.split()]
    for number in range(count):
        lengths = (len(sentence.split()) for sentence in real[number % len(real)][1])
        yield f"Filler {number}", tuple(" ".join(chance.choices(words, k=n)) for n in lengths)


def plain_bm25(corpus: Sequence[Paragraph], questions: list[str]) -> list[list[str]]:
    """bm25s as it comes, over title and text, without English stop words."""
    model = bm25s.BM25()
    texts = [" ".join((title, *said)) for title, said in corpus]
    model.index(bm25s.tokenize(texts, stopwords="en", show_progress=False), show_progress=False)
    asked = bm25s.tokenize(questions, stopwords="en", show_progress=False)
    places, _ = model.retrieve(asked, k=min(max(DEPTHS), len(corpus)), show_progress=False)
    return [[corpus[place][0] for place in some] for some in places]


def recalls(examples: Sequence[Example], found: Sequence[list[str]]) -> list[str]:
    """At each depth the share of a question's gold titles, and then how often all are found."""
    # Some of the file's titles have HTML entities.
    gold = [{html.unescape(title) for title, _ in example.supporting} for example in examples]
    shares = [
        [
            len(wanted & set(map(html.unescape, titles[:k]))) / len(wanted)
            for wanted, titles in zip(gold, found, strict=True)
        ]
        for k in DEPTHS
    ]
    complete = [[float(share == 1) for share in some] for some in shares]
    return [str(mean(some)) for some in (*shares, *complete)]


def peak_megabytes() -> int:
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return peak >> (20 if sys.platform == "darwin" else 10)


def run(view: View, questions: list[str], path: Path) -> dict:
    """Index and search, adding to what an earlier run left in the file."""
    state = {"index": 0.0, "peak": 0, "is_indexed": False, "found": [], "seconds": []}
    state |= json.loads(path.read_bytes()) if path.exists() else {}

    def save() -> None:
        state["peak"] = max(state["peak"], peak_megabytes())
        write_whole(path, json.dumps(state).encode())

    search, start = PassageSearch(), time.process_time()
    try:
        search.search([Query(view, "A first search builds the index.")], 1)
    finally:
        if not state["is_indexed"]:
            state["index"] += time.process_time() - start
            save()
    state["is_indexed"] = True
    for batch in pages(questions[len(state["found"]) :], BATCH):
        start = time.process_time()
        found = search.chain([Query(view, question) for question in batch], max(DEPTHS))
        state["seconds"] += [(time.process_time() - start) / len(batch)] * len(batch)
        state["found"] += [[hit.passage.title for hit in hits] for hits in found]
        save()
    return state


def main(arguments: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="a HotpotQA file with supporting facts")
    parser.add_argument("--times", type=int, default=1, help="fill the corpus up to this multiple")
    parser.add_argument("--limit", type=int, help="ask only the first so many questions")
    parser.add_argument("--folder", type=Path, default=Path("runs/pooled"), help="to resume from")
    args = parser.parse_args(arguments)
    if args.times < 1 or (args.limit is not None and args.limit < 1):
        parser.error("--times and --limit are at least 1")
    try:
        examples = list(read_examples(args.data))
    except factmend.FactmendError as error:
        parser.error(str(error))
    corpus = paragraphs_of(examples)
    if not corpus or not all(example.supporting for example in examples):
        parser.error("the file needs paragraphs, and supporting facts for every question")
    corpus += list(filler(corpus, len(corpus) * (args.times - 1)))
    examples = examples[: args.limit]
    questions = [example.question for example in examples]

    digest = hashlib.sha256(args.data.read_bytes()).hexdigest()[:8]
    folder = args.folder / f"{args.data.stem}-{digest}-x{args.times}"
    folder.mkdir(parents=True, exist_ok=True)
    os.environ["FACTMEND_CACHE"] = str(folder)
    lines = (json.dumps({"title": title, "sentences": said}) + "\n" for title, said in corpus)
    write_whole(folder / "corpus.jsonl", "".join(lines).encode())
    with factmend.connect(folder / "corpus.db") as kb:
        kb.load(folder / "corpus.jsonl")
        state = run(kb._view(), questions, folder / "found.json")

    print(f"{len(questions):,} questions, {len(corpus):,} paragraphs")
    row("Search", *(f"Recall at {k}" for k in DEPTHS), *(f"All gold in {k}" for k in DEPTHS))
    row("Plain BM25", *recalls(examples, plain_bm25(corpus, questions)))
    row("factmend", *recalls(examples, state["found"][: len(examples)]))
    size = sum(path.stat().st_size for path in folder.glob("passages*.zip")) / 2**20
    print(f"Index: {state['index']:.0f} s of CPU with the models' loading, a file of {size:.0f} MB")
    print(f"Search: {fmean(state['seconds']):.2f} s of CPU a question; peak {state['peak']:,} MB")


if __name__ == "__main__":
    # So that the indexing's time and progress are saved.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    main()
