"""The page: static files that speak to the HTTP API. They hold no data, so they need no token."""

from factmend.server.page.files import router

__all__ = ["router"]
