"""The facts that bear on a chat, and the model that a server gives them to."""

from collections.abc import Iterable, Mapping, Sequence

from factmend.client.handle import Handle
from factmend.engine.briefing.brief import ASSISTANT, SYSTEM, USER, Brief, Turn
from factmend.engine.llm.driver import Driver, Prompt, Reply
from factmend.errors import FactmendError

ROLES = {"system": SYSTEM, "developer": SYSTEM, "user": USER, "assistant": ASSISTANT}


class Chatting(Handle):
    def brief(self, messages: Iterable[Mapping[str, object]]) -> Brief:
        """The facts that bear on a chat's last user turn, read with its history. No LLM is asked.

        Each message has a `role` and a `content`, as in OpenAI's protocol.
        """
        return self._connection.answerer.brief(self._view(), turns_of(messages))


def turns_of(messages: object) -> list[Turn]:
    """The text of the system's, the user's and the assistant's messages."""
    is_list = isinstance(messages, Iterable) and not isinstance(messages, str | Mapping)
    turns = []
    for message in messages if is_list and isinstance(messages, Iterable) else [None]:
        if not (isinstance(message, Mapping) and isinstance(role := message.get("role"), str)):
            raise FactmendError("messages must be a list of objects, each with a role.")
        if role in ROLES:
            turns.append(Turn(ROLES[role], _text_of(message.get("content"))))
    return turns


def given_llm(kb: Handle) -> str | Driver | None:
    """As `connect` was given it."""
    return kb._connection.answerer.given_llm


def write(kb: Handle, prompts: Sequence[Prompt]) -> list[Reply]:
    return kb._connection.answerer.write(prompts)


def _text_of(content: object) -> str:
    if content is None or isinstance(content, str):
        return content or ""
    if not (isinstance(content, list) and all(isinstance(part, Mapping) for part in content)):
        raise FactmendError("A message's content must be a string or a list of parts.")
    return "\n".join(text for part in content if isinstance(text := part.get("text"), str))
