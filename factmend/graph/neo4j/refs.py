"""Branches and tags. Both are FactmendBranch nodes, so that one constraint keeps names apart."""

import secrets
from typing import Any

from factmend.graph.commits import Commit
from factmend.graph.neo4j.addresses import Addresses
from factmend.graph.neo4j.server import Server
from factmend.graph.store import MAIN_LANE, Ref

# A commit's report may be long, so one that the caller knows is not sent again. A node that is
# being made can be found before its properties can.
_ONE = """
MATCH (b:FactmendBranch {address: $address}) WHERE b.name IS NOT NULL
WITH b.lane AS lane, b.commit AS body
RETURN lane, CASE WHEN body STARTS WITH $known THEN '' ELSE body END
"""
_ALL = """
MATCH (b:FactmendBranch) WHERE b.address STARTS WITH $graph AND b.name IS NOT NULL
RETURN b.name, b.lane, b.commit
"""
# The maker's mark tells a name that was taken from one that an earlier try of this call took.
_ADD = """
MERGE (b:FactmendBranch {address: $address})
ON CREATE SET b += $properties, b.lane = lane, b.maker = $maker
RETURN b.maker = $maker
"""
_ADD_TAG = "WITH null AS lane" + _ADD
_ADD_BRANCH = f"""
MERGE (g:FactmendGraph {{address: $graph}}) ON CREATE SET g.last_lane = {MAIN_LANE}
SET g.lock = true
WITH g, coalesce($lane, g.last_lane + 1) AS lane
SET g.last_lane = CASE WHEN lane > g.last_lane THEN lane ELSE g.last_lane END
WITH lane {_ADD}
"""
_TAG = "MATCH (b:FactmendBranch {address: $address}) WHERE b.lane IS NULL "
# Nor may a second try drop a tag that someone else has made since under the same name.
_DROP_TAG = _TAG + "AND b.maker = $maker DELETE b"
# So much of a commit's JSON holds its id.
_START = 24


class Refs:
    def __init__(self, server: Server, addresses: Addresses) -> None:
        self._server = server
        self._addresses = addresses
        self._known: dict[str, tuple[str, Commit]] = {}

    def one(self, name: str) -> Ref | None:
        start, known = self._known.get(name, (None, None))
        address = self._addresses.text(name)
        for lane, body in self._server.read_fresh(_ONE, address=address, known=start):
            if not body:
                return Ref(name, lane, None if body is None else known)
            commit = Commit.decode(body)
            self._known[name] = (body[:_START], commit)
            return Ref(name, lane, commit)
        return None

    def all(self) -> list[Ref]:
        rows = self._server.read_fresh(_ALL, graph=self._addresses.graph)
        return [Ref(name, lane, body and Commit.decode(body)) for name, lane, body in rows]

    def add_branch(self, name: str, start: Commit | None, lane: int | None) -> bool:
        return self._add(_ADD_BRANCH, name, start, 0, graph=self._addresses.graph, lane=lane)

    def add_tag(self, name: str, commit: Commit) -> bool:
        return self._add(_ADD_TAG, name, commit, None)

    def drop_tag(self, name: str) -> None:
        address = self._addresses.text(name)
        for (maker,) in self._server.read_fresh(_TAG + "RETURN b.maker", address=address):
            self._server.on_leader(_DROP_TAG, address=address, maker=maker)

    def _add(
        self, cypher: str, name: str, commit: Commit | None, head: int | None, **values: Any
    ) -> bool:
        body = commit.encode() if commit else None
        ((is_ours,),) = self._server.on_leader(
            cypher,
            address=self._addresses.text(name),
            properties={"graph": self._addresses.name, "name": name, "commit": body, "head": head},
            maker=secrets.token_hex(6),
            **values,
        )
        return bool(is_ours)
