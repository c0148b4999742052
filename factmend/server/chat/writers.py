"""Who writes a chat's reply: the server upstream, a driver, or the graph alone."""

import json
from contextlib import suppress
from functools import cached_property

from anyio import CapacityLimiter, to_thread
from fastapi import Request
from starlette.responses import Response
from starlette.types import Receive, Scope, Send

from factmend.client import arguments, chatting
from factmend.client.knowledge_base import KnowledgeBase
from factmend.engine.briefing.brief import USER, Brief
from factmend.engine.llm.driver import Reply, name_of
from factmend.engine.llm.registry import named_model
from factmend.errors import FactmendError
from factmend.server.chat import local
from factmend.server.chat.facts import brief_json, with_facts
from factmend.server.chat.leaving import WhileWanted
from factmend.server.chat.request import FIELD, ChatRequest
from factmend.server.chat.unaided import graphs_reply, is_open, with_answer
from factmend.server.chat.upstream import READ_SECONDS, Upstream
from factmend.server.replies import Refusal

VERSION, UNUSED = f"x-{FIELD}-version", f"x-{FIELD}-unused"


class Writers:
    """A server has one. Nothing is loaded or reached before the first chat."""

    def __init__(self, kb: KnowledgeBase) -> None:
        llm = chatting.given_llm(kb)
        self._has_model = llm is not None
        self._kind, self.model, self._options = (
            named_model(llm) if isinstance(llm, str) else ("", name_of(llm) if llm else FIELD, {})
        )
        # Both take turns in the engine, and must not use up the server's threads by waiting there.
        self._briefing, self._writing = CapacityLimiter(1), CapacityLimiter(1)

    @cached_property
    def _upstream(self) -> Upstream:
        from factmend.engine.llm.openai_driver import server_of

        url, key = server_of(self._options.get("base_url"))
        return Upstream(url, key, self._options.get("timeout", READ_SECONDS))

    async def close(self) -> None:
        if "_upstream" in vars(self):
            await self._upstream.close()

    def reply(self, request: Request, kb: KnowledgeBase, chat: ChatRequest) -> Response:
        async def work(scope: Scope, receive: Receive, send: Send) -> None:
            messages = chat.body["messages"]
            brief = await to_thread.run_sync(kb.brief, messages, limiter=self._briefing)
            if self._kind == "openai":
                await self._relay(request, chat, brief, send)
            else:
                write = self._by_driver if self._has_model else self._by_graph
                await (await write(request, kb, chat, brief))(scope, receive, send)

        return WhileWanted(work)

    async def _relay(self, request: Request, chat: ChatRequest, brief: Brief, send: Send) -> None:
        body, raw = chat.body, chat.raw
        if brief:
            body, raw = body | {"messages": with_facts(body["messages"], brief)}, None
        await self._upstream.relay(
            raw or json.dumps(body).encode(),
            request.headers,
            brief_json(brief) if brief else None,
            {VERSION: brief.version},
            send,
        )

    async def _by_driver(
        self, request: Request, kb: KnowledgeBase, chat: ChatRequest, brief: Brief
    ) -> Response:
        options, messages = local.options_of(chat.body, has_model=True), chat.body["messages"]
        prompts = local.prompts_of(with_facts(messages, brief) if brief else messages, options)
        replies = await to_thread.run_sync(chatting.write, kb, prompts, limiter=self._writing)
        if not any(one.text or one.complete or one.reply_tokens for one in replies):
            raise Refusal(400, "The chat does not fit the model's context length: shorten it.")
        headers = {VERSION: brief.version}
        if unused := local.unused_in(chat.body):
            headers[UNUSED] = ", ".join(unused)
        extra = brief_json(brief) if brief else None
        return local.completion(replies, self.model, options, extra, headers)

    async def _by_graph(
        self, request: Request, kb: KnowledgeBase, chat: ChatRequest, brief: Brief
    ) -> Response:
        options = local.options_of(chat.body, has_model=False)
        if is_open(brief) and (question := _last_question(chat)):
            # Passages, or the server's own method, may know what a brief does not look for.
            brief = with_answer(brief, await request.app.state.asker.ask(kb, question))
        replies = [Reply(graphs_reply(brief))] * (options.n or 1)
        headers = {VERSION: brief.version}
        return local.completion(replies, self.model, options, brief_json(brief), headers)


def _last_question(chat: ChatRequest) -> str | None:
    """None if the last user turn could not be asked, as an empty or a long one cannot."""
    asked = [turn.text for turn in chatting.turns_of(chat.body["messages"]) if turn.role == USER]
    with suppress(FactmendError):
        return arguments.question(asked[-1] if asked else "")
    return None
