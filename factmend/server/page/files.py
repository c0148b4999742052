"""Serves the page's files, under a policy that lets them do nothing but call this server."""

from functools import cache
from importlib.resources import files
from pathlib import PurePath

from fastapi import APIRouter, HTTPException, Response

# Not `mimetypes`, which on Windows may call a script plain text.
_TYPES = {
    ".css": "text/css",
    ".html": "text/html",
    ".js": "text/javascript",
    ".svg": "image/svg+xml",
}
_POLICY = (
    "default-src 'none'",
    "script-src 'self'",
    "style-src 'self'",
    "img-src 'self'",
    "connect-src 'self'",
    "base-uri 'none'",
    "form-action 'none'",
    "frame-ancestors 'none'",
    # With these the browser refuses `innerHTML` and its like, so a label can only ever be text.
    "require-trusted-types-for 'script'",
    "trusted-types 'none'",
)
_HEADERS = {
    "Content-Security-Policy": "; ".join(_POLICY),
    "Referrer-Policy": "same-origin",
    # After an upgrade, old modules must not be mixed with new ones.
    "Cache-Control": "no-cache",
}

router = APIRouter(include_in_schema=False)


@router.get("/")
async def page() -> Response:
    return await static("index.html")


@router.get("/static/{name}")
async def static(name: str) -> Response:
    if name not in _contents():
        raise HTTPException(404, "The page has no such file: open / instead.")
    return Response(_contents()[name], headers=_HEADERS, media_type=_TYPES[PurePath(name).suffix])


@cache
def _contents() -> dict[str, bytes]:
    """A request's name is only ever a key here, never a path."""
    found = (files("factmend.server.page") / "static").iterdir()
    return {file.name: file.read_bytes() for file in found if PurePath(file.name).suffix in _TYPES}
