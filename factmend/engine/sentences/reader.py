"""A batch of sentences, read against one version."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from factmend.engine.magnitudes import Holds, holds, magnitude
from factmend.engine.remarks import Remarks
from factmend.engine.samples import samples
from factmend.engine.sentences import grammar
from factmend.engine.sentences.clauses import parse
from factmend.engine.sentences.coining import Coined, coin, dated
from factmend.engine.sentences.entities import Names, without_shared_kinds
from factmend.engine.sentences.framing import TIME, trimmed
from factmend.engine.sentences.phrases import Phrase
from factmend.engine.sentences.senses import Match, Wordings
from factmend.engine.sentences.statement import Form, Statement
from factmend.engine.sentences.tokens import (
    Tokens,
    Unreadable,
    runs,
    text_of,
    tokenise,
    with_whole_names,
    word,
    word_at,
)
from factmend.errors import ModelError
from factmend.graph.records import Relation
from factmend.graph.rows import Op
from factmend.graph.view import View

VALUES_SAMPLED = 8

_PAIR = re.compile(r"(.+?) (?:and|&|to|in|at|on|for|from|with) (?:the )?([A-Z].*)|(.+) and (.+)")
_FULL_NAME = re.compile(r"[A-Z][a-z]+ [A-Z][a-z]+")
_NEWS = re.compile(r"\b(now|these days|actually)\b", re.IGNORECASE)


class Triple(NamedTuple):
    """What a sentence was understood to say. `note` holds the words for since when."""

    subject: str
    relation: Relation | Coined
    object: str
    op: Op | None
    old_object: str
    note: str


@dataclass(slots=True)
class Reading:
    """By each sentence's place in the batch: its triple, or why it has none."""

    triples: dict[int, Triple] = field(default_factory=dict)
    refusals: dict[int, str] = field(default_factory=dict)
    notices: list[str] = field(default_factory=list)


def read(sentences: Sequence[str], view: View) -> Reading:
    return _Reader(view).read(sentences)


class _Reader:
    def __init__(self, view: View) -> None:
        self._view = view
        self._relations = view.relations()
        self._wordings = Wordings(self._relations)
        self._names = Names(view)
        self._reading = Reading()
        self._notes: dict[int, str] = {}
        self._holds: dict[str, Holds] = {}

    def read(self, sentences: Sequence[str]) -> Reading:
        said = self._statements(sentences)
        matches: dict[int, Match] = {}
        for at in list(said):
            try:
                self._check_is_one(said[at])
                said[at], match = self._by_words(said[at])
            except Unreadable as reason:
                self._reading.refusals[at] = str(reason)
                del said[at]
                continue
            if match:
                matches[at] = match
        guessed = self._by_meaning({at: s for at, s in said.items() if at not in matches})
        remarks = Remarks(self._relations)
        for at, match in guessed.items():
            if len(fits := remarks.fitting(said[at].template, match.relation)) > 1:
                self._reading.refusals[at] = _fits_several(said.pop(at), fits)
            else:
                matches[at] = match
        for at, (relation, is_turned) in matches.items():
            self._keep(at, said[at], relation, is_turned)
        rest = {at: dated(s) if _is_date(s) else s for at, s in said.items() if at not in matches}
        for at, (coined, is_turned) in zip(rest, coin(list(rest.values())), strict=True):
            is_added = coined.is_listed and not (rest[at].old or _NEWS.search(sentences[at]))
            op = rest[at].op or (Op.ADD if is_added else None)
            self._keep(at, replace(rest[at], op=op), coined, is_turned)
        return self._reading

    def _statements(self, sentences: Sequence[str]) -> dict[int, Statement]:
        tokens: dict[int, Tokens] = {}
        for at, sentence in enumerate(sentences):
            try:
                bare, self._notes[at] = trimmed(sentence)
                tokens[at] = tokenise(bare)
            except Unreadable as reason:
                self._reading.refusals[at] = str(reason)
        self._names.learn(text_of(t[a:b]) for t in tokens.values() for a, b in runs(t))
        said = {}
        for at, some in tokens.items():
            try:
                said[at] = self._parse(some)
            except Unreadable as reason:
                self._reading.refusals[at] = str(reason)
        phrases = [name for s in said.values() for name in (s.subject, s.value, s.old) if name]
        self._names.learn(text for name in phrases for text in (name.text, *name.others))
        self._names.learn(t for n in phrases for t in _halves(n))
        said = dict(zip(said, without_shared_kinds(list(said.values()), self._names), strict=True))
        self._names.note(name for s in said.values() for name in (s.subject, s.value))
        return said

    def _parse(self, tokens: Tokens) -> Statement:
        """The graph's names help, but "the Mayor of Tide is" may hold one and mean a slot."""
        known = with_whole_names(tokens, self._names.is_proper)
        is_led = word_at(known, 1) in ("of", "for") and not known[0].is_whole
        if is_led and known[0].text.istitle() and self._wordings.has(known[0].text):
            known[:1] = word("the"), word(known[0].text.lower())
        if known != tokens:
            try:
                if (found := parse(known)).label != "is":
                    return found
            except Unreadable:
                pass
        return parse(tokens)

    def _check_is_one(self, said: Statement) -> None:
        """ "Tide and Ebb" may be one title, so it is refused only where it must be two names."""
        for name in (said.subject, said.value):
            halves = _halves(name)
            if not halves or self._names.of(name.text):
                continue
            if " and " in name.text:
                is_plural = said.template.endswith(" are") and name is said.value
                is_list = is_plural or "," in halves[0] or all(map(_FULL_NAME.fullmatch, halves))
                are_two = is_list or all(map(self._names.of, halves))
            else:
                are_two = name is said.value and bool(self._names.of(halves[0]))
            if are_two:
                raise Unreadable(
                    f"{name.text!r} names two things; give each a sentence, or put quotes round it"
                )
            if " and " in name.text or (name is said.value and " & " not in name.text):
                self._reading.notices.append(
                    f"{name.text!r} was read as one name; if it is two, give each a sentence."
                )

    def _by_words(self, said: Statement) -> tuple[Statement, Match | None]:
        found = [match for match in self._wordings.matches(said) if self._can_hold(said, match)]
        if not found and _is_date(said):
            found = self._wordings.matches(dated(said))
        if len(found) > 1:
            raise Unreadable(_fits_several(said, [match.relation for match in found]))
        if found:
            return said, found[0]
        if said.form is Form.VERB and grammar.is_form_of(said.label, grammar.LEAVING):
            if not (link := self._link(said.subject, said.value)):
                raise Unreadable(
                    "it does not say which fact has ended; state that with 'no longer'"
                )
            return replace(said, op=Op.RETRACT), link
        verb = said.label.split()[0]
        if verb != "is" and not grammar.is_form_of(verb, grammar.CHANGES | {"join"}):
            return said, None
        # Such a verb names no relation, but the old value may, or the noun of "the Tide team".
        link = self._link(said.subject, said.old) if said.old else None
        kinds = self._view.relations_named(said.value.kind) if said.value.kind else []
        is_bare = said.template.startswith("{} ") and len(said.label.split()) < 3
        return said, link or (Match(kinds[0]) if len(kinds) == 1 and is_bare else None)

    def _link(self, one: Phrase, other: Phrase) -> Match | None:
        """The relation that joins two things, if just one does."""
        ours, theirs = (
            next(filter(None, map(self._names.of, (name.text, *name.others))), [])
            for name in (one, other)
        )
        found = {
            Match(fact.relation, is_turned)
            for starts, ends, is_turned in ((ours, theirs, False), (theirs, ours, True))
            for start in starts
            for fact in self._view.facts(start)
            if fact.object in ends or (not is_turned and fact.object.label == other.text)
        }
        return found.pop() if len(found) == 1 else None

    def _by_meaning(self, said: dict[int, Statement]) -> dict[int, Match]:
        asked = {at: s for at, s in said.items() if s.label != "is"}
        if not (asked and self._relations):
            return {}
        from factmend.engine.sentences.meaning import by_meaning

        try:
            guesses = by_meaning(list(asked.values()), self._view)
        except ModelError as error:
            self._reading.notices.append(f"Relations were matched only by their words. {error}")
            return {}
        near = {
            at: guess
            for at, guess in zip(asked, guesses, strict=True)
            if guess and self._can_hold(asked[at], guess.match)
        }
        found = {at: match for at, (match, is_sure) in near.items() if is_sure}
        chosen: defaultdict[str, list[Match | None]] = defaultdict(list)
        for at, statement in asked.items():
            chosen[statement.template].append(found.get(at))
        # One wording is one relation, unless its sentences match several.
        for at, statement in asked.items():
            votes = chosen[statement.template]
            if len(picks := set(votes) - {None}) == 1:
                pick = picks.pop()
                if pick and 2 * votes.count(pick) >= len(votes) and self._can_hold(statement, pick):
                    found[at] = pick
                else:
                    found.pop(at, None)
        for at in sorted({*near, *found}):
            ours, theirs = asked[at].label, (found.get(at) or near[at].match).relation.label
            self._reading.notices.append(
                f"{ours!r} was taken to mean the relation {theirs!r}."
                if at in found
                else f"{ours!r} was not taken to mean {theirs!r}; if it does, use that name."
            )
        return found

    def _can_hold(self, said: Statement, match: Match) -> bool:
        """A date does not go among names, nor a name among dates or numbers."""
        relation = match.relation
        if said.form is Form.NOUN and self._wordings.has(said.label):
            return True
        if relation.id not in self._holds:
            ((facts, _),) = samples(self._view, [relation], VALUES_SAMPLED)
            self._holds[relation.id] = holds([f.object.label for f in facts], relation.label)
        value = (said.subject if match.is_turned else said.value).text
        if self._holds[relation.id] is Holds.NAMES:
            is_placed = said.label.endswith((" in", " at", " on"))
            return not (is_placed and _is_date(said))
        return self._holds[relation.id] is Holds.UNKNOWN or bool(re.search(rf"\d|{TIME}", value))

    def _keep(self, at: int, said: Statement, relation: Relation | Coined, is_turned: bool) -> None:
        subject, value = (said.value, said.subject) if is_turned else (said.subject, said.value)

        def spelled(name: Phrase | None, is_value: bool) -> str:
            if name is None:
                return ""
            ends = [(r, True) for r in self._view.relations_named(name.kind)] if name.kind else []
            ends += [(relation, is_value)] if isinstance(relation, Relation) else []
            return self._names.spelling(name, ends)

        self._reading.triples[at] = Triple(
            spelled(subject, False),
            relation,
            spelled(value, True),
            said.op,
            spelled(said.old, True),
            self._notes[at],
        )


def _fits_several(said: Statement, relations: list[Relation]) -> str:
    labels = " and ".join(repr(relation.label) for relation in relations[:3])
    return f"{said.label!r} fits the relations {labels}; use the words of one"


def _halves(name: Phrase) -> list[str]:
    pair = None if name.is_whole or re.match(r"\W?\d", name.text) else _PAIR.fullmatch(name.text)
    return list(filter(None, pair.groups())) if pair else []


def _is_date(said: Statement) -> bool:
    found = magnitude(said.value.text)
    return bool(re.fullmatch(TIME, said.value.text) or (found and found.holds is Holds.DATES))
