"""Which language tags a reader prefers."""

import re
from functools import lru_cache

from factmend.errors import FactmendError

_TAG = re.compile(r"[a-z]{2,3}(-[a-z0-9]{1,8})*")
# Wikidata tags a name that is the same in many languages as "mul".
_NEUTRAL = ("", "mul")


class Languages:
    """The chosen language, its variants, no language, English, and then any other."""

    def __init__(self, chosen: str | None = None) -> None:
        tags = [_plain(tag) for tag in str(chosen or "en").split(",")]
        if not all(map(_TAG.fullmatch, tags)):
            raise FactmendError(
                f"{chosen!r} is not a language tag; give one such as 'en', 'de' or 'pt-BR'."
            )
        self._order = [*_widened(tags), *_NEUTRAL]
        self._wanted = len(self._order)
        self._order += _widened(["en"])
        self.rank = lru_cache(maxsize=1024)(self._rank)

    def is_wanted(self, rank: int) -> bool:
        """Whether a rank is of the chosen language or of none, and so no mere fall-back."""
        return rank < self._wanted

    def _rank(self, language: str) -> int:
        """The lower, the better."""
        tag = _plain(language)
        forms = (tag, tag.partition("-")[0] + "-*")
        return next((at for at, form in enumerate(self._order) if form in forms), len(self._order))


def _plain(tag: str) -> str:
    return tag.strip().lower().replace("_", "-")


def _widened(tags: list[str]) -> list[str]:
    """`pt-br` is followed by `pt`, and then by any other Portuguese."""
    return [
        form for tag in tags for main in tag.split("-")[:1] for form in (tag, main, main + "-*")
    ]
