"""Committing facts, edits and relations."""

from collections.abc import Generator, Iterable
from contextlib import ExitStack
from typing import Unpack

from factmend import loaders
from factmend.client import arguments
from factmend.client.arguments import Object, Source
from factmend.client.handle import Handle, Write, WriteOptions
from factmend.client.progress import terminal_progress
from factmend.client.read_options import BatchOptions, split_options
from factmend.client.sentences import Interpreter, edit_sentence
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
        strict: bool = False,
        **how: Unpack[BatchOptions],
    ) -> Commit:
        """Load base facts, from a file or from dicts or triples, as one commit.

        The batch's name is by default the file's. Loading under a name again replaces its values
        in the slots that it mentions, and with `replace` drops its others too. `strict` refuses a
        new name that is close to a known one. A folder, `-` for standard input and a Neo4j URL are
        sources too, and the last always replaces.
        """
        return self._take(source, name, how, edits=False, replace=replace, strict=strict)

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
        """Apply edits, from a file or from dicts or triples, as one commit.

        `name`, `replace` and `strict` are as for `load`. Rows that contradict each other are
        refused, unless `wins` is "first" or "last".
        """
        return self._take(source, name, how, edits=True, replace=replace, strict=strict, wins=wins)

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
        """Make one edit, as one commit. `op` is "set", "add", "retract" or "lift".

        One string alone is a sentence, and the report says what was understood.
        """
        if relation is None and object is None and isinstance(subject, str):
            write = self._write(how)
            given = {"op": op, "old_object": old_object, "source": source, "note": note}
            interpreter = Interpreter(write.history.head, edits=True, cells=given)
            options = Options(edits=True, strict=arguments.flag(strict, "strict"))
            with Batch(interpreter.rows([edit_sentence(subject)]), options) as batch:
                batch.report.understood = interpreter.understood
                return self._commit(batch_proposal(batch, "edit"), write)
        cells = {"subject": subject, "relation": relation, "object": object, "op": op}
        row = arguments.edit_row(
            {**cells, "old_object": old_object, "source": source, "note": note}
        )
        return self._take_row(row, "edit", self._write(how), strict)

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
        how: BatchOptions,
        *,
        edits: bool,
        replace: bool,
        strict: bool,
        wins: Winner | None = None,
    ) -> Commit:
        writing, reading = split_options(how)
        write = self._write(writing)
        replace, strict = arguments.flag(replace, "replace"), arguments.flag(strict, "strict")
        rows: Iterable[AnyRow]
        if isinstance(source, str) and loaders.is_url(source):
            name = "" if name is None else arguments.text(name, "batch's name")
            head = write.history.head().snapshot
            rows, own_name = loaders.read_graph(source, head, edits=edits, options=reading)
            # A property graph is read whole, so what it no longer gives was deleted there.
            name, replace = name or own_name, True
        else:
            rows, name = arguments.batch(source, name, reading, edits=edits)
        with ExitStack() as stack:
            if isinstance(rows, Generator):
                # If the batch fails, its traceback would keep temporary files and connections.
                stack.callback(rows.close)
            options = Options(edits, name, replace, wins, strict)
            progress = stack.enter_context(terminal_progress("Reading"))
            interpreter = Interpreter(write.history.head, edits=edits, options=reading)
            batch = stack.enter_context(Batch(interpreter.rows(rows), options, progress))
            batch.report.understood = interpreter.understood
            return self._commit(batch_proposal(batch), write)

    def _take_row(self, row: AnyRow, kind: str, write: Write, strict: bool = False) -> Commit:
        options = Options(edits=True, strict=arguments.flag(strict, "strict"))
        with Batch([row], options) as batch:
            return self._commit(batch_proposal(batch, kind), write)
