"""Commits, and the report that each carries."""

import json
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field, replace
from datetime import datetime
from zlib import crc32

from factmend.errors import InputError
from factmend.graph.differences import Diff

# A version: for each lane, nearest first, its number and the last of its commits that counts.
Lanes = tuple[tuple[int, int], ...]

MAX_WARNINGS = 20
MAX_EDITS_NAMED = 1000
MAX_SUGGESTIONS = 1000
_EDITS_IN_A_LINE = 3


@dataclass(frozen=True, slots=True)
class StaleEdit:
    """An edit whose slot had the base facts `was`, and has `now`. All are given by label."""

    subject: str
    relation: str
    op: str
    object: str
    commit: str | None
    was: list[str]
    now: list[str]

    def __str__(self) -> str:
        was, now = (", ".join(values) or "(nothing)" for values in (self.was, self.now))
        return f"{self.subject} — {self.relation}: {self.op} {self.object} (base: {was} → {now})"


@dataclass(frozen=True, slots=True)
class Suggestion:
    """A new `name`, at its first use, and the label and id of a known one that it is close to.

    `kind` is "entity" or "relation". `difference` says how the two differ.
    """

    kind: str
    name: str
    known: str
    known_id: str
    difference: str
    file: str
    line: int

    def __str__(self) -> str:
        known = f"{self.known!r} ({self.known_id}; {self.difference})"
        cause = f"the {self.kind} {self.name!r} is new; did you mean {known}?"
        return str(InputError(self.file, self.line, cause))


@dataclass(slots=True)
class Report:
    """What a batch did. The first four count facts."""

    added: int = 0
    replaced: int = 0
    removed: int = 0
    unchanged: int = 0
    # Slots in which an edit hides what was loaded.
    hidden: int = 0
    # One-value slots that are left with several values.
    conflicts: int = 0
    new_entities: int = 0
    new_relations: list[str] = field(default_factory=list)
    # The relations whose kind this batch inferred: "one" or "many".
    inferred: dict[str, str] = field(default_factory=dict)
    ignored_columns: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    more_warnings: int = 0
    # Edits whose base facts this batch changed: to something else, or to what the edit says.
    hiding: list[StaleEdit] = field(default_factory=list)
    unneeded: list[StaleEdit] = field(default_factory=list)
    more_stale_edits: int = 0
    # The triples that sentences were read as.
    understood: list[str] = field(default_factory=list)
    # New names that are close to known ones, and how many new names were not compared at all.
    suggestions: list[Suggestion] = field(default_factory=list)
    more_suggestions: int = 0
    unexamined: int = 0
    # Slots that a unification moved, or in which it changed a value.
    moved: int = 0
    passages_added: int = 0
    passages_replaced: int = 0
    passages_removed: int = 0
    passages_unchanged: int = 0
    # The sentences of the batch's passages that carry an editor's mark.
    marked: int = 0

    def count(self, before: set[str], after: set[str], mentioned: set[str]) -> None:
        """Count one slot, from its values and those that the batch mentions."""
        come, gone = len(after - before), len(before - after)
        replaced = min(come, gone)
        self.added += come - replaced
        self.removed += gone - replaced
        self.replaced += replaced
        self.unchanged += len(mentioned - (before ^ after))

    def warn(self, text: str) -> None:
        if len(self.warnings) < MAX_WARNINGS:
            self.warnings.append(text)
        else:
            self.more_warnings += 1

    def counts(self) -> str:
        facts = (self.added, self.replaced, self.unchanged, self.removed)
        passages = (
            self.passages_added,
            self.passages_replaced,
            self.passages_unchanged,
            self.passages_removed,
        )
        if not any(passages):
            return _counts(*facts)
        text = f"passages: {_counts(*passages)}"
        return f"facts: {_counts(*facts)}; {text}" if any(facts) else text

    def __str__(self) -> str:
        text = self.counts()
        kinds = {"hiding a changed fact": self.hiding, "no longer needed": self.unneeded}
        for title, edits in kinds.items():
            slots = list(dict.fromkeys(f"({edit.subject}, {edit.relation})" for edit in edits))
            if slots:
                more = ", ..." if len(slots) > _EDITS_IN_A_LINE else ""
                text += f"; edits {title}: {', '.join(slots[:_EDITS_IN_A_LINE])}{more}"
        if close := [f"{found.known!r} for {found.name!r}" for found in self.suggestions]:
            more = ", ..." if len(close) > _EDITS_IN_A_LINE else ""
            text += f"; did you mean {', '.join(close[:_EDITS_IN_A_LINE])}{more}?"
        return text


def _counts(added: int, replaced: int, unchanged: int, removed: int) -> str:
    counts = f"{added:,} added, {replaced:,} replaced, {unchanged:,} unchanged"
    return f"{counts}, {removed:,} removed" if removed else counts


@dataclass(slots=True)
class Tally:
    """A commit's records, counted and summed in any order, so that a loss or a change shows."""

    records: int = 0
    checksum: int = 0

    def add(self, records: Iterable[tuple[str, str]]) -> None:
        """Each is a key and its encoded state."""
        sums = [crc32(f"{key}{text}".encode()) for key, text in records]
        self.records += len(sums)
        self.checksum += sum(sums)


@dataclass(frozen=True, slots=True)
class Commit:
    """One batch in the history. If nothing was written, `id` is None and the commit is false.

    `merged` is the commit that a merge took in. `diff` is there after a dry run, or where checks
    were asked for, and is not stored.
    """

    id: str | None
    parent: str
    kind: str
    name: str
    message: str
    author: str
    time: datetime
    report: Report = field(hash=False)
    lanes: Lanes = field(default=(), repr=False)
    merged: str | None = None
    # Higher than that of every commit that it builds on or merged.
    generation: int = field(default=0, repr=False)
    # Commits of format 1 have none.
    tally: Tally | None = field(default=None, repr=False, hash=False)
    diff: Diff | None = field(default=None, repr=False, compare=False)
    # How many passages its version holds. Every question asks whether there are any.
    passage_count: int = field(default=0, repr=False)

    def __bool__(self) -> bool:
        return self.id is not None

    def __str__(self) -> str:
        return f"{self.id or 'nothing to commit'}: {self.report}"

    def encode(self) -> str:
        fields = asdict(replace(self, diff=None)) | {"time": self.time.isoformat()}
        del fields["diff"]
        return json.dumps(fields, ensure_ascii=False)

    @classmethod
    def decode(cls, text: str) -> "Commit":
        fields = json.loads(text)
        fields["time"] = datetime.fromisoformat(fields["time"])
        report = fields["report"]
        for kind in ("hiding", "unneeded"):
            report[kind] = [StaleEdit(**edit) for edit in report.get(kind, ())]
        report["suggestions"] = [Suggestion(**found) for found in report.get("suggestions", ())]
        fields["report"] = Report(**report)
        fields["lanes"] = tuple(map(tuple, fields["lanes"]))
        # Format 1 has one lane and no merges.
        fields.setdefault("generation", fields["lanes"][0][1])
        fields["tally"] = Tally(**tally) if (tally := fields.get("tally")) else None
        return cls(**fields)
