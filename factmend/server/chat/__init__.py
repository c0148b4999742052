"""An edited model behind OpenAI's protocol."""

from factmend.server.chat.routes import router

__all__ = ["router"]
