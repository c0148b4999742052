"""Whatever a write is given, in one shape: its rows, and what its source says of them."""

from collections.abc import Callable, Generator, Iterable, Mapping
from dataclasses import dataclass, field

from factmend import loaders
from factmend.client import arguments
from factmend.client.arguments import Source
from factmend.client.sentences import edit_sentence
from factmend.graph.rows import AnyRow
from factmend.graph.view import View
from factmend.loaders.format import ReadOptions


@dataclass(frozen=True, slots=True)
class Intake:
    rows: Iterable[AnyRow]
    name: str = ""
    # What a whole source no longer gives was deleted there, so it always replaces.
    is_whole: bool = False
    # For its sentences: how their values are read, and the columns that each gets.
    reading: ReadOptions | None = None
    cells: Mapping[str, object] = field(default_factory=dict)

    def close(self) -> None:
        """If the batch fails, its traceback would keep temporary files and connections."""
        if isinstance(self.rows, Generator):
            self.rows.close()


def of_source(
    source: Source, name: str | None, reading: ReadOptions, head: Callable[[], View], *, edits: bool
) -> Intake:
    """A property graph, a path or records. `name` is the caller's, which goes before their own."""
    if isinstance(source, str) and loaders.is_url(source):
        name = "" if name is None else arguments.text(name, "batch's name")
        rows, own_name = loaders.read_graph(source, head().snapshot, edits=edits, options=reading)
        return Intake(rows, name or own_name, is_whole=True)
    return Intake(*arguments.batch(source, name, reading, edits=edits), reading=reading)


def of_edit(subject: object, relation: object, value: object, **cells: object) -> Intake:
    """One edit, with its optional columns. A string alone is a sentence."""
    if relation is None and value is None and isinstance(subject, str):
        return Intake([edit_sentence(subject)], cells=cells)
    triple = {"subject": subject, "relation": relation, "object": value}
    return Intake([arguments.edit_row(triple | cells)])
