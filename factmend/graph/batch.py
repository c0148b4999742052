"""A batch as it was read: checked and spooled, before any store is touched."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import assert_never

from factmend.errors import FactmendError, InputError
from factmend.graph.collector import collecting_rarely
from factmend.graph.commits import Report
from factmend.graph.direction import EXAMINED_LINKS, Link
from factmend.graph.editing import Winner
from factmend.graph.mentions import Mention, Mentions
from factmend.graph.passage_rows import PassageRows
from factmend.graph.records import literal_key
from factmend.graph.rows import (
    AnyRow,
    EntityRow,
    IgnoredColumn,
    Name,
    Notice,
    Op,
    PassageRow,
    RelationRow,
    Row,
    Sentence,
)
from factmend.graph.spool import Item, Spool
from factmend.graph.values import Kind, Literal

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
    # Whether a new name that is close to a known one is refused, and not only reported.
    strict: bool = False

    def __post_init__(self) -> None:
        if self.wins not in (None, "first", "last"):
            raise FactmendError(f"wins must be 'first' or 'last', not {self.wins!r}.")
        if self.replace and not self.name:
            raise FactmendError("replace=True drops what a named batch gave before: give a name.")


class Batch:
    """Reading a file takes no lock, so a bad row or a slow disk holds up no other writer.

    A spooled row is (subject, relation, position, object, op, old object, source, note, file,
    line). A name in it is the number of its mention, and a literal is its key. Where a slot's
    values must settle what a cell means, the cell is that number, that key and any bare label.
    A lift has no object, and holds there how it spelled its subject.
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
        # The first edits whose values are entities.
        self.links: list[Link] = []
        self.passages = PassageRows(options.name)
        self.labels_ids = False
        self.size = 0
        # How many rows had been read as each section of the entities' names ended.
        self.section_ends: list[int] = []
        try:
            with collecting_rarely():
                self.rows = Spool(self._read(rows))
        except BaseException:
            self.entities.close()
            self.passages.close()
            raise

    def __enter__(self) -> "Batch":
        return self

    def __exit__(self, *_: object) -> None:
        self.rows.close()
        self.passages.close()
        self.entities.close()

    def _read(self, rows: Iterable[AnyRow]) -> Iterator[Item]:
        entities, edits = self.entities, self.options.edits
        entity, relation = entities.held.get, self.relations.held.get
        for row in rows:
            if entities.is_full:
                self._end_section()
            if isinstance(row, Row):
                self.size = size = self.size + 1
                if not size % PROGRESS_EVERY:
                    self.progress("Reading", size, None)
                subject, name, value, op, old, source, note, file, line = row
                if edits or op or old or value is None:
                    yield self._edit(row)
                    continue
                # Every use of a name in a load is alike, so one that is held needs no more noting.
                s = (entity(subject) or entities.note(subject, file, line)).number
                r = (relation(name) or self.relations.note(name, file, line)).number
                cell = (
                    literal_key(value)
                    if isinstance(value, Literal)
                    else (entity(value) or entities.note(value, file, line)).number
                )
                yield (s, r, size, cell, None, None, source, note, file, line)
            else:
                self._note(row)
        if self.section_ends:
            self._end_section()
        else:
            self.section_ends.append(self.size)

    def _note(
        self, row: EntityRow | RelationRow | IgnoredColumn | Notice | Sentence | PassageRow
    ) -> None:
        """A row that is no fact. A new kind fails the type check here until it has its branch."""
        if isinstance(row, EntityRow):
            self.labels_ids |= bool(row.name.id)
            self.entities.note_aliases(row.name, row.aliases, row.file, row.line)
        elif isinstance(row, RelationRow):
            mention = self.relations.note_aliases(row.name, row.aliases, row.file, row.line)
            self.declarations.append((mention, row))
        elif isinstance(row, PassageRow):
            if self.options.edits:
                cause = "this is a passage, and a passage is no edit; use load, not apply"
                raise InputError(row.file, row.line, cause)
            self.passages.add(row)
            if not self.passages.size % PROGRESS_EVERY:
                self.progress("Reading", self.size + self.passages.size, None)
        elif isinstance(row, IgnoredColumn):
            if row.name not in self.report.ignored_columns:
                self.report.ignored_columns.append(row.name)
        elif isinstance(row, Notice):
            self.report.warn(row.text)
        elif isinstance(row, Sentence):
            cause = "only load, apply and edit read sentences; give a table of facts here"
            raise InputError(row.file, row.line, cause)
        else:
            assert_never(row)

    def _end_section(self) -> None:
        self.entities.set_aside()
        self.section_ends.append(self.size)

    def _edit(self, row: Row) -> Item:
        subject, relation, value, op, old, source, note, file, line = row
        if (op or old) and not self.options.edits:
            raise InputError(file, line, "this row is an edit; use apply, not load")
        creates = op is not Op.LIFT
        s = self.entities.note(subject, file, line, creates=creates)
        r = self.relations.note(relation, file, line, creates=creates)
        cell: int | str | Item
        if op is Op.LIFT:
            cell = subject.label or subject.id
        elif value is None:
            raise InputError(file, line, "the object is empty; only the op 'lift' needs none")
        elif op is Op.RETRACT:
            cell = self._either(value, row, creates=isinstance(value, Name))
        elif isinstance(value, Name):
            cell = (named := self.entities.note(value, file, line)).number
            if len(self.links) < EXAMINED_LINKS:
                keep = self.entities.keep
                self.links.append(Link(keep(s), r, keep(named), file, line))
        elif value.kind is Kind.TEXT or value.is_fixed:
            cell = literal_key(value)
        else:
            cell = self._either(value, row, creates=False)
        if op is Op.ADD:
            self.added_to.add(r.number)
        old_cell = self._either(old, row, creates=False) if old else None
        return (s.number, r.number, self.size, cell, op, old_cell, source, note, file, line)

    def _either(self, value: Name | Literal, row: Row, *, creates: bool) -> Item:
        """ "1984" may be a number or a novel, and a "red" to remove an entity or a text."""
        name = Name(value.label) if isinstance(value, Literal) else value
        mention = self.entities.note(name, row.file, row.line, creates=creates, must_be_one=False)
        literal = literal_key(value) if isinstance(value, Literal) else ""
        return mention.number, literal, None if name.id else name.label
