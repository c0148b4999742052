"""Settling what cells such as 03/04/2020 and 1,234 mean, by the other rows of their file."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import closing
from functools import lru_cache
from itertools import chain
from typing import NamedTuple, cast

from factmend.errors import InputError
from factmend.graph.names import relation_words
from factmend.graph.rows import AnyRow, Name, Notice, Row
from factmend.graph.spool import Item, Spool
from factmend.graph.values import Literal
from factmend.loaders.details import Detailed
from factmend.loaders.format import ReadOptions
from factmend.loaders.readings import Doubt, Spelled
from factmend.loaders.text import quoted

# A doubt, and the relation that it is about. With None it is about the whole file.
Topic = tuple[Doubt, str | None]

_new = tuple.__new__
_words = lru_cache(maxsize=4096)(relation_words)


class _Witness(NamedTuple):
    """A cell that shows a convention, or needs one. With no cell, it is the caller's option."""

    cell: Spelled | None
    file: str = ""
    line: int = 0


def with_spelling_notice(
    rows: Iterable[AnyRow], options: ReadOptions | None = None
) -> Iterator[AnyRow]:
    """Finish the rows of one file that `row_from_cells` made, and keep their order.

    From a cell that its relation has not yet settled, rows wait, on disk if they are many.
    """
    conventions, rest = _Conventions(options or {}), iter(rows)
    for row in rest:
        if type(row) is Row:
            if type(row[2]) is not Spelled and type(row[4]) is not Spelled:
                yield row
                continue
            if known := conventions.as_known(row):
                yield known
                continue
        elif type(row) is not Detailed:
            yield row
            continue
        conventions.note(row)
        if not conventions.waiting:
            yield from conventions.finished(row)
            continue
        with closing(Spool(chain([(row,)], _until_settled(rest, conventions)))) as held:
            for (waited,) in held:
                yield from conventions.finished(waited)
    yield from conventions.notices()


def settled_alone(row: Row) -> Row:
    """A row with no file around it."""
    conventions = _Conventions({}, has_options=False)
    conventions.note(row)
    return conventions.settled(row)


def _until_settled(rows: Iterator[AnyRow], conventions: "_Conventions") -> Iterator[Item]:
    for row in rows:
        if isinstance(row, Row):
            conventions.note(row)
        yield (row,)
        if not conventions.waiting:
            return


class _Conventions:
    """What a file has shown so far. It grows with the relations, and not with the rows."""

    def __init__(self, options: ReadOptions, *, has_options: bool = True) -> None:
        given = {Doubt.DATES: options.get("dates"), Doubt.DECIMAL: options.get("decimal")}
        self._given: dict[Doubt, str] = {doubt: way for doubt, way in given.items() if way}
        self._has_options = has_options
        self._shown: defaultdict[Topic, dict[str, _Witness]] = defaultdict(dict)
        self._known: set[tuple[Name, str]] = set()
        self._needed: dict[Topic, _Witness] = {}
        # For each thing that the user should know, the first cell's words and how many there are.
        self._told: dict[object, tuple[str, str, int]] = {}
        self.waiting: set[Topic] = set()

    def as_known(self, row: Row) -> Row | None:
        """A short cut for an object that shows what its relation has shown, as most decimals do."""
        cell = row[2]
        if type(cell) is Spelled and row[4] is None and len(cell.readings) == 1:
            ((way, meaning),) = cell.readings.items()
            if (row[1], way) in self._known:
                return _new(Row, (row[0], row[1], meaning) + row[3:])  # noqa: RUF005 (it is faster)
        return None

    def note(self, row: Row) -> None:
        for cell in (row.object, row.old_object):
            if type(cell) is not Spelled or not cell.readings or cell.doubt is Doubt.UNREAD:
                continue
            topic = _topic(cell, row)
            if len(cell.readings) > 1:
                if topic in self._needed:
                    continue
                self._needed[topic] = _Witness(cell, row.file, row.line)
            else:
                (way,) = cell.readings
                if self._given.get(cell.doubt, way) == way:
                    self._known.add((row.relation, way))
                if way in self._shown[topic]:
                    continue
                self._shown[topic][way] = witness = _Witness(cell, row.file, row.line)
                # Amounts elsewhere in the file do not make a telephone number one.
                if cell.doubt is not Doubt.SPACES:
                    self._shown[cell.doubt, None].setdefault(way, witness)
            if topic in self._needed:
                self._weigh(topic)

    def finished(self, row: AnyRow) -> Iterable[AnyRow]:
        if type(row) is Detailed:
            return (*row.names, self.settled(row)) if row.object or row.op else row.names
        return (self.settled(row) if type(row) is Row else row,)

    def settled(self, row: Row) -> Row:
        subject, relation, value, op, old, source, note, file, line = row
        if type(value) is Spelled:
            value = self._meaning(value, row)
        if type(old) is Spelled:
            old = self._meaning(old, row)
        return _new(Row, (subject, relation, value, op, old, source, note, file, line))

    def notices(self) -> Iterator[Notice]:
        for first, text, count in self._told.values():
            more = f" (and {count - 1:,} more like it)" if count > 1 else ""
            yield Notice(f"{first}{more} was read as {text}.")

    def _weigh(self, topic: Topic) -> None:
        ways = self._shown[topic]
        if given := self._given.get(topic[0]):
            ways = ways | {given: _Witness(None)}
        if len(ways) > 1:
            raise self._contradiction(self._needed[topic], ways)
        (self.waiting.discard if ways else self.waiting.add)(topic)

    def _meaning(self, cell: Spelled, row: Row) -> Name | Literal:
        doubt, readings = cell.doubt, cell.readings
        if len(readings) == 1:
            ((way, meaning),) = readings.items()
            if doubt is Doubt.UNREAD:
                advice = "if it is a date or a number, write it like 1952-03-11 or 1234.5"
                self._tell(doubt, cell, row, f"a name; {advice}")
            elif self._given.get(doubt, way) != way:
                self._tell((doubt, way), cell, row, f"{meaning}, against the option {doubt}")
            return meaning
        if not readings:
            cause = f"{quoted(cell.label)} does not say its century; write the year's four digits"
            or_declare = ", or give a name the object_type entity" * self._has_options
            raise InputError(row.file, row.line, f"{cause}{or_declare}.")
        way = self._given.get(doubt) or next(iter(self._shown[_topic(cell, row)]), "")
        return readings[way] if way else self._by_the_file(cell, row)

    def _by_the_file(self, cell: Spelled, row: Row) -> Name | Literal:
        """The file has ended, and the cell's own relation has shown nothing."""
        ways = self._shown[cell.doubt, None]
        if len(ways) > 1:
            raise self._contradiction(_Witness(cell, row.file, row.line), ways, or_option=True)
        way = next(iter(ways), cell.usual)
        if not way:
            settle = f"no other row settles it, so give {_option(cell)}, or " * self._has_options
            cause = f"{_either(cell)}; {settle}write it as one of those."
            raise InputError(row.file, row.line, cause)
        meaning = cell.readings[way]
        if way == cell.usual and (ways or cell.is_declared):
            return meaning
        if cell.doubt in self._told:
            self._tell(cell.doubt, cell, row, "")
        elif isinstance(meaning, Name):
            self._tell(cell.doubt, cell, row, "a name; if it is a number, remove its spaces")
        else:
            why = f"going by {_told(ways[way], cell.doubt, way)}" if ways else "as is usual"
            self._tell(cell.doubt, cell, row, f"{meaning}, {why}; to be sure, give {_option(cell)}")
        return meaning

    def _tell(self, about: object, cell: Spelled, row: Row, text: str) -> None:
        first, text, count = self._told.get(about) or (
            str(InputError(row.file, row.line, quoted(cell.label))),
            text,
            0,
        )
        self._told[about] = first, text, count + 1

    def _contradiction(
        self, needy: _Witness, ways: dict[str, _Witness], *, or_option: bool = False
    ) -> InputError:
        cell = cast(Spelled, needy.cell)
        witnesses = " and ".join(_told(witness, cell.doubt, way) for way, witness in ways.items())
        option = f"give {_option(cell)}, or " * or_option
        cause = f"{_either(cell)}, and {witnesses} disagree; {option}spell them all one way."
        return InputError(needy.file, needy.line, cause)


def _topic(cell: Spelled, row: Row) -> Topic:
    label, id = row.relation
    return cell.doubt, id or _words(label)


def _either(cell: Spelled) -> str:
    return f"{quoted(cell.label)} could be {' or '.join(map(str, cell.readings.values()))}"


def _option(cell: Spelled) -> str:
    one, other = cell.readings
    return f"{cell.doubt}={one!r} or {other!r} (--{cell.doubt})"


def _told(witness: _Witness, doubt: Doubt, way: str) -> str:
    if witness.cell is None:
        return f"the option {doubt}={way!r}"
    return quoted(witness.cell.label) + (f" on line {witness.line}" if witness.line else "")
