"""The API's own docs: its OpenAPI document, and that as a page with no script."""

from importlib.resources import files
from typing import Any

from fastapi import APIRouter, FastAPI, Request
from starlette.responses import HTMLResponse

from factmend.server.guard import PRIVATE

Schema = dict[str, Any]

_POLICY = {"Content-Security-Policy": "default-src 'none'; style-src 'unsafe-inline'"}
_TOKEN = {
    "type": "http",
    "scheme": "bearer",
    "description": "The read or the write token. A server that has none ignores it.",
}

router = APIRouter(include_in_schema=False)


@router.get("/docs")
def docs(request: Request) -> HTMLResponse:
    from jinja2 import Environment

    pages = Environment(autoescape=True, trim_blocks=True, lstrip_blocks=True)
    page = pages.from_string((files(__package__) / "reference.html").read_text(encoding="utf-8"))
    return HTMLResponse(page.render(api=request.app.openapi()), headers=_POLICY)


def describe_tokens(app: FastAPI) -> None:
    """The guard checks them before any route is chosen, so no route can declare them."""
    plain = app.openapi

    def with_tokens() -> Schema:
        document = plain()
        document["components"]["securitySchemes"] = {"token": _TOKEN}
        for path, operations in document["paths"].items():
            for operation in operations.values() if path.startswith(PRIVATE) else ():
                operation["security"] = [{"token": []}] + [{}] * (not has_tokens)
        return document

    has_tokens = app.state.settings.has_tokens
    app.openapi = with_tokens  # type: ignore[method-assign]
