"""A batch as it was read: checked and spooled, before any store is touched."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from types import TracebackType

from factmend.errors import FactmendError, InputError
from factmend.graph.commits import Report
from factmend.graph.editing import Winner
from factmend.graph.naming import Mention, Mentions
from factmend.graph.records import literal_key
from factmend.graph.rows import AnyRow, EntityRow, IgnoredColumn, Name, Op, RelationRow, Row
from factmend.graph.spool import Item, Spool
from factmend.graph.values import Literal

# It is told the stage, the rows done, and the rows in all where that is known.
Progress = Callable[[str, int, int | None], None]
PROGRESS_EVERY = 5000


@dataclass(frozen=True, slots=True)
class Options:
    """How to take a batch. One with no name replaces nothing of earlier batches."""

    edits: bool
    name: str = ""
    replace: bool = False
    wins: Winner | None = None

    def __post_init__(self) -> None:
        if self.wins not in (None, "first", "last"):
            raise FactmendError(f"wins must be 'first' or 'last', not {self.wins!r}.")
        if self.replace and not self.name:
            raise FactmendError("replace=True drops what a named batch gave before: give a name.")


class Batch:
    """Reading a file takes no lock, so a bad row or a slow disk holds up no other writer.

    A spooled row is (subject, relation, position, object, op, old object, source, note, file,
    line). A name in it is the number of its mention. A literal is its key, and where a slot's
    values must settle what a cell means, the cell is a pair of both.
    """

    def __init__(
        self, rows: Iterable[AnyRow], options: Options, progress: Progress | None = None
    ) -> None:
        self.options = options
        self.progress: Progress = progress or (lambda stage, done, total: None)
        self.report = Report()
        self.entities = Mentions()
        self.relations = Mentions()
        self.declarations: list[tuple[Mention, RelationRow]] = []
        self.added_to: set[int] = set()
        self.size = 0
        self.rows = Spool(self._read(rows))

    def __enter__(self) -> "Batch":
        return self

    def __exit__(
        self,
        kind: type[BaseException] | None,
        error: BaseException | None,
        traceback: TracebackType | None,
    ) -> None:
        self.rows.close()

    def _read(self, rows: Iterable[AnyRow]) -> Iterator[Item]:
        for row in rows:
            if isinstance(row, Row):
                self.size += 1
                if not self.size % PROGRESS_EVERY:
                    self.progress("Reading", self.size, None)
                yield self._item(row)
            elif isinstance(row, EntityRow):
                self.entities.note(row.name, row.file, row.line).aliases += row.aliases
            elif isinstance(row, RelationRow):
                mention = self.relations.note(row.name, row.file, row.line)
                mention.aliases += row.aliases
                self.declarations.append((mention, row))
            elif not isinstance(row, IgnoredColumn):
                self.report.warn(row.text)
            elif row.name not in self.report.ignored_columns:
                self.report.ignored_columns.append(row.name)

    def _item(self, row: Row) -> Item:
        subject, relation, value, op, old, source, note, file, line = row
        if (op or old) and not self.options.edits:
            raise InputError(file, line, "this row is an edit; use apply, not load")
        creates = op is not Op.LIFT
        s = self.entities.note(subject, file, line, creates=creates).number
        r = self.relations.note(relation, file, line, creates=creates).number
        cell: int | str | tuple[int, str]
        if op is Op.LIFT:
            cell = ""
        elif value is None:
            raise InputError(file, line, "the object is empty; only the op 'lift' needs none")
        elif op is Op.RETRACT:
            cell = self._either(value, row, creates=isinstance(value, Name))
        elif isinstance(value, Literal):
            cell = literal_key(value)
        else:
            cell = self.entities.note(value, file, line).number
        if op is Op.ADD:
            self.added_to.add(r)
        old_cell = self._either(old, row, creates=False) if old else None
        return (s, r, self.size, cell, op, old_cell, source, note, file, line)

    def _either(self, value: Name | Literal, row: Row, *, creates: bool) -> tuple[int, str]:
        """A value to remove: "1984" may be a number or a novel, and "red" an entity or a text."""
        name = Name(value.label) if isinstance(value, Literal) else value
        mention = self.entities.note(name, row.file, row.line, creates=creates, must_be_one=False)
        return mention.number, literal_key(value) if isinstance(value, Literal) else ""
