"""A set's world and its chats."""

import json
from pathlib import Path
from typing import Any

import factmend
from factmend.graph.facts import Origin
from factmend.graph.values import Literal

HERE = Path(__file__).parent
Chat = dict[str, Any]


def load_set(kb: factmend.KnowledgeBase, folder: Path) -> dict[str, list[Chat]]:
    """Put the world into `kb`, and give the related and the unrelated chats."""
    kb.load(folder / "facts.csv")
    kb.apply(folder / "edits.csv")
    chats = {
        name: list(map(json.loads, (folder / f"{name}.jsonl").read_text("utf-8").splitlines()))
        for name in ("related", "unrelated")
    }
    for chat in chats["related"]:
        chat["edit"] = _as_stored(kb, chat["edit"])
    return chats


def _as_stored(kb: factmend.KnowledgeBase, edit: dict[str, str]) -> dict[str, str]:
    """The graph holds "28 February 2029" as 2029-02-28, and gives it to the model so."""
    facts = kb.get(edit["subject"], edit["relation"])
    values = [fact.object for fact in facts if fact.origin is Origin.EDIT]
    is_typed = len(values) == 1 and isinstance(values[0], Literal)
    return edit | {"object": values[0].label} if is_typed else edit
