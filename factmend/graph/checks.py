"""Checks as records: versioned, branched and merged like facts."""

from collections.abc import Iterator, Sequence

from factmend.errors import FactmendError
from factmend.graph.names import normalise
from factmend.graph.proposals import Proposal
from factmend.graph.records import CHECK, Change, Check
from factmend.graph.snapshot import Snapshot
from factmend.graph.view import View


def check_key(question: str) -> str:
    return CHECK + normalise(question)


def checks_in(view: View) -> list[Check]:
    keys = {key for page in view.snapshot.keys(CHECK) for key in page}
    keys.update(key for key in view.overlay if key[0] == CHECK)
    return [state for state in view.read(sorted(keys)).values() if isinstance(state, Check)]


def checks_proposal(added: Sequence[Check], removed: Sequence[str]) -> Proposal:
    """`removed` are questions. A question is the same whatever its case and spacing."""

    def changes(head: Snapshot, _: str | None) -> Iterator[list[Change]]:
        wanted: dict[str, Check | None] = {check_key(check.question): check for check in added}
        wanted |= dict.fromkeys(map(check_key, removed))
        held, report = head.read(wanted), proposal.report
        if unknown := [question for question in removed if check_key(question) not in held]:
            raise FactmendError(f"No check asks {unknown[0]!r}: list the checks to see which do.")
        found = [
            Change(k, held.get(k), check) for k, check in wanted.items() if check != held.get(k)
        ]
        report.added = sum(change.before is None for change in found)
        report.removed = sum(change.after is None for change in found)
        report.replaced = len(found) - report.added - report.removed
        report.unchanged = len(wanted) - len(found)
        yield found

    proposal = Proposal("checks", changes)
    return proposal
