"""The calls that commit on a server."""

from typing import Any, Unpack

from factmend.client import arguments, intake, wire
from factmend.client.arguments import Object, Source
from factmend.client.handle import WriteOptions
from factmend.client.read_options import BatchOptions, split_options
from factmend.client.remote import uploads
from factmend.client.remote.handle import RemoteHandle
from factmend.client.remote.link import Call
from factmend.client.versions import check_revertible
from factmend.client.wire.rows import EDIT
from factmend.graph.batch import Options
from factmend.graph.commits import Commit
from factmend.graph.editing import Winner
from factmend.graph.records import Entity, Named, Relation
from factmend.loaders.records import cell_text


class RemoteWriting(RemoteHandle):
    def load(
        self,
        source: Source,
        *,
        name: str | None = None,
        replace: bool = False,
        strict: bool = False,
        **how: Unpack[BatchOptions],
    ) -> Commit:
        return self._send("load", source, name, how, replace, strict)

    def apply(
        self,
        source: Source,
        *,
        name: str | None = None,
        replace: bool = False,
        wins: Winner | None = None,
        strict: bool = False,
        **how: Unpack[BatchOptions],
    ) -> Commit:
        return self._send("apply", source, name, how, replace, strict, wins)

    def edit(
        self,
        subject: str | Entity,
        relation: str | Relation | None = None,
        object: Object | None = None,
        *,
        op: str | None = None,
        old_object: Object | None = None,
        source: str = "",
        note: str = "",
        strict: bool = False,
        **how: Unpack[WriteOptions],
    ) -> Commit:
        cells = {"op": op, "old_object": old_object, "source": source, "note": note}
        given = intake.of_edit(subject, relation, object, **cells)
        options = self._sendable(how) | {"strict": arguments.flag(strict, "strict")}
        parts = {"subject": subject, "relation": relation, "object": object} | cells
        is_sentence = bool(given.cells)
        if is_sentence or all(part is None or type(part) is str for part in parts.values()):
            texts = {name: _text(part, name) for name, part in parts.items() if part is not None}
            return self._committed("edit", body=texts | options)
        # Text would lose an entity's id, and that a value is a number or a date.
        with uploads.of_rows(given, EDIT) as (file, query):
            return self._committed("apply", query | options, file=file)

    def revert(self, commit: str | Commit, **how: Unpack[WriteOptions]) -> Commit:
        check_revertible(commit)
        body = self._sendable(how) | {"commit": arguments.version(commit)}
        return self._committed("revert", body=body)

    def _send(
        self,
        route: str,
        source: Source,
        name: str | None,
        how: BatchOptions,
        replace: bool,
        strict: bool,
        wins: Winner | None = None,
    ) -> Commit:
        writing, reading = split_options(how)
        options, edits = self._sendable(writing), route == "apply"
        replace, strict = arguments.flag(replace, "replace"), arguments.flag(strict, "strict")
        with uploads.of_source(source, name, reading, edits=edits) as (file, query):
            batch = Options(edits, query["name"] or query["filename"], replace, wins, strict)
            options |= {"replace": batch.replace, "strict": batch.strict, "wins": batch.wins}
            return self._committed(route, query | options, file=file)

    def _committed(self, route: str, query: dict[str, Any] | None = None, **sent: Any) -> Commit:
        call = Call(route, {"branch": self._branch, **(query or {})}, **sent, is_write=True)
        return self._link.one(call, wire.commit_from)


def _text(cell: object, column: str) -> str:
    if isinstance(cell, Named):
        return cell.id or cell.label
    return arguments.text(cell_text(cell, column, "", 0), column)
