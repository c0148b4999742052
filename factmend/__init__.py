"""factmend: correct a language model's facts in a versioned knowledge graph."""

from factmend.client.knowledge_base import KnowledgeBase, connect
from factmend.engine.answer import Answer, Status
from factmend.engine.llm.driver import Prompt, Reply
from factmend.errors import FactmendError
from factmend.graph.commits import Commit
from factmend.graph.facts import Fact, Origin

__all__ = [
    "Answer",
    "Commit",
    "Fact",
    "FactmendError",
    "KnowledgeBase",
    "Origin",
    "Prompt",
    "Reply",
    "Status",
    "connect",
]
