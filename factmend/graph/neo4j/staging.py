"""The statements that write a commit's records and terms."""

from collections.abc import Iterator, Sequence

from factmend.graph.neo4j.addresses import Addresses, digest, position
from factmend.graph.neo4j.server import Statement
from factmend.graph.records import Change, Slot, new_terms

_PUT_RECORDS = "UNWIND $rows AS row CREATE (r:FactmendRecord) SET r = row"
_PUT_TERMS = """
UNWIND $rows AS row
MERGE (t:FactmendTerm {address: row.address}) ON CREATE SET t.target = row.target
"""


def record_statements(
    addresses: Addresses, lane: int, number: int, changes: Sequence[tuple[Change, str]]
) -> Iterator[Statement]:
    """Each change comes with its encoded state."""
    commit, suffix = addresses.commit(lane, number), position(lane, number)
    records, terms = [], []
    for change, text in changes:
        key, _, state = change
        address = addresses.key(key)
        record: dict[str, object] = {
            "address": address + suffix,
            "position": commit + key[0] + digest(key),
            "key": key,
            "state": text,
        }
        if isinstance(state, Slot):
            record["names"] = sorted(map(addresses.key, state.entities()))
        records.append(record)
        for term in new_terms(change):
            terms.append({"address": addresses.term(term, key), "target": address})
    yield _PUT_RECORDS, {"rows": records}
    if terms:
        yield _PUT_TERMS, {"rows": terms}
