"""MQuAKE: its cases, the unedited facts that they rest on, and their edits."""

import json
import os
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple

from factmend.errors import InputError
from factmend.graph.rows import AnyRow, EntityRow, Name, Op, RelationRow, Row
from factmend.loaders.mquake_field import Field
from factmend.loaders.parquet import json_or_parquet_objects

Aliases = Mapping[str, tuple[str, ...]]


class Triple(NamedTuple):
    """A fact or an edit. Labels are not unique in MQuAKE, so each part has its id too."""

    subject: Name
    relation: Name
    object: Name


class Wording(NamedTuple):
    """How an edit is put into words, with `{}` for its subject. Either may be empty."""

    statement: str
    question: str


@dataclass(frozen=True, slots=True)
class Case:
    """One multi-hop question in several wordings, with its path before and after its edits.

    `answers` and `new_answers` hold the answer and then its aliases. `wordings` has one entry for
    each of `edits`. `aliases` pairs entity ids with the further names that this case gives them.
    `hop_questions` ask for each hop of `path`, and may be empty. `labels` pairs edit counts with
    what the file calls this case at each.
    """

    id: int
    line: int
    questions: tuple[str, ...]
    answers: tuple[str, ...]
    new_answers: tuple[str, ...]
    path: tuple[Triple, ...]
    new_path: tuple[Triple, ...]
    edits: tuple[Triple, ...]
    wordings: tuple[Wording, ...] = ()
    aliases: tuple[tuple[str, tuple[str, ...]], ...] = ()
    hop_questions: tuple[str, ...] = ()
    labels: tuple[tuple[int, tuple[str, ...]], ...] = ()


def is_case(record: Mapping[str, object]) -> bool:
    """Whether a JSON object is meant as a case. CounterFact too has `requested_rewrite`."""
    return len(record.keys() & {"requested_rewrite", "new_single_hops", "orig"}) >= 2


def read_cases(path: str | os.PathLike[str]) -> Iterator[Case]:
    """Stream the validated cases of a JSON or Parquet file. A Parquet row counts as a line."""
    return _cases(json_or_parquet_objects(path), os.fspath(path))


def case_rows(
    records: Iterable[tuple[int, Mapping[str, object]]], file: str, edits: bool
) -> Iterator[AnyRow]:
    """The edits, or else the unedited facts, of JSON objects that come with their lines."""
    return (edit_rows if edits else fact_rows)(_cases(records, file), file)


def alias_table(cases: Iterable[Case]) -> dict[str, tuple[str, ...]]:
    """The data set's aliases by entity id, in the order in which they first appear."""
    table: dict[str, dict[str, None]] = {}
    for case in cases:
        for entity, aliases in case.aliases:
            table.setdefault(entity, {}).update(dict.fromkeys(aliases))
    return {entity: tuple(aliases) for entity, aliases in table.items()}


def fact_rows(cases: Iterable[Case], file: str) -> Iterator[AnyRow]:
    """Each unedited fact once: the old paths, and the hops of new paths that are not edits."""
    cases = list(cases)
    facts = [
        (triple, case.line)
        for case in cases
        for triple in (*case.path, *(hop for hop in case.new_path if hop not in case.edits))
    ]
    yield from _rows(facts, None, alias_table(cases), file)


def edit_rows(cases: Iterable[Case], file: str, aliases: Aliases | None = None) -> Iterator[AnyRow]:
    """Each edit once, with its relation's wordings and its entities' aliases, and nothing else."""
    cases = list(cases)
    relations: dict[str, RelationRow] = {}
    for case in cases:
        for edit, wording in zip(case.edits, case.wordings, strict=False):
            name = edit.relation
            known = relations.get(name.id) or RelationRow(name, file=file, line=case.line)
            relations[name.id] = known._replace(
                statement=known.statement or wording.statement,
                question=known.question or wording.question,
            )
    yield from relations.values()
    edits = [(edit, case.line) for case in cases for edit in case.edits]
    yield from _rows(edits, Op.SET, alias_table(cases) if aliases is None else aliases, file)


def _rows(
    triples: Iterable[tuple[Triple, int]], op: Op | None, aliases: Aliases, file: str
) -> Iterator[AnyRow]:
    seen: set[tuple[str, ...]] = set()
    named: set[str] = set()
    for triple, line in triples:
        if _ids(triple) in seen:
            continue
        seen.add(_ids(triple))
        for entity in (triple.subject, triple.object):
            if entity.id not in named and aliases.get(entity.id):
                named.add(entity.id)
                yield EntityRow(entity, aliases[entity.id], file, line)
        yield Row(*triple, op, file=file, line=line)


def _ids(triple: Triple) -> tuple[str, ...]:
    return tuple(name.id for name in triple)


def _cases(records: Iterable[tuple[int, Mapping[str, object]]], file: str) -> Iterator[Case]:
    lines: dict[int, int] = {}
    for line, record in records:
        case = _case(Field(record, "", file, line))
        if case.id in lines:
            cause = f"case_id {case.id} is also on line {lines[case.id]}; give each case its own."
            raise InputError(file, line, cause)
        lines[case.id] = line
        yield case
    if not lines:
        raise InputError(file, 0, "the file holds no cases; check that it was saved whole.")


def _case(case: Field) -> Case:
    number = case.get("case_id")
    digits = re.fullmatch(r"([0-9]{1,18})(\.0+)?", str(number.value))
    if not digits:
        raise number.error("must be a whole number")
    # The hub's copy is flattened.
    is_flat = case.has("orig_triples")
    orig = case if is_flat else case.get("orig")
    path = _path(orig, "orig_triples" if is_flat else "triples")
    new_path = _path(orig, "new_triples")
    answers, new_answers = _answers(case, "answer"), _answers(case, "new_answer")
    edited = orig.get("edit_triples").filled_items()
    rewrites = case.get("requested_rewrite").items(len(edited))
    aliases = [
        *_hop_aliases(case.get("single_hops"), path),
        (path[-1].object.id, answers[1:]),
        *_hop_aliases(case.get("new_single_hops"), new_path),
        (new_path[-1].object.id, new_answers[1:]),
    ]
    return Case(
        id=int(digits[1]),
        line=case.line,
        questions=tuple(item.filled_text() for item in case.get("questions").filled_items()),
        answers=answers,
        new_answers=new_answers,
        path=path,
        new_path=new_path,
        edits=tuple(_edit(*pair, new_path + path) for pair in zip(edited, rewrites, strict=True)),
        wordings=tuple(map(_wording, rewrites)),
        aliases=tuple(dict.fromkeys(pair for pair in aliases if pair[1])),
        hop_questions=tuple(h.get("question", "").text() for h in case.get("single_hops").items()),
        labels=tuple(
            (_labels(case.get("split", {})) | _labels(case.get("6334_split", {}))).items()
        ),
    )


def _labels(split: Field) -> dict[int, tuple[str, ...]]:
    """Tools that convert Parquet may write its map as JSON text, or as a list of pairs."""
    found = split.value
    if isinstance(found, str) and split.name == "split" and not found.lstrip().startswith("{"):
        # Other releases use the key for a part's name, which says nothing of edits.
        return {}
    with suppress(ValueError, TypeError, KeyError, RecursionError):
        if isinstance(found, str):
            found = json.loads(found)
        elif isinstance(found, list):
            found = dict((p["key"], p["value"]) if isinstance(p, dict) else p for p in found)
    if not isinstance(found, Mapping):
        raise split.error("must be an object of labels by edit count")
    labels = {}
    for count, given in found.items():
        listed = [given] if isinstance(given, str) else given or []
        texts = split._replace(value=listed, name=f"{split.name}.{count}").texts()
        if texts and re.fullmatch("[0-9]{1,18}", str(count)):
            labels[int(str(count))] = tuple(text.lower() for text in texts)
    return labels


def _three(triple: Field) -> tuple[str, ...]:
    return tuple(part.filled_text() for part in triple.items(3))


def _path(orig: Field, key: str) -> tuple[Triple, ...]:
    hops = orig.get(key).filled_items()
    labelled = orig.get(f"{key}_labeled").items(len(hops))
    return tuple(
        Triple(*map(Name, _three(labels), _three(ids)))
        for labels, ids in zip(labelled, hops, strict=True)
    )


def _answers(holder: Field, key: str) -> tuple[str, ...]:
    return (holder.get(key).filled_text(), *holder.get(f"{key}_alias", []).texts())


def _hop_aliases(hops: Field, path: tuple[Triple, ...]) -> Iterator[tuple[str, tuple[str, ...]]]:
    for hop, triple in zip(hops.items(len(path)), path, strict=True):
        yield triple.object.id, _answers(hop, "answer")[1:]


def _edit(edited: Field, rewrite: Field, hops: tuple[Triple, ...]) -> Triple:
    """An edit is given by ids alone. Its labels are on the new path, or else in its rewrite."""
    subject, relation, target = ids = _three(edited)
    if rewrite.get("relation_id", relation).text() != relation:
        raise rewrite.error(f"has another relation than {edited.name}")
    for hop in hops:
        if _ids(hop) == ids:
            return hop
    is_flat = rewrite.has("target_new_str")
    label = rewrite.get("target_new_str") if is_flat else rewrite.get("target_new").get("str")
    return Triple(
        Name(rewrite.get("subject").filled_text(), subject),
        next((hop.relation for hop in hops if hop.relation.id == relation), Name(id=relation)),
        Name(label.filled_text(), target),
    )


def _wording(rewrite: Field) -> Wording:
    statement = rewrite.get("prompt").text()
    subject = rewrite.get("subject").filled_text()
    question = rewrite.get("question", "").text().replace(subject, "{}")
    # A subject that is absent, or is also a word of the question, leaves no usable template.
    return Wording(*(text if text.count("{}") == 1 else "" for text in (statement, question)))
