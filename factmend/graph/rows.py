"""The plain rows that a batch is made of. Loaders yield them; a commit takes them."""

from enum import StrEnum
from typing import NamedTuple

from factmend.graph.passages import Passage
from factmend.graph.values import Literal


class Op(StrEnum):
    """What an edit does to its slot."""

    SET = "set"
    ADD = "add"
    RETRACT = "retract"
    LIFT = "lift"


class Name(NamedTuple):
    """How a row refers to an entity or a relation: by label, by id, or by both.

    With no id it is matched by name. With no label, a new one is labelled from its id.
    """

    label: str = ""
    id: str = ""


class Row(NamedTuple):
    """One base fact or one edit. `op` is None where the row does not say."""

    subject: Name
    relation: Name
    object: Name | Literal | None
    op: Op | None = None
    old_object: Name | Literal | None = None
    source: str = ""
    note: str = ""
    file: str = ""
    line: int = 0


class EntityRow(NamedTuple):
    """An entity's label and further names. It may come before or after the rows that use it."""

    name: Name
    aliases: tuple[str, ...] = ()
    file: str = ""
    line: int = 0


class RelationRow(NamedTuple):
    """What is declared of a relation. In a template, `{}` stands for the subject."""

    name: Name
    aliases: tuple[str, ...] = ()
    many: bool | None = None
    question: str = ""
    statement: str = ""
    file: str = ""
    line: int = 0


class IgnoredColumn(NamedTuple):
    """A column or field that was not read, to be named in the report."""

    name: str


class Notice(NamedTuple):
    """Something that the user should know about how a file was read."""

    text: str


class Sentence(NamedTuple):
    """A fact in words. It must be read into rows, against a version, before a batch takes it."""

    text: str
    file: str = ""
    line: int = 0


class PassageRow(NamedTuple):
    """A passage of a document, in their order. A document is known by its title in its batch."""

    passage: Passage
    file: str = ""
    line: int = 0


AnyRow = Row | EntityRow | RelationRow | IgnoredColumn | Notice | Sentence | PassageRow
