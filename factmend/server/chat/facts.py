"""A brief as the model is given it, and as the caller is."""

import json
import re
from dataclasses import asdict
from functools import cache
from importlib.resources import files

from factmend.client import wire
from factmend.engine.briefing.brief import Brief
from factmend.server.chat.request import Document

LONGEST_LABEL = 1000

# What a chat template could take for the end of a turn, and line breaks that JSON leaves alone.
_MARKER = re.compile(r"<(?=[|｜/A-Za-z])|\[(?=/?[A-Z_]+\])|[\x85\u2028\u2029]")


def with_facts(messages: list[Document], brief: Brief) -> list[Document]:
    """They go under the caller's system prompt, in its message: many templates take only one."""
    count = next((at for at, message in enumerate(messages) if not _is_system(message)), 0)
    text = _facts_text(brief)
    if not count:
        return [{"role": "system", "content": text}, *messages]
    own = messages[count - 1]
    if isinstance(parts := own.get("content"), list):
        joined = own | {"content": [*parts, {"type": "text", "text": f"\n\n{text}"}]}
    else:
        joined = own | {"content": f"{parts}\n\n{text}" if parts else text}
    return [*messages[: count - 1], joined, *messages[count:]]


def brief_json(brief: Brief) -> Document:
    answer = brief.answer
    return {
        "version": brief.version,
        "hops": list(map(wire.hop_json, brief.hops)),
        "emptied": list(map(asdict, brief.emptied)),
        "is_cut": brief.is_cut,
        "question": answer.question if answer else None,
        "answer": answer.text if answer else None,
        "status": answer.status if answer else None,
    }


def _is_system(message: Document) -> bool:
    return message["role"] in ("system", "developer")


def _facts_text(brief: Brief) -> str:
    rows: list[Document] = []
    for hop in brief.hops:
        rows.append(_row(hop.subject.label, hop.relation.label, hop.object.label))
        rivals = (h for h in brief.hops if (h.subject, h.relation) == (hop.subject, hop.relation))
        if not hop.relation.many and any(rival.object != hop.object for rival in rivals):
            rows[-1] |= {"disputed": True, "source": hop.source[:LONGEST_LABEL]}
    for gone in brief.emptied:
        ends = (None, gone.subject) if gone.backward else (gone.subject, None)
        rows.append(_row(ends[0], gone.relation, ends[1]))
    if brief.is_cut:
        rows.append({"note": "There are more facts than are listed."})
    lines = (json.dumps(row, ensure_ascii=False) for row in rows)
    escaped = (_MARKER.sub(lambda found: f"\\u{ord(found[0]):04x}", line) for line in lines)
    return "\n".join([_lead(), *escaped])


def _row(*labels: str | None) -> Document:
    keys = ("subject", "relation", "object")
    return {key: label and label[:LONGEST_LABEL] for key, label in zip(keys, labels, strict=True)}


@cache
def _lead() -> str:
    return files(__package__).joinpath("facts.txt").read_text("utf-8").strip()
