"""What a question's words say one at a time, apart from how the network grouped them into steps."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from factmend.engine.encoder.direction import runs_backward, turned
from factmend.engine.encoder.options import Option
from factmend.engine.encoder.reader import Reading
from factmend.engine.encoder.step_reader import Asked, ReadPath
from factmend.engine.start import Span
from factmend.graph.records import Relation
from factmend.retrieval.relations import names_of, own_names
from factmend.retrieval.words import stem, stems_in_order

# These were set on the development questions. Where words spell a relation's name: the chance that
# they mean it, at least that they say some step, and how much more they count than other words.
SPELLED = 0.85
SAID_IF_SPELLED = 0.6
SPELLED_COUNTS = 5
# The chance for another relation whose template has that word, as "Where was {} made?" has "maker".
WORDED = 0.6
# More again where it is what is asked for, as in "which city".
ASKED_FOR_COUNTS = 2

_ASKS_FOR = re.compile(r"^(\w+ )?(which|what) $", re.IGNORECASE)
_LINK = re.compile("['’]s | of (the )?")
_OWNED = ("'s", "’s", "s'", "s’")


class Word(NamedTuple):
    """`said` weighs how surely it says some hop, and `roles` has the chances of which.

    By the grammar, `place` steps come before that hop. It is None where the grammar does not tell.
    `repeats` counts the times that it has just been said, as in "the boss of the boss of".
    """

    said: float
    roles: dict[int, float]
    place: int | None
    repeats: int


class Spelled(NamedTuple):
    """`length` words spell a name of the relations `named`. The grammar tells the roles `ways`."""

    length: int
    named: set[int]
    ways: list[int]


class Spellings:
    """Finds the names of relations in a question, whatever their endings."""

    def __init__(self, relations: Sequence[Relation]) -> None:
        self._relations = relations
        self._roles: dict[tuple[str, ...], set[int]] = {}
        # The relations whose templates use each word.
        self.worded: dict[str, set[int]] = {}
        self.names = own_names(relations)
        for at, relation in enumerate(relations):
            for used in stems_in_order(f"{relation.question} {relation.statement}"):
                self.worded.setdefault(used, set()).add(2 * at)
            for name in names_of(relation, self.names):
                if stems := stems_in_order(name):
                    self._roles.setdefault(stems, set()).add(2 * at)
        self._lengths = sorted(set(map(len, self._roles)), reverse=True)

    def find(self, asked: Asked) -> dict[int, Spelled]:
        """By the first token of each word that helps to spell a name."""
        reading, name, other = asked
        names = [reading.tokens_of(span) for span in (name, other) if span]
        firsts = [a for a, _ in reading.words if not any(lo <= a <= hi for lo, hi in names)]
        ends = dict(reading.words)
        stems = [stem(reading.span(a, ends[a] - 1).text.lower()) for a in firsts]
        found: dict[int, Spelled] = {}
        for length in self._lengths:
            for at in range(len(stems) - length + 1):
                roles = self._roles.get(tuple(stems[at : at + length]))
                if not roles or not found.keys().isdisjoint(run := firsts[at : at + length]):
                    continue
                said = reading.span(run[0], ends[run[-1]] - 1)
                # "How long" asks for a measure, and names no relation.
                if length > 1 or not reading.question[: said.start].lower().endswith("how "):
                    ways = [] if other else self._ways(reading.question, name, said, roles)
                    found.update(dict.fromkeys(run, Spelled(length, roles, ways)))
        return found

    def _ways(self, question: str, name: Span, said: Span, roles: set[int]) -> list[int]:
        told = {r: runs_backward(question, name, said, self._relations[r // 2]) for r in roles}
        return [role + backward for role, backward in told.items() if backward is not None]


def turn_steps(path: ReadPath, options: list[list[Option]], spelled: dict[int, Spelled]) -> None:
    """Let each step run the way that the grammar of its own words tells."""
    for row, tokens in enumerate(path.steps, path.row):
        ways = {way for token in tokens if token in spelled for way in spelled[token].ways}
        for way in (way for way in ways if way ^ 1 not in ways):
            absent, *others = options[row]
            ranked = sorted(turned(dict(others), way).items(), key=lambda option: -option[1])
            options[row] = [absent, *map(Option._make, ranked)]


def evidence(
    asked: Asked,
    path: ReadPath,
    options: list[list[Option]],
    spellings: Spellings,
    spelled: dict[int, Spelled],
    barred: set[tuple[int, int]],
) -> list[Word]:
    """`options` are those of every row of the probe. `barred` pairs tokens with roles."""
    reading, name, other = asked
    own = reading.tokens_of(name)
    spelled = dict(spelled)
    rows = dict(zip(path.words, range(path.row + len(path.steps), len(options)), strict=False))
    found, repeats = [], _repeats(reading)
    # A noun that only stands beside the name says what it is, as in "the team Payments".
    for first, end in reading.words:
        if first not in rows and (end == own[0] or first == own[1] + 1):
            spelled.pop(first, None)
    # Beside another name, a word that this path does not claim may be that one's.
    for first in rows if other or not path.steps else sorted({*rows, *spelled}):
        said = path.words.get(first, 0.0)
        roles = dict(options[rows[first]][1:]) if first in rows else {}
        if first in spelled:
            length, named, ways = spelled[first]
            said, roles = (
                max(said, SAID_IF_SPELLED) * SPELLED_COUNTS / length,
                _with_spelled(roles, named),
            )
            for way in ways:
                roles = turned(roles, way)
            if length == 1:
                word = reading.span(first, dict(reading.words)[first] - 1).text.lower()
                for role in spellings.worded.get(stem(word), set()) - named:
                    roles[role] = max(roles.get(role, 0), WORDED)
            if not other and _ASKS_FOR.search(
                reading.question, 0, reading.tokens.offsets[first][0]
            ):
                said *= ASKED_FOR_COUNTS
        roles = {role: chance for role, chance in roles.items() if (first, role) not in barred}
        found.append(Word(said, roles, _place(reading, own, path, first), repeats[first]))
    return found


def _with_spelled(roles: dict[int, float], named: set[int]) -> dict[int, float]:
    """The network still says which way it runs. Where it has no view, that is mostly forwards."""
    blended = {role: chance * (1 - SPELLED) for role, chance in roles.items()}
    for role in named:
        forward, backward = roles.get(role, 0) + 9e-4, roles.get(role + 1, 0) + 1e-4
        for way, chance in ((role, forward), (role + 1, backward)):
            blended[way] = blended.get(way, 0) + SPELLED * chance / (forward + backward)
    return blended


def _repeats(reading: Reading) -> dict[int, int]:
    repeats: dict[int, int] = {}
    before, count = None, 0
    for first, end in reading.words:
        word = reading.span(first, end - 1)
        is_again = before and before.text == word.text
        count = (
            count + 1
            if is_again and before and _LINK.fullmatch(reading.question, before.end, word.start)
            else 0
        )
        repeats[first], before = count, word
    return repeats


def _place(reading: Reading, name: tuple[int, int], path: ReadPath, word: int) -> int | None:
    """ "X's a's b" goes from left to right, and then "d of c of" leftwards."""

    def depth(token: int) -> float | None:
        if token < name[0]:
            return name[0] - token
        is_owned = reading.question[: reading.tokens.offsets[token][0]].rstrip().endswith(_OWNED)
        return token - len(reading.tokens.ids) if is_owned else None

    if (own := depth(word)) is None:
        return None
    inner = [
        step
        for step, tokens in enumerate(path.steps, 1)
        if any((other := depth(token)) is not None and other < own for token in tokens)
    ]
    return max(inner, default=0)
