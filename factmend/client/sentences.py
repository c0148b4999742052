"""Sentences among a batch's rows, turned into the rows that they state."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import chain, groupby

from factmend.errors import InputError
from factmend.graph.commits import MAX_EDITS_NAMED
from factmend.graph.records import Named, Relation
from factmend.graph.rows import AnyRow, Name, Notice, Op, RelationRow, Row, Sentence
from factmend.graph.view import View
from factmend.loaders.format import ReadOptions
from factmend.loaders.records import record_rows
from factmend.loaders.sentences import read_sentences
from factmend.loaders.text import quoted

# They are held in memory, since each is read in the light of the others.
MAX_SENTENCES = 100_000
REFUSALS_NAMED = 10

_EXAMPLE = "A sentence states one fact, such as 'The owner of Tidewater is Ada Quill'."


def listed(source: Iterable[object]) -> tuple[Iterator[Sentence] | None, Iterable[object]]:
    """The sentences, if these records are strings, and the records with none used up."""
    if isinstance(source, list | tuple | Iterator):
        records = iter(source)
        for first in records:
            whole = chain([first], records)
            is_text = isinstance(first, str)
            return read_sentences(enumerate(whole, 1), "records") if is_text else None, whole
    return None, source


def edit_sentence(text: str) -> Sentence:
    """The one sentence of an edit, which has no file or line."""
    found = list(read_sentences(((0, line) for line in text.splitlines()), ""))
    if len(found) != 1:
        raise InputError("", 0, f"An edit is one sentence; `apply` takes several. {_EXAMPLE}")
    return found[0]


class Interpreter:
    """`head` is called only if there is a sentence. `cells` are columns that every row gets."""

    def __init__(
        self,
        head: Callable[[], View],
        *,
        edits: bool,
        options: ReadOptions | None = None,
        cells: Mapping[str, object] | None = None,
    ) -> None:
        self._head = head
        self._edits = edits
        self._options = options
        self._cells = {k: v for k, v in (cells or {}).items() if v is not None and v != ""}
        if isinstance(old := self._cells.get("old_object"), Named):
            self._cells["old_object"] = old.id or old.label
        self._shown: list[str] = []
        self._count = 0

    @property
    def understood(self) -> list[str]:
        more = self._count - len(self._shown)
        return self._shown + [f"and {more:,} more"] * bool(more)

    def rows(self, rows: Iterable[AnyRow]) -> Iterator[AnyRow]:
        """The other rows as they come, and then those of the sentences."""
        sentences: list[Sentence] = []
        for row in rows:
            if type(row) is not Sentence:
                yield row
            elif len(sentences) < MAX_SENTENCES:
                sentences.append(row)
            else:
                cause = f"a batch takes {MAX_SENTENCES:,} sentences; split it, or use a table."
                raise InputError(row.file, row.line, cause)
        if sentences:
            yield from self._stated(sentences)

    def _stated(self, sentences: list[Sentence]) -> Iterator[AnyRow]:
        from factmend.engine.sentences.reader import read

        reading = read([sentence.text for sentence in sentences], self._head())
        refusals = reading.refusals | {
            at: "it ends or replaces a fact, so it is an edit; use `apply`, not `load`"
            for at, triple in reading.triples.items()
            if not self._edits and (triple.op is Op.RETRACT or triple.old_object)
        }
        if refusals:
            raise _refusal([(sentences[at], cause) for at, cause in sorted(refusals.items())])
        yield from map(Notice, dict.fromkeys(reading.notices))
        declared, records = set(), []
        for at, (_, file, line) in enumerate(sentences):
            subject, relation, value, op, old, note = reading.triples[at]
            if not isinstance(relation, Relation) and relation not in declared:
                declared.add(relation)
                name, template = Name(relation.label), relation.template
                yield RelationRow(name, relation.aliases, None, "", template, file, line)
            record = {"subject": subject, "relation": relation.label, "object": value, "note": note}
            record["relation_id"] = relation.id if isinstance(relation, Relation) else ""
            record |= {"op": op or "", "old_object": old} if self._edits else {}
            records.append((file, line, {**record, **self._cells}))
        for file, group in groupby(records, lambda record: record[0]):
            numbered = [(line, record) for _, line, record in group]
            for row in record_rows(numbered, file, self._edits, self._options):
                if isinstance(row, Row):
                    self._show(row)
                yield row

    def _show(self, row: Row) -> None:
        self._count += 1
        if len(self._shown) < MAX_EDITS_NAMED:
            value = f" → {row.object.label}" if row.object else ""
            how = f"in place of {row.old_object.label}" if row.old_object else row.op
            triple = f"{row.subject.label} — {row.relation.label}{value}"
            self._shown.append(f"{triple} ({how})" if how else triple)


def _refusal(refused: list[tuple[Sentence, str]]) -> InputError:
    (first, reason), *others = refused
    cause = f"{quoted(first.text)} was not understood: {reason}."
    for sentence, reason in others[: REFUSALS_NAMED - 1]:
        place = "" if sentence.file == first.file else f" of {sentence.file}"
        cause += f" Nor was line {sentence.line}{place}: {reason}."
    if len(refused) > REFUSALS_NAMED:
        cause += f" Nor were {len(refused) - REFUSALS_NAMED:,} more."
    return InputError(first.file, first.line, f"{cause} {_EXAMPLE}")
