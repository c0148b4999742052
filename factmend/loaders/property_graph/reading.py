"""A property graph as rows. Nodes and relationships are sorted on disk, and joined from there."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Generator, Iterable, Iterator
from contextlib import ExitStack, closing
from difflib import get_close_matches
from itertools import starmap
from typing import Any
from urllib.parse import quote, urlsplit

from factmend.errors import InputError
from factmend.graph.neo4j.property_graph import PropertyGraph
from factmend.graph.rows import AnyRow, EntityRow, IgnoredColumn, Name, Notice, RelationRow, Row
from factmend.graph.snapshot import Snapshot
from factmend.graph.spool import BLOCK, Item, Spool, pages
from factmend.loaders.format import ReadOptions
from factmend.loaders.property_graph.ids import identified, keyed
from factmend.loaders.property_graph.nodes import NodeReader, words
from factmend.loaders.property_graph.values import MAX_FLOATS, MAX_ITEMS
from factmend.loaders.text import MAX_TEXT, first_few, quoted

_DEFAULT_PORT = 7687
_LISTED = 20
_EXAMPLES = 3
_VAGUE = re.compile(r"(is )?(((located|situated|based|lies) )?(in|at|within)|part of|belongs to)")


def rows(url: str, options: ReadOptions, earlier: Snapshot) -> Generator[AnyRow, None, None]:
    """The first is a notice that holds only the batch's name."""
    database, auth = options.get("source_database"), options.get("source_auth")
    with closing(PropertyGraph(url, database, auth)) as graph, ExitStack() as spools:
        place = _place(url, graph.database_name())
        labels = sorted(set(options.get("labels", ())))
        types = sorted(set(options.get("types", ())))
        _check(labels, graph.labels(), "node with the label", place)
        _check(types, all_types := graph.types(), "relationship of the type", place)
        yield Notice(_batch_name(place, labels=labels, types=types))
        counts = graph.label_counts(labels)

        def sorted_on_disk(items: Iterable[Item]) -> Spool:
            return spools.enter_context(closing(Spool(items, sort=True)))

        def take_nodes(records: Iterable[Any]) -> tuple[NodeReader, Spool]:
            reader = NodeReader(counts, options)
            return reader, sorted_on_disk(keyed(starmap(reader.node, records), earlier))

        reader, nodes = graph.nodes(
            labels, take_nodes, longest=MAX_TEXT, most=MAX_ITEMS, most_floats=MAX_FLOATS
        )
        # Taken as it is, the wrong database would remove all that the right one gave.
        if not next(iter(nodes), None):
            raise InputError(place, 0, "there are no nodes to read; check the URL and database.")
        chosen = filter(None, (options.get("name_property"), options.get("id_property")))
        _check(chosen, reader.keys, "node to read with the property", place)
        ignored: set[str] = set()
        links = graph.relationships(
            labels, types or all_types, lambda records: sorted_on_disk(_links(records, ignored))
        )

        ends, shared = sorted_on_disk(()), list[str]()
        for page in pages(identified(nodes, earlier, graph.neighbours), nodes.page_size(BLOCK)):
            ends.extend((element, text, id, label) for id, (_, _, element, text, label, _) in page)
            for id, (key, _, _, text, _, facts) in page:
                if id != key and len(shared) < _EXAMPLES:
                    shared.append(id)
                yield EntityRow(name := Name(text, id), file=place)
                for relation, value in facts:
                    yield Row(name, Name(relation), value, file=place)
        nodes.close()
        by_end = sorted_on_disk((*link[1:], *start) for link, start in _joined(links, ends))
        leads_to = defaultdict[str, set[str]](set)
        for (_, relation, *start, _), (*end, label) in _joined(by_end, ends):
            leads_to[relation].add(label)
            yield Row(Name(*start), Name(relation), Name(*end), file=place)
        yield from _aliases(leads_to, {*leads_to, *map(words, reader.keys)}, place)
        yield from map(IgnoredColumn, sorted(ignored))
        yield from (Notice(f"{place}: {text}") for text in _notices(reader, shared))


def _place(url: str, database: str) -> str:
    """The same by every scheme, and without what follows the port."""
    parts = urlsplit(url)
    host = parts.hostname or "localhost"
    host = f"[{host}]" if ":" in host else host
    return f"neo4j://{host}:{parts.port or _DEFAULT_PORT}/{database}"


def _batch_name(place: str, **selection: list[str]) -> str:
    parts = [
        f"{what}={','.join(quote(name, safe='') for name in names)}"
        for what, names in selection.items()
        if names
    ]
    return f"{place}?{'&'.join(parts)}" if parts else place


def _check(wanted: Iterable[str], there: Collection[str], what: str, place: str) -> None:
    for name in wanted:
        if name not in there:
            by_form = {other.casefold(): other for other in sorted(there)}
            close = [by_form[form] for form in get_close_matches(name.casefold(), by_form)]
            names = [*close, *sorted(set(there) - set(close))]
            shown = first_few(map(quoted, names), _LISTED)
            advice = f"choose from {shown}" if names else "leave it out"
            raise InputError(place, 0, f"there is no {what} {quoted(name)}; {advice}.")


def _links(records: Iterable[Any], ignored: set[str]) -> Iterator[Item]:
    for start, end, type, keys in records:
        if keys and len(ignored) < MAX_ITEMS:
            ignored.update(f"{type}.{key}" for key in keys)
        if relation := words(type):
            yield start, end, relation


def _joined(links: Iterable[Item], nodes: Iterable[Item]) -> Iterator[tuple[Item, Item]]:
    """Each link with the name, id and label of its first node, by which both are sorted.

    A link to a node that was not read is left out.
    """
    later = iter(nodes)
    node = next(later, None)
    for link in links:
        while node and node[0] < link[0]:
            node = next(later, None)
        if node and node[0] == link[0]:
            yield link, node[1:]


def _aliases(leads_to: dict[str, set[str]], taken: set[str], place: str) -> Iterator[AnyRow]:
    """No one asks what a city is "located in". They ask for its country."""
    for relation, labels in sorted(leads_to.items()):
        alias = words(min(labels))
        if len(labels) == 1 and _VAGUE.fullmatch(relation) and alias not in {*taken, "node", ""}:
            taken.add(alias)
            yield RelationRow(Name(relation), (alias,), file=place)


def _notices(reader: NodeReader, shared: list[str]) -> Iterator[str]:
    if reader.skipped:
        yield (
            "skipped the properties that hold embeddings, bytes, or values past the limits: "
            f"{_counted(reader.skipped)}."
        )
    if reader.unnamed:
        yield (
            f"some nodes have no name, and are called by their ids: {_counted(reader.unnamed)}. "
            "If a property names them, give it as name_property."
        )
    if reader.without_id:
        yield (
            f"some nodes have no id: {_counted(reader.without_id)}. Once renamed, such a node is a "
            "new entity, without its edits. If a property identifies them, give it as id_property."
        )
    if shared:
        yield (
            "some nodes have the same id or, lacking one, the same name, and were numbered, "
            f"as in {', '.join(map(quoted, shared))}."
        )


def _counted(counts: Counter[str]) -> str:
    return first_few((f"{quoted(name)} ({n:,})" for name, n in counts.most_common()), _LISTED)
