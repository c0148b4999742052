"""Facts as users see them: with labels in place of keys, and with where they came from."""

from dataclasses import dataclass, field
from enum import StrEnum

from factmend.graph.passages import Citation
from factmend.graph.records import ENTITY, Claim, Entity, Relation, literal_key
from factmend.graph.values import Literal

Value = Entity | Literal


class Origin(StrEnum):
    """The ranks of knowledge, highest first."""

    EDIT = "edit"
    GRAPH = "graph"
    PASSAGE = "passage"
    MODEL = "model"


@dataclass(frozen=True, slots=True)
class Fact:
    """One value of one slot. `source` is the row's own, or else its batch's name.

    A hop from passages has `citations`. An edit's hop `overrides` what passages say otherwise.
    """

    subject: Entity
    relation: Relation
    object: Value
    origin: Origin
    commit: str | None = None
    source: str = ""
    note: str = ""
    citations: tuple[Citation, ...] = field(default=(), repr=False)
    overrides: tuple["Fact", ...] = field(default=(), repr=False, compare=False)

    def __str__(self) -> str:
        return f"{self.subject} — {self.relation} → {self.object}"


def value_key(value: Value) -> str:
    """As a claim holds it: the same for an entity whatever its names."""
    return ENTITY + value.id if isinstance(value, Entity) else literal_key(value)


def fact_of(subject: Entity, relation: Relation, object: Value, claim: Claim) -> Fact:
    origin = Origin.EDIT if claim.op else Origin.GRAPH
    source = claim.source or claim.batch
    return Fact(subject, relation, object, origin, claim.commit, source, claim.note)
