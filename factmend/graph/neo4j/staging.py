"""The statements that write a commit's records and terms."""

from collections.abc import Iterator, Sequence

from factmend.graph.neo4j.addresses import Addresses, digest, position
from factmend.graph.neo4j.server import Statement
from factmend.graph.records import Change, Slot, new_terms

# Rows are lists, not maps: the driver packs them in Python, where a key costs as much as a value.
_PUT_RECORDS = """
UNWIND $rows AS row
CREATE (:FactmendRecord {
    address: row[0], position: row[1], key: row[2], state: row[3], names: row[4]
})
"""
_PUT_TERMS = """
UNWIND $rows AS row
MERGE (t:FactmendTerm {address: row[0]}) ON CREATE SET t.target = row[1]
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
        names = sorted(map(addresses.key, state.entities())) if isinstance(state, Slot) else None
        records.append([address + suffix, commit + key[0] + digest(key), key, text, names])
        terms += [[addresses.term(term, key), address] for term in new_terms(change)]
    yield _PUT_RECORDS, {"rows": records}
    if terms:
        yield _PUT_TERMS, {"rows": terms}
