"""From the relations that each step may mean to one path through the graph's schema.

The words settle between relations that the same kind of thing can have, such as mother and father,
so a missing fact stays missing. The schema settles between those of different kinds: "who runs X"
is a mayor if X is a town, and a manager if X is a shop.

How many hops some words stand for depends on the graph too. So each telling word is also matched
alone, and a path is weighed by how well its hops account for every one of them.
"""

from collections.abc import Mapping
from typing import NamedTuple

from factmend.engine.encoder.evidence import Word
from factmend.engine.encoder.kinds import Kind
from factmend.engine.encoder.options import ABSENT, Option
from factmend.engine.encoder.routes import Known, Routes
from factmend.engine.encoder.step_reader import ReadPath
from factmend.engine.plan import MAX_STEPS

BEAM = 10
# Of the best path's weight.
LEAST_WEIGHT = 5e-3

# These were set on the development questions. The weight of a word that no hop accounts for, and
# the power to which a word's weight is raised:
UNEXPLAINED = 0.1
WORDS_COUNT = 0.7
# A path with too few hops for a word that is said again, which the network is apt to miscount.
TOO_FEW = 1e-3
# A hop that one word says but no step does: its weight, and the least chance that the word says it.
# It weighs less where the grammar does not tell the word's place, and where it tells another.
# A word that says a later step with the chance SURELY gets none.
EXTRA = 0.1
LEAST_EXTRA = 0.15
SURELY = 0.6
UNPLACED = 0.5
MISPLACED = 0.15
# A step may be dropped only if the network itself gives a shorter path these odds. They count
# for more if the step only says the hop before it again.
LEAST_SHORTER = 0.05
SAID_AGAIN = 40
# Going straight back along the hop before, and repeating it with no second word for that.
RETURN = 0.15
REPEAT = 0.4
# Hops are implied only on the way to one that a step says with this chance.
LEAST_BRIDGED = 0.1
# With one step, no other hop bears out a doubtful relation, so its absence weighs more.
ABSENT_ALONE = 2


class Hop(NamedTuple):
    """`step` is the place of the step that says it, if one does."""

    role: int
    step: int | None
    implied: bool = False


class Choice(NamedTuple):
    hops: tuple[Hop, ...]
    chance: float


class _Partial(NamedTuple):
    """`explained` is how well each word is accounted for so far."""

    weight: float
    hops: tuple[Hop, ...]
    explained: tuple[float, ...]


def choose(
    routes: Routes,
    start: Known,
    path: ReadPath,
    options: list[list[Option]],
    words: list[Word],
    kind: Kind,
    as_one: Mapping[int, int],
) -> Choice:
    """The likeliest path. `options` are those of every row of the probe.

    Relations that `as_one` gives one number are told apart later, so they are no rivals here.
    """
    length = len(path.steps)
    steps = options[path.row : path.row + length]
    search = _Search(routes, start, path, steps, words)
    beam = [_Partial(1.0, (), (UNEXPLAINED,) * len(words))]
    for step, possible in enumerate(steps):
        if length == 1:
            possible = [Option(ABSENT, possible[0].chance * ABSENT_ALONE), *possible[1:]]
        dropped = [
            partial._replace(weight=partial.weight * odds / length)
            for partial in beam
            if (odds := _odds_of_dropping(path, partial.hops, possible, step)) >= LEAST_SHORTER
        ]
        beam = search.best(
            search.after(search.with_extras(beam, step), possible, step) + dropped, step + 1
        )
    alike: dict[tuple[int, ...], Choice] = {}
    beam = [
        ended
        for partial in search.with_extras(beam, length)
        for ended in _ending_in(kind, search.counted(partial))
    ]
    total = sum(partial.weight for partial in beam)
    for weight, hops, _ in beam:
        roles = tuple(2 * as_one.get(hop.role // 2, hop.role // 2) + hop.role % 2 for hop in hops)
        first = alike.get(roles, Choice(hops, 0.0))
        alike[roles] = Choice(first.hops, first.chance + weight / total)
    return max(alike.values(), key=lambda choice: choice.chance)


def _ending_in(kind: Kind, path: _Partial) -> list[_Partial]:
    """A path to another kind of thing than is asked for stops a hop sooner, or goes on to that.

    If it can do neither it keeps its weight, so that no neighbouring relation gains by it.
    """
    if not path.hops or path.hops[-1].role not in kind.others:
        return [path]
    *before, last = path.hops
    if before and before[-1].role in kind.roles and (last.step is None or before[-1].implied):
        said = last.step if before[-1].implied else before[-1].step
        return [path._replace(hops=(*before[:-1], Hop(before[-1].role, said)))]
    ways = kind.others[last.role]
    longer = [(*path.hops, *(Hop(role, None) for role in way)) for way in ways]
    return [
        path._replace(weight=path.weight / len(longer), hops=hops)
        for hops in longer
        if len(hops) <= MAX_STEPS
    ] or [path]


def _odds_of_dropping(
    path: ReadPath, hops: tuple[Hop, ...], options: list[Option], step: int
) -> float:
    """One step may go, and the more readily if it only says the hop before it again."""
    if len(path.steps) < 2 or sum(hop.step is not None for hop in hops) < step:
        return 0.0
    again = dict(options[1:]).get(hops[-1].role, 0.0) if hops else 0.0
    return path.shorter * (1 + SAID_AGAIN * again)


class _Search:
    def __init__(
        self,
        routes: Routes,
        start: Known,
        path: ReadPath,
        steps: list[list[Option]],
        words: list[Word],
    ) -> None:
        self._likeliest = tuple(options[1].role if options[1:] else ABSENT for options in steps)
        self._routes = routes
        self._start = start
        self._words = words
        self._may_drop = path.shorter >= LEAST_SHORTER
        self._extra = EXTRA + path.longer
        self._powers = [WORDS_COUNT * word.said**0.5 for word in words]
        self._says: dict[int, list[tuple[int, float]]] = {}
        for at, word in enumerate(words):
            for role, chance in word.roles.items():
                if chance > UNEXPLAINED / 8:
                    self._says.setdefault(role, []).append((at, UNEXPLAINED + chance))
        nothing = (UNEXPLAINED,) * len(words)
        self._most = {role: self._explain((role,), nothing)[0] for role in self._says}

    def best(self, paths: list[_Partial], place: int) -> list[_Partial]:
        """Each is judged with the words that the steps from `place` on are likely to explain.

        Otherwise a path that only takes some hop too early would crowd out the right one.
        """
        to_come = self._likeliest[place:]
        gains = {e: self._explain(to_come, e)[0] for e in {path.explained for path in paths}}
        ranked = sorted(((p.weight * gains[p.explained], p) for p in paths), key=lambda p: -p[0])
        return [path for promise, path in ranked[:BEAM] if promise >= LEAST_WEIGHT * ranked[0][0]]

    def with_extras(self, beam: list[_Partial], place: int) -> list[_Partial]:
        extras: dict[int, float] = {}
        # A word that a step to come will surely explain needs no hop of its own.
        to_come = set() if self._may_drop else set(self._likeliest[place:])
        for word in self._words:
            if not word.repeats and any(word.roles.get(role, 0) > SURELY for role in to_come):
                continue
            weight = self._extra * {place: 1, None: UNPLACED}.get(word.place, MISPLACED)
            for role, chance in word.roles.items():
                if chance >= LEAST_EXTRA:
                    extras[role] = max(weight, extras.get(role, 0))
        longer = self.after(beam, [Option(*extra) for extra in extras.items()], None)
        is_end = place == len(self._likeliest)
        return self.best(beam + longer, place) if longer and not is_end else beam + longer

    def after(
        self, beam: list[_Partial], options: list[Option], step: int | None
    ) -> list[_Partial]:
        """Each path with each option as its next hop."""
        longer = []
        for weight, hops, explained in beam:
            least = LEAST_WEIGHT * weight if step is None else 0.0
            last = hops[-1].role if hops else ABSENT
            known = self._start if not hops else frozenset(() if last == ABSENT else (last ^ 1,))
            for role, chance in options:
                most = weight * chance * self._most.get(role, 1)
                if most < least or (step is None and not self._is_wanted(role, hops, explained)):
                    continue
                for implied, fit in self._routes.to(known, role, not hops):
                    is_too_unsure = step is not None and chance < LEAST_BRIDGED
                    if is_too_unsure if implied else most * fit < least:
                        continue
                    gain, now = self._explain((*implied, role), explained)
                    fit *= 1 if implied else self._after_its_like(last, role)
                    more = (*hops, *(Hop(r, None, True) for r in implied), Hop(role, step))
                    if step is not None or len(more) <= MAX_STEPS:
                        longer.append(_Partial(weight * chance * fit * gain, more, now))
                        least = max(least, LEAST_WEIGHT * longer[-1].weight)
        return longer

    def _after_its_like(self, last: int, role: int) -> float:
        if (
            role == last != ABSENT
            and sum(chance > 0.8 for _, chance in self._says.get(role, ())) < 2
        ):
            return REPEAT
        return RETURN if role == last ^ 1 else 1

    def _is_wanted(self, role: int, hops: tuple[Hop, ...], explained: tuple[float, ...]) -> bool:
        return any(
            chance > 1.5 * explained[word] or self._lacks(self._words[word], hops)
            for word, chance in self._says[role]
        )

    def counted(self, partial: _Partial) -> _Partial:
        lacking = sum(self._lacks(word, partial.hops) for word in self._words)
        return partial._replace(weight=partial.weight * TOO_FEW**lacking)

    def _lacks(self, word: Word, hops: tuple[Hop, ...]) -> bool:
        """Whether it is said more often than a path takes any one hop."""
        roles = [hop.role for hop in hops] if word.repeats else ()
        return word.repeats > 0 and all(roles.count(role) <= word.repeats for role in roles)

    def _explain(
        self, roles: tuple[int, ...], explained: tuple[float, ...]
    ) -> tuple[float, tuple[float, ...]]:
        gain = 1.0
        for role in roles:
            for word, chance in self._says.get(role, ()):
                if chance > explained[word]:
                    gain *= (chance / explained[word]) ** self._powers[word]
                    explained = (*explained[:word], chance, *explained[word + 1 :])
        return gain, explained
