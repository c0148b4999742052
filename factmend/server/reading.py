"""The routes that read."""

from itertools import islice
from typing import Annotated

from fastapi import APIRouter, Query, Request
from starlette.responses import Response

from factmend.client import arguments, hosting, wire
from factmend.client.chatting import given_llm
from factmend.server import bodies, documents
from factmend.server.access import READING, At, Branch, Readable, can_write, choose
from factmend.server.replies import list_reply, reply

Limit = Annotated[int | None, Query(ge=0, description="At most this many; by default all.")]
Subject = Annotated[str, Query(description="A label, an alias or an id.", examples=["Norland"])]
Relation = Annotated[str | None, Query(description="A label, an alias or an id.")]

router = APIRouter(
    prefix="/api", tags=["Reading"], dependencies=[READING], responses=documents.ERRORS
)


@router.post("/ask", response_model=documents.Answer)
async def ask(
    request: Request, body: bodies.Question, branch: Branch = None, at: At = None
) -> Response:
    """Answer a question, with its hops. Those that arrive together are answered together."""
    kb = await choose(request, branch, at)
    answer = await request.app.state.asker.ask(kb, body.question, body.passages)
    return reply(wire.answer_json(answer))


@router.post("/ask_many", response_model=list[documents.Answer])
async def ask_many(request: Request, body: bodies.Questions, kb: Readable) -> Response:
    """Answer several questions from one version, in the same order."""
    answers = await request.app.state.asker.ask_many(kb, body.questions, body.passages)
    return reply(list(map(wire.answer_json, answers)))


@router.get("/head", response_model=documents.Head)
def head(request: Request, kb: Readable) -> Response:
    """The newest version, and what this server and token can do."""
    return reply(
        {
            "version": kb.head,
            "branch": hosting.branch_of(kb),
            "graph": hosting.graph_of(kb),
            "can_write": can_write(request),
            "llm": given_llm(kb) is not None,
        }
    )


@router.get("/get", response_model=list[documents.Fact])
def get(kb: Readable, subject: Subject, relation: Relation = None, limit: Limit = None) -> Response:
    """The facts of one slot, or with no relation all those about a subject."""
    return list_reply(map(wire.fact_json, kb.get(subject, relation)[:limit]))


@router.get("/history", response_model=list[documents.Revision | documents.TextRevision])
def history(
    kb: Readable, subject: Subject, relation: Relation = None, limit: Limit = None
) -> Response:
    """What each commit did to a slot, or with no relation to a title's passages, newest first."""
    return list_reply(map(wire.revision_json, kb.history(subject, relation, limit)))


@router.get("/facts", response_model=list[documents.Fact])
def facts(kb: Readable, limit: Limit = None) -> Response:
    """Every current fact, in no promised order."""
    return list_reply(map(wire.fact_json, islice(kb.facts(), arguments.limit(limit))))


@router.get("/conflicts", response_model=list[documents.DisputedSlot | documents.MarkedSentence])
def conflicts(kb: Readable, limit: Limit = None) -> Response:
    """The slots whose sources disagree, and then the sentences that are marked."""
    return list_reply(map(wire.open_conflict_json, islice(kb.conflicts(), arguments.limit(limit))))


@router.get("/log", response_model=list[documents.Commit])
def log(kb: Readable, limit: Limit = None) -> Response:
    """The commits, newest first."""
    return list_reply(map(wire.commit_json, kb.log(limit)))


@router.get("/branches", response_model=dict[str, str])
def branches(kb: Readable, limit: Limit = None) -> Response:
    """Each branch's name, with its version."""
    return reply(dict(islice(kb.branches().items(), arguments.limit(limit))))


@router.get("/diff", response_model=list[documents.Change])
def diff(
    kb: Readable,
    old: Annotated[str, Query(description="A version.", examples=["empty"])],
    new: Annotated[str | None, Query(description="By default the newest.")] = None,
    limit: Limit = None,
) -> Response:
    """What differs between two versions: the slots, and then the names and passages."""
    return list_reply(islice(wire.diff_json(kb.diff(old, new)), arguments.limit(limit)))
