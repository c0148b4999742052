"""A question with no usable plan, answered as a whole from the passages that bear on it."""

from collections.abc import Sequence

from factmend.engine.passages.reading import Asked, Reader, Verdict
from factmend.engine.passages.sources import Sources, read_sources
from factmend.retrieval.passages.queries import Query
from factmend.retrieval.passages.search import PassageSearch


def read_whole(search: PassageSearch, reader: Reader, queries: Sequence[Query]) -> list[Verdict]:
    verdicts = []
    for query, hits in zip(queries, search.chain(queries, 2), strict=True):
        passages = tuple(hit.passage for hit in hits)
        if len({passage.title for passage in passages}) > 1:
            found = reader.read([Asked(query.text, passages)])[0]
            verdicts.append(Verdict((found,) if found else ()))
        elif passages:
            verdicts += read_sources(reader, [Sources(query.text, passages, query.view)])
        else:
            verdicts.append(Verdict())
    return verdicts
