"""Results as JSON documents, and back. The command line, the server and its client share them.

Each `*_json` has a `*_from` that gives an equal result. What only that needs is under `records`.
"""

from factmend.client.wire.answers import answer_from, answer_json, hop_json
from factmend.client.wire.conflicts import (
    conflict_from,
    conflict_json,
    open_conflict_from,
    open_conflict_json,
)
from factmend.client.wire.errors import error_from, error_json
from factmend.client.wire.facts import Document, fact_from, fact_json, passage_from, passage_json
from factmend.client.wire.versions import (
    commit_from,
    commit_json,
    diff_from,
    diff_json,
    revision_from,
    revision_json,
)

__all__ = [
    "Document",
    "answer_from",
    "answer_json",
    "commit_from",
    "commit_json",
    "conflict_from",
    "conflict_json",
    "diff_from",
    "diff_json",
    "error_from",
    "error_json",
    "fact_from",
    "fact_json",
    "hop_json",
    "open_conflict_from",
    "open_conflict_json",
    "passage_from",
    "passage_json",
    "revision_from",
    "revision_json",
]
