"""factmend: correct a language model's facts in a versioned knowledge graph."""

from factmend.client.handle import ChecksNotRun
from factmend.client.knowledge_base import KnowledgeBase, connect
from factmend.engine.answer import Answer, Status
from factmend.engine.llm.driver import Prompt, Reply
from factmend.engine.plan import Item
from factmend.errors import FactmendError, StaleWrite
from factmend.graph.commits import Commit
from factmend.graph.conflicts import MergeConflict
from factmend.graph.facts import Fact, Origin
from factmend.retrieval.edit_search import EditSearch

__all__ = [
    "Answer",
    "ChecksNotRun",
    "Commit",
    "EditSearch",
    "Fact",
    "FactmendError",
    "Item",
    "KnowledgeBase",
    "MergeConflict",
    "Origin",
    "Prompt",
    "Reply",
    "StaleWrite",
    "Status",
    "connect",
]
