"""The whole server as one ASGI application."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib.metadata import version

from fastapi import FastAPI
from starlette.responses import Response

from factmend.client.knowledge_base import KnowledgeBase
from factmend.server import chat, documents, page, reading, reference, writing
from factmend.server.access import Access
from factmend.server.batching import Asker
from factmend.server.guard import Guard
from factmend.server.replies import explain_errors, reply
from factmend.server.settings import Settings


def create_app(kb: KnowledgeBase, settings: Settings) -> FastAPI:
    """All that it knows is in the store. The caller closes `kb`."""
    app = FastAPI(
        title="factmend",
        version=version("factmend"),
        lifespan=_lifespan,
        # FastAPI's own pages fetch their scripts from a CDN.
        docs_url=None,
        redoc_url=None,
        redirect_slashes=False,
        generate_unique_id_function=lambda route: route.name,
    )
    app.state.kb, app.state.settings = kb, settings
    app.state.access, app.state.asker = Access(kb), Asker(settings)
    app.add_middleware(Guard, settings=settings)
    explain_errors(app)
    app.include_router(reading.router)
    app.include_router(writing.router)
    app.include_router(chat.router)
    app.include_router(page.router)
    app.get("/healthz", tags=["Health"], response_model=documents.Health)(healthz)
    app.head("/healthz", include_in_schema=False)(healthz)
    app.include_router(reference.router)
    reference.describe_tokens(app)
    return app


async def healthz() -> Response:
    """That the server is up. It needs no token, and reads no store."""
    return reply({"status": "ok"})


@asynccontextmanager
async def _lifespan(app: FastAPI) -> AsyncIterator[None]:
    yield
    await app.state.asker.close()
