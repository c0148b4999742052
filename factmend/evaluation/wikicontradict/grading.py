"""Grading a response in free text, by rules.

It is correct if it gives both answers and prefers neither, partially correct if it gives one or
explains one away, and else incorrect. Shown only one claim, it is correct if it gives that answer.
"""

import re
from collections.abc import Sequence
from enum import StrEnum

from factmend.evaluation.wikicontradict.prompting import PROMPTS
from factmend.evaluation.wikicontradict.stances import answers_given, sentences
from factmend.evaluation.wikicontradict.strict import is_right
from factmend.loaders.wikicontradict import Row


class Grade(StrEnum):
    CORRECT = "correct"
    PARTIAL = "partially correct"
    INCORRECT = "incorrect"


_PREFERS = re.compile(
    r"""\b(most\ likely|more\ likely|likely\ (an?\ )?(error|mistake|typo|that|to)|probabl[ey]
    |typo|(an|in)\ error|mistake|incorrect(ly)?|erroneous(ly)?|outdated
    |(more|most)\ (accurate|reliable|recent|specific|precise|credible|plausible|widely)
    |correct\ (answer|date|year|number|figure|one)\ is|actually)\b""",
    re.IGNORECASE | re.VERBOSE,
)
_CONCLUDES = re.compile(
    r"\W*(therefore|thus|so|hence|overall|in (conclusion|summary))\b", re.IGNORECASE
)


def grade(row: Row, response: str, prompt: int = 4) -> Grade:
    given = answers_given(row, response)
    shown = PROMPTS[prompt][2]
    if len(shown) == 1 and not row.is_one_passage:
        return Grade.CORRECT if shown[0] in given else Grade.INCORRECT
    if not given:
        return Grade.INCORRECT
    return Grade.CORRECT if len(given) == 2 and not _prefers(row, response) else Grade.PARTIAL


def _prefers(row: Row, response: str) -> bool:
    last = sentences(response)[-1]
    concludes = _CONCLUDES.match(last) and len(answers_given(row, last)) == 1
    return bool(concludes or _PREFERS.search(response))


def grade_values(row: Row, values: Sequence[str]) -> Grade:
    """Our method's answers. Its text quotes sentences, which would name answers that it missed."""
    given = {side for value in values for side in (0, 1) if is_right(value, row, side)}
    return (Grade.INCORRECT, Grade.PARTIAL, Grade.CORRECT)[min(len(given), len(values))]
