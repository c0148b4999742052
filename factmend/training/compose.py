"""Questions of any length and form, composed from a domain's phrases."""

import random
import re
from collections import defaultdict
from collections.abc import Sequence

from factmend.engine.encoder.network import Form
from factmend.training.domain import LITERALS, Domain, Kind, Move, Question, ends
from factmend.training.examples import Example, Phrase, Piece, fill, parts
from factmend.training.names import Names

_FORMS = {"": Form.PATH, "count": Form.COUNT, "same": Form.SAME, "other": Form.OTHER}
_FORMS |= {"start": Form.START, "holder": Form.HOLDER, "test": Form.TEST}

_LENGTHS = (0.25, 0.38, 0.22, 0.09, 0.04, 0.02)
_BARE_NOUN = re.compile(r"the \[([\w -]+)\] of \{\}|\{\}'s \[([\w -]+)\]")
_HOW_MANY = re.compile(r"\b(how many|number of)\b", re.IGNORECASE)

# `@` is who or what, `#` the noun of a kind, `%` a step's noun and `&` a predicate.
_ASK_FOR = (
    *("@ is {}?", "@ is {}?", "@ was {}?", "@'s {}?", "What is the name of {}?", "Name {}."),
    *("Tell me {}", "{}?", "{}", "{} is", "{} is", "Give me {}", "Find {}", "List {}", "Show {}"),
    *("I need {}.", "Which # is {}?", "Do you know @ {} is?", "{} is what?", "Look up {}"),
)
_COUNT = ("Count {}.", "What is the number of {}?", "How many are {}?")
_IS = (
    "Is {value} {}?",
    "Is {value} {}?",
    "Was {value} {}?",
    "Is {value} one of {}?",
    "Is {} {value}?",
)
_SAME = ("Is {} the same as {value}?", "Is {} also {value}?", "Are {} and {value} the same #?")
_SHARE = (
    *("Do {} and {value} have the same [%]?", "Do {} and {value} share the same [%]?"),
    *("Does {} have the same [%] as {value}?", "Are {} and {value} of the same [%]?"),
    *("Do both {} and {value} have the same [%]?", "Is the [%] the same for {} and {value}?"),
    *("Did {} and {value} share a [%]?", "Are both {} and {value} from the same [%]?"),
    *("Are {} and {value} in the same [%]?", "Were {} and {value} both at the same [%]?"),
)
_SHARE_OF = (
    "the [%] of {} and {value}",
    "the [%] of both {} and {value}",
    "{}'s and {value}'s [%]",
)
_PLACE = re.compile(r"\b(\w*place|location|site|address|\w*town)\b")
_PICK = (
    *("@ &, {} or {value}?", "@ &, {} or {value}?", "Which # &, {} or {value}?"),
    *("Which one &: {} or {value}?", "Between {} and {value}, @ &?", "Of {} and {value}, which &?"),
    *("@ & out of {} and {value}?", "{} or {value}: which &?", "@ & between {} and {value}?"),
    *("Which &, {} or {value}?", "Which of {} and {value} &?"),
)
_PICK_START = (
    *("Which #'s [%] &, {} or {value}?", "Which # has the [%] that &, {} or {value}?"),
    *("Which # has a [%] who &, {} or {value}?", "Whose [%] &, {}'s or {value}'s?"),
    *("Between {} and {value}, which one's [%] &?", "Which # whose [%] &, {} or {value}?"),
    *("Which # has the [%] who &, {} or {value}?", "Which # has the [%] &, {} or {value}?"),
)


class Composer:
    def __init__(self, domain: Domain, names: Names, rng: random.Random) -> None:
        self.domain = domain
        self._names = names
        self._rng = rng
        self._into: defaultdict[str, list[Move]] = defaultdict(list)
        self._moves: list[Move] = []
        for relation in domain.relations.values():
            for move in ((relation, False), (relation, True)):
                if _lines(move, "it"):
                    # Backward steps are rare inside a question, and most often say only a kind.
                    inner, last = ((2, 1), (2, 2), (8, 5), (1, 2))[
                        2 * (not relation.is_vague) + move[1]
                    ]
                    self._into[ends(move)[1]] += [move] * inner
                    self._moves += [move] * last
        self._ordered = [m for m in self._moves if not m[1] and {"less", "more"} & {*m[0].lines}]

    def composed(self, longest: int = len(_LENGTHS)) -> Example:
        makers = (self._path_question, self._count, self._is, self._same, self._comparison)
        while True:
            (length,) = self._rng.choices(range(1, longest + 1), _LENGTHS[:longest])
            (make,) = self._rng.choices(makers, (0.66, 0.09, 0.07, 0.06, 0.12))
            if example := make(length):
                return example

    def written(self, question: Question) -> Example:
        """A whole question with other names, one of which may grow into a phrase."""
        order, _, what = question.form.rpartition(" ")
        paths, before = question.paths, self._longer_start(question)
        same_words = len({path for path in paths if path}) == 1
        marked = [at for at, path in enumerate(paths) if path and same_words]
        pieces: list[Piece] = []
        path = 0
        for part in parts(question.text):
            if part.name and paths and before:
                pieces += self._phrase(before, 0)
            elif part.name and paths:
                kind = self.domain.kinds.get(ends(paths[path][0])[0]) if paths[path] else None
                pieces.append(Piece(self._names.instead_of(part.name, kind), path))
                path += 1
            else:
                places = [int(digit) - 1 + len(before) for digit in part.digits]
                steps = tuple((at, place) for at in marked for place in places)
                pieces.append(
                    Piece(part.marked or part.name or part.hole or part.plain, None, steps)
                )
        paths = ((*before, *paths[0]),) if before else paths
        return _example(tuple(pieces), _FORMS[what], paths, order == "less")

    def _longer_start(self, question: Question) -> tuple[Move, ...]:
        if len(question.paths) != 1 or len(question.paths[0]) > 3 or self._rng.random() > 0.3:
            return ()
        kind = ends(question.paths[0][0])[0]
        # Only where the name stands alone, as in "for X?": not in "the X team" or "order X".
        stands_alone = re.search(
            r"\b(of|for|to|at|by|in|is|was|does|did)\]?\d* <[^>]*>( \[|\?|$)", question.text
        )
        if not stands_alone or "[" not in question.text or not self._into[kind]:
            return ()
        return (self._rng.choice(self._into[kind]),)

    def _path_question(self, length: int) -> Example | None:
        path = self._path(length)
        last = path[-1]
        asks = _lines(last, "ask") + _lines(last, "say")
        if asks and self._rng.random() < 0.68:
            pieces = self._around(asks, path)
        else:
            pieces = self._phrase(path, 0)
            frames: Sequence[str] = _ASK_FOR
            said = [piece.text for piece in pieces if (0, len(path) - 1) in piece.steps]
            if ends(last)[1] == "date" and self._rng.random() < 0.4:
                frames = ("When is {}?", "When was {}?")
            elif _PLACE.search(" ".join(said)) and self._rng.random() < 0.6:
                frames = ("Where is {}?", "Where was {}?")
            pieces = fill(self._frame(frames, ends(last)[1]), (), pieces)
        return _example(pieces, Form.PATH, (path,))

    def _count(self, length: int) -> Example | None:
        for _ in range(8):
            path = self._path(min(length, 3))
            if counts := _lines(path[-1], "count"):
                if path[-1][1] and self._rng.random() < 0.12:
                    pieces = fill(self._rng.choice(_COUNT), (), self._phrase(path, 0))
                else:
                    pieces = self._around(counts, path)
                return _example(pieces, Form.COUNT, (path,))
        return None

    def _is(self, length: int) -> Example:
        path = self._path(min(length, 3))
        value = self._name(ends(path[-1])[1], 1)
        if (tests := _lines(path[-1], "test")) and self._rng.random() < 0.65:
            pieces = self._around(tests, path, value)
        else:
            pieces = fill(self._rng.choice(_IS), (), self._phrase(path, 0), value)
        return _example(pieces, Form.SAME, (path, ()))

    def _same(self, length: int) -> Example | None:
        path = self._path(1 + (length > 2))
        kind = ends(path[-1])[1]
        if self._rng.random() < 0.7:
            if not (noun := self._noun(path[-1])):
                return None
            frame = self._frame(_SHARE, kind).replace("%", noun)
            steps = ((0, len(path) - 1), (1, len(path) - 1))
            pieces = fill(frame, steps, *self._pair(path))
            before, both, after = frame.replace("both {}", "{}").partition("{} and {value}")
            if (
                both
                and len(path) == 2
                and (owner := self._noun(path[0]))
                and self._rng.random() < 0.5
            ):
                shared = self._rng.choice(_SHARE_OF).replace("%", f"{owner}s")
                pieces = fill(shared, ((0, 0), (1, 0)), *self._pair(path[:1]))
                pieces = fill(before, steps) + pieces + fill(after, steps)
            return _example(pieces, Form.SAME, (path, path))
        other = self._path(1, self._rng.choice(self._into[kind]))
        second = self._phrase(other, 1)
        if (tests := _lines(path[-1], "test")) and self._rng.random() < 0.5:
            pieces = self._around(tests, path, second)
        else:
            pieces = fill(self._frame(_SAME, kind), (), self._phrase(path, 0), second)
        return _example(pieces, Form.SAME, (path, other))

    def _comparison(self, length: int) -> Example | None:
        if not self._ordered:
            return None
        path = self._path((1, 2, 2, 1, 3, 2)[length - 1], self._rng.choice(self._ordered))
        lines = path[-1][0].lines
        order = self._rng.choice([order for order in ("less", "more") if order in lines])
        steps = ((0, len(path) - 1), (1, len(path) - 1))
        said = self._rng.choice(lines[order])
        predicate = fill(said, steps)
        chance = self._rng.random()
        if chance < 0.25 and (tests := lines.get(f"{order} test")):
            form, pieces = Form.TEST, fill(self._rng.choice(tests), steps, *self._pair(path))
        elif chance < 0.7 and len(path) == 2 and (noun := self._noun(path[0])):
            frame = self._frame(_PICK_START, ends(path[0])[0]).replace("%", noun)
            before, after = frame.split("&")
            names = self._pair(path[:1])
            first = ((0, 0), (1, 0))
            form, pieces = Form.START, fill(before, first, *names) + predicate
            pieces += fill(after, first, *names)
        else:
            before, after = self._frame(_PICK, path[-1][0].subject).split("&")
            pair = self._pair(path)
            form = Form.HOLDER if len(path) > 1 else Form.START
            pieces = fill(before, (), *pair) + predicate + fill(after, (), *pair)
            verb, _, rest = said.partition(" ")
            if verb in ("is", "was") and self._rng.random() < 0.15:
                pieces = fill(f"{verb} {{}} or {{value}} {rest}?", steps, *pair)
        return _example(pieces, form, (path, path), order == "less")

    def _path(self, length: int, last: Move | None = None) -> tuple[Move, ...]:
        """Built from the end, so that every kind of last step is as likely."""
        path = [last or self._rng.choice(self._moves)]
        while len(path) < length and (into := self._into[ends(path[0])[0]]):
            move = self._rng.choice(into)
            if move == (path[0][0], not path[0][1]) and self._rng.random() < 0.7:
                move = self._rng.choice(into)
            path.insert(0, move)
        return tuple(path)

    def _pair(self, path: tuple[Move, ...]) -> tuple[Phrase, Phrase]:
        """Two phrases for what the last step starts from."""
        if len(path) > 1:
            return self._phrase(path[:-1], 0), self._phrase(path[:-1], 1)
        return self._name(ends(path[0])[0], 0), self._name(ends(path[0])[0], 1)

    def _phrase(self, path: tuple[Move, ...], number: int) -> Phrase:
        return self._around(_lines(path[-1], "it"), path, (), number)

    def _around(
        self, templates: Sequence[str], path: tuple[Move, ...], value: Phrase = (), number: int = 0
    ) -> Phrase:
        """One of the last step's templates, around a phrase for the steps before it."""
        template = self._rng.choice(templates)
        inner = self._name(ends(path[0])[0], number)
        for _ in range(4 if len(path) > 1 else 0):
            inner = self._phrase(path[:-1], number)
            # In "the maker of X's price" the price would be X's.
            if "{}'" not in template or inner[0].name is not None:
                break
            template = self._rng.choice([t for t in templates if "{}'" not in t] or templates)
            if "{}'" not in template:
                break
        return fill(template, ((number, len(path) - 1),), inner, value)

    def _name(self, kind: str, number: int) -> Phrase:
        if kind in LITERALS:
            return (Piece(self._names.literal(kind), number),)
        return self._names.mention(self.domain.kinds[kind], number)

    def _noun(self, move: Move) -> str:
        found = [m[1] or m[2] for it in _lines(move, "it") if (m := _BARE_NOUN.fullmatch(it))]
        return self._rng.choice(found) if found else ""

    def _frame(self, frames: Sequence[str], kind_name: str) -> str:
        kind = self.domain.kinds.get(kind_name) or Kind((kind_name,), ())
        frame = self._rng.choice(frames).replace("#", self._rng.choice(kind.nouns))
        asking = "who" if kind.is_person else "which" if "&" in frame else "what"
        return re.sub("^@", asking.capitalize(), frame).replace("@", asking)


def _lines(move: Move, way: str) -> list[str]:
    return move[0].lines.get(f"back {way}" if move[1] else way, [])


def _example(
    pieces: Phrase, form: Form, paths: tuple[tuple[Move, ...], ...], lower_wins: bool = False
) -> Example:
    example = Example(pieces, form, paths, lower_wins)
    # Whether "how many" is stored or must be counted is for the graph to say, not for the words.
    if form is Form.PATH and ends(paths[0][-1])[1] == "number" and _HOW_MANY.search(example.text):
        return Example(pieces, Form.COUNT, paths)
    return example
