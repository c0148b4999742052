"""The tools. An agent reads their docstrings and their arguments' descriptions."""

from typing import Annotated, Literal

from pydantic import Field

from factmend.client import wire
from factmend.client.knowledge_base import KnowledgeBase
from factmend.graph.commits import Commit
from factmend.loaders.questions import MAX_QUESTION
from factmend.server.mcp.results import Answer, Facts, Outcome, Revisions
from factmend.server.mcp.review import Review

MAX_TEXT = 2000
FACTS_IN_A_PAGE = 50
MAX_REVISIONS = 50
RELATIONS_NAMED = 30

# A model often sends 1984 for "1984".
Text = Annotated[str, Field(max_length=MAX_TEXT, coerce_numbers_to_str=True)]
Subject = Annotated[Text, Field(description="A thing's exact name, alias or id.")]
Relation = Annotated[Text, Field(description="A relation's name or alias, as `look_up` shows it.")]
At = Annotated[
    Text,
    Field(description="A commit's id, a tag or a branch to read. Empty for the current facts."),
]


class Tools:
    """`kb` is on the branch `branch`. With no `review`, edits go straight to it."""

    def __init__(self, kb: KnowledgeBase, branch: str, review: Review | None) -> None:
        self._kb = kb
        self._branch = branch
        self._review = review

    def ask(
        self,
        question: Annotated[
            str,
            Field(
                max_length=MAX_QUESTION,
                description="One question that stands alone: use names, not 'it' or 'they'.",
            ),
        ],
        at: At = "",
    ) -> Answer:
        """Answer a factual question from the knowledge graph, and show the facts that lead there.

        It follows several hops, as in "Who leads the country where the author of Tidewater was
        born?", and can count, compare and answer yes or no. Check that the hops are what you
        meant. If the status is unknown, `look_up` shows what the graph holds about a name.
        """
        view, notes = self._view(at)
        answer = view.ask(question)
        if not (answer.values or answer.hops or answer.missing):
            notes.append(
                "No answer was found: name a thing, and ask for a fact that leads from it."
            )
        return Answer.fitted(**wire.answer_json(answer), notes=notes)

    def look_up(
        self,
        subject: Subject,
        relation: Annotated[Text, Field(description="Only this relation. Empty for all.")] = "",
        offset: Annotated[int, Field(ge=0, description="How many facts to skip.")] = 0,
        at: At = "",
    ) -> Facts:
        """List the current facts about one thing, each with its origin and source.

        Use it when you know the name, and to learn the graph's names for relations. It gives
        only facts that have the thing as their subject: for the other way round, use `ask`.
        """
        view, notes = self._view(at)
        facts = view.get(subject, relation or None)
        if not facts:
            notes.append(_why_none(view, subject))
        page = facts[offset : offset + FACTS_IN_A_PAGE]
        return Facts.fitted(
            facts=list(map(wire.fact_json, page)), total=len(facts), version=view.head, notes=notes
        )

    def history(
        self,
        subject: Subject,
        relation: Relation,
        limit: Annotated[
            int, Field(ge=1, le=MAX_REVISIONS, description="The newest so many.")
        ] = 10,
        at: At = "",
    ) -> Revisions:
        """Show how one subject's values for one relation have changed: who, when and why.

        Each revision has the facts before and after. Its commit's id, given as `at`, makes any
        tool read the graph as it was then.
        """
        view, notes = self._view(at)
        found = view.history(subject, relation, limit + 1)
        if not found:
            notes.append(_why_none(view, subject))
        revisions = list(map(wire.revision_json, found[:limit]))
        return Revisions.fitted(
            revisions=revisions, has_more=len(found) > limit, version=view.head, notes=notes
        )

    def propose_edit(
        self,
        subject: Subject,
        relation: Relation,
        object: Annotated[
            Text, Field(description="A name, a number or an ISO date. Empty only with 'lift'.")
        ] = "",
        op: Annotated[
            Literal["set", "add", "retract", "lift"] | None,
            Field(
                description="set: make this the only value. add, retract: change one value of a "
                "list. lift: undo all edits of this subject and relation. By default it is set, "
                "but refused if that would wipe several values."
            ),
        ] = None,
        old_object: Annotated[
            Text, Field(description="The one value to replace. Refused if it is no longer there.")
        ] = "",
        source: Annotated[Text, Field(description="Who or what says so. Kept as text.")] = "",
        message: Annotated[Text, Field(description="Why, for the owner and the log.")] = "",
        strict: Annotated[
            bool,
            Field(description="Refuse a new name that is close to a known one, as a likely typo."),
        ] = True,
        dry_run: Annotated[bool, Field(description="Only show what would change.")] = False,
    ) -> Outcome:
        """Correct, add or remove one fact: a subject, a relation and an object.

        First `look_up` the subject, and use the graph's own names: any other name makes a new
        thing or relation, which existing facts do not lead to. Give a source and a message.
        """
        review = self._review
        kb, notes = review.open(create=not dry_run) if review else (self._kb, [])
        commit = kb.edit(
            subject,
            relation,
            object,
            op=op,
            old_object=old_object or None,
            source=source,
            message=message,
            strict=strict,
            dry_run=dry_run,
        )
        diff = kb.diff(commit.parent, commit) if commit.diff is None else commit.diff
        report = commit.report
        return Outcome.fitted(
            commit=commit.id,
            branch=review.name if review else self._branch,
            needs_review=review is not None,
            changes=[change for change in wire.diff_json(diff) if change["kind"] == "slot"],
            new_entities=report.new_entities,
            new_relations=report.new_relations,
            notes=[self._fate(commit), *notes, *report.warnings, *map(str, report.suggestions)],
        )

    def _view(self, at: str) -> tuple[KnowledgeBase, list[str]]:
        """One version for the whole call, and the notes from bringing it up to date."""
        kb, notes = self._kb, list[str]()
        if self._review and at == self._review.name:
            (kb, notes), at = self._review.open(create=False), ""
        return kb.at(at or kb.head), notes

    def _fate(self, commit: Commit) -> str:
        review = self._review
        if commit.diff is not None:
            return "This was a dry run, so the edit was not made."
        if not commit:
            where = review.name if review else self._branch
            return f"Nothing was written, as the branch {where!r} already says so."
        if not review:
            return f"The edit is on {self._branch!r} now, and later answers use it."
        return (
            f"The edit waits on the branch {review.name!r}, and {review.base!r} is unchanged. "
            f"To check it, ask with at={review.name!r}. Tell the owner, who reviews it with "
            f"`{review.merge_command} --dry-run` and accepts it with `{review.merge_command}`."
        )


def _why_none(view: KnowledgeBase, subject: str) -> str:
    held = sorted({fact.relation.label for fact in view.get(subject)})
    if not held:
        return (
            f"No facts have the subject {subject!r}. Give a whole name, alias or id, and not a "
            "part of one. If it is only a value of other facts, `ask` which things have it."
        )
    more = ", ..." if len(held) > RELATIONS_NAMED else ""
    return f"Nothing was found. {subject!r} has: {', '.join(held[:RELATIONS_NAMED])}{more}."
