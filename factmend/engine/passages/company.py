"""Whether passages complete one another, and are read together, or are rivals, and read apart."""

import re
from collections.abc import Sequence
from itertools import islice
from typing import NamedTuple

from factmend.engine.passages.topics import (
    is_titled,
    mention,
    name_terms,
    terms,
    terms_of,
    topics,
)
from factmend.graph.passages import Passage
from factmend.retrieval.passages.naming import Name, words_of
from factmend.retrieval.passages.queries import Hit

# Each costs a pass of the reader.
MOST_RIVALS = 4
MOST_CHAINS = 3
# The reranker's logits: a passage so far behind the best, and so low, is about something else.
MAX_BEHIND = 6.0
UNRELATED = -4.0

_COMPARING = re.compile(r"^(?:are|were|do|did)\b|\b(?:both|same|or|in common)\b", re.I)
_FOR_A_NAME = re.compile(r"(?:who|which)\b", re.I)

Pair = tuple[Passage, Passage]


class Company(NamedTuple):
    """What to read until something answers: the rivals, the chains and then the spare pair.

    The first of the `chains` is the best, and each other has a rival in one place of it. Beside
    chains, `rivals` are a pair that only seems to be one, if they turn out to be in conflict.
    """

    chains: tuple[Pair, ...] = ()
    rivals: tuple[Passage, ...] = ()
    spare: Pair | None = None


def company(question: str, hits: Sequence[Hit]) -> Company:
    if not hits:
        return Company()
    passages = [hit.passage for hit in hits]
    if chains := _chains(question, passages):
        start, rest = chains[0][0], [p for p in passages if not any(p in one for one in chains)]
        spare = next(((start, p) for p in rest if _goes_on(question, start, p)), None)
        return Company(chains, chains[0] if _may_be_rivals(question, *chains[0]) else (), spare)
    first, *rest = passages
    spare = next(((first, other) for other in rest if _share_a_name(question, first, other)), None)
    return Company((), _rivals(question, hits), spare)


def completes(question: str, one: Passage, other: Passage) -> bool:
    """Whether the two are about different things, and neither could answer alone."""
    asked, names = terms(question), name_terms(question)
    has, other_has = asked & terms_of(one), asked & terms_of(other)
    about, other_about = _topics(one, other), _topics(other, one)
    if set(about) & set(other_about):
        return False
    here, there = mention(about, question), mention(other_about, question)
    leads, leads_back = _leads(one, other), _leads(other, one)
    are_both_named = bool(here and there) and not set(here) & set(there)
    if one.title != other.title and is_titled(one) and is_titled(other):
        if are_both_named:
            return not (leads and leads_back and has == other_has)
        shared = _share_a_name(question, one, other)
        is_same_part = has & names == other_has & names and _is_alike(has, other_has)
        return not is_same_part and bool(leads or leads_back or shared or _differ(has, other_has))
    # With no titles to go by, it takes more to show that they are not two accounts of one thing.
    if are_both_named:
        return not (leads and leads_back) and bool((has ^ other_has) & names)
    return _is_bridge(names, has, other_has, leads and not there) or _is_bridge(
        names, other_has, has, leads_back and not here
    )


def _may_be_rivals(question: str, one: Passage, other: Passage) -> bool:
    """Without titles, two accounts of one thing may be worded so as to seem a chain."""
    if is_titled(one) and is_titled(other):
        return False
    return not _are_side_by_side(question, one, other)


def _share_a_name(question: str, one: Passage, other: Passage) -> bool:
    ones, others = (name_terms(p.title) | name_terms(p.text) for p in (one, other))
    return bool((ones & others) - terms(question))


def _is_bridge(
    names: frozenset[str], has: frozenset[str], next_has: frozenset[str], leads: bool
) -> bool:
    """The first has names of the question that the next lacks, and leads to it."""
    return leads and bool((has - next_has) & (names or has))


def _differ(one: frozenset[str], other: frozenset[str]) -> bool:
    return bool(one - other and other - one)


def _is_alike(one: frozenset[str], other: frozenset[str]) -> bool:
    """Two accounts may word one thing differently."""
    return len(one ^ other) <= 1


def _topics(passage: Passage, beside: Passage) -> list[Name]:
    """Two parts of one document are told apart by what they open with."""
    return topics(passage, by_title=passage.title != beside.title)


def _chains(question: str, passages: list[Passage]) -> tuple[Pair, ...]:
    if not (best := _best_chain(question, passages)):
        return ()
    asked, (first, second) = terms(question), best
    chains = [best]
    for twin in (passage for passage in passages if passage not in best):
        if _stands_for(twin, second, asked):
            chains.append((first, twin))
        elif _stands_for(twin, first, asked) and not _leads(first, second):
            chains.append((twin, second))
        elif _stands_for(twin, first, asked):
            ends = (p for p in (second, *passages) if _leads(twin, p) and not _is_twin(twin, p))
            chains += [(twin, end) for end in islice(ends, 1)]
    return tuple(chains[:MOST_CHAINS])


def _best_chain(question: str, passages: list[Passage]) -> Pair | None:
    """In the order in which the question passes through them."""
    asked, names = terms(question), name_terms(question)
    pairs = [(one, other) for at, other in enumerate(passages) for one in passages[:at]]
    # "Are Ann and Bo ..." is about those two, however well others match its words.
    if _COMPARING.search(question):
        pairs.sort(key=lambda pair: not _are_side_by_side(question, *pair))
    if not (pair := next((pair for pair in pairs if completes(question, *pair)), None)):
        return None
    one, other = pair
    is_named = {passage: bool(mention(topics(passage), question)) for passage in pair}
    # A passage with all the question's words needs no other, and may have rivals.
    are_both_asked = all(is_named[passage] and is_titled(passage) for passage in pair)
    if any(asked <= terms_of(passage) for passage in pair) and not are_both_asked:
        return None
    covered = names & (terms_of(one) | terms_of(other))
    better = (p for p in passages[: passages.index(other)] if p != one)
    if any(covered <= terms_of(p) and not (_is_twin(p, one) or _is_twin(p, other)) for p in better):
        return None
    is_turned = (is_named[other], _leads(other, one)) > (is_named[one], _leads(one, other))
    return (other, one) if is_turned else pair


def _are_side_by_side(question: str, one: Passage, other: Passage) -> bool:
    places = sorted((mention(topics(p), question) for p in (one, other)), key=lambda at: at.start)
    between = words_of(question).plain[places[0].stop : places[1].start]
    return all(places) and between in (("and",), ("or",), ("and", "the"), ("or", "the"))


def _goes_on(question: str, start: Passage, other: Passage) -> bool:
    """A mere name in common is too little for a second try, as another thing would answer."""
    is_reached = _leads(start, other) or bool(mention(_topics(other, start), question))
    return is_reached and completes(question, start, other)


def _leads(one: Passage, other: Passage) -> bool:
    return bool(mention(_topics(other, one), one.text))


def _is_twin(one: Passage, other: Passage) -> bool:
    """Whether they are about one thing. "Ebb (town)" and "Ebb (novel)" are not."""
    if is_titled(one) and is_titled(other):
        return one.title == other.title
    return bool(set(topics(one)) & set(topics(other)))


def _stands_for(twin: Passage, passage: Passage, asked: frozenset[str]) -> bool:
    return _is_twin(twin, passage) and _is_alike(asked & terms_of(twin), asked & terms_of(passage))


def _rivals(question: str, hits: Sequence[Hit]) -> tuple[Passage, ...]:
    """The best first. One on another thing is left out, as it would answer for that thing."""
    on_topic = [hit for hit in hits if not _is_on_another(question, hit.passage, hits)]
    best, *others = sorted(on_topic, key=lambda hit: -hit.score)
    asked, names = terms(question), name_terms(question) & terms_of(best.passage)
    kept = [best.passage]
    for passage, score, _ in others:
        has = asked & terms_of(passage)
        is_near = score >= min(best.score - MAX_BEHIND, UNRELATED)
        if is_titled(passage) and passage.title != best.passage.title:
            bears = is_near and names <= has
        else:
            bears = is_near or bool(has)
        kept += [passage] * bears
    return tuple(kept[:MOST_RIVALS])


def _is_on_another(question: str, passage: Passage, hits: Sequence[Hit]) -> bool:
    """It lacks the question's names, and opens with a full name that nothing links to them."""
    names = name_terms(question)
    # To "Who wrote Tidewater?" that name may be the answer.
    if not names or names & terms_of(passage) or _FOR_A_NAME.match(question):
        return False
    opening = words_of(passage.sentences[0]).plain
    subjects = [name for name in topics(passage) if name[1:] and opening[: len(name)] == name]
    naming = [hit.passage for hit in hits if names & terms_of(hit.passage)]
    return bool(subjects and naming) and not any(_leads(other, passage) for other in naming)
