"""When two wordings are one relation by their words alone: "owner", "owned by" and "owns"."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from factmend.engine.sentences import grammar
from factmend.engine.sentences.statement import Form, Statement
from factmend.graph.names import normalise, relation_words
from factmend.graph.records import Relation

_UNSAID = grammar.DETERMINERS | grammar.BE | {"has"}


class Sense(NamedTuple):
    """`is_turned` where the subject is the doer: "owns" and "owner of", but not "owner"."""

    roots: tuple[str, ...]
    is_turned: bool
    # Of a noun, whether it names a doer. A design is no designer.
    is_doer: bool | None = None

    def fits(self, other: "Sense") -> bool:
        return self.roots == other.roots and {self.is_doer, other.is_doer} != {True, False}


class Match(NamedTuple):
    """`is_turned` where the sentence's subject is the fact's object."""

    relation: Relation
    is_turned: bool = False


def sense_of(label: str, form: Form | None = None) -> Sense:
    """With no `form`, as for a graph's relation, the label's ending must tell a verb."""
    words = [word for word in re.findall(r"\w+", relation_words(label)) if word not in _UNSAID]
    last = words[-1] if words else ""
    if form is None and len(words) == 1 and not relation_words(label).startswith("has "):
        is_verb = grammar.is_verb(last) and not grammar.is_doer(last)
        form = Form.VERB if is_verb else Form.NOUN
    elif form is None and len(words) == 2 and last in grammar.COMPLETING:
        form = Form.VERB
    is_of = last == "of" and len(words) > 1 and not grammar.is_past(words[-2])
    if is_of or (last == "by" and len(words) > 1):
        words.pop()
    elif form is Form.PHRASE and last not in grammar.PREPOSITIONS - grammar.COMPLETING:
        # Its words lie on both sides of the value, so its ending tells no direction.
        return Sense((*map(grammar.root, words), ""), False)
    is_noun = bool(words) and form is not Form.VERB and last != "by"
    is_doer = grammar.is_doer(words[-1]) if is_noun else None
    return Sense(tuple(map(grammar.root, words)), is_of or form is Form.VERB, is_doer)


def initials(label: str) -> str:
    words = [word for word in relation_words(label).split() if word not in grammar.SMALL]
    return "".join(word[0] for word in words).upper() if len(words) > 1 else ""


class Wordings:
    """Finds a graph's relations by a statement's words."""

    def __init__(self, relations: Sequence[Relation]) -> None:
        self._named: dict[str, list[Relation]] = {}
        self._sensed: dict[tuple[str, ...], list[tuple[Sense, Relation]]] = {}
        self._initialled: dict[str, list[Relation]] = {}
        for relation in relations:
            for name in {*map(relation_words, relation.names), normalise(relation.statement)}:
                self._named.setdefault(name, []).append(relation)
            for name in (name for name in relation.names if "{}" not in name):
                sense = sense_of(name)
                self._sensed.setdefault(sense.roots, []).append((sense, relation))
                self._initialled.setdefault(initials(name), []).append(relation)

    def has(self, name: str) -> bool:
        return relation_words(name) in self._named

    def matches(self, said: Statement) -> list[Match]:
        """Those that fit best. Several fit equally."""
        label = relation_words(said.label)
        named = self._named.get(label, [])
        labelled = [relation for relation in named if relation_words(relation.label) == label]
        found = labelled or named or self._named.get(normalise(said.template), [])
        if not found and said.form is Form.NOUN:
            # A plural noun as a label would pass for a verb.
            found = self._named.get(f"{label}s") or self._abbreviated(said.label)
        return list(dict.fromkeys(map(Match, found))) or self._alike(said)

    def _abbreviated(self, label: str) -> list[Relation]:
        if len(label) > 2 and label.isalpha() and (label.isupper() or len(label) == 3):
            return self._initialled.get(label.upper(), [])
        short = initials(label)
        named = self._named.get(short.lower(), []) if len(short) > 2 else []
        return [relation for relation in named if short in relation.names]

    def _alike(self, said: Statement) -> list[Match]:
        sense = sense_of(said.label, said.form)
        found = [
            Match(relation, other.is_turned != sense.is_turned)
            for other, relation in self._sensed.get(sense.roots, ())
            if sense.roots and sense.fits(other)
        ]
        return list(dict.fromkeys([match for match in found if not match.is_turned] or found))
