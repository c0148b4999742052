"""Hold a plan to the units and remarks of its relations, as in "Price (EUR)" and "Price (USD)".

To a planner those two are nearly one text. So it only finds the plain name, and the question's own
words then choose. Where they do not, the step keeps both and the answer is ambiguous.
"""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from factmend.engine.passages.units import UNITS, Unit
from factmend.engine.plan import Path, Plan, Step
from factmend.graph.names import relation_letters
from factmend.graph.records import Relation
from factmend.graph.remarks import plain_name, remark
from factmend.retrieval.words import stem

_TOKEN = re.compile(r"°?[^\W_]+(?:/\w+)?|[$€£¥%]")
_ASKED_IN = re.compile(rf"\b(?:in|how many) (?:US )?({_TOKEN.pattern})", re.IGNORECASE)
# "Hours (per week)" are not given in weeks.
_PER = re.compile(r"\b(per|an?) \w+", re.IGNORECASE)
_ENDS_IN = re.compile(rf",? in (?:US )?({_TOKEN.pattern})(?=[?. ]*$)", re.IGNORECASE)
_CURRENCY_CODE = re.compile(r"[A-Z]{3}")
_YEAR = re.compile(r"(19|20)\d\d")
# A remark's word of this length may be cut short: "incl." is said by "including".
_SHORTEST_CUT = 3


class Remarks:
    """For one list of relations. `alike` numbers them, with one number for those that only
    their remarks tell apart."""

    def __init__(self, relations: Sequence[Relation]) -> None:
        named: defaultdict[str, list[Relation]] = defaultdict(list)
        for relation in relations:
            named[relation_letters(plain_name(relation.label))].append(relation)
        self._kin = {
            relation.id: kin
            for kin in named.values()
            if any(remark(relation.label) for relation in kin)
            for relation in kin
        }
        places = {relation.id: at for at, relation in enumerate(relations)}
        self.alike = {
            places[id]: places[kin[0].id] for id, kin in self._kin.items() if _all_remarked(kin)
        }

    def without_unit(self, question: str) -> str | None:
        """Without a closing "in GBP", which a planner takes for a hop or for part of a name."""
        found = _ENDS_IN.search(question) if self._kin else None
        if found and _units_or_codes([found[1]]):
            return question[: found.start()] + question[found.end() :]
        return None

    def fitting(self, words: str, relation: Relation) -> list[Relation]:
        """The relations that some words mean, if they were matched to this one."""
        step, kin = Step(words, relation), self._kin.get(relation.id)
        step = _settled(words, step, kin, is_repeated=False) if kin else step
        return [step.relation, *step.others] if step.relation else []

    def settle(self, question: str, plan: Plan) -> Plan:
        if not self._kin:
            return plan
        for path in plan.paths:
            question = question.replace(path.start, " ", 1)
        return replace(plan, paths=tuple(self._path(question, path) for path in plan.paths))

    def _path(self, question: str, path: Path) -> Path:
        kin = [self._kin.get(step.relation.id, []) if step.relation else [] for step in path.steps]
        steps = (
            _settled(question, step, own, is_repeated=kin.count(own) > 1) if own else step
            for step, own in zip(path.steps, kin, strict=True)
        )
        return replace(path, steps=tuple(steps))


def ends_in_unit(question: str, plan: Plan) -> bool:
    """Whether the plan leads to a measure of the kind that the question gives a unit for."""
    asked = set(map(_measure, _units_or_codes(_ENDS_IN.findall(question))))
    ends = (path.steps[-1].relation for path in plan.paths if path.steps)
    return any(_measure(unit) in asked for end in ends if end for unit in _held_in(end))


def _settled(question: str, step: Step, kin: list[Relation], is_repeated: bool) -> Step:
    said = _TOKEN.findall(question)
    counts = {r: _count_said(r, said) for r in kin if not _is_ruled_out(r, question)}
    most = max(counts.values(), default=0)
    meant = [relation for relation, count in counts.items() if count == most]
    # Where one has the plain name for its own, or the question says two for two hops, the
    # planner's choice stands.
    if step.relation in meant and (is_repeated if most else not _all_remarked(kin)):
        return step
    if not meant:
        return replace(step, relation=None) if not step.implied else step
    return replace(step, relation=meant[0], others=tuple(meant[1:]))


def _all_remarked(kin: list[Relation]) -> bool:
    """Whether none has the plain name for its label or an alias."""
    plain = relation_letters(plain_name(kin[0].label))
    return all(relation_letters(name) != plain for relation in kin for name in relation.names)


def _count_said(relation: Relation, said: list[str]) -> int:
    """How many words the question has of its remark, and of its aliases' beyond the plain name."""
    plain = {stem(word.lower()) for word in _TOKEN.findall(plain_name(relation.label))}
    texts = [remark(relation.label), *(alias for alias in relation.aliases if "{}" not in alias)]
    own = {word for text in texts for word in _TOKEN.findall(text)}
    telling = (word for word in own if stem(word.lower()) not in {"", *plain})
    return sum(any(_says(each, word) for each in said) for word in telling)


def _says(said: str, word: str) -> bool:
    if units := _units(word):
        return not units.isdisjoint(_units(said))
    said, word = said.lower(), word.lower()
    is_cut = len(word) >= _SHORTEST_CUT and word.isalpha() and said.startswith(word)
    return is_cut or stem(said) == stem(word)


def _is_ruled_out(relation: Relation, question: str) -> bool:
    """Whether the question asks for its measure in another unit. Nothing is converted."""
    own = _held_in(relation)
    asked = _units_or_codes(_ASKED_IN.findall(question))
    measures = {_measure(unit) for unit in own}
    return own.isdisjoint(asked) and any(_measure(unit) in measures for unit in asked)


def _held_in(relation: Relation) -> set[Unit]:
    label = relation.label
    return _units_or_codes(_TOKEN.findall(_PER.sub("", label))) if remark(label) else set()


def _units_or_codes(words: list[str]) -> set[Unit]:
    """Three capitals that are no known unit are taken for a currency."""
    codes = (word for word in words if _CURRENCY_CODE.fullmatch(word) and not _units(word))
    return {Unit("money", code) for code in codes}.union(*map(_units, words))


def _units(word: str) -> set[Unit]:
    """A year counts as one, for "Sales (2024)"."""
    if word.lower() in ("pound", "pounds"):
        return {UNITS["lb"], UNITS["£"]}
    if unit := UNITS.get(word.lower()):
        return {unit}
    return {Unit("year", word)} if _YEAR.fullmatch(word) else set()


def _measure(unit: Unit) -> str:
    """Each currency measures only itself, as no rate is known, but all are money."""
    return unit.measures if unit.system or unit == UNITS["%"] else "money"
