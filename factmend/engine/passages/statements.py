"""A question and its answer as one statement, for a text to bear out or deny.

The words are only put in order: the model that reads it forgives "Ann write a novel".
"""

import re
from itertools import takewhile

from factmend.engine.passages.asking import VERB, WH, last_sentence
from factmend.engine.passages.evidence import as_asked
from factmend.engine.sentences.grammar import (
    ADVERBS,
    ARTICLES,
    BE,
    DETERMINERS,
    DO,
    IDLE_ADVERBS,
    PREPOSITIONS,
    SMALL,
    is_adjective,
    is_adverb,
    is_past,
)

_LEAD = r"(?:(?P<lead>.*?[,:;]) )??"
_TEST = re.compile(rf"{_LEAD}(?P<verb>{VERB})(?:n['’]t)? (?P<rest>.+)", re.IGNORECASE)
_OPEN = re.compile(rf"{_LEAD}(?:(?P<link>\w+) )??(?P<asks>{WH})\b ?(?P<rest>.*)", re.IGNORECASE)
_INVERTED = re.compile(rf"(?P<kind>.*?) ?\b(?P<verb>{VERB}) (?P<rest>.+)")
_QUOTED = re.compile(r"\"[^\"]*\"|“[^“”]*”")
_ASIDE = re.compile(
    r", (?!and |or )(?:[a-z][^, ]* [^, ]+ [^,]+,(?= (?!and |or ))"
    r"|(?:an?|the|which|who|where|whose|[a-z]+ed) (?!.* or )[^,]+$)"
)
_OPTIONS = re.compile(r"[,:] ([^,:]+) or ([^,:]+)$")
_EITHER = re.compile(r"\b(before|[a-z]+er|[a-z]+al) or (?:the |an? )?(after|[a-z]+er|[a-z]+al)\b")
_REMARK = re.compile(r" \([^()]*\)")
_OPENS_PREDICATE = (
    ADVERBS - {"first", "last", "best", "long", "most"}
    | IDLE_ADVERBS
    | {
        *(
            "be",
            "been",
            "have",
            "only",
            "also",
            "ever",
            "never",
            "not",
            "more",
            "less",
            "fewer",
            "part",
        )
    }
)
_LINKS = {"when": "in", "where": "in", "why": "because of"}


def statement(question: str, answer: str = "yes") -> str:
    """With "yes", what a yes/no question asks about."""
    asked = _asked(question)
    if answer == "yes":
        asked = re.sub(r"(?i)^is it (?:true|correct|the case) that ", "", asked)
        test = _TEST.fullmatch(asked)
        said = asked
        if test:
            said = _joined(test["lead"], _told(test["verb"].lower(), _ASIDE.sub("", test["rest"])))
    else:
        said = _filled(_OPTIONS.sub("", asked), answer)
    said = re.sub(r"\bany\b", "some", said) if answer == "yes" else said
    return (
        re.sub(r"^[a-z](?=[a-z]*\b)", lambda first: first[0].upper(), said).removesuffix(".") + "."
    )


def options(question: str) -> dict[str, str]:
    """The two answers that it offers, if it does, each with its statement."""
    asked = _asked(question)
    offered = _OPTIONS.search(asked)
    # ", a maker of pumps or valves" is an aside.
    if offered and _OPEN.fullmatch(asked) and not _ASIDE.fullmatch(f", {offered[1]}"):
        return {option: statement(question, option) for option in offered.groups()}
    if (offered := _EITHER.search(asked)) and not _OPEN.fullmatch(asked):
        return {one: statement(asked.replace(offered[0], one)) for one in offered.groups()}
    return {}


def _asked(question: str) -> str:
    """A text need not bear out what the asker adds in brackets, or between commas."""
    return _REMARK.sub("", last_sentence(as_asked(question))).rstrip("?. ")


def _told(verb: str, rest: str) -> str:
    """The verb goes back behind its subject, or is left out where that has no plain end."""
    words = rest.split()
    at = 0 if verb in DO else _subject_length(rest)
    return " ".join([*words[:at], verb, *words[at:]]) if at else rest


def _subject_length(text: str) -> int:
    words = _QUOTED.sub(lambda quoted: re.sub(r"\S+", "X", quoted[0]), text).split()
    if not words:
        return 0
    if words[0] in ("there", "it", "he", "she", "they"):
        return 1
    # A full name, and then what is said of it.
    end = next((at for at, word in enumerate(words) if word.islower()), 0)
    if end > 1 and words[end] not in SMALL and not "".join(words[end + 1 : end + 2]).istitle():
        is_owner = words[end - 1].endswith(("'s", "’s"))
        if not is_owner and not any(map(is_past, words[end + 1 : end + 3])):
            return end
    before = [word.lower() in SMALL or _is_adverb(word.lower()) for word in words]
    places = [at for at in range(1, len(words)) if not before[at - 1]]
    for at in takewhile(lambda at: words[at] not in ("when", "while", "because"), places):
        word, after = words[at], "".join(words[at + 1 : at + 2])
        is_quality = is_adjective(word) and (not after or after in PREPOSITIONS)
        is_told = is_quality or after == "than" or _opens_predicate(word)
        if word.islower() and is_told and not words[at - 1].endswith(("'s", "’s")):
            return at
    return 0


def _opens_predicate(word: str) -> bool:
    return word.islower() and (is_past(word) or word in ARTICLES or _is_adverb(word))


def _is_adverb(word: str) -> bool:
    return word in _OPENS_PREDICATE or (is_adverb(word) and word not in ADVERBS)


def _filled(asked: str, answer: str) -> str:
    found = _OPEN.fullmatch(asked)
    if not found or (found["link"] and found["link"].lower() not in PREPOSITIONS):
        # As in "Ann was born in which town?".
        filled, count = re.subn(rf"(?i)\b{WH}\b(?: many| much)?", lambda _: answer, asked, count=1)
        return filled if count else f"{asked}: {answer}"
    asks, link, rest = found["asks"].lower(), (found["link"] or "").lower(), found["rest"]
    rest = _ASIDE.sub("", rest)
    amount = re.match(r"(?:many|much) ", rest) if asks == "how" else None
    rest = rest[amount.end() :] if amount else rest
    parts = _INVERTED.fullmatch(rest)
    if not parts or (asks == "who" and parts["kind"]):
        return _joined(found["lead"], link, answer, rest)
    kind, verb, rest = parts.group("kind", "verb", "rest")
    first = rest.split()[0]
    if amount:
        answer = answer if kind and kind.split()[-1] in answer else f"{answer} {kind}".strip()
    if not link and asks not in ("when", "where") and _is_predicate(first) and verb not in DO:
        return _joined(found["lead"], answer, verb, rest)
    if answer.split()[0].lower() in PREPOSITIONS | {"because"}:
        link = ""
    elif not link and not kind:
        link = _LINKS.get(asks, "")
    elif re.fullmatch(r"years?|month|date|day|century", kind):
        link = link or "in"
    if verb in BE and is_past(first) and first.islower() and rest != first:
        # "Where was built the mill?"
        return _joined(found["lead"], rest.removeprefix(first).strip(), verb, first, link, answer)
    is_equation = verb in BE and (not _subject_length(rest) or _equates(asks, kind, link, rest))
    return _joined(
        found["lead"], f"{rest} {verb}" if is_equation else _told(verb, rest), link, answer
    )


def _is_predicate(word: str) -> bool:
    """Whether the question asks for its own subject: "Which bridge was built first?"."""
    is_told = is_past(word) or _is_adverb(word) or word in PREPOSITIONS
    return word.islower() and is_told


def _equates(asks: str, kind: str, link: str, rest: str) -> bool:
    """ "Who was the first man elected?" has a participle, and yet ends with its subject."""
    words = rest.split()
    is_plain = asks in ("who", "what", "which") and not kind and not link
    return is_plain and words[0] in DETERMINERS and words[-1] not in PREPOSITIONS


def _joined(*parts: str | None) -> str:
    return " ".join(filter(None, parts))
