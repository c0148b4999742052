"""The passages that a caller hands in with a question."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import replace
from itertools import islice

from factmend.errors import FactmendError, InputError
from factmend.graph.passages import Passage
from factmend.loaders.passages.documents import as_record, has_text, passages_of

MAX_HELD = 10_000
MAX_HELD_CHARACTERS = 5_000_000
_OR_LOAD = "with a question; give fewer, or load them into the graph"


def held_passages(given: object) -> tuple[Passage, ...]:
    """Each has a source: its own, else its title, else its number. An empty text gives none."""
    documents: list[list[Passage]] = []
    characters = 0
    for number, item in enumerate(_items(given), 1):
        try:
            passages = passages_of(as_record(item, "", 0), "", 0)
        except InputError as error:
            raise FactmendError(f"Passage {number}: {error.cause}") from None
        if isinstance(item, Passage):
            passages = [replace(passage, commit=item.commit) for passage in passages]
        documents.append(passages)
        characters += sum(len(text) for passage in passages for text in passage.sentences)
        if characters > MAX_HELD_CHARACTERS:
            raise FactmendError(f"At most {MAX_HELD_CHARACTERS:,} characters can go {_OR_LOAD}.")
    titles = Counter(passages[0].title for passages in documents if passages)
    return tuple(
        replace(passage, source=passage.source or _source(passage.title, number, titles))
        for number, passages in enumerate(documents, 1)
        for passage in passages
    )


def _items(given: object) -> list[object]:
    if isinstance(given, str | Passage):
        return [given]
    if isinstance(given, Mapping):
        given = [given] if has_text(given) else given.items()
    if isinstance(given, bytes | bytearray) or not isinstance(given, Iterable):
        found = type(given).__name__
        raise FactmendError(
            f"passages must be a list of strings or of (title, text) pairs, not {found}."
        )
    items = list(islice(given, MAX_HELD + 1))
    if len(items) > MAX_HELD:
        raise FactmendError(f"At most {MAX_HELD:,} passages can go {_OR_LOAD}.")
    return items


def _source(title: str, number: int, titles: Counter[str]) -> str:
    if not title:
        return f"passage {number}"
    return title if titles[title] == 1 else f"{title} (passage {number})"
