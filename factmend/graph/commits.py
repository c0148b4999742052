"""Commits, and the report that each carries."""

import json
from dataclasses import asdict, dataclass, field
from datetime import datetime

# A version: for each lane, nearest first, its number and the last of its commits that counts.
Lanes = tuple[tuple[int, int], ...]

MAX_WARNINGS = 20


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

    def __str__(self) -> str:
        counts = f"{self.added:,} added, {self.replaced:,} replaced, {self.unchanged:,} unchanged"
        return f"{counts}, {self.removed:,} removed" if self.removed else counts


@dataclass(frozen=True, slots=True)
class Commit:
    """One batch in the history. If nothing differed, `id` is None and the commit is false."""

    id: str | None
    parent: str
    kind: str
    name: str
    message: str
    author: str
    time: datetime
    report: Report = field(hash=False)
    lanes: Lanes = field(default=(), repr=False)

    def __bool__(self) -> bool:
        return self.id is not None

    def __str__(self) -> str:
        return f"{self.id or 'nothing to commit'}: {self.report}"

    def encode(self) -> str:
        return json.dumps(asdict(self) | {"time": self.time.isoformat()}, ensure_ascii=False)

    @classmethod
    def decode(cls, text: str) -> "Commit":
        fields = json.loads(text)
        fields["time"] = datetime.fromisoformat(fields["time"])
        fields["report"] = Report(**fields["report"])
        fields["lanes"] = tuple(map(tuple, fields["lanes"]))
        return cls(**fields)
