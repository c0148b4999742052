"""Commits, diffs, revisions and conflicts, as lines for people."""

from collections.abc import Iterator

from factmend.cli.output import print_json, print_lines
from factmend.cli.spelling import with_flags
from factmend.client import wire
from factmend.graph.commits import Commit
from factmend.graph.conflicts import Conflict, some_of
from factmend.graph.differences import Diff, Difference, listed
from factmend.graph.facts import Fact, Origin
from factmend.graph.revisions import Revision, TextRevision


def print_commit(commit: Commit, as_json: bool, is_dry_run: bool = False) -> None:
    if as_json:
        print_json(wire.commit_json(commit))
    else:
        print_lines(_commit_lines(commit, is_dry_run))


def _commit_lines(commit: Commit, is_dry_run: bool) -> Iterator[str]:
    report = commit.report
    if is_dry_run:
        changes = bool(
            commit.merged or commit.diff or (commit.diff is not None and commit.diff.definitions)
        )
        yield f"Dry run, so nothing was written: {_summary(commit, changes)}"
    else:
        title = f"Commit {commit.id}" if commit else "Nothing to commit"
        yield f"{title}: {_summary(commit, bool(commit))}"
    yield from (f"  Understood: {triple}" for triple in report.understood)
    if report.marked:
        yield f"  Sentences marked as contradicted: {report.marked:,}"
    if report.new_entities:
        yield f"  New entities: {report.new_entities:,}"
    lists = {
        "New relations": [name for name in report.new_relations if name not in report.inferred],
        "Inferred to hold one value": [n for n, kind in report.inferred.items() if kind == "one"],
        "Inferred to hold many": [n for n, kind in report.inferred.items() if kind == "many"],
        "Ignored columns": report.ignored_columns,
    }
    yield from (f"  {title}: {', '.join(names)}" for title, names in lists.items() if names)
    yield from (f"  Close to a known name: {found}" for found in report.suggestions)
    if report.more_suggestions:
        yield f"  Further close names: {report.more_suggestions:,}"
    if report.unexamined:
        yield f"  New names not compared with known ones, as --strict would: {report.unexamined:,}"
    if report.moved:
        yield f"  Slots moved: {report.moved:,}"
    if report.hidden:
        yield f"  Slots where an edit hides what was loaded: {report.hidden:,}"
    yield from (f"  An edit hides a changed fact: {edit}" for edit in report.hiding)
    yield from (f"  An edit is no longer needed: {edit}" for edit in report.unneeded)
    if report.more_stale_edits:
        yield f"  Further such edits: {report.more_stale_edits:,}"
    if report.conflicts:
        yield f"  Slots in conflict: {report.conflicts:,}"
    yield from (f"  Warning: {with_flags(warning)}" for warning in report.warnings)
    if report.more_warnings:
        yield f"  Further warnings: {report.more_warnings:,}"
    if commit.diff is not None:
        yield from diff_lines(commit.diff) if is_dry_run else _answer_lines(commit.diff)


def log_line(commit: Commit) -> str:
    what = " ".join(filter(None, [commit.kind, commit.name or commit.merged]))
    return _signed(commit, f"{what} ({_summary(commit, bool(commit))})")


def diff_lines(diff: Diff) -> Iterator[str]:
    yield from map(_difference_line, diff)
    yield from map(str, diff.definitions)
    yield from _answer_lines(diff)


def revision_lines(revision: Revision | TextRevision) -> Iterator[str]:
    yield _signed(revision.commit, revision.commit.kind)
    if isinstance(revision, TextRevision):
        yield from (f"    {changed}" for changed in revision.passages)
        return
    yield f"    {revision}"
    said = {
        "hidden": listed(revision.hidden) if revision.hidden else "",
        "source": revision.source,
        "note": revision.note,
    }
    yield from (f"    {title}: {text}" for title, text in said.items() if text)


def conflict_lines(conflict: Conflict, *, of_revert: bool) -> Iterator[str]:
    """A revert's cannot be settled by id, and its sides are moments of one history."""
    yield f"Conflict {'' if of_revert else f'{conflict.id} '}in {conflict.name}"
    sides = {"base": conflict.base, "ours": conflict.ours, "theirs": conflict.theirs}
    moments = {"before": conflict.theirs, "after": conflict.base, "now": conflict.ours}
    for title, side in (moments if of_revert else sides).items():
        if conflict.kind == "document" and side:
            for at, text in enumerate(side):
                yield f"    {'' if at else title + ':':8}{text}"
            continue
        sources = dict.fromkeys(f.source for f in side if isinstance(f, Fact) and f.source)
        yield f"    {title + ':':8}{listed(side)}{f'  [{listed(sources)}]' if sources else ''}"


def _difference_line(difference: Difference) -> str:
    """Where the values are the same, it says what does differ."""
    if listed(difference.before) != listed(difference.after):
        return str(difference)
    was, now = (
        sum(fact.origin is Origin.EDIT for fact in facts)
        for facts in (difference.before, difference.after)
    )
    why = "now an edit" if now > was else "no longer an edit" if now < was else "a namesake"
    return f"{difference}  [{why if difference.after else 'emptied by edits on one side only'}]"


def _answer_lines(diff: Diff) -> Iterator[str]:
    if diff.answers is None:
        return
    if not diff.checked:
        yield "There are no checks to compare: add some with 'factmend checks --add FILE'."
        return
    yield f"Checks that change: {len(diff.answers):,} of {diff.checked:,}"
    for answer in diff.answers:
        yield f"  {answer}"
        for through in answer.through:
            causes = through.causes if isinstance(through, Difference) else ()
            by = f"  [{some_of(causes, '; ')}]" if causes else ""
            yield f"      through {through}{by}"


def _signed(commit: Commit, what: str) -> str:
    time = f"{commit.time.astimezone():%Y-%m-%d %H:%M}"
    return "  ".join(filter(None, [commit.id, time, commit.author, what, commit.message]))


def _summary(commit: Commit, changes: bool) -> str:
    """A declaration touches no facts, so its counts would read as if nothing had happened."""
    if commit.kind == "relation":
        return "declared" if changes else "already so declared"
    if commit.kind in ("alias", "rename"):
        return "names changed" if changes else "already so named"
    if commit.kind == "unify" and not changes:
        return "already one"
    if commit.kind == "merge" and not changes:
        return "already merged"
    return commit.report.counts()
