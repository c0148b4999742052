"""Records of a title and a text, from JSON or from Python."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import replace
from functools import lru_cache
from itertools import chain
from typing import Any

from factmend.errors import InputError
from factmend.graph.passages import Mark, Passage
from factmend.graph.rows import AnyRow, IgnoredColumn, Notice, PassageRow
from factmend.loaders.columns import MAX_COLUMNS
from factmend.loaders.format import ReadOptions
from factmend.loaders.headings import columns_of, letters, name_a_triple, parts_named
from factmend.loaders.passages.blocks import Said, parts, passage_of, passage_rows, visible, words
from factmend.loaders.passages.markup import MAX_DOCUMENT, blocks_by_look, checked
from factmend.loaders.passages.wikitext import looks_like_wikitext, wikitext_sentence
from factmend.loaders.records import cell_text
from factmend.loaders.text import clean_text, quoted

MAX_TITLE = 1_000
# Sentences that come split keep their places in one passage, up to this size.
WHOLE_WORDS = 2_000

# For each field, the first of its keys that a record has.
_KEYS = {
    "title": ("title", "doctitle", "pagetitle", "wikipediatitle", "headline", "heading", "name"),
    "text": (
        *("sentences", "text", "contents", "content", "body", "passage", "paragraphs"),
        *("paragraph", "paragraphtext", "pagecontent", "wikitext", "markdown", "abstract"),
    ),
    "source": ("source", "url", "uri", "link"),
    "marks": ("marks",),
}
NOT_EDITS = "passages are not edits; give them to `load`."
_SHAPE = 'give {"title": ..., "text": ...}'


@lru_cache(maxsize=256)
def _fields(keys: tuple[object, ...]) -> dict[str, Any]:
    """Each field's key."""
    known = {letters(str(key)): key for key in keys}
    return {
        field: known[name]
        for field, names in _KEYS.items()
        for name in reversed(names)
        if name in known
    }


def has_text(record: Mapping[Any, object]) -> bool:
    return "text" in _fields(tuple(record))


def own_keys(record: Mapping[Any, object]) -> Collection[object]:
    """The keys that are read."""
    return _fields(tuple(record)).values()


def is_document(record: object) -> bool:
    """A fact may come with the text that it was found in, and is still a fact."""
    if not isinstance(record, Mapping):
        return isinstance(record, Passage)
    if not has_text(record):
        return False
    own = own_keys(record)
    others = [str(key) for key in record if key not in own]
    return not name_a_triple(map(str, record)) and len(parts_named(columns_of(others))) < 2


def are_documents(first: object, options: ReadOptions) -> bool:
    """Whether the records that start with this one are to be read as passages."""
    if "read_as" in options:
        return options["read_as"] == "passages"
    return "columns" not in options and "wide" not in options and is_document(first)


def listed_documents(
    source: Iterable[object], edits: bool, options: ReadOptions
) -> tuple[Iterator[AnyRow] | None, Iterable[object]]:
    """The passages, if these records are documents, and the records with none used up."""
    if isinstance(source, Iterable) and not isinstance(source, str | bytes | Mapping):
        records = iter(source)
        for first in records:
            source = chain([first], records)
            if are_documents(first, options):
                return document_rows(enumerate(source, 1), "records", edits), source
            break
    return None, source


def document_rows(
    records: Iterable[tuple[int, object]], file: str, edits: bool, default_title: str = ""
) -> Iterator[AnyRow]:
    """A record is a mapping, a title and a text, a text alone or a `Passage`."""
    if edits:
        raise InputError(file, 0, NOT_EDITS)
    ignored: set[object] = set()
    empty = first_empty = 0
    for line, given in records:
        record = as_record(given, file, line)
        own = own_keys(record)
        for key in record:
            if key not in own and key not in ignored and len(ignored) < MAX_COLUMNS:
                ignored.add(key)
                yield IgnoredColumn(clean_text(str(key), "key", file, line))
        passages = passages_of(record, file, line, default_title)
        yield from (PassageRow(passage, file, line) for passage in passages)
        if not passages:
            empty, first_empty = empty + 1, first_empty or line
    if empty:
        more = f" (and {empty - 1:,} more)" * (empty > 1)
        yield Notice(f"{file}, line {first_empty}{more}: skipped, as there is no text.")


def as_record(given: object, file: str, line: int) -> Mapping[Any, object]:
    if isinstance(given, Mapping):
        return given
    if isinstance(given, str):
        return {"text": given}
    if isinstance(given, Passage):
        return {key: getattr(given, key) for key in ("title", "sentences", "source", "marks")}
    if isinstance(given, tuple | list) and len(given) == 2:
        return {"title": given[0], "text": given[1]}
    found = f"{len(given)} values" if isinstance(given, tuple | list) else type(given).__name__
    cause = f"expected a text, a title and a text, or a dict of both, but found {found}."
    raise InputError(file, line, cause)


def passages_of(
    record: Mapping[Any, object], file: str, line: int, default_title: str = ""
) -> list[Passage]:
    """The passages of one record, which are none if its text is empty."""
    keys = _fields(tuple(record))
    if "text" not in keys:
        found = ", ".join(quoted(str(key)) for key in list(record)[:5]) or "no key"
        raise InputError(file, line, f"there is no text, only {found}; {_SHAPE}.")
    title, source = (
        _label(record[keys[field]], field, file, line) if field in keys else ""
        for field in ("title", "source")
    )
    default_title = "" if "title" in keys else default_title
    text, marks = record[keys["text"]], record[keys["marks"]] if "marks" in keys else None
    key = letters(str(keys["text"]))
    if isinstance(text, list | tuple):
        paragraphs = [_strings(part, file, line) for part in text if isinstance(part, list | tuple)]
        if len(paragraphs) < len(text):
            paragraphs = [_strings(text, file, line)]
        if sum(len(item) for paragraph in paragraphs for item in paragraph) > MAX_DOCUMENT:
            raise InputError(file, line, f"give at most {MAX_DOCUMENT:,} characters a text.")
        if key != "paragraphs":
            return _as_split(paragraphs, marks, title or default_title, source, file, line)
        text = "\n\n".join(item for paragraph in paragraphs for item in paragraph)
    if not isinstance(text, str):
        if text is None or text != text:  # NaN is a data frame's empty cell.
            return []
        cause = "the text must be a string or a list of sentences; put it in quotes."
        raise InputError(file, line, cause)
    try:
        blocks = blocks_by_look(checked(text, file), file, key)
        rows = passage_rows(blocks, title, source, file, default_title)
        passages = [row.passage for row in rows]
    except InputError as error:
        raise InputError(file, line, error.cause) from None
    return _marked(passages, marks, file, line)


def _label(value: object, what: str, file: str, line: int) -> str:
    label = visible(clean_text(cell_text(value, what, file, line), what, file, line))
    if what == "title" and len(label) > MAX_TITLE:
        cause = f"the title has {len(label):,} characters; shorten it to at most {MAX_TITLE:,}."
        raise InputError(file, line, cause)
    return label


def _strings(items: Iterable[object], file: str, line: int) -> list[str]:
    strings = []
    for item in items:
        if not isinstance(item, str):
            raise InputError(file, line, "each sentence must be a string; mend the list.")
        strings.append(clean_text(item, "sentence", file, line))
    return strings


def _as_split(
    paragraphs: list[list[str]], marks: object, title: str, source: str, file: str, line: int
) -> list[Passage]:
    """An empty sentence stays, since those after it are cited by their places."""
    passages = []
    for paragraph in filter(any, paragraphs):
        said = [
            wikitext_sentence(text, file, line)
            if "{{" in text and looks_like_wikitext(text)
            else Said(text, line)
            for text in paragraph
        ]
        split = [said] if words(said) <= WHOLE_WORDS else parts(said)
        passages += [passage_of(part, title, source) for part in split]
    return _marked([passage for passage in passages if passage.text.strip()], marks, file, line)


def _marked(passages: list[Passage], marks: object, file: str, line: int) -> list[Passage]:
    """A record's marks count its sentences from 0, through all of its passages."""
    if marks is None or (isinstance(marks, list | tuple) and not marks):
        return passages
    places = [(own, at) for own, p in enumerate(passages) for at in range(len(p.sentences))]
    found = [list(passage.marks) for passage in passages]
    for mark in marks if isinstance(marks, list | tuple) else [marks]:
        values = [mark.get(key) for key in Mark._fields] if isinstance(mark, Mapping) else mark
        given = values if isinstance(values, list | tuple) else ()
        cells = [_label(value, "mark", file, line) for value in given]
        place, tag, reason = [*cells, "", "", ""][:3]
        if not (tag and place.isdecimal() and len(place) < 10 and int(place) < len(places)):
            shape = '{"sentence": 0, "tag": "Inconsistent", "reason": ""}'
            cause = f"give each mark as {shape}, with a sentence below {len(places)}."
            raise InputError(file, line, cause)
        own, at = places[int(place)]
        found[own].append(Mark(at, tag, reason))
    ordered = (sorted(dict.fromkeys(own), key=lambda mark: mark.sentence) for own in found)
    return [replace(p, marks=tuple(own)) for p, own in zip(passages, ordered, strict=True)]
