"""The passages that a version holds."""

from collections.abc import Collection, Iterator

from factmend.graph.passages import Passage
from factmend.graph.records import PASSAGE
from factmend.graph.view import View


def has_passages(view: View) -> bool:
    return False


def passages_in(view: View) -> Iterator[tuple[str, Passage]]:
    """Each passage with its key."""
    for page in view.snapshot.keys(PASSAGE):
        yield from read_passages(view, page).items()


def read_passages(view: View, keys: Collection[str]) -> dict[str, Passage]:
    states = view.uncached().read(keys)
    return {key: state for key in keys if isinstance(state := states.get(key), Passage)}


def marked_passages(view: View) -> list[Passage]:
    return [passage for _, passage in passages_in(view) if passage.marks]
