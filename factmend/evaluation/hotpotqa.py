"""A run of HotpotQA. Each question is put to `ask_many` as a user would put it."""

import html
import random
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from factmend.client.knowledge_base import KnowledgeBase, connect
from factmend.engine.answer import Answer, Status
from factmend.engine.llm.driver import Driver, name_of
from factmend.engine.passages.readers import DEFAULT
from factmend.engine.passages.reading import Reader
from factmend.errors import FactmendError, InputError
from factmend.evaluation.digests import digest, file_digest, path_digest
from factmend.evaluation.hotpotqa_file import Entry, PredictionFile
from factmend.evaluation.hotpotqa_scoring import NO_ANSWER, Mean, Scores, mean, score
from factmend.graph.batch import Progress
from factmend.graph.names import normalise
from factmend.graph.opening import is_server
from factmend.loaders.hotpotqa import Example, read_examples

# Questions asked between two saves.
BATCH = 8


class Setting(StrEnum):
    # Each question comes with its own paragraphs.
    DISTRACTOR = "distractor"
    # The paragraphs of all the file's questions are one corpus.
    POOLED = "pooled"
    FULLWIKI = "fullwiki"


@dataclass(frozen=True)
class Run:
    """`corpus` is loaded into a named graph of its own. Without one, fullwiki reads `graph`."""

    data: Path
    output: Path
    setting: Setting = Setting.DISTRACTOR
    corpus: tuple[Path, ...] = ()
    target: str | None = None
    graph: str = "default"
    limit: int | None = None
    seed: int = 0
    llm: str | Driver | None = None
    reader: str | Reader | None = None
    restart: bool = False
    database: str | None = None
    auth: Any = field(default=None, repr=False)


@dataclass(frozen=True)
class Result:
    """A test file has no `scores`. `seconds` are for one question, with the loading of models."""

    setting: Setting
    reader: str
    llm: str | None
    questions: int
    scores: Scores | None
    unknown: Mean
    conflict: Mean
    seconds: float
    output: str


def run_hotpotqa(run: Run, progress: Progress | None = None) -> Result:
    _check(run)
    examples = _chosen(run)
    llm = name_of(run.llm) if run.llm else None
    reader = _reader_name(run.reader, llm)
    corpus = _corpus_name(run)
    with _knowledge(run, corpus or run.graph) as kb:
        described = {"data": file_digest(run.data), "setting": run.setting, "reader": reader}
        described |= {"llm": llm or "", "corpus": corpus or kb.head}
        file = PredictionFile(run.output, described, restart=run.restart)
        waiting = [example for example in examples if example.id not in file.entries]
        if waiting and run.setting is not Setting.DISTRACTOR:
            _load(run, kb)
        snapshot = kb.at(kb.head)
        for at in range(0, len(waiting), BATCH):
            if progress:
                progress("Asking", len(examples) - len(waiting) + at, len(examples))
            file.add(_ask(snapshot, waiting[at : at + BATCH], run.setting))
    entries = [file.entries[example.id] for example in examples]
    has_answers = all(example.answer is not None for example in examples)
    return Result(
        run.setting,
        reader,
        llm,
        len(examples),
        score(examples, file.predictions()) if has_answers else None,
        mean([float(entry.status == Status.UNKNOWN) for entry in entries]),
        mean([float(entry.status == Status.CONFLICT) for entry in entries]),
        sum(entry.seconds for entry in entries) / len(entries),
        str(run.output),
    )


def _check(run: Run) -> None:
    if run.limit is not None and run.limit < 1:
        raise FactmendError("--limit must be at least 1.")
    if run.setting is not Setting.FULLWIKI:
        if run.corpus:
            raise FactmendError("--corpus is for --setting fullwiki: add that, or leave it out.")
    elif not run.corpus:
        if run.target is None:
            raise FactmendError("fullwiki needs passages: give --corpus, or a --db that has them.")
        if not is_server(run.target) and not Path(run.target).expanduser().exists():
            raise FactmendError(f"There is no database at {run.target}: check it, or add --corpus.")


def _chosen(run: Run) -> list[Example]:
    """With one seed, a larger sample holds each smaller one, so a run can be carried further."""
    examples = list(read_examples(run.data))
    if run.setting is not Setting.FULLWIKI and not any(example.context for example in examples):
        cause = "the questions have no context; use --setting fullwiki, with a corpus."
        raise InputError(str(run.data), 0, cause)
    if run.limit is not None:
        random.Random(run.seed).shuffle(examples)
    return examples[: run.limit]


def _reader_name(reader: str | Reader | None, llm: str | None) -> str:
    if reader is None or isinstance(reader, str):
        return (llm if reader == "llm" else reader) or DEFAULT
    return str(getattr(reader, "name", type(reader).__name__))


def _corpus_name(run: Run) -> str | None:
    if run.setting is Setting.POOLED:
        return f"bench-hotpotqa-{file_digest(run.data)[:12]}"
    return f"bench-hotpotqa-{digest(list(map(path_digest, run.corpus)))}" if run.corpus else None


@contextmanager
def _knowledge(run: Run, graph: str) -> Iterator[KnowledgeBase]:
    answering: dict[str, Any] = {"llm": run.llm, "reader": run.reader}
    with ExitStack() as stack:
        if run.setting is Setting.DISTRACTOR:
            # Nothing but a question's own paragraphs may answer it.
            empty = Path(stack.enter_context(TemporaryDirectory()), "empty.db")
            yield stack.enter_context(connect(empty, **answering))
            return
        target = run.target or run.output.with_name("hotpotqa.db")
        yield stack.enter_context(
            connect(target, graph=graph, database=run.database, auth=run.auth, **answering)
        )


def _load(run: Run, kb: KnowledgeBase) -> None:
    """A file that an earlier run loaded is not read again."""
    loaded = {commit.message for commit in kb.log()}
    for number, file in enumerate(run.corpus, 1):
        if (message := f"Corpus file {number}") not in loaded:
            kb.load(file, name=f"{number}-{file.name}", message=message)
    if run.setting is Setting.POOLED and not loaded:
        pool = {title: text for e in read_examples(run.data) for title, text in e.context}
        rows = ({"title": title, "text": list(text)} for title, text in pool.items() if any(text))
        kb.load(rows, name="pooled")
    if next(iter(kb.passages()), None) is None:
        raise FactmendError(
            "The graph has no passages: check --graph, or give --corpus files of {title, text}."
        )


def _ask(kb: KnowledgeBase, examples: Sequence[Example], setting: Setting) -> dict[str, Entry]:
    questions, started = [example.question for example in examples], time.perf_counter()
    if setting is Setting.DISTRACTOR:
        held = [[(title, list(text)) for title, text in e.context] for e in examples]
        answers = kb.ask_many(questions, passages=held)
    else:
        answers = kb.ask_many(questions)
    seconds = (time.perf_counter() - started) / len(examples)
    return {e.id: _entry(e, a, seconds) for e, a in zip(examples, answers, strict=True)}


def _entry(example: Example, answer: Answer, seconds: float) -> Entry:
    """The official format has room for one answer: of a conflict, the best supported."""
    is_several = answer.status is not Status.ANSWERED and answer.values
    # Loading tidies a title, and the official script compares its very characters.
    spelled = {_plain(title): title for title, _ in example.context}
    spelled |= {title: title for title, _ in example.context}
    facts = [
        (spelled.get(cited.title) or spelled.get(_plain(cited.title), cited.title), cited.sentence)
        for cited in answer.citations
    ]
    text = answer.values[0] if is_several else answer.text
    return Entry(text or NO_ANSWER, list(dict.fromkeys(facts)), answer.status, seconds)


def _plain(title: str) -> str:
    return normalise(html.unescape(title))
