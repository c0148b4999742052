"""The store's reads in Cypher. Each is made of seeks, whatever the size of the graph.

A hint pins every seek, as a plan that was made while the database was small may stay in use.
"""

from factmend.graph.commits import Lanes
from factmend.graph.neo4j.addresses import DIGEST, END, position
from factmend.graph.records import ENTITY, SLOT

# How many times one query may skip the rest of a key's records.
LEAPS = 3
_POSITION = len(position(0, 0))


def lane_bounds(lanes: Lanes) -> list[dict[str, object]]:
    """The parameter `$lanes`."""
    return [
        {"depth": depth, "first": position(lane, 0), "last": position(lane, last)}
        for depth, (lane, last) in enumerate(lanes)
    ]


def _seek(node: str, label: str, index: str = "address") -> str:
    return f"MATCH ({node}:Factmend{label}) USING INDEX SEEK {node}:Factmend{label}({index})"


def _newest(address: str, record: str) -> str:
    """Binds `record` to a key's newest record in each lane, and `{record}_lane` to that lane."""
    return f"""
UNWIND $lanes AS {record}_lane
WITH *, {address} + {record}_lane.first AS {record}_from,
        {address} + {record}_lane.last AS {record}_to
CALL ({record}_from, {record}_to) {{
    {_seek(record, "Record")}
    WHERE {record}.address > {record}_from AND {record}.address <= {record}_to
    RETURN {record} ORDER BY {record}.address DESC LIMIT 1
}}
"""


def _rows(record: str) -> str:
    return f"collect([{record}_lane.depth, {record}.key, {record}.state])"


def _leaping(column: str) -> str:
    """Binds `found` to a column of the keys in each of `$ranges`, and `after` to where it stopped.

    A leap reads `$limit` index entries, and the next starts past the last key's other records.
    Cypher has no loop, so the leaps are written out. Those after the range's end find nothing.
    """
    leap = f"""
CALL (after, end) {{
    {_seek("r", "Record")} WHERE r.address > after AND r.address < end
    WITH r ORDER BY r.address LIMIT $limit
    RETURN collect(DISTINCT {column}) AS more, count(*) AS entries, max(r.address) AS last
}}
WITH end, found + more AS found,
    CASE entries WHEN $limit THEN left(last, size(last) - {_POSITION}) + '{END}' END AS after
"""
    start = "UNWIND $ranges AS range WITH range[0] AS after, range[1] AS end, [] AS found"
    return start + leap * LEAPS


def _range(label: str, index: str, column: str, order: str = "") -> str:
    """A staged record that is being cleared away can still be listed, with no properties."""
    return f"""
{_seek("n", label, index)}
WHERE n.{index} > $after AND n.{index} < $end AND n.{column} IS NOT NULL
RETURN n.{index}, n.{column} ORDER BY n.{index} {order} LIMIT $limit
"""


_FOLLOW = f"""
CALL (named) {{
    UNWIND named AS names UNWIND names AS name WITH DISTINCT name {_newest("name", "e")}
    RETURN {_rows("e")} AS entities
}}
"""
_READ = f"UNWIND $addresses AS address {_newest('address', 'r')}"
_AND_FOLLOW = f"{_READ} WITH {_rows('r')} AS rows, collect(r.names) AS named {_FOLLOW}"
_UNDER_TERMS = f"UNWIND $terms AS term {_seek('t', 'Term')} WHERE t.address STARTS WITH term"

READ = f"{_READ} RETURN {_rows('r')}"
READ_AND_FOLLOW = _AND_FOLLOW + "RETURN rows + entities"
FIND = f"""
{_UNDER_TERMS}
WITH DISTINCT t.target AS address {_newest("address", "r")}
RETURN {_rows("r")}
"""
# A slot's address holds the hash of its subject's id, and so gives the subject's address.
FETCH = f"""{_AND_FOLLOW}
CALL () {{
    UNWIND $terms AS term
    CALL (term) {{
        {_seek("t", "Term")} WHERE t.address STARTS WITH term
        WITH t ORDER BY t.address LIMIT $limit
        RETURN collect(t.target) AS targets
    }}
    RETURN collect([term, targets]) AS listed
}}
CALL (listed) {{
    UNWIND listed AS entry UNWIND entry[1] AS slot
    WITH slot, substring(slot, {DIGEST + 1}, {DIGEST}) AS subject
    UNWIND [slot, left(slot, {DIGEST}) + '{ENTITY}' + subject] AS part
    WITH DISTINCT part {_newest("part", "h")}
    RETURN {_rows("h")} AS holders
}}
RETURN rows + entities + holders, listed
"""
# And a subject's address, with a relation's hash, gives the slot's.
_SUBJECTS = f"""
{_UNDER_TERMS}
WITH collect(t.target) + $address AS subjects
UNWIND subjects AS subject
UNWIND [subject] + [
    hash IN $relations | left(subject, {DIGEST}) + '{SLOT}' + right(subject, {DIGEST}) + hash
] AS address {_newest("address", "r")}
WITH {_rows("r")} AS rows, collect(r.names) AS named {_FOLLOW}
"""
SUBJECTS = _SUBJECTS + "RETURN rows, entities"
SUBJECTS_AT_HEAD = f"""{_SUBJECTS}
{_seek("b", "Branch")}
WHERE b.address = $branch AND b.lane IS NOT NULL AND b.commit STARTS WITH $commit
RETURN rows, entities
"""
KEYS = _leaping("r.key") + "RETURN found, after"
SLOTS_OF = f"""{_leaping(f"left(r.address, {3 * DIGEST + 1})")}
WITH collect(found) AS lists, collect(CASE WHEN after IS NOT NULL THEN [after, end] END) AS rest
CALL (lists) {{
    UNWIND lists AS slots UNWIND slots AS slot {_newest("slot", "s")}
    RETURN collect([s_lane.depth, s.key, s.state <> 'null']) AS rows
}}
RETURN rows, rest
"""
INDEXED = f"""
{_UNDER_TERMS}
CALL (t) {{
    {_seek("r", "Record")} WHERE r.address STARTS WITH t.target AND r.key IS NOT NULL
    RETURN r.key AS key LIMIT 1
}}
RETURN key
"""
REVISIONS = f"""
{_seek("r", "Record")} WHERE r.address > $first AND r.address <= $last
WITH r ORDER BY r.address DESC LIMIT $limit
{_seek("c", "Commit", "position")} WHERE c.position = left(r.position, {DIGEST + _POSITION})
RETURN c.body, r.state ORDER BY r.address DESC
"""
COMMITS = _range("Commit", "position", "body", "DESC")
COMMITS_NAMED = _range("Commit", "batch", "body")
CHANGED = _range("Record", "position", "key")
RELATIONS_CHANGED = f"""
UNWIND $starts AS start {_seek("r", "Record", "position")} WHERE r.position STARTS WITH start
RETURN collect(DISTINCT r.key)
"""
