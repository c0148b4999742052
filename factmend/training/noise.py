"""The ways in which people really type a question."""

import random
import re
from dataclasses import replace

from factmend.training.examples import Example, Piece

_OPENINGS = (
    *("Quick question: ", "Hey, ", "Do you know ", "Remind me, ", "Can you tell me ", "So ", "ok "),
    *("Please check: ", "Sorry, ", "I forget, ", "And ", "I'd like to know: ", "Just checking - "),
)
_CLOSINGS = (
    " again?",
    " now?",
    " these days?",
    ", please?",
    "? Thanks!",
    " currently?",
    " exactly?",
)


def typed(example: Example, rng: random.Random) -> Example:
    pieces = list(example.pieces)
    if pieces[0].name is None:
        first = pieces[0].text
        pieces[0] = pieces[0]._replace(text=first[:1].upper() + first[1:])
    if rng.random() < 0.05 and pieces[0].name is None:
        pieces[:1] = [Piece(rng.choice(_OPENINGS)), pieces[0]._replace(text=pieces[0].text.lower())]
    if pieces[-1].text.endswith("?") and pieces[-1].name is None and rng.random() < 0.16:
        ending = rng.choice(_CLOSINGS) if rng.random() < 0.3 else ""
        pieces[-1:] = [pieces[-1]._replace(text=pieces[-1].text[:-1]), Piece(ending)]
    is_lower, is_terse, is_curly = (rng.random() < chance for chance in (0.15, 0.06, 0.1))
    names_case = rng.choices((str, str.lower, str.title, str.upper), (0.9, 0.04, 0.05, 0.01))[0]
    for at, piece in enumerate(pieces):
        text = piece.text
        if piece.name is not None:
            text = names_case(text)
        elif is_terse:
            text = re.sub(r"\bthe ", "", text)
        elif at and pieces[at - 1].text.endswith("the "):
            text = text.removeprefix("the ")
        if at and pieces[at - 1].text.endswith("s") and text[:2] == "'s" and rng.random() < 0.4:
            text = "'" + text[2:]
        if len(text) > 5 and rng.random() < 0.012:
            slip = rng.randrange(1, len(text) - 2)
            text = text[:slip] + text[slip + 1] + text[slip] * rng.randint(0, 1) + text[slip + 2 :]
        text = text.lower() if is_lower else text
        pieces[at] = piece._replace(text=text.replace("'", "’") if is_curly else text)
    return replace(example, pieces=tuple(pieces))
