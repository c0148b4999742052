"""For each edited subject, questions of another relation, in other cases' wordings.

Most files do not say which wordings mean the same, and the engine under test must not be the judge.
So a wording is passed over on any sign in the file that it may be the subject's own relation.
"""

import random
from collections import defaultdict
from collections.abc import Sequence

from factmend.graph.names import fold, normalise
from factmend.loaders.editing_sets import Case, relation_key
from factmend.retrieval.words import KINDS, stems

QUESTIONS = 2
TRIES = 40

_Words = frozenset[str]


def other_questions(
    cases: Sequence[Case], everything: Sequence[Case], rng: random.Random
) -> list[tuple[str, ...]]:
    """`everything` is the whole file, of which `cases` may be a sample."""
    usable = [case for case in everything if case.template]
    by_subject: defaultdict[str, list[Case]] = defaultdict(list)
    alike: defaultdict[_Words, set[_Words]] = defaultdict(set)
    wordings: defaultdict[str, set[str]] = defaultdict(set)
    for case in usable:
        by_subject[normalise(case.subject)].append(case)
        wordings[relation_key(case)].add(case.template)
        said = {_words(case.template), *(_reworded(case, text) for text in case.rewordings)}
        for words in said:
            alike[words] |= said

    def differ(case: Case, other: Case) -> bool:
        if other.template in wordings[relation_key(case)]:
            return False
        if case.relation_id and other.relation_id:
            return True
        ours, theirs = _words(case.template), _words(other.template)
        values = {fold(name.label) for name in (*case.new, *case.true)}
        return (
            ours.isdisjoint(theirs)
            and alike[ours].isdisjoint(alike[theirs])
            and values.isdisjoint(fold(name.label) for name in (*other.new, *other.true))
        )

    found = []
    for case in cases:
        own = by_subject[normalise(case.subject)] if case.template else []
        tried = rng.sample(usable, min(TRIES, len(usable))) if own else []
        fit = dict.fromkeys(o.template for o in tried if all(differ(mine, o) for mine in own))
        found.append(tuple(text.replace("{}", case.spelling) for text in list(fit)[:QUESTIONS]))
    return found


def _words(template: str) -> _Words:
    return stems(template) - KINDS or stems(template)


def _reworded(case: Case, text: str) -> _Words:
    return _words(text.replace(case.spelling, "{}"))
