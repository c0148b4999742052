"""Whether an answer is the one that a check expects.

Nothing is judged by `fold`, which takes -5 for 5 and C. for C.
"""

from collections.abc import Hashable, Sequence
from decimal import DefaultContext

from factmend.engine.answer import Answer, Status
from factmend.engine.magnitudes import magnitude
from factmend.graph.names import normalise
from factmend.graph.records import Entity
from factmend.graph.view import View, best_named

# A spreadsheet writes TRUE, and so does a graph that was loaded from one.
_TRUTHS = {"yes": True, "true": True, "no": False, "false": False}
_PARTS_TO_THE_MINUTE = 5


def passes(expected: Sequence[str], answer: Answer, view: View) -> bool:
    """Every value must be expected and every expected one there, with no doubt about either."""
    if answer.status is not (Status.ANSWERED if expected else Status.UNKNOWN):
        return False
    given: dict[str, set[Hashable]] = {value: {_meaning(value)} for value in answer.values}
    for value, entity in _entities(answer, view):
        given[value].update(map(normalise, (entity.id, *entity.other_ids, *entity.names)))
    wanted = [{_meaning(text), normalise(text)} for text in expected]
    all_given, all_wanted = set().union(*given.values()), set().union(*wanted)
    return (
        # One alias that two values share does not stand for both.
        len(wanted) >= len(given)
        and all(forms & all_given for forms in wanted)
        and all(forms & all_wanted for forms in given.values())
    )


def _meaning(text: str) -> Hashable:
    """The same for 1,500 and 1500.0, or for 11 March 1952 and 1952-03-11."""
    name = normalise(text)
    if name in _TRUTHS:
        return "truth", _TRUTHS[name]
    # A longer number would be rounded.
    if sum(map(str.isdigit, text)) > DefaultContext.prec or not (found := magnitude(text)):
        return name
    has_no_seconds = found.parts[_PARTS_TO_THE_MINUTE:] == (0,)
    return found.parts[:-1] if has_no_seconds else found.parts, found.unit


def _entities(answer: Answer, view: View) -> list[tuple[str, Entity]]:
    """The values that are entities. A method that does not say which is taken at its word."""
    if answer.entities is not None:
        values = set(answer.values)
        return [(entity.label, entity) for entity in answer.entities if entity.label in values]
    # "no" is no name of Norway's.
    names = [value for value in answer.values if isinstance(_meaning(value), str)]
    reached = [hop.object for hop in answer.hops[-1:] if isinstance(hop.object, Entity)]
    known = view.candidates(names) if names else []
    found = []
    for name in names:
        walked = [entity for entity in reached if entity.id and entity.label == name]
        if len(named := walked or best_named(name, known, normalise)) == 1:
            found.append((name, named[0]))
    return found
