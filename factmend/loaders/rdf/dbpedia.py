"""DBpedia says many things twice: as an infobox has them, and as its ontology cleans them."""

from collections.abc import Iterable, Iterator
from contextlib import closing

from factmend.loaders.rdf.sorter import Sorter, packed, unpacked
from factmend.loaders.rdf.terms import DBPEDIA_INFOBOX, DBPEDIA_ONTOLOGY, Statement
from factmend.loaders.rdf.vocabulary import PAGE_DATA


def said_once(statements: Iterable[Statement]) -> Iterator[Statement]:
    """Where a file has `dbo:x`, `dbp:x` only fills the slots that it leaves empty.

    As two relations of one name, an edit of either would leave the other to give the old answer.
    """
    cleaned: set[str] = set()
    with closing(Sorter()) as slots:
        for statement in statements:
            subject, predicate, value, line = statement
            if predicate in PAGE_DATA:
                continue
            if predicate.startswith(DBPEDIA_INFOBOX):
                slots.add(subject, predicate.removeprefix(DBPEDIA_INFOBOX), line, packed(value))
                continue
            if predicate.startswith(DBPEDIA_ONTOLOGY):
                cleaned.add(name := predicate.removeprefix(DBPEDIA_ONTOLOGY))
                slots.add(subject, name, -1, ())
            yield statement
        for group in slots.groups(2):
            for subject, name, line, raw in group if group[0][3] else ():
                namespace = DBPEDIA_ONTOLOGY if name in cleaned else DBPEDIA_INFOBOX
                yield Statement(subject, namespace + name, unpacked(raw), line)
