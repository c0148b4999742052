"""Committing facts, edits and relations."""

from collections.abc import Iterable
from contextlib import closing, nullcontext
from typing import Unpack

from factmend.client import arguments, intake
from factmend.client.arguments import Object, Source
from factmend.client.handle import Handle, Write, WriteOptions
from factmend.client.intake import Intake
from factmend.client.progress import terminal_progress
from factmend.client.read_options import BatchOptions, split_options
from factmend.client.sentences import Interpreter
from factmend.graph.batch import Batch, Options
from factmend.graph.commits import Commit
from factmend.graph.editing import Winner
from factmend.graph.proposals import batch_proposal
from factmend.graph.records import Entity, Relation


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
        """Load base facts or passages, from a file or from dicts or triples, as one commit.

        The batch's name is by default the file's. Loading under a name again replaces its values
        in the slots that it mentions, and its documents of the same titles, and with `replace`
        drops its others too. `strict` refuses a new name that is close to a known one. A folder,
        `-` for standard input and a Neo4j URL are sources too, and the last always replaces.
        """
        writing, reading = split_options(how)
        write = self._write(writing)
        given = intake.of_source(source, name, reading, write.history.head, edits=False)
        return self._take("load", given, write, replace=replace, strict=strict)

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
        writing, reading = split_options(how)
        write = self._write(writing)
        given = intake.of_source(source, name, reading, write.history.head, edits=True)
        return self._take("apply", given, write, replace=replace, strict=strict, wins=wins)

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
        given = intake.of_edit(
            subject, relation, object, op=op, old_object=old_object, source=source, note=note
        )
        return self._take("edit", given, self._write(how), strict=strict)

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
        return self._take("relation", Intake([row]), self._write(how))

    def _take(
        self,
        kind: str,
        given: Intake,
        write: Write,
        *,
        replace: bool = False,
        strict: bool = False,
        wins: Winner | None = None,
    ) -> Commit:
        """The one way from rows to a commit of this kind."""
        edits, may_be_long = kind != "load", kind in ("load", "apply")
        bar = terminal_progress("Reading") if may_be_long else nullcontext()
        with closing(given), bar as progress:
            replace = arguments.flag(replace, "replace") or given.is_whole
            options = Options(edits, given.name, replace, wins, arguments.flag(strict, "strict"))
            interpreter = Interpreter(
                write.history.head, edits=edits, options=given.reading, cells=given.cells
            )
            with Batch(interpreter.rows(given.rows), options, progress) as batch:
                batch.report.understood = interpreter.understood
                return self._commit(batch_proposal(batch, kind), write)
