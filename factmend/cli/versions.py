"""The commands of version control."""

from functools import partial
from typing import Annotated

from typer import Argument, BadParameter, Exit, Option

from factmend.cli import output, version_output
from factmend.cli.committing import commit_and_print
from factmend.cli.options import (
    At,
    Branch,
    Checks,
    Database,
    Db,
    DryRun,
    Expect,
    Graph,
    Json,
    Llm,
    Message,
    Method,
    Named,
    Planner,
    answering_if,
    at_version,
    existing,
    writing_options,
)
from factmend.client import wire
from factmend.graph.conflicts import MergeConflict
from factmend.graph.store import MAIN
from factmend.graph.three_way import Side

Limit = Annotated[int | None, Option("--limit", "-n", help="Only the newest so many.")]
Delete = Annotated[bool, Option("--delete", help="Free the name. The commits stay.")]
Start = Annotated[str | None, Argument(help="A commit, tag or branch. By default the newest.")]
Ours = Annotated[
    list[str] | None,
    Option(metavar="ID", help="Keep this branch's side of a conflict. May be repeated."),
]
Theirs = Annotated[
    list[str] | None,
    Option(metavar="ID", help="Keep the source's side of a conflict. May be repeated."),
]
Both = Annotated[
    list[str] | None, Option(metavar="ID", help="Keep both sides of a conflict. May be repeated.")
]


def log(
    db: Db,
    limit: Limit = None,
    at: At = None,
    branch: Branch = MAIN,
    graph: Graph = "default",
    database: Database = None,
    json: Json = False,
) -> None:
    """List the commits, newest first."""
    with existing(db, graph, database, branch) as kb:
        commits = at_version(kb, at).log(limit)
    if json:
        output.print_json_list(map(wire.commit_json, commits))
    else:
        output.print_lines(map(version_output.log_line, commits))


def history(
    subject: Named,
    db: Db,
    relation: Annotated[
        str | None, Argument(help="A label, an alias or an id. With none, the subject is a title.")
    ] = None,
    limit: Limit = None,
    at: At = None,
    branch: Branch = MAIN,
    graph: Graph = "default",
    database: Database = None,
    json: Json = False,
) -> None:
    """Show who changed one slot, or one title's passages, when, why and from which source."""
    with existing(db, graph, database, branch) as kb:
        revisions = at_version(kb, at).history(subject, relation, limit)
    if json:
        output.print_json_list(map(wire.revision_json, revisions))
    else:
        output.print_lines(line for r in revisions for line in version_output.revision_lines(r))
    if not revisions and limit != 0:
        output.print_note(
            f"No commit has touched a passage titled {subject!r}: for facts, give a RELATION too."
            if relation is None
            else f"No commit has touched ({subject}, {relation}): check both names."
        )


def diff(
    old: Annotated[str, Argument(help="A commit, tag or branch, or 'empty'.")],
    db: Db,
    new: Start = None,
    checks: Checks = False,
    llm: Llm = None,
    method: Method = "auto",
    planner: Planner = None,
    branch: Branch = MAIN,
    graph: Graph = "default",
    database: Database = None,
    json: Json = False,
) -> None:
    """List the slots, entities, relations, checks and passages that differ between two versions."""
    answering = answering_if(checks, llm, method, planner)
    with existing(db, graph, database, branch, **answering) as kb, output.printing_aside():
        found = kb.diff(old, new, checks=checks)
    if json:
        output.print_json_list(wire.diff_json(found))
    else:
        output.print_lines(version_output.diff_lines(found))
    if not (found or found.definitions):
        output.print_note("No facts differ between the two versions.")


def revert(
    commit: Annotated[str, Argument(help="Its id, as the log shows it.")],
    db: Db,
    message: Message = "",
    expect: Expect = None,
    dry_run: DryRun = False,
    checks: Checks = False,
    llm: Llm = None,
    method: Method = "auto",
    planner: Planner = None,
    branch: Branch = MAIN,
    graph: Graph = "default",
    database: Database = None,
    json: Json = False,
) -> None:
    """Undo a commit with a new one."""
    how = writing_options(message, expect, dry_run, checks)
    answering = answering_if(checks, llm, method, planner)
    with existing(db, graph, database, branch, **answering) as kb:
        try:
            commit_and_print(partial(kb.revert, commit, **how), json, dry_run)
        except MergeConflict as error:
            raise _refused(error, str(error), json, of_revert=True) from None


def merge(
    source: Annotated[str, Argument(help="The branch, tag or commit to take in.")],
    db: Db,
    strategy: Annotated[Side | None, Option(help="How to settle all other conflicts.")] = None,
    ours: Ours = None,
    theirs: Theirs = None,
    both: Both = None,
    message: Message = "",
    expect: Expect = None,
    dry_run: DryRun = False,
    checks: Checks = False,
    llm: Llm = None,
    method: Method = "auto",
    planner: Planner = None,
    branch: Branch = MAIN,
    graph: Graph = "default",
    database: Database = None,
    json: Json = False,
) -> None:
    """Take in what another branch has changed. A conflict is listed, and nothing is written."""
    sides: dict[Side, list[str] | None] = {"ours": ours, "theirs": theirs, "both": both}
    chosen = {(id, side) for side, ids in sides.items() for id in ids or ()}
    if len(resolve := dict(chosen)) < len(chosen):
        raise BadParameter("a conflict is given for two sides")
    how = writing_options(message, expect, dry_run, checks)
    answering = answering_if(checks, llm, method, planner)
    with existing(db, graph, database, branch, **answering) as kb:
        try:
            write = partial(kb.merge, source, strategy=strategy, resolve=resolve, **how)
            commit_and_print(write, json, dry_run)
        except MergeConflict as error:
            count = len(error.conflicts)
            problem = (
                f"{source!r} was not merged, because of {count:,} conflict{'s' * (count > 1)}. "
                "Settle each with --ours ID or --theirs ID, or all with --strategy. "
                "--both ID keeps both sides of base facts, or of a slot that holds many values."
            )
            raise _refused(error, problem, json) from None


def branch(
    db: Db,
    name: Annotated[str | None, Argument(help="With none, the branches are listed.")] = None,
    start: Start = None,
    delete: Delete = False,
    branch: Branch = MAIN,
    graph: Graph = "default",
    database: Database = None,
    json: Json = False,
) -> None:
    """List the branches, start one, or delete one. Work on one with --branch."""
    _check_deletion(delete, name, start)
    with existing(db, graph, database, MAIN if delete or name in (None, branch) else branch) as kb:
        if name is None:
            _print_refs(kb.branches(), json)
        elif delete:
            _print_ref("Deleted the branch", name, kb.delete_branch(name), json)
        else:
            is_new = name.strip() not in kb.branches()
            what = "Made the branch" if is_new else "There is already a branch"
            _print_ref(what, name, kb.branch(name, start).head, json, created=is_new)


def tag(
    db: Db,
    name: Annotated[str | None, Argument(help="With none, the tags are listed.")] = None,
    version: Start = None,
    delete: Delete = False,
    branch: Branch = MAIN,
    graph: Graph = "default",
    database: Database = None,
    json: Json = False,
) -> None:
    """List the tags, name a version for good, or delete a tag."""
    _check_deletion(delete, name, version)
    with existing(db, graph, database, branch) as kb:
        if name is None:
            _print_refs(tags := kb.tags(), json)
            if not tags:
                output.print_note("There are no tags: 'factmend tag NAME' makes one.")
        elif delete:
            _print_ref("Deleted the tag", name, kb.delete_tag(name), json)
        else:
            is_new = name.strip() not in kb.tags()
            what = "Made the tag" if is_new else "There is already a tag"
            _print_ref(what, name, kb.tag(name, version), json, created=is_new)


def _refused(error: MergeConflict, problem: str, as_json: bool, *, of_revert: bool = False) -> Exit:
    for conflict in () if as_json else error.conflicts:
        output.print_lines(version_output.conflict_lines(conflict, of_revert=of_revert))
    conflicts = list(map(wire.conflict_json, error.conflicts))
    output.print_error(problem, as_json=as_json, conflicts=conflicts)
    return Exit(1)


def _check_deletion(delete: bool, name: str | None, version: str | None) -> None:
    if delete and (name is None or version is not None):
        raise BadParameter("--delete takes a name, and no version")


def _print_ref(what: str, name: str, version: str, as_json: bool, **more: bool) -> None:
    if as_json:
        output.print_json({"name": name, "version": version, **more})
    else:
        output.print_lines([f"{what} {name} at {version}"])


def _print_refs(refs: dict[str, str], as_json: bool) -> None:
    if as_json:
        output.print_json_list({"name": name, "version": id} for name, id in refs.items())
    else:
        output.print_lines(f"{id:12}  {name}" for name, id in refs.items())
