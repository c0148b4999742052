"""Relations made from the words of those statements that fit none of the graph's."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

from factmend.engine.sentences import grammar
from factmend.engine.sentences.senses import Sense, initials, sense_of
from factmend.engine.sentences.statement import Form, Statement
from factmend.graph.names import normalise
from factmend.graph.rows import Op

# With fewer statements than this, two values in a slot are more likely a slip than a pattern.
ENOUGH_TO_TELL = 4
MAX_ALIASES = 20

# An amount, a common noun, or a word shaped like an adjective or a doctrine.
_QUALITY = re.compile(r"[\W\da-z][^A-Z]*|\w+(ish|ese|an|ic|ch|ism|ity)")


@dataclass(frozen=True, slots=True)
class Coined:
    """`is_listed` where its statements give some subject several values, and mean them all."""

    label: str
    aliases: tuple[str, ...]
    template: str
    is_listed: bool


def coin(statements: Sequence[Statement]) -> list[tuple[Coined, bool]]:
    """For each statement its relation, and whether its subject is the fact's object."""
    spelled = {initials(s.label): s.label for s in statements if s.form is Form.NOUN}
    senses = [
        sense_of(spelled.get(s.label, s.label) if len(s.label) > 2 else s.label, s.form)
        for s in statements
    ]
    doers = {sense.roots for sense in senses if sense.is_doer}
    groups: dict[object, list[int]] = {}
    for at, sense in enumerate(senses):
        is_apart = sense.is_doer is False and sense.roots in doers
        groups.setdefault((sense.roots or statements[at].label, is_apart), []).append(at)
    found: dict[int, tuple[Coined, bool]] = {}
    for places in groups.values():
        group = [(statements[at], senses[at]) for at in places]
        found.update(zip(places, _shared(group), strict=True))
    return [found[at] for at in range(len(statements))]


def _shared(group: list[tuple[Statement, Sense]]) -> list[tuple[Coined, bool]]:
    pairs = {
        (normalise(s.subject.text), normalise(s.value.text))[:: -1 if sense.is_turned else 1]
        for s, sense in group
        if s.op is None and not s.old
    }
    # How many more values than slots there are, with the slots on the thing done to or on the doer.
    surplus = [len(pairs) - len({pair[side] for pair in pairs}) for side in (0, 1)]
    is_turned = _is_about_doer(group, surplus)
    fitting = [
        said if sense.is_turned == is_turned else said.in_passive()
        for said, sense in group
        if sense.is_turned == is_turned or (said.form is Form.VERB and not is_turned)
    ]
    own, other = surplus[is_turned], surplus[not is_turned]
    # Where slots would hold many values and the other side one, the other side is the subject.
    if own >= max(2, len(pairs) / ENOUGH_TO_TELL) and own > 2 * other:
        turned = list(filter(None, map(Statement.turned, fitting)))
        fitting, is_turned = (turned, not is_turned) if turned else (fitting, is_turned)
    counts = Counter(said.label for said in fitting)
    best = max(fitting, key=lambda s: (s.form is Form.NOUN, counts[s.label], len(s.label)))
    # With its wordings as aliases, a question in other words is compared with each of them.
    names = dict.fromkeys([*counts, *(said.template for said in fitting)])
    aliases = tuple(n for n in names if normalise(n) != normalise(best.label))[:MAX_ALIASES]
    is_verb = all(said.form is Form.VERB for said, _ in group)
    is_pattern = len(pairs) >= ENOUGH_TO_TELL and surplus[is_turned] > surplus[not is_turned]
    is_listed = surplus[is_turned] > 0 and (is_verb or (is_pattern and best.form is not Form.NOUN))
    coined = Coined(best.label, aliases, best.template, is_listed)
    return [(coined, sense.is_turned != is_turned) for _, sense in group]


def _is_about_doer(group: list[tuple[Statement, Sense]], surplus: list[int]) -> bool:
    """Whose slot it is. A deed that is done tells of its object, as "wrote" does of a book."""
    turned = [said for said, sense in group if sense.is_turned]
    if not turned:
        return False
    if len(turned) < len(group):
        return surplus[1] < surplus[0]
    if any(said.form is not Form.VERB or said.op is Op.ADD or said.old for said in turned):
        return True
    is_telling = len(group) >= ENOUGH_TO_TELL
    if is_telling and abs(surplus[0] - surplus[1]) > 1:
        return surplus[1] < surplus[0]
    verb = turned[0].verb
    are_things = 2 * sum(not _QUALITY.fullmatch(said.value.text) for said in turned) > len(turned)
    is_deed = grammar.is_past(verb) or (is_telling and not surplus[0])
    return not (is_deed and are_things) or grammar.is_form_of(verb, grammar.UNAFFECTING)


def dated(said: Statement) -> Statement:
    """ "Born in 1952" and "born in Tide" are not one relation."""
    *verb, last = said.label.split()
    if not verb or last not in ("in", "at") or said.form is not Form.PHRASE:
        return said
    label = f"date {' '.join(verb)}" if len(verb) == 1 and grammar.is_past(verb[0]) else ""
    return replace(said, label=label or f"{' '.join(verb)} on")
