"""Which version a request is about, and whether it may write."""

from collections.abc import AsyncIterator
from functools import lru_cache, partial
from typing import Annotated

from fastapi import Depends, Query, Request
from starlette.concurrency import run_in_threadpool

from factmend.client import hosting
from factmend.client.knowledge_base import KnowledgeBase
from factmend.server.replies import Refusal, route_of
from factmend.server.settings import WRITE_TOKEN

# Each keeps what it has read of its head.
BRANCHES_KEPT = 16

Branch = Annotated[str | None, Query(description="A branch; by default the server's own.")]
At = Annotated[str | None, Query(description="A commit's id, a tag or a branch to read.")]


class Access:
    def __init__(self, kb: KnowledgeBase) -> None:
        self.own_branch = hosting.branch_of(kb)
        self.on_branch = lru_cache(BRANCHES_KEPT)(partial(hosting.on_branch, kb))
        self.writes = 0


def chosen(request: Request, branch: str | None = None, at: str | None = None) -> KnowledgeBase:
    """With a branch or a version this reads the store, so it is not for the event loop."""
    kb: KnowledgeBase = request.app.state.kb
    if branch is not None:
        if branch not in kb.branches():
            raise Refusal(404, f"This graph has no branch {branch!r}: see /api/branches.")
        access: Access = request.app.state.access
        kb = kb if branch == access.own_branch else access.on_branch(branch)
    return kb if at is None else kb.at(at)


async def choose(request: Request, branch: str | None, at: str | None) -> KnowledgeBase:
    """`chosen`, for the event loop."""
    if branch is None and at is None:
        return chosen(request)
    return await run_in_threadpool(chosen, request, branch, at)


def can_write(request: Request) -> bool:
    return bool(request.state.can_write) and not hosting.is_pinned(request.app.state.kb)


async def _readable(request: Request, branch: Branch = None, at: At = None) -> KnowledgeBase:
    return await choose(request, branch, at)


async def _turn(request: Request) -> AsyncIterator[None]:
    """Writes take turns, and each that waits holds a thread that reads need too."""
    if not request.state.can_write:
        raise Refusal(403, f"This token can only read: send the one in {WRITE_TOKEN}.")
    access: Access = request.app.state.access
    if access.writes >= request.app.state.settings.max_writes:
        raise Refusal(429, "Too many writes are waiting their turn: try again.")
    access.writes += 1
    try:
        yield
    finally:
        access.writes -= 1


async def _writable(request: Request, branch: Branch = None) -> KnowledgeBase:
    await _check_query(request)
    return await choose(request, branch, None)


async def _check_query(request: Request) -> None:
    """Ignored, a misplaced `dry_run` would be a write, and a misspelt `at` a read of the head."""
    if not request.query_params:
        return
    route = request.app.openapi()["paths"][route_of(request.scope)][request.method.lower()]
    known = sorted(parameter["name"] for parameter in route["parameters"])
    if others := request.query_params.keys() - known:
        reason = f"This query takes only {', '.join(known)}, and not {min(others)[:100]!r}"
        raise Refusal(422, f"{reason}: see /docs.")


Readable = Annotated[KnowledgeBase, Depends(_readable)]
Writable = Annotated[KnowledgeBase, Depends(_writable)]
READING = Depends(_check_query)
WRITING = Depends(_turn, scope="function")
