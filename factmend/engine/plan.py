"""Plans: what a planner proposes and the walk runs."""

import re
from dataclasses import dataclass
from enum import Enum, auto

from factmend.graph.names import relation_words
from factmend.graph.passages import Passage
from factmend.graph.records import Entity, Relation
from factmend.graph.view import View
from factmend.retrieval.sentences import one_line

MAX_STEPS = 6

_ENDS_IN_PREPOSITION = re.compile(r" (by|at|in|on|to|from|with|for|of)$")


@dataclass(frozen=True, slots=True)
class Item:
    """A question, and the view that it is answered from.

    `wordings` are all the wordings of its case. Only a benchmark run as in the paper gives them.
    `passages` are those that the caller holds, beside the view's own.
    """

    question: str
    view: View
    wordings: tuple[str, ...] = ()
    passages: tuple[Passage, ...] = ()


@dataclass(frozen=True, slots=True)
class Step:
    """The words for one hop, and the graph's relation that they match, if any.

    A backward step leads from an object to its subjects. `question` asks for this hop alone, in the
    user's words, with `{}` for where it starts. An `implied` step only leads on to the next that is
    not, and is passed over for a thing that has that one itself. `others` fit the words as
    well as `relation` does, as "Price (USD)" beside "Price (EUR)" fits "price".
    """

    words: str
    relation: Relation | None = None
    backward: bool = False
    question: str = ""
    implied: bool = False
    others: tuple[Relation, ...] = ()

    def asking(self, start: str) -> str:
        """The question for this hop from a name."""
        start = one_line(start)
        if self.relation and self.relation.question and not self.backward:
            return self.relation.question.replace("{}", start)
        if self.question:
            return self.question.replace("{}", start)
        words = relation_words(self.words)
        if _ENDS_IN_PREPOSITION.search(words):
            return f"{start}: {words} what?"
        return f"What is the {words} of {start}?"


@dataclass(frozen=True, slots=True)
class Path:
    """Steps from a name. `entities` go by that name: none if the graph has never seen it."""

    start: str
    entities: tuple[Entity, ...]
    steps: tuple[Step, ...]


class Ask(Enum):
    """What a plan makes of the ends of its paths."""

    VALUES = auto()
    COUNT = auto()
    # Yes if two paths reach the same thing. A path with no steps reaches its own name.
    SAME = auto()
    # Of two paths to a date or number, the winner's name; the thing that holds the winning value;
    # and yes if the first wins.
    WINNING_START = auto()
    WINNING_HOLDER = auto()
    FIRST_WINS = auto()


@dataclass(frozen=True, slots=True)
class Plan:
    """`confidence` is the chance that this is what the question means, if the planner knows it."""

    paths: tuple[Path, ...]
    ask: Ask = Ask.VALUES
    lower_wins: bool = True
    confidence: float | None = None

    @property
    def only_step(self) -> Step | None:
        """Of a plan that asks for the values of just one hop."""
        steps = [step for path in self.paths for step in path.steps]
        return steps[0] if self.ask is Ask.VALUES and len(steps) == 1 else None
