"""Results as lines for people, or as JSON for programs."""

import json
import os
import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, redirect_stdout
from tempfile import SpooledTemporaryFile

from factmend.engine.answer import Answer, Status
from factmend.graph.facts import Fact, Origin

# A lower confidence is pointed out.
SURE = 0.8
NOT_UNDERSTOOD = (
    "The question was not understood: name a thing, and ask for a fact that leads from it."
)
NOT_IN_TEXT = "Neither the graph nor the passages gave an answer."

# A label must not be able to move the cursor, recolour the terminal or fake a line.
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]")
# An error may repeat an argument, and a URL given in the wrong place may hold a password.
_CREDENTIALS = re.compile(r"(?<=:/)(/?)[^\s/:]*:\S*@")
_LIST_IN_MEMORY = 8 << 20


def print_lines(lines: Iterable[str]) -> int:
    """Print them, and say how many there were."""
    count = 0
    for line in lines:
        print(_visible(line))
        count += 1
    return count


def print_json(document: object) -> None:
    print(json.dumps(document, indent=2))


def print_json_list(documents: Iterable[object]) -> int:
    """Print them as one list, and say how many there were.

    There may be millions. They wait in a file, so that a failure among them prints no half list.
    """
    count = 0
    with SpooledTemporaryFile(_LIST_IN_MEMORY, "w+", encoding="ascii") as waiting:
        for count, document in enumerate(documents, 1):
            waiting.write(f"{',' if count > 1 else ''}\n  {json.dumps(document)}")
        waiting.seek(0)
        print("[", end="")
        while text := waiting.read(1 << 16):
            print(text, end="")
    print("\n]" if count else "]")
    return count


def print_note(text: str) -> None:
    """For the person, never for the program that reads the result."""
    if sys.stderr:
        print(_visible(_CREDENTIALS.sub(r"\1***@", text)), file=sys.stderr)


def print_error(problem: str, *, as_json: bool, **details: object) -> None:
    print_note(f"Error: {problem}")
    if as_json:
        print_json({"error": _CREDENTIALS.sub(r"\1***@", problem), **details})


@contextmanager
def printing_aside() -> Iterator[None]:
    """What a method, a library or their workers print goes to standard error, not the result."""
    stdout = sys.stdout
    with ExitStack() as stack:
        # A stream that was closed at the start is None, and its number may now be some file's.
        if stdout and sys.stderr:
            kept = os.dup(1)
            stack.callback(os.close, kept)
            stack.callback(os.dup2, kept, 1)
            os.dup2(2, 1)
            stack.callback(stdout.flush)
        stack.enter_context(redirect_stdout(sys.stderr))
        yield


@contextmanager
def waiting_for(what: str) -> Iterator[None]:
    """A spinner on a terminal, as a model may take minutes to download and load."""
    if not (sys.stderr and sys.stderr.isatty()):
        yield
        return
    from rich.console import Console

    with Console(stderr=True).status(what):
        yield


def fact_line(fact: Fact) -> str:
    origin = f"EDIT {fact.commit or ''}".rstrip() if fact.origin is Origin.EDIT else fact.origin
    return f"{fact}  [{', '.join(filter(None, [origin, fact.source]))}]"


def answer_lines(answer: Answer) -> Iterator[str]:
    if answer.status is Status.ANSWERED:
        yield answer.text
    else:
        yield f"{answer.status}: {answer.text}" if answer.text else answer.status
    yield from hop_lines(answer)


def hop_lines(answer: Answer) -> Iterator[str]:
    for hop in answer.hops:
        yield f"  {'*' if hop.origin is Origin.EDIT else ' '} {fact_line(hop)}"
        yield from _cited_lines(hop, 8)
        for old in hop.overrides:
            yield f"        overrides: {fact_line(old)}"
            yield from _cited_lines(old, 12)
    yield from (f"    {hop}  [missing]" for hop in answer.missing)
    if answer.confidence and answer.confidence < SURE:
        yield f"  Check the hops: the confidence in this reading is {answer.confidence:.0%}."


def _cited_lines(fact: Fact, indent: int) -> Iterator[str]:
    for cited in fact.citations:
        marked = "".join(f"  [marked {mark.tag}]" for mark in cited.marks)
        yield f'{" " * indent}"{cited.text}"{marked}'


def _visible(text: str) -> str:
    return _CONTROL.sub(lambda found: found[0].encode("unicode_escape").decode(), text)
