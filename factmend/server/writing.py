"""The routes that commit."""

from typing import Annotated

from fastapi import APIRouter, Query, Request
from starlette.responses import Response

from factmend.client.wire import commit_json
from factmend.server import bodies
from factmend.server.access import WRITING, Writable
from factmend.server.documents import ERRORS, Commit
from factmend.server.replies import reply
from factmend.server.uploads import FILE_BODY, take

router = APIRouter(prefix="/api", tags=["Writing"], dependencies=[WRITING], responses=ERRORS)


@router.post("/load", response_model=Commit, openapi_extra=FILE_BODY)
async def load(request: Request, how: Annotated[bodies.Upload, Query()]) -> Response:
    """Load base facts or passages from the file that is the body, as one commit."""
    return await take(request, how, edits=False)


@router.post("/apply", response_model=Commit, openapi_extra=FILE_BODY)
async def apply(request: Request, how: Annotated[bodies.EditsUpload, Query()]) -> Response:
    """Apply the edits of the file that is the body, as one commit."""
    return await take(request, how, edits=True)


@router.post("/edit", response_model=Commit)
def edit(kb: Writable, body: bodies.Edit) -> Response:
    """Make one edit, as one commit."""
    return reply(commit_json(kb.edit(**dict(body))))


@router.post("/revert", response_model=Commit)
def revert(kb: Writable, body: bodies.Revert) -> Response:
    """Undo a commit with a new one. It is refused if later ones changed the same slots."""
    return reply(commit_json(kb.revert(**dict(body))))
