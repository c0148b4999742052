"""The invariants that only Cypher can see. Above a head nothing is looked into, as a writer may be
staging there, or have died."""

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from itertools import groupby
from typing import Any, NamedTuple

from factmend.graph.commits import Commit
from factmend.graph.neo4j.addresses import DIGEST, END, Addresses, digest, lane_part, position
from factmend.graph.neo4j.likeness import Likeness, lasting
from factmend.graph.neo4j.server import Server
from factmend.graph.records import Change, Slot, State, decode, new_terms
from factmend.graph.replay import COMMITS_IN_A_PAGE, UNREADABLE, own_commits, shown, shown_ref
from factmend.graph.spool import pages
from factmend.graph.store import MAIN_LANE, PAGE, Ref

_UNREADY = """
SHOW INDEXES YIELD name, state WHERE name STARTS WITH 'Factmend' AND state <> 'ONLINE'
RETURN name, state
"""
_HAS_FORMAT = "MATCH (f:FactmendFormat) RETURN true"
_REFS = """
MATCH (b:FactmendBranch) WHERE b.address STARTS WITH $graph
RETURN b.address, b.name, b.lane, b.head, b.commit
"""
_LAST_LANE = "MATCH (g:FactmendGraph {address: $graph}) RETURN g.last_lane"
_SCAN = """
MATCH (n:{label}) USING INDEX SEEK n:{label}({index}) WHERE n.{index} >= $start AND n.{index} < $end
WITH n, n.{index} AS at ORDER BY at LIMIT $limit
RETURN collect([at, {columns}])
"""
_COMMITS = _SCAN.format(
    label="FactmendCommit", index="position", columns="n.address, n.batch, n.staged, n.body"
)
_RECORDS = _SCAN.format(
    label="FactmendRecord", index="address", columns="n.position, n.key, n.state, n.names"
)
_UNADDRESSED = """
MATCH (r:FactmendRecord) USING INDEX SEEK r:FactmendRecord(position)
WHERE r.position STARTS WITH $graph AND NOT coalesce(r.address STARTS WITH $graph, false)
RETURN r.position, r.key LIMIT $limit
"""
_UNMARKED = """
MATCH (b:FactmendBranch) WHERE b.address STARTS WITH $graph AND b.lane = $lane
    AND b.head = $number - 1 AND b.staged IS NULL
MATCH (r:FactmendRecord) USING INDEX SEEK r:FactmendRecord(position)
WHERE r.position STARTS WITH $position
RETURN true LIMIT 1
"""
_UNLISTED = """
UNWIND $entries AS entry
OPTIONAL MATCH (t:FactmendTerm {address: entry[0]})
WITH entry, t WHERE t.target IS NULL OR t.target <> entry[1]
RETURN DISTINCT entry[1]
"""
_LANE, _POSITION = len(lane_part(0)), len(position(0, 0))


class _Record(NamedTuple):
    address: str
    lane: int
    key: str
    state: State | None


def database_id(server: Server) -> str:
    """The same under every URL. A database restored on another server keeps only its own part."""
    return "".join(
        server.read_fresh(f"CALL {part}.info() YIELD id RETURN id")[0][0] for part in ("dbms", "db")
    )


def faults(server: Server, addresses: Addresses) -> Iterator[str]:
    # While a first writer builds them, the indexes are not ready and there is nothing to check.
    if not server.read_fresh(_HAS_FORMAT):
        return
    if unready := server.read_fresh(_UNREADY):
        yield from (f"The index {name} is {state.lower()}." for name, state in unready)
    else:
        yield from _Inspection(server, addresses).faults()


class _Inspection:
    def __init__(self, server: Server, addresses: Addresses) -> None:
        self._server = server
        self._addresses = addresses
        self._heads = self._read_heads()
        # For each lane, the highest number that was seen above its head, and what has it.
        self._above: dict[int, tuple[int, str]] = {}
        self._found: list[str] = []

    def faults(self) -> Iterator[str]:
        yield from lasting(self._ref_faults)
        yield from self._commit_faults()
        likeness = Likeness(self._server, self._addresses, self._heads.get(MAIN_LANE, 0))
        for page in pages(self._records(), PAGE):
            yield from self._taken()
            yield from self._term_faults(page)
            yield from likeness.add((r.key, r.state) for r in page if r.lane == MAIN_LANE)
        yield from self._taken()
        yield from likeness.finish()
        for at, key in self._server.read(_UNADDRESSED, graph=self._addresses.graph, limit=PAGE):
            place = _place(at[: DIGEST + _POSITION]) if at else None
            if place and place[1] <= self._heads.get(place[0], 0):
                yield f"The record of {shown(key)} at {_shown(place)} has a wrong address."
        yield from self._strays()

    def _read_heads(self) -> dict[int, int]:
        heads = {}
        for _, name, lane, head, body in self._server.read_fresh(
            _REFS, graph=self._addresses.graph
        ):
            if isinstance(lane, int):
                heads[lane] = head if isinstance(head, int) else 0
                with suppress(*UNREADABLE):
                    heads[lane] = own_commits(Ref(name, lane, body and Commit.decode(body)))
        return heads

    def _ref_faults(self) -> Iterator[str]:
        rows = self._server.read_fresh(_REFS, graph=self._addresses.graph)
        lanes = Counter(lane for _, _, lane, _, _ in rows if isinstance(lane, int))
        last = self._server.read_fresh(_LAST_LANE, graph=self._addresses.graph)
        last_lane = last[0][0] if last and isinstance(last[0][0], int) else MAIN_LANE
        for address, name, lane, head, body in rows:
            what = shown_ref(name, lane)
            if not isinstance(name, str) or address != self._addresses.text(name):
                yield f"The {what} has a wrong address."
            if isinstance(lane, int) and lanes[lane] > 1:
                yield f"The {what} shares the lane {lane} with another."
            if isinstance(lane, int) and lane > last_lane:
                yield f"The {what} has the lane {lane}, which a new branch could get too."
            try:
                number = own_commits(Ref(name, lane, body and Commit.decode(body)))
            except UNREADABLE:
                yield f"The commit of the {what} cannot be read."
                continue
            if lane is not None and head != number:
                yield f"The {what} has the head {head}, but its commit is number {number}."

    def _commit_faults(self) -> Iterator[str]:
        for at, rows in groupby(self._scan(_COMMITS, COMMITS_IN_A_PAGE), lambda row: row[0]):
            (_, address, batch, is_staged, body), *doubles = rows
            if not (place := _place(at)):
                yield f"A commit has the position {at!r}, which is in no lane."
            elif self._is_covered(place, "A commit"):
                if is_staged and place[1] < self._heads[place[0]]:
                    yield f"The commit at {_shown(place)} is still marked as staged."
                if doubles:
                    yield f"There are {len(doubles) + 1} commits at {_shown(place)}."
                # The walk of the history names one that cannot be read.
                with suppress(*UNREADABLE):
                    commit, text = Commit.decode(body), self._addresses.text
                    filed = (text(commit.id or ""), text(commit.name) + position(*place))
                    if (address, batch) != filed or commit.lanes[0] != place:
                        yield (
                            f"Commit {commit.id} is filed under another id, number or batch "
                            "than its own."
                        )

    def _records(self) -> Iterator[_Record]:
        """Those that are sound, in order of address. The faults of the others wait in `_found`."""
        previous = None
        for address, at, key, text, names in self._scan(_RECORDS, PAGE):
            if not (place := _place(address)):
                self._found.append(f"A record of {shown(key)} has a wrong address.")
                continue
            if not self._is_covered(place, f"A record of {shown(key)}"):
                continue
            wrong = []
            if address == previous:
                wrong.append("is there twice")
            previous = address
            # The walk of the history names one that cannot be read.
            with suppress(*UNREADABLE):
                if not (key and isinstance(key, str)):
                    wrong.append("has lost its key")
                elif address != self._addresses.key(key) + position(*place):
                    wrong.append("has a wrong address")
                elif at != self._addresses.commit(*place) + key[0] + digest(key):
                    wrong.append("has a wrong position")
                state = decode(key, text)
                entities = state.entities() if isinstance(state, Slot) else ()
                if (names or []) != sorted(map(self._addresses.key, entities)):
                    wrong.append("lists other names than its claims have")
                if not wrong:
                    yield _Record(address[:-_POSITION], place[0], key, state)
            self._found += [f"The record of {shown(key)} at {_shown(place)} {w}." for w in wrong]
            del self._found[PAGE:]

    def _taken(self) -> list[str]:
        found, self._found = self._found, []
        return found

    def _term_faults(self, records: list[_Record]) -> Iterator[str]:
        entries = set()
        for address, _, key, state in records:
            with suppress(*UNREADABLE):
                for term in new_terms(Change(key, None, state)):
                    entries.add((self._addresses.term(term, key), address))
        keys = {record.address: record.key for record in records}
        for page in pages(sorted(entries), 2 * PAGE):
            for (address,) in self._server.read(_UNLISTED, entries=page):
                yield f"The index lacks a term of {shown(keys[address])}."

    def _is_covered(self, place: tuple[int, int], what: str) -> bool:
        lane, number = place
        if number <= self._heads.get(lane, 0):
            return True
        self._above[lane] = max(self._above.get(lane, (0, "")), (number, what))
        return False

    def _strays(self) -> Iterator[str]:
        """Nothing is staged more than one above a head, nor with no mark that gets it cleared."""

        def is_unmarked(lane: int, number: int) -> bool:
            graph, at = self._addresses.graph, self._addresses.commit(lane, number)
            found = self._server.read_fresh(
                _UNMARKED, graph=graph, lane=lane, number=number, position=at
            )
            return bool(found)

        def look() -> Iterator[str]:
            heads = self._read_heads()
            for lane, (number, what) in sorted(self._above.items()):
                if lane not in heads or number > heads[lane] + 1 or is_unmarked(lane, number):
                    yield f"{what} is at {_shown((lane, number))}, where no branch reaches."

        return lasting(look) if self._above else iter(())

    def _scan(self, cypher: str, size: int) -> Iterator[list[Any]]:
        """A page ends before its last index key, so that a node and its double stay together."""
        start, end = self._addresses.graph, self._addresses.graph + END
        while True:
            ((rows,),) = self._server.read(cypher, start=start, end=end, limit=size)
            is_last = len(rows) < size
            # A staged node that is being cleared away can still be listed, with no properties.
            rows = [row for row in rows if row[0] is not None]
            if is_last:
                yield from rows
                return
            if rows and rows[0][0] == rows[-1][0]:
                yield from rows
                start = rows[-1][0] + "\0"
            elif rows:
                start = rows[-1][0]
                yield from (row for row in rows if row[0] != start)


def _place(address: str) -> tuple[int, int] | None:
    """The lane and number with which a record's address or a commit's position ends."""
    with suppress(ValueError):
        end = address[-_POSITION:]
        lane, number = int(end[:_LANE], 16), int(end[_LANE:], 16)
        if number > 0:
            return lane, number
    return None


def _shown(place: tuple[int, int]) -> str:
    return f"number {place[1]} of lane {place[0]}"
