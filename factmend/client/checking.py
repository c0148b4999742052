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
from factmend.loaders.questions import read_questions

Checks = str | os.PathLike[str] | Mapping[str, str | list[str]]


class Checking(Handle):
    def checks(self) -> list[Check]:
        """This version's checks."""
        return checks_in(self._view())

    def add_checks(self, source: Checks, **how: Unpack[WriteOptions]) -> Commit:
        """Keep questions with their expected answers, from a file or a dict, as one commit."""
        write = self._write(how)
        return self._commit(checks_proposal(_read(source), []), write)

    def remove_checks(self, questions: str | Iterable[str], **how: Unpack[WriteOptions]) -> Commit:
        """Drop the checks that ask these questions, as one commit."""
        asked = [questions] if isinstance(questions, str) else questions
        proposal = checks_proposal([], list(map(arguments.question, asked)))
        return self._commit(proposal, self._write(how))

    def check(self, source: Checks | None = None, *, at: str | Commit | None = None) -> CheckRun:
        """Run this version's checks, or those of `source`, on this version or on `at`."""
        own = self._view()
        if not (checks := checks_in(own) if source is None else _read(source)):
            raise FactmendError("There are no checks to run: add some, or give a file of them.")
        return run_checks(checks, own if at is None else self._view(at), self._connection.ask)


def _read(source: Checks) -> list[Check]:
    if isinstance(source, Mapping):
        listed = {q: [a] if isinstance(a, str) else a for q, a in source.items()}
        return [Check(arguments.question(q), tuple(answers)) for q, answers in listed.items()]
    return [Check(question.text, question.answers) for question in read_questions(source)]
