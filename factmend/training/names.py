"""Names for training examples, varied so that a name is known by its place and not by heart."""

import calendar
import random
import re
from collections.abc import Sequence

from factmend.training.domain import Kind
from factmend.training.examples import Phrase, Piece

_TITLES = (
    *("The @", "@ of the @", "The @ and the @", "A @ for @", "My @", "@ @", "The @'s @", "No @"),
    *("The Last @", "Who Is the @", "When the @ Came", "@ in the @", "@, @ and @", "@ of $"),
    *("$, 2nd @ of $", "$ II of $", "$ @", "% $ @", "$ (% @)", "$ (@)", "$ (@)", "$, $", "@: $"),
    *("$, $ @, $", "$ (@ and @ @)", "$ (% @)", "@ after @", "@ $", "$ & $", "$ - $"),
)


class Names:
    """`known` are names of any kind, and `words` common words to make titles of."""

    def __init__(self, known: Sequence[str], words: Sequence[str], rng: random.Random) -> None:
        self._known = known
        self._words = words
        self._rng = rng

    def instead_of(self, name: str, kind: Kind | None) -> str:
        return self._any(kind) if self._rng.random() < 0.75 and kind else name

    def mention(self, kind: Kind, path: int) -> Phrase:
        """A name, perhaps in quotes or beside the noun for its kind."""
        name: Phrase = (Piece(self._any(kind), path),)
        noun, chance = self._rng.choice(kind.nouns), self._rng.random()
        if self._rng.random() < 0.15:
            noun = noun.title()
        if chance > 0.985:
            # What tells it from a namesake is no step.
            hint = self._rng.choice(
                (f", the {noun},", f" (the {noun})", f" from {self._any(kind)}")
            )
            return (*name, Piece(hint))
        if self._rng.random() < 0.07:
            opening, closing = self._rng.choice(('""', '""', "“”", "''"))
            name = (Piece(opening), *name, Piece(closing))
        if chance < 0.06:
            return (Piece(f"the {noun} "), *name)
        if chance < 0.1:
            return (Piece(f"{noun} "), *name)
        if chance < 0.17 and not kind.is_person:
            return (Piece("the "), *name, Piece(f" {noun}"))
        return (Piece("the "), *name) if chance < 0.25 and not kind.is_person else name

    def literal(self, kind: str) -> str:
        pick = self._rng.randint
        year, month, day = pick(1890, 2030), pick(1, 12), pick(1, 28)
        spelled = calendar.month_name[month]
        dates = (
            year,
            f"{year}-{month:02}-{day:02}",
            f"{day} {spelled} {year}",
            f"{spelled} {year}",
        )
        numbers = (pick(0, 20), pick(0, 5000), pick(0, 9999) / 100)
        return str(self._rng.choice({"date": dates, "number": numbers}.get(kind, self._words)))

    def _any(self, kind: Kind) -> str:
        chance = self._rng.random()
        if chance < 0.55 and kind.names:
            return self._rng.choice(kind.names)
        if chance < 0.85:
            return self._rng.choice(self._known)
        return re.sub("[@$%]", lambda hole: self._part(hole[0]), self._rng.choice(_TITLES))

    def _part(self, hole: str) -> str:
        if hole == "%":
            return str(self._rng.randint(1900, 2030))
        return (
            self._rng.choice(self._words).title() if hole == "@" else self._rng.choice(self._known)
        )
