"""Reading what `writing` says in words of its own: a row's op and source, and declarations."""

from collections.abc import Callable, Iterator

from factmend.errors import InputError
from factmend.graph.rows import Name, Op, RelationRow, Row
from factmend.graph.values import Literal
from factmend.loaders.rdf.sorter import Sorter, packed, unpacked
from factmend.loaders.rdf.terms import OWN, Lexical, Statement

_TRIPLE = ("subject", "relation", "object")
_OF_A_ROW = (*_TRIPLE, "old_object", "op", "source", "note")
_OF_A_RELATION = ("many", "question", "statement")
PREDICATES = {OWN + part for part in (*_OF_A_ROW, *_OF_A_RELATION)}

_OPS = {op.value: op for op in Op}
Value = Name | Literal | None


class Descriptions:
    """`value_of` reads a term that is on a line."""

    def __init__(self, value_of: Callable[[str | Lexical, int], Value], file: str) -> None:
        self._value_of = value_of
        self._file = file
        self._sorter = Sorter()
        self._node = ""
        self._latest: dict[str, str | Lexical] = {}

    def add(self, statement: Statement) -> None:
        node, predicate, term, line = statement
        part = predicate.removeprefix(OWN)
        self._sorter.add(node, part in _OF_A_RELATION, line, part, packed(term))
        if node != self._node:
            self._node, self._latest = node, {}
        self._latest[part] = term

    def has_just_given(self, statement: Statement) -> bool:
        """A fact with a source is followed by its plain triple, for other programs to read."""
        latest = self._latest
        return bool(latest) and statement[:3] == tuple(map(latest.get, _TRIPLE))

    def rows(self) -> Iterator[Row | RelationRow]:
        for group in self._sorter.groups(2):
            node, is_relation, line = group[0][:3]
            parts = {part: self._value_of(unpacked(term), at) for _, _, at, part, term in group}
            texts = {
                part: str(value) for part, value in parts.items() if isinstance(value, Literal)
            }
            if not is_relation:
                yield self._row(parts, texts, line)
            elif isinstance(name := self._value_of(node, line), Name):
                many = texts["many"] in ("true", "1") if "many" in texts else None
                templates = texts.get("question", ""), texts.get("statement", "")
                yield RelationRow(name, (), many, *templates, self._file, line)

    def close(self) -> None:
        self._sorter.close()

    def _row(self, parts: dict[str, Value], texts: dict[str, str], line: int) -> Row:
        subject, relation, value = map(parts.get, _TRIPLE)
        op, old = _OPS.get(texts.get("op", "")), parts.get("old_object")
        if not (isinstance(subject, Name) and isinstance(relation, Name)):
            cause = "the row needs a factmend:subject and a factmend:relation; give each an IRI."
        elif "op" in parts and op is None:
            cause = "factmend:op must be 'set', 'add', 'retract' or 'lift'; correct it."
        elif value is None and op is not Op.LIFT:
            cause = "the row has no factmend:object; give one."
        elif old and op not in (None, Op.SET):
            cause = f"factmend:old_object names a value to replace, which {op} does not; remove it."
        else:
            source, note = texts.get("source", ""), texts.get("note", "")
            return Row(subject, relation, value, op, old, source, note, self._file, line)
        raise InputError(self._file, line, cause)
