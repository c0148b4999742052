"""Commits, diffs and revisions."""

from collections.abc import Iterable, Iterator
from dataclasses import asdict, fields
from datetime import datetime

from factmend.client.wire.facts import (
    Document,
    Record,
    fact_json,
    facts_from,
    known,
    passage_from,
    passage_json,
    record_from,
    record_json,
    slot_from,
    slot_json,
)
from factmend.graph.commits import Commit, Report, StaleEdit, Suggestion, Tally
from factmend.graph.differences import AnswerChange, Cause, Diff, Difference, Redefinition, details
from factmend.graph.passages import Passage
from factmend.graph.records import Check, Entity, Label, Relation
from factmend.graph.revisions import Revision, TextRevision

_SHOWN = ("id", "parent", "merged", "kind", "name", "message", "author")
_SIDES = ("before", "after")
_RECORDS: dict[str, type[Record]] = {
    kind.__name__.lower(): kind for kind in (Check, Entity, Label, Relation)
}


def commit_json(commit: Commit) -> Document:
    document = {name: getattr(commit, name) for name in _SHOWN}
    document |= {"time": commit.time.isoformat(), "report": asdict(commit.report)}
    document["records"] = {
        "lanes": commit.lanes,
        "generation": commit.generation,
        "tally": commit.tally and asdict(commit.tally),
        "passage_count": commit.passage_count,
    }
    if commit.diff is not None:
        document["diff"] = list(diff_json(commit.diff))
        document["checked"] = None if commit.diff.answers is None else commit.diff.checked
    return document


def commit_from(document: Document) -> Commit:
    records, report = document["records"], known(Report, document["report"])
    report.hiding, report.unneeded = (
        [known(StaleEdit, edit) for edit in document["report"][kind]]
        for kind in ("hiding", "unneeded")
    )
    report.suggestions = [known(Suggestion, found) for found in document["report"]["suggestions"]]
    return Commit(
        **{name: document[name] for name in _SHOWN},
        time=datetime.fromisoformat(document["time"]),
        report=report,
        lanes=tuple(map(tuple, records["lanes"])),
        generation=records["generation"],
        tally=records["tally"] and known(Tally, records["tally"]),
        passage_count=records["passage_count"],
        diff=diff_from(document["diff"], document["checked"]) if "diff" in document else None,
    )


def diff_json(diff: Diff) -> Iterator[Document]:
    yield from map(_difference_json, diff)
    yield from map(_redefinition_json, diff.definitions)
    for answer in diff.answers or ():
        document = {"kind": "answer"} | {f.name: getattr(answer, f.name) for f in fields(answer)}
        yield document | {"through": list(map(_through_json, answer.through))}


def diff_from(documents: Iterable[Document], checked: int | None = None) -> Diff:
    """The list does not say how many checks were run: that is `checked`, if any were."""
    diff, answers = Diff(), []
    for document in documents:
        if document["kind"] == "answer":
            told = {name: tuple(document[name]) for name in ("expected", *_SIDES)}
            through = tuple(map(_change_from, document["through"]))
            answers.append(known(AnswerChange, document | told | {"through": through}))
        elif isinstance(change := _change_from(document), Difference):
            diff.append(change)
        else:
            diff.definitions.append(change)
    if answers or checked is not None:
        diff.answers, diff.checked = answers, checked or len(answers)
    return diff


def revision_json(revision: Revision | TextRevision) -> Document:
    if isinstance(revision, TextRevision):
        passages = list(map(_redefinition_json, revision.passages))
        return {"commit": commit_json(revision.commit), "passages": passages}
    return {
        "commit": commit_json(revision.commit),
        **slot_json(revision.subject, revision.relation),
        **{name: list(map(fact_json, getattr(revision, name))) for name in (*_SIDES, "hidden")},
        "source": revision.source,
        "note": revision.note,
    }


def revision_from(document: Document) -> Revision | TextRevision:
    commit = commit_from(document["commit"])
    if "passages" in document:
        return TextRevision(commit, tuple(map(_redefinition_from, document["passages"])))
    before, after, hidden = (facts_from(document[name]) for name in (*_SIDES, "hidden"))
    said = (document["source"], document["note"])
    return Revision(commit, *slot_from(document), before, after, hidden, *said)


def _difference_json(difference: Difference) -> Document:
    return {
        "kind": "slot",
        **slot_json(difference.subject, difference.relation),
        "before": list(map(fact_json, difference.before)),
        "after": list(map(fact_json, difference.after)),
    }


def _redefinition_json(changed: Redefinition) -> Document:
    document: Document = {"kind": changed.kind, "name": changed.name}
    records = {}
    for side, state in zip(_SIDES, (changed.before, changed.after), strict=True):
        if isinstance(state, Passage):
            document[side] = passage_json(state)
        else:
            document[side], records[side] = details(state) or None, state and record_json(state)
    return document if changed.kind == "passage" else document | {"records": records}


def _redefinition_from(document: Document) -> Redefinition:
    if document["kind"] == "passage":
        return Redefinition(*(document[side] and passage_from(document[side]) for side in _SIDES))
    kind, records = _RECORDS[document["kind"]], document["records"]
    return Redefinition(*(records[side] and record_from(kind, records[side]) for side in _SIDES))


def _through_json(through: Difference | Redefinition) -> Document:
    if isinstance(through, Redefinition):
        return _redefinition_json(through)
    return _difference_json(through) | {"causes": list(map(asdict, through.causes))}


def _change_from(document: Document) -> Difference | Redefinition:
    if document["kind"] != "slot":
        return _redefinition_from(document)
    before, after = (facts_from(document[side]) for side in _SIDES)
    causes = tuple(known(Cause, cause) for cause in document.get("causes", ()))
    return Difference(*slot_from(document), before, after, causes)
