"""A user's graph as a training domain."""

from collections.abc import Sequence

import torch

from factmend.engine.encoder.bert import Bert
from factmend.engine.encoder.matcher import plain_text, text_features
from factmend.engine.magnitudes import Holds
from factmend.engine.schema import Schema
from factmend.graph.records import Relation
from factmend.training.domain import LABELS, Domain, Kind, Wordings
from factmend.training.labels import as_words, is_noun, phrases
from factmend.training.library import with_vague_phrases

# A relation borrows the phrases of the library's relations whose label is this near to its own.
SAME_LABEL = 0.88
LENDERS = 3
_LITERALS = {Holds.DATES: "date", Holds.NUMBERS: "number"}


def graph_domain(schema: Schema, library: Sequence[Domain], bert: Bert) -> Domain:
    """Its relations' keys are their ids."""
    domain, kinds = Domain("graph"), _kinds(schema)
    for kind in dict.fromkeys(kinds):
        roles = [role for role, own in enumerate(kinds) if own == kind]
        names = {as_words(thing.label) for role in roles for thing in schema.things[role]}
        labels = (plain_text(schema.relations[role // 2].label) for role in roles if role % 2)
        nouns = tuple(as_words(label) for label in labels if is_noun(label))
        if kind not in _LITERALS.values():
            domain.kinds[kind] = Kind(nouns or ("one",), tuple(sorted(filter(None, names))))
    for at, relation in enumerate(schema.relations):
        subject, object = kinds[2 * at : 2 * at + 2]
        lines = _own_lines(relation, is_ordered=object in _LITERALS.values())
        domain.relations[relation.id] = Wordings(relation.id, subject, object, lines=lines)
    _borrow(domain, library, bert)
    return with_vague_phrases(domain)


def _kinds(schema: Schema) -> list[str]:
    """Each role's kind of thing. Roles that meet, directly or through others, have the same."""
    kinds = [
        _LITERALS.get(schema.holds[r // 2], "") if r % 2 else "" for r in range(len(schema.met))
    ]
    for first in range(len(kinds)):
        waiting = [first]
        while waiting:
            if not kinds[role := waiting.pop()]:
                kinds[role] = f"kind {first}"
                waiting += schema.met[role]
    return kinds


def _own_lines(relation: Relation, *, is_ordered: bool) -> dict[str, list[str]]:
    lines = phrases(relation.names, "one", is_ordered=is_ordered)
    templates = [text for text in (relation.question, relation.statement) if text]
    for template in templates:
        parts = [f"[{words}]" if (words := as_words(part)) else "" for part in template.split("{}")]
        if len(parts) == 2:
            lines.setdefault("ask", []).extend([" {} ".join(parts).strip()] * 3)
    return lines | {"label": list(relation.names), "template": templates}


def _borrow(domain: Domain, library: Sequence[Domain], bert: Bert) -> None:
    """The library knows how people speak of "owner", and that "previous owner" is another thing."""
    lenders = [
        (plain_text(label), relation)
        for other in library
        for relation in other.relations.values()
        for label in relation.lines["label"][:3]
        if not relation.is_vague
    ]
    own = [plain_text(relation.lines["label"][0]) for relation in domain.relations.values()]
    vectors = text_features(bert, [*own, *(label for label, _ in lenders)])[:, 0]
    nearness = vectors[: len(own)] @ vectors[len(own) :].T
    for relation, label, row in zip(domain.relations.values(), own, nearness, strict=True):
        near = (
            lenders[at] for at in torch.argsort(-row)[: int((row >= SAME_LABEL).sum())].tolist()
        )
        # "owner" and "owns" are near, and run opposite ways.
        alike = (
            r for text, r in near if is_noun(text) == is_noun(label) and text[-2:] == label[-2:]
        )
        fitting = [r for r in dict.fromkeys(alike) if _literal(r) == _literal(relation)]
        for lender in fitting[:LENDERS]:
            for opening, texts in lender.lines.items():
                if opening not in LABELS or opening == "not":
                    relation.lines.setdefault(opening, []).extend(texts)


def _literal(relation: Wordings) -> str:
    return relation.object if relation.object in _LITERALS.values() else ""
