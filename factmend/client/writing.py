"""Committing facts, edits and relations."""

from collections.abc import Iterable
from typing import Unpack

from factmend.client import arguments
from factmend.client.arguments import Object, Source
from factmend.client.handle import Handle, Write, WriteOptions
from factmend.client.progress import terminal_progress
from factmend.graph.batch import Batch, Options
from factmend.graph.commits import Commit
from factmend.graph.editing import Winner
from factmend.graph.proposals import batch_proposal
from factmend.graph.records import Entity, Relation
from factmend.graph.rows import AnyRow


class Writing(Handle):
    def load(
        self,
        source: Source,
        *,
        name: str | None = None,
        replace: bool = False,
        **how: Unpack[WriteOptions],
    ) -> Commit:
        """Load base facts, from a file or from dicts or triples, as one commit.

        The batch's name is by default the file's. Loading under a name again replaces its values
        in the slots that it mentions, and with `replace` drops its others too.
        """
        return self._take(source, name, self._write(how), edits=False, replace=replace)

    def apply(
        self,
        source: Source,
        *,
        name: str | None = None,
        replace: bool = False,
        wins: Winner | None = None,
        **how: Unpack[WriteOptions],
    ) -> Commit:
        """Apply edits, from a file or from dicts or triples, as one commit.

        `name` and `replace` are as for `load`. Rows that contradict each other are refused, unless
        `wins` is "first" or "last".
        """
        return self._take(source, name, self._write(how), edits=True, replace=replace, wins=wins)

    def edit(
        self,
        subject: str | Entity,
        relation: str | Relation,
        object: Object | None = None,
        *,
        op: str | None = None,
        old_object: Object | None = None,
        source: str = "",
        note: str = "",
        **how: Unpack[WriteOptions],
    ) -> Commit:
        """Make one edit, as one commit. `op` is "set", "add", "retract" or "lift"."""
        cells = {"subject": subject, "relation": relation, "object": object, "op": op}
        row = arguments.edit_row(
            {**cells, "old_object": old_object, "source": source, "note": note}
        )
        return self._take_row(row, "edit", self._write(how))

    def relation(
        self,
        name: str | Relation,
        *,
        many: bool | None = None,
        aliases: Iterable[str] = (),
        question: str = "",
        statement: str = "",
        **how: Unpack[WriteOptions],
    ) -> Commit:
        """Declare a relation, or add to what is known of it. In a template `{}` is the subject."""
        row = arguments.relation_row(name, many, aliases, question, statement)
        return self._take_row(row, "relation", self._write(how))

    def _take(
        self,
        source: Source,
        name: str | None,
        write: Write,
        *,
        edits: bool,
        replace: bool,
        wins: Winner | None = None,
    ) -> Commit:
        rows, name = arguments.batch(source, name, edits=edits)
        options = Options(edits, name, arguments.flag(replace, "replace"), wins)
        with terminal_progress("Reading") as progress, Batch(rows, options, progress) as batch:
            return self._commit(batch_proposal(batch), write)

    def _take_row(self, row: AnyRow, kind: str, write: Write) -> Commit:
        with Batch([row], Options(edits=True)) as batch:
            return self._commit(batch_proposal(batch, kind), write)
