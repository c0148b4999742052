"""A caller's arguments, checked and turned into what the graph takes."""

import os
import re
from collections.abc import Iterable, Iterator
from datetime import date
from decimal import Decimal
from pathlib import Path

from factmend import loaders
from factmend.client.sentences import listed
from factmend.errors import FactmendError
from factmend.graph.commits import Commit
from factmend.graph.opening import is_server
from factmend.graph.passages import Passage
from factmend.graph.records import Entity, Named, Relation
from factmend.graph.rows import AnyRow, Name, Op, RelationRow, Row
from factmend.graph.values import Literal
from factmend.loaders.format import ReadOptions
from factmend.loaders.passages.documents import listed_documents
from factmend.loaders.passages.held import held_passages
from factmend.loaders.questions import MAX_QUESTION
from factmend.loaders.tables.frames import is_frame, read_frame

Source = str | os.PathLike[str] | Iterable[object]
Object = str | int | float | Decimal | date | Entity | Literal

# The stores count in 64 bits.
MAX_LIMIT = 2**62

_LOGIN_AND_HOST = re.compile(r"[\w.-]{2,}:[^/\\].*@[\w.-]+(:\d+)?")


def target(value: object) -> str:
    path = os.fspath(value) if isinstance(value, os.PathLike) else value
    if not isinstance(path, str):
        raise FactmendError(
            f"The target must be a file's path or a Neo4j URL, not {type(value).__name__}."
        )
    # Without a scheme it would be taken for a path, and the password would become a file's name.
    if _LOGIN_AND_HOST.fullmatch(path):
        raise FactmendError(
            "The target seems to hold a password: write it as neo4j://host:7687, "
            "and set NEO4J_USERNAME and NEO4J_PASSWORD."
        )
    if not is_server(path):
        try:
            os.fsencode(path)
            Path(path).expanduser().exists()
        except (OSError, RuntimeError, UnicodeError) as error:
            reason = error.strerror if isinstance(error, OSError) else str(error).rstrip(".")
            raise FactmendError(f"The path {path!r} cannot be used ({reason}): check it.") from None
    return path


def is_http(target: str) -> bool:
    """One slash counts too: mistyped, or passed through `Path`."""
    return target.lower().startswith(("http:/", "https:/"))


def path(value: object, what: str) -> Path | None:
    if value is None:
        return None
    if not isinstance(value, str | os.PathLike):
        raise FactmendError(f"The {what} must be a file's path, not {type(value).__name__}.")
    # The program may change its working directory before the file is read.
    return Path(target(value)).expanduser().absolute()


def text(value: object, what: str) -> str:
    if not isinstance(value, str):
        raise FactmendError(f"The {what} must be a string, not {type(value).__name__}.")
    return loaders.clean_text(value, what)


def flag(value: object, what: str) -> bool:
    """Not any true value: "no" would count as one."""
    if not isinstance(value, bool):
        raise FactmendError(f"{what} must be True or False, not {value!r}.")
    return value


def limit(value: object) -> int | None:
    if value is None:
        return None
    if isinstance(value, bool) or not isinstance(value, int) or value < 0:
        raise FactmendError(f"The limit must be a whole number from 0, not {value!r}.")
    return min(value, MAX_LIMIT)


def check_training(steps: int, seed: int) -> None:
    if not (type(steps) is type(seed) is int and steps > 0):
        raise FactmendError("steps and seed must be whole numbers, and steps at least 1.")


def question(value: object) -> str:
    asked = " ".join(text(value, "question").split())
    if not asked:
        raise FactmendError("The question is empty: write one.")
    if len(asked) > MAX_QUESTION:
        raise FactmendError(
            f"The question has {len(asked):,} characters: shorten it to at most {MAX_QUESTION:,}."
        )
    return asked


def questions(value: object) -> list[str]:
    if isinstance(value, str) or not isinstance(value, Iterable):
        raise FactmendError("ask_many takes a list of questions: for one, use ask.")
    return list(map(question, value))


def passages(value: object, questions: int) -> list[tuple[Passage, ...]]:
    """Those of each question."""
    if value is None:
        return []
    each = list(value) if isinstance(value, Iterable) and not isinstance(value, str) else None
    # A pair would pass for two passages, and each question would read only its own.
    if each is None or len(each) != questions or (questions > 1 and any(map(_is_passage, each))):
        raise FactmendError(
            f"passages must hold a list for each of the {questions:,} questions: "
            "to give them all the same, pass [passages] * len(questions)."
        )
    lists = {id(given): given for given in each if given is not None}
    held = {key: held_passages(given) for key, given in lists.items()}
    return [held.get(id(given), ()) for given in each]


def _is_passage(value: object) -> bool:
    is_pair = isinstance(value, tuple) and len(value) == 2 and isinstance(value[0], str)
    return is_pair or isinstance(value, str)


def version(value: str | Commit) -> str:
    """A commit that changed nothing stands for the version that it left as it was."""
    if isinstance(value, Commit):
        return value.id or value.parent
    if not isinstance(value, str):
        raise FactmendError(
            f"A version must be a branch, a tag, a commit or its id, not {type(value).__name__}."
        )
    return text(value, "version")


def batch(
    source: Source, name: str | None, options: ReadOptions, *, edits: bool
) -> tuple[Iterator[AnyRow], str]:
    """A batch's rows and its name."""
    if not isinstance(source, str | os.PathLike):
        # Iterated, a data frame gives its headings, which would pass for sentences.
        rows = None
        if not is_frame(source):
            rows, source = listed_documents(source, edits, options)
            if rows is None:
                rows, source = listed(source)
        rows = rows or read_frame(source, edits=edits, options=options)
        return rows, "" if name is None else text(name, "batch's name")
    if name is None and (name := loaders.batch_name(source)):
        name = with_sheet(name, options)
    return loaders.read(source, edits=edits, options=options), text(name, "batch's name")


def with_sheet(filename: str, options: ReadOptions) -> str:
    """A batch's name. Under the file's alone, one sheet would replace what another gave."""
    return f"{filename} [{options['sheet'].casefold()}]" if "sheet" in options else filename


def edit_row(cells: dict[str, object]) -> Row:
    """The row for one edit. An entity or relation from the graph is named by its id."""
    record = dict(cells)
    # The loaders would speak of rows and columns, and the caller gave neither.
    for column in ("subject", "relation"):
        if _is_blank(record[column]):
            raise FactmendError(f"The edit's {column} is empty: give one.")
    if _is_blank(record["object"]) and str(record["op"]).strip().lower() != Op.LIFT:
        raise FactmendError("The edit has no object: give one, or undo edits with the op 'lift'.")
    for column in ("subject", "relation", "object"):
        if isinstance(named := record[column], Named):
            record |= {column: named.label, f"{column}_id": named.id}
    if isinstance(old := record["old_object"], Named):
        record["old_object"] = old.id or old.label
    return loaders.make_row(record, edits=True)


def relation_row(
    relation: str | Relation,
    many: bool | None,
    aliases: Iterable[str],
    question: str,
    statement: str,
) -> RelationRow:
    if isinstance(relation, Relation):
        name = Name(relation.label, relation.id)
    else:
        name = Name(text(relation, "relation"))
    if not name.label:
        raise FactmendError("The relation's name is empty: give one.")
    if many is not None:
        flag(many, "many")
    if not isinstance(aliases, Iterable):
        raise FactmendError(f"aliases must be a list of strings, not {type(aliases).__name__}.")
    question, statement = text(question, "template"), text(statement, "template")
    for template in (question, statement):
        if template and "{}" not in template:
            raise FactmendError(f"The template {template!r} needs {{}} where the subject goes.")
    names = [text(alias, "alias") for alias in ([aliases] if isinstance(aliases, str) else aliases)]
    return RelationRow(name, tuple(filter(None, names)), many, question, statement)


def _is_blank(value: object) -> bool:
    return value is None or (isinstance(value, str) and not value.strip())
