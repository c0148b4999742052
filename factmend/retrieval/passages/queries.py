"""What a search of passages takes and gives."""

from typing import NamedTuple

from factmend.graph.passages import Passage
from factmend.graph.view import View


class Query(NamedTuple):
    """It is put to the view's passages and those `held` by the caller, but not to the `hidden`.

    With `about`, only passages that name the thing with those names are wanted.
    """

    view: View
    text: str
    held: tuple[Passage, ...] = ()
    about: tuple[str, ...] = ()
    hidden: frozenset[Passage] = frozenset()


class Hit(NamedTuple):
    """`score` is the reranker's logit. `after` is the passage that led to it, if one did."""

    passage: Passage
    score: float
    after: Passage | None = None
