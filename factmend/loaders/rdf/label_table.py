"""A table that only names things: `id,label`, `id,alias`, or KGTK's `node1` and `node2`."""

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from itertools import islice
from pathlib import PurePath
from typing import NamedTuple

from factmend.errors import InputError
from factmend.graph.rows import AnyRow, Notice
from factmend.loaders.delimited import SEPARATORS, split_row
from factmend.loaders.rdf import wikidata
from factmend.loaders.rdf.labels import Labels
from factmend.loaders.rdf.languages import Languages
from factmend.loaders.rdf.terms import id_of
from factmend.loaders.text import clean_text
from factmend.loaders.textfile import TextFile

_HEADER_LINES = 10
_SAMPLED = 1_000
_ROLES = {
    **dict.fromkeys(("id", "iri", "uri", "qid", "entityid", "node1"), "id"),
    **dict.fromkeys(("pid", "property", "propertyid", "relationid"), "relation"),
    **dict.fromkeys(("label", "name"), "label"),
    **dict.fromkeys(("alias", "aliases", "altlabel"), "alias"),
    **dict.fromkeys(("language", "lang"), "language"),
    "node2": "node2",
}
_NOT_OF_A_HEADING = re.compile(r"[\s_\-\"\ufeff]+")
_TAGGED = re.compile(r"'(.*)'@([A-Za-z][A-Za-z0-9-]*)", re.DOTALL)
_HAS_TAGGED = re.compile(r"'@[A-Za-z]")
_ESCAPE = re.compile(r"\\(.)")
_PROPERTY_ID = re.compile(r"P[0-9]+")
_OF_RELATIONS = re.compile("propert|predicate|relation")


class _Header(NamedTuple):
    line: int
    separator: str
    roles: list[str]


def looks_like_labels(head: str) -> bool:
    """Whether the header has an id, a label or an alias, and nothing else."""
    header = _find_header(enumerate(head.split("\n"), 1))
    # A list of edges has KGTK's headings too.
    return bool(header and ("node2" not in header.roles or _HAS_TAGGED.search(head)))


def label_rows(file: TextFile, language: str | None) -> Iterator[AnyRow]:
    """One row for each id. Where nothing says that it is a relation's, the graph decides."""
    title = PurePath(file.name).name.lower()
    header = _find_header(file.lines())
    assert header
    is_kgtk = "node2" in header.roles
    if is_kgtk and "description" in title:
        yield Notice(f"{file.name} was not read: by its name it holds descriptions, not labels.")
        return
    default = "alias" if is_kgtk and _holds_aliases(file, title) else "label"
    if is_kgtk and default not in title:
        read_as = "aliases" if default == "alias" else "labels"
        yield Notice(f"{file.name} does not say what its texts are; they were read as {read_as}.")
    # Elsewhere P1 is as likely a person or a product.
    is_wikidata = is_kgtk or bool(_OF_RELATIONS.search(title))
    relations: set[str] = set()
    with closing(Labels(Languages(language))) as labels:
        for line, cells in _records(file):
            iri = (cells.get("id") or cells["relation"]).removeprefix("<").removesuffix(">")
            id = id_of(iri)
            is_property = wikidata.is_property(iri) or (is_wikidata and _PROPERTY_ID.fullmatch(id))
            if is_property or "relation" in cells:
                relations.add(id)
            for role in ("label", "alias", "node2"):
                text, tag = _untagged(cells.get(role, ""), cells.get("language", ""))
                is_label = (default if role == "node2" else role) == "label"
                if text := clean_text(text, role, file.name, line):
                    (labels.add_label if is_label else labels.add_alias)(id, text, tag, line)
        yield from labels.rows(relations.__contains__, file.name)


def _find_header(lines: Iterator[tuple[int, str]]) -> _Header | None:
    """Above it may be titles, but nothing as wide as a fact."""
    for line, raw in islice(lines, _HEADER_LINES):
        text = _NOT_OF_A_HEADING.sub(lambda gap: "\t" * ("\t" in gap[0]), raw[:200]).lower()
        for separator in SEPARATORS:
            roles = [_ROLES.get(cell, "") for cell in text.rstrip(separator).split(separator)]
            has_id = ("id" in roles) != ("relation" in roles)
            has_names = not {"label", "alias", "node2"}.isdisjoint(roles)
            if has_id and has_names and all(roles) and len(set(roles)) == len(roles):
                return _Header(line, separator, roles)
        if any(text.strip(mark).count(mark) > 1 for mark in SEPARATORS):
            break
    return None


def _records(file: TextFile) -> Iterator[tuple[int, dict[str, str]]]:
    lines = file.lines()
    header = _find_header(lines)
    assert header
    _, separator, roles = header
    for line, text in lines:
        row = split_row(text, separator, lines, file.name, line)
        cells = [clean_text(cell, "cell", file.name, line) for cell in row]
        if not "".join(cells).strip("\x1a"):
            continue
        if any(cells[len(roles) :]):
            cause = f"the row has too many cells; put quotes around one that holds {separator!r}."
            raise InputError(file.name, line, cause)
        record = dict(zip(roles, cells, strict=False))
        if not (record.get("id") or record.get("relation")) or len(cells) < 2:
            raise InputError(file.name, line, "the row needs an id and a name; fill them in.")
        if [_ROLES.get(cell.lower()) for cell in cells[: len(roles)]] != roles:
            yield line, record


def _holds_aliases(file: TextFile, title: str) -> bool:
    """KGTK's files of labels and of aliases look alike, but a thing has one label a language."""
    if "alias" in title or "label" in title:
        return "alias" in title
    sample = islice(_records(file), _SAMPLED)
    uses = Counter(
        (cells.get("id"), _untagged(cells.get("node2", ""), "")[1]) for _, cells in sample
    )
    return any(count > 1 for count in uses.values())


def _untagged(cell: str, language: str) -> tuple[str, str]:
    """KGTK writes a text in a language as `'Mohs\\' hardness'@en`."""
    if match := _TAGGED.fullmatch(cell):
        return _ESCAPE.sub(lambda m: " " if m[1] in "tnr" else m[1], match[1]), match[2]
    return cell, language
