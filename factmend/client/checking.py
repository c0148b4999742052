"""Keeping checks in the graph, and running them."""

import os
from collections.abc import Iterable, Mapping
from typing import Unpack

from factmend.client import arguments
from factmend.client.handle import Handle, WriteOptions
from factmend.engine.checks import CheckRun, run_checks
from factmend.errors import FactmendError
from factmend.graph.checks import checks_in, checks_proposal
from factmend.graph.commits import Commit
from factmend.graph.records import Check
from factmend.loaders.checks import read_checks

Checks = str | os.PathLike[str] | Mapping[str, object] | Iterable[object]


class Checking(Handle):
    def checks(self) -> list[Check]:
        """This version's checks."""
        return checks_in(self._view())

    def add_checks(self, source: Checks, **how: Unpack[WriteOptions]) -> Commit:
        """Keep questions with their expected answers, as one commit.

        They come from a file, a dict, or a list of pairs or of dicts. An answer is a value or a
        list of values. None, or "unknown", means that there should be none.
        """
        write, found = self._write(how), read_checks(source)
        proposal = checks_proposal(found.checks, [])
        proposal.report.ignored_columns = found.ignored_columns
        proposal.report.warnings = found.warnings
        return self._commit(proposal, write)

    def remove_checks(
        self, questions: str | Check | Iterable[str | Check], **how: Unpack[WriteOptions]
    ) -> Commit:
        """Drop the checks that ask these questions, as one commit."""
        if isinstance(questions, str) or not isinstance(questions, Iterable):
            questions = [questions]
        asked = [arguments.question(q.question if isinstance(q, Check) else q) for q in questions]
        return self._commit(checks_proposal([], asked), self._write(how))

    def check(self, source: Checks | None = None, *, at: str | Commit | None = None) -> CheckRun:
        """Run this version's checks, or those of `source`, on this version or on `at`.

        Where this version has none, those of `at` are run.
        """
        own = self._view()
        view = own if at is None else self._view(at)
        checks = checks_in(own) or checks_in(view) if source is None else read_checks(source).checks
        if not checks:
            raise FactmendError("There are no checks to run: add some, or give a file of them.")
        return run_checks(checks, view, self._connection.ask)
