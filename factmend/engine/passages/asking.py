"""What a question's form says of its answer: yes or no, a list, or a figure against a bound."""

import re
from typing import NamedTuple

from factmend.engine.passages.quantities import Amount, Date, Quantity, quantities
from factmend.engine.sentences.grammar import is_present

VERB = r"(?:is|are|was|were|do|does|did|has|have|had|can|could|will|would|should|must|may(?! \d))"
WH = r"(?:what|which|who|whom|whose|when|where|why|how)"
_YES_OR_NO = re.compile(rf"(?:(?!{WH}\b)(?:(?! {WH} )[^?])*?[,:;] )?{VERB}(?:n['’]t)? ", re.I)
_WH_CLAUSE = re.compile(
    rf"(?:[,:;] (?:\w+ )?(?:what|how|(?:which|who|when|where) {VERB})\b[^,]*"
    rf"|, (?:is|was) (?:what|which) .*|\b{WH}(?: \w+)?\W*|\b(?:for|in|of|to|by) (?:what|which) "
    r"(?!(?:the|an?|he|she|it) |(?-i:[A-Z][a-z]+,)).*)$",
    re.IGNORECASE,
)
_CHOICE = re.compile(
    r" or (?!not\b)(?:(?:in |an? |the )?(?:[A-Z\d\"“]|(?:\S+ )?\S+$))"
    r"|\bbefore or after\b|\bthe [a-z]+er or the [a-z]+er\b"
)
_NO_CHOICE = re.compile(r"\b(?:either|both|any)\b| or (?:more|less|fewer|later|earlier)\W*$")
_SENTENCE_END = re.compile(r"(?<=[\w)]{2}[.!]) (?=[A-Z])")
_LIST = re.compile(
    r"^(?:list|name (?:all|some|the \w+s)|(?:who|what|which|where) (?:all|else|are|were))\b", re.I
)
_WHICH = re.compile(r"^(?:\w+ )?(?:which|what) (?:[\w-]+ )??([a-z]+) (?:(is|was|has)\b)?", re.I)
_BOUND = re.compile(
    r"\b(?:(?P<above>(?:more|greater|larger|bigger|higher|longer|taller|older|later) than"
    r"|over|above|after|(?P<least>at least))"
    r"|(?:less|fewer|smaller|lower|shorter|younger|earlier) than|under|below|before|prior to"
    r"|(?P<most>at most))"
    r" (?P<figure>[$€£]?\d+(?:, ?\d{3})*(?:\.\d+)?(?: (?:thousand|million|billion))?)"
    r"(?P<unit> ?%| (?!(?:in|on|at|of|and|or|by|to|for)\b)[a-z][\w/²]*)?(?: \([^()]*\))?"
    r"(?![\w–-]| [A-Z])"
)
_MEASURED = {"longer": "long", "taller": "tall", "older": "old", "younger": "old"}
_LIMITED = r"(?i)\b(?:over|under|than|above|below|at least|at most|up to|before|after) "
_OF_TIME = re.compile(r"(?:after|before|prior|earlier|later)")
_NEGATED = re.compile(r"\b(?:not|no|never|both|all|each|every)\b|n['’]t\b")


class Bound(NamedTuple):
    """A test of one figure, and the `question` that asks for that figure."""

    question: str
    limit: Quantity
    # The signs of the difference for which the answer is yes.
    signs: tuple[int, ...]

    def is_met(self, answer: str, sentence: str = "") -> bool | None:
        """None if the answer is no figure of that kind, or in its sentence is a bound itself."""
        if re.search(_LIMITED + re.escape(answer), sentence):
            return None
        figures = quantities(answer)[0]
        if len(figures) == 1 and isinstance(bare := figures[0], Amount) and not bare.unit:
            # Asked how many miles, a reader leaves the unit in the sentence.
            amounts = (one for one in quantities(sentence)[0] if isinstance(one, Amount))
            figures += tuple(one for one in amounts if one.number == bare.number)
        for found in figures:
            if (sign := _sign(found, self.limit)) is not None:
                return sign in self.signs
        return None


def wants_yes_or_no(question: str) -> bool:
    last = last_sentence(question)
    is_choice = _CHOICE.search(last) and not _NO_CHOICE.search(last)
    return bool(_YES_OR_NO.match(last) and not is_choice and not _WH_CLAUSE.search(last))


def may_want_yes_or_no(question: str) -> bool:
    """Also a statement with a question mark, and what may or may not offer a choice."""
    return bool(_YES_OR_NO.match(question)) or not re.search(rf"(?i)\b{WH}\b", question)


def wants_list(question: str) -> bool:
    last = last_sentence(question)
    which = _WHICH.match(last)
    # A verb ends in s too, but what follows it is a name or an article.
    is_plural = which and is_present(which[1].lower()) and not which[2]
    if which and is_plural and not re.match(r"[A-Z\d]|(?:an?|the) ", last[which.end() :]):
        return True
    return bool(_LIST.match(last))


def bound_of(question: str) -> Bound | None:
    """Small models cannot tell which of two figures is larger, so that is left to arithmetic."""
    last = last_sentence(question).rstrip("? ")
    if len(matches := list(_BOUND.finditer(last))) != 1 or _NEGATED.search(last):
        return None
    found = matches[0]
    figure, unit = found["figure"].replace(", ", ","), found["unit"] or ""
    before, after = last[: found.start()].strip(), last[found.end() :]
    is_year = bool(_OF_TIME.match(found[0]))
    if not (limits := quantities(figure + unit)[0]) or (is_year and (unit or after)):
        return None
    if is_year and not _years(limits[0]):
        return None
    asks = "when" if is_year else "what percentage" if "%" in unit else f"how many{unit}"
    asks = asks if unit or is_year else "how much"
    if measured := _MEASURED.get(found[0].split()[0]):
        asks = f"how {measured}"
    if re.search(r"\b(?:for|to|with) (?:[a-z]+ )?[a-z]+(?:s|ren|ple|one)$", before):
        # "Is there a fee for children under 12?" tests no figure.
        return None
    if unit and not after and re.fullmatch(r"(?i)(?:do|does|did|can|must|may) \w+", before):
        # Nor does "Do guests over 18 pay?", whose verb only looks like a unit.
        return None
    if not after:
        asked = f"{asks.capitalize()} {before[:1].lower()}{before[1:]}?"
    elif verb := re.fullmatch(rf"(?i)(.*?)\b{VERB}(?: there)?", before):
        asked = f"{verb[1]}{asks}{after}?"
    elif re.search(r"\b(?:have|has|had|[a-z]+ed)$", before):
        asked = f"{asks.capitalize()} {before[:1].lower()}{before[1:]}{after}?"
    else:
        return None
    signs = (1 if found["above"] else -1, *[0] * bool(found["least"] or found["most"]))
    return Bound(asked, Date(_years(limits[0])) if is_year else limits[0], signs)


def last_sentence(question: str) -> str:
    """An initial or "St." ends none, so it has to open as a question does."""
    starts = [end.end() for end in _SENTENCE_END.finditer(question)]
    opening = re.compile(rf"(?i)(?:{VERB}|(?:(?:in|on|at|of|to|by|for|from) )?{WH}) ")
    return question[next((at for at in starts if opening.match(question, at)), 0) :].strip()


def _years(quantity: Quantity) -> tuple[int, int] | None:
    if isinstance(quantity, Date):
        return quantity.years
    return (int(quantity.number),) * 2 if quantity.may_be_year else None


def _sign(found: Quantity, limit: Quantity) -> int | None:
    if found.hedge in ("<", ">"):
        return None
    if isinstance(limit, Date):
        if not ((years := _years(found)) and limit.years):
            return None
        signs = {(year > limit.years[0]) - (year < limit.years[0]) for year in years}
        return signs.pop() if len(signs) == 1 else None
    if not isinstance(found, Amount):
        return None
    one, other = found.number, limit.number
    if found.unit != limit.unit:
        if not (found.unit and limit.unit and found.unit.measures == limit.unit.measures):
            return None
        if found.unit.zero or limit.unit.zero:
            return None
        one, other = one * found.unit.size, other * limit.unit.size
    return (one > other) - (one < other)
