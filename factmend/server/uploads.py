"""A request's body as a file to load. Nothing that the request says becomes a path."""

import re
from pathlib import Path
from tempfile import TemporaryDirectory

from fastapi import Request
from starlette.concurrency import run_in_threadpool
from starlette.responses import Response

from factmend.client import arguments
from factmend.client.hosting import take_upload
from factmend.client.wire import commit_json
from factmend.server.access import choose
from factmend.server.bodies import Upload
from factmend.server.replies import Refusal, reply

FILE_BODY = {
    "requestBody": {
        "description": "The file's own bytes, in any format that `factmend load` reads.",
        "required": True,
        "content": {
            "application/octet-stream": {
                "schema": {"type": "string", "format": "binary"},
                "example": "subject,relation,object\nNorland,head of government,Ada Quill\n",
            }
        },
    }
}
MAX_FILENAME = 255
UNNAMED = "upload"

_SUFFIXES = re.compile(r"(\.[A-Za-z0-9]{1,20}){1,2}\Z")
_FOLDER_OR_URL = re.compile(r"[/\\]")


async def take(request: Request, how: Upload, *, edits: bool) -> Response:
    if request.headers.get("content-type", "").lower().startswith("multipart/"):
        raise Refusal(415, "The body must be the file's own bytes: use curl --data-binary @FILE.")
    kb = await choose(request, how.branch, None)
    options = how.model_dump(exclude={"branch", "filename"}, exclude_none=True)
    if not (filename := _checked(how.filename or "")):
        # Like what comes through a pipe: it must not replace what another such upload gave.
        options.setdefault("name", "")
    with TemporaryDirectory(prefix="factmend-") as folder:
        suffixes = _SUFFIXES.search(filename)
        path = Path(folder, UNNAMED + (suffixes[0] if suffixes else ""))
        try:
            with path.open("wb") as file:
                async for chunk in request.stream():
                    file.write(chunk)
        except OSError as error:
            reason = f"The server cannot keep the upload ({error.strerror}): tell its owner."
            raise Refusal(503, reason) from error

        def committed() -> Response:
            commit = take_upload(kb, path, filename or UNNAMED, edits=edits, **options)
            return reply(commit_json(commit))

        return await run_in_threadpool(committed)


def _checked(filename: str) -> str:
    filename = arguments.text(filename, "filename")
    if len(filename) > MAX_FILENAME or _FOLDER_OR_URL.search(filename):
        raise Refusal(
            400,
            f"The filename must be a name of at most {MAX_FILENAME} characters, such as edits.csv, "
            "and not a path or a URL: the file's bytes go in the body.",
        )
    return filename
