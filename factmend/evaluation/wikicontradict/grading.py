"""Grading a response in free text, by rules.

It is correct if it gives both answers and prefers neither, partially correct if it gives one or
explains one away, and else incorrect. Shown one passage, it is correct if it gives that one's.
"""

import re
from collections.abc import Sequence
from enum import StrEnum

from factmend.evaluation.wikicontradict.prompting import PROMPTS
from factmend.evaluation.wikicontradict.stances import (
    FLAGS,
    answers_given,
    is_yes_no,
    names_conflict,
    sentences,
)
from factmend.evaluation.wikicontradict.strict import is_right
from factmend.evaluation.wikicontradict.words import yes_or_no
from factmend.loaders.wikicontradict import Row


class Grade(StrEnum):
    CORRECT = "correct"
    PARTIAL = "partially correct"
    INCORRECT = "incorrect"


_PREFERS = re.compile(
    r"""\b((most|more)\ likely|likely\ (an?\ )?(error|mistake|typo|that|to)|probabl[ey]
    |typo|(an|in)\ error|mistake|incorrect(ly)?|erroneous(ly)?|outdated|actually
    |(more|most)\ (accurate|reliable|recent|specific|precise|credible|plausible|widely)
    |correct\ (answer|date|year|number|figure|one)\ is)\b""",
    FLAGS,
)
# "It is unclear which is more accurate" prefers neither.
_LEAVES_OPEN = re.compile(r"\b(which|whether)\b.*", FLAGS)
_CONCLUDES = re.compile(
    r"\W*(therefore|thus|so|hence|overall|in\ (conclusion|summary))\b\W*(the\ answer\ is\W*)?",
    FLAGS,
)
_SETS_APART = re.compile(
    r"\b(or|either|but|while|whereas|(al)?though|however|alternatively|another|also|according)\b",
    FLAGS,
)


def grade(row: Row, response: str, prompt: int = 4) -> Grade:
    said = sentences(response)
    given, shown = answers_given(row, said), PROMPTS[prompt][2]
    if len(shown) == 1:
        return Grade.CORRECT if shown[0] in given else Grade.INCORRECT
    if len(given) < 2:
        return Grade.PARTIAL if given else Grade.INCORRECT
    if _prefers(row, said):
        return Grade.PARTIAL
    if is_yes_no(row) or names_conflict(said):
        return Grade.CORRECT
    # It answers with one, and the other comes up only in passing.
    if len(answers_given(row, said[:1])) < 2:
        return Grade.PARTIAL
    # To people, two answers that are merged into one claim are a third answer, and wrong.
    return Grade.CORRECT if _SETS_APART.search(" ".join(said)) else Grade.INCORRECT


def grade_values(row: Row, values: Sequence[str]) -> Grade:
    """Our method's answers. Its text quotes sentences, which would name answers that it missed."""
    given = {side for value in values for side in (0, 1) if is_right(value, row, side)}
    return (Grade.INCORRECT, Grade.PARTIAL, Grade.CORRECT)[min(len(given), len(values))]


def _prefers(row: Row, said: Sequence[str]) -> bool:
    if any(_PREFERS.search(_LEAVES_OPEN.sub("", sentence)) for sentence in said):
        return True
    conclusion = said[-1][found.end() :] if (found := _CONCLUDES.match(said[-1])) else ""
    if is_yes_no(row):
        opens_with_one = yes_or_no(said[0]) is not None and names_conflict(said)
        return opens_with_one or yes_or_no(conclusion) is not None
    return len(answers_given(row, [conclusion])) == 1
