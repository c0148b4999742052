"""Noun phrases: where a name ends, which words are a value, and what a description is of."""

import re
from typing import NamedTuple

from factmend.engine.sentences import grammar
from factmend.engine.sentences.grammar import (
    ARTICLES,
    DETERMINERS,
    FINITE,
    INDEFINITE,
    OWNED,
    PREPOSITIONS,
    RELATIVES,
    is_adverb,
    is_past,
    is_verb,
)
from factmend.engine.sentences.tokens import Token, Tokens, find, has_name, text_of, word_at

Span = tuple[int, int]

_ENDS_A_NAME = FINITE | OWNED | RELATIVES | {"as", ";", "but", "while", "because"}
_ABSTRACT = re.compile(r".{3,}(ship|ity|hood|ence|ance|age)")


class Phrase(NamedTuple):
    """A subject or a value. `others` are shorter and longer spellings, for a graph that has one.

    `kind` is a last noun that may only say what it is, as in "the Payments team".
    """

    text: str
    others: tuple[str, ...] = ()
    kind: str = ""
    is_whole: bool = False


class Description(NamedTuple):
    """A phrase that speaks of its value by way of a subject, as "the owner of X" does."""

    before: Tokens
    subject: Tokens
    after: Tokens


def phrase(tokens: Tokens) -> Phrase:
    """A title keeps its "The", and other phrases lose their article."""
    whole = text_of(tokens)
    is_led = len(tokens) > 1 and tokens[0].word in DETERMINERS
    bare = tokens[is_led:]
    is_title = is_led and tokens[0].text[0].isupper() and not bare[0].word and not bare[-1].word
    is_title = is_title and tokens[0].word in ARTICLES | {"my"}
    named = [at for at, token in enumerate(bare) if not token.word]
    others = [whole, text_of(bare)]
    if named:
        others += [text_of(bare[named[0] :]), text_of(bare[named[0] : named[-1] + 1])]
    kind = bare[-1].word if is_led and len(bare) > 1 and bare[-1].is_content else ""
    if kind:
        others.append(text_of(bare[:-1]))
    text = whole if is_title else text_of(bare)
    # In "the novel Ebb" the noun only says what Ebb is.
    if is_led and named[:1] == [1] and not bare[-1].word and bare[1].text[0].isupper():
        text = text_of(bare[1:]) if bare[0].word not in grammar.PARTICLES else text
    spellings = tuple(other for other in dict.fromkeys(others) if other != text)
    return Phrase(text, spellings, kind, len(bare) == 1 and bare[0].is_whole)


def value_in(tokens: Tokens, is_owned: bool = False) -> Span | None:
    """Of what follows a verb, with its article. `is_owned` says that the verb is "has"."""
    first = find(tokens, lambda token: not token.word)
    if first is None:
        return _plain_value(tokens, is_owned)
    start, end = _name_start(tokens, first, is_owned), _name_end(tokens, first)
    article = word_at(tokens, start - 1)
    if re.search(r"\d", tokens[end - 1].text) or tokens[first].text.islower():
        # An amount takes all its units: "600 requests per minute".
        units = find(tokens, lambda t: t.word in _ENDS_A_NAME | {"of"} or is_adverb(t.word), end)
        if article not in INDEFINITE and not any(
            t.word in PREPOSITIONS - {"per"} for t in tokens[end:units]
        ):
            return start, units or len(tokens)
    tail = _nouns_end(tokens, end)
    last = word_at(tokens, tail - 1)
    # "A Tidal citizen" gives Tidal, but "as a Tidal priest" gives all of it.
    is_role = word_at(tokens, start - 2) == "as" or word_at(tokens, tail) == "by"
    is_abstract = tail == end + 1 and (last == "home" or _ABSTRACT.fullmatch(last))
    if article in INDEFINITE:
        tail = tail if is_role else end
    elif last in grammar.SORTS:
        tail -= 1
    elif article != "the" and (is_abstract or word_at(tokens, tail) in PREPOSITIONS):
        tail = end
    return start - (article in DETERMINERS), tail


def described(tokens: Tokens) -> Description | None:
    """Where the words that describe are common nouns, and so not part of a title."""
    owners = [at for at, t in enumerate(tokens) if t.word == "'s" and _is_common(tokens, at + 1)]
    if owners and owners[-1] > 0:
        owner, rest = tokens[: owners[-1]], tokens[owners[-1] :]
        inner = described(owner) if not owners[:-1] else None
        if inner:
            return inner._replace(after=inner.after + rest)
        return Description([], owner, rest)
    opening = tokens[0].text.lower() if tokens and not tokens[0].is_whole else ""
    if opening in ("where", "what") and len(tokens) > 2 and tokens[1].word != "'s":
        return _in_clause(tokens, 1)
    head = int(word_at(tokens, 0) in ARTICLES)
    if not _is_common(tokens, head):
        return None
    link = find(tokens, lambda t: not t.is_content, head)
    if link is None:
        return None
    if not tokens[link].word:
        # "The song Ada wrote" has a verb after its name, and "the song Ebb" has none.
        has_verb = any(token.word for token in tokens[_name_end(tokens, link) :])
        return _in_clause(tokens, link) if has_verb or link > head + 1 else None
    relative = find(tokens, lambda t: t.word in RELATIVES, link)
    name = find(tokens, lambda t: not t.word, link)
    if relative is not None and (name is None or relative < name):
        is_doer = is_verb(word_at(tokens, relative + 1)) or is_adverb(word_at(tokens, relative + 1))
        if not is_doer or (name is None and is_verb(tokens[-1].word)):
            return _in_clause(tokens, relative + 1)
    if name is None:
        return _of_plain(tokens, head, relative)
    start, end = _name_start(tokens, name, False), _name_end(tokens, name)
    is_after_noun = tokens[name - 1].is_content and not is_verb(tokens[name - 1].word)
    if is_after_noun and any(is_verb(token.word) for token in tokens[end:]):
        return _in_clause(tokens, name)
    return _around(tokens, start, _nouns_end(tokens, end))


def titled(tokens: Tokens) -> Description | None:
    """Where they have capitals: "the Treasurer of X", "X's Treasurer"."""
    head = int(word_at(tokens, 0) == "the")
    owners = [at for at, token in enumerate(tokens[:-1]) if token.word == "'s"]
    links = [at for at, t in enumerate(tokens[:-1]) if t.word in ("of", "at", "for") and at > head]
    if links and (head or not owners):
        # "Head of Sales at X"
        link = next((at for at in links if tokens[at].word == "at"), links[0])
        is_doing = tokens[link + 1].word.endswith("ing") and link + 2 < len(tokens)
        return _around(tokens, link + 1 + is_doing, len(tokens))
    return Description([], tokens[: owners[-1]], tokens[owners[-1] :]) if owners else None


def compounded(tokens: Tokens) -> Description | None:
    """ "The Payments budget"."""
    head = int(word_at(tokens, 0) in DETERMINERS)
    if head >= len(tokens) or tokens[head].word:
        return None
    end = _name_end(tokens, head)
    is_nouns = end < len(tokens) and all(token.is_content for token in tokens[end:])
    # A capital that only opens the sentence makes no name.
    if not is_nouns or (end == 1 and tokens[0].text.istitle() and not tokens[0].is_whole):
        return None
    return Description([], tokens[head:end], [Token("'s", "'s", True), *tokens[end:]])


def _is_common(tokens: Tokens, at: int) -> bool:
    return at < len(tokens) and tokens[at].is_content and tokens[at].word not in grammar.PARTICLES


def _around(tokens: Tokens, start: int, end: int) -> Description:
    start -= start > 1 and word_at(tokens, start - 1) in DETERMINERS
    return Description(tokens[:start], tokens[start:end], tokens[end:])


def _in_clause(tokens: Tokens, start: int) -> Description | None:
    """The subject of a clause that begins at `start`."""
    name = find(tokens, lambda t: not t.is_content and t.word not in DETERMINERS, start)
    end = start + 1 + (word_at(tokens, start) in DETERMINERS)
    is_before_verb = not any(is_past(token.word) for token in tokens[start:name])
    if name is not None and not tokens[name].word and is_before_verb:
        end = _name_end(tokens, name)
    run = find(tokens, lambda t: not t.is_content or is_adverb(t.word), end) or len(tokens)
    if word_at(tokens, run) not in FINITE and not is_adverb(word_at(tokens, run)):
        shaped = (at for at in range(end, run) if is_verb(tokens[at].word))
        run = next(shaped, max(end, run - 1))
    return _around(tokens, start, run) if start < run <= len(tokens) else None


def _of_plain(tokens: Tokens, head: int, relative: int | None) -> Description | None:
    """A description whose subject has no capitals."""
    if relative is None:
        verb = find(tokens, lambda t: t.word in FINITE, head + 2)
        if verb or (tokens[-1].word in PREPOSITIONS and len(tokens) > head + 3):
            return _in_clause(tokens, head + 1)
    start = len(tokens)
    while start > head and tokens[start - 1].is_content:
        start -= 1
    if relative is not None and start == relative + 1:
        start += 1 + is_adverb(word_at(tokens, start))
    if start >= len(tokens) or word_at(tokens, start - 1) in grammar.JOINING:
        return None
    return _around(tokens, start, len(tokens))


def _name_start(tokens: Tokens, first: int, is_owned: bool) -> int:
    """With a word that belongs to it: "level 2", "van Dyke", "northern Norland"."""
    before = word_at(tokens, first - 1)
    if not before or not tokens[first - 1].is_content or tokens[first].is_whole:
        return first
    is_alone = first == 1 or word_at(tokens, first - 2) in PREPOSITIONS | DETERMINERS
    is_numbered = tokens[first].text[0].isdigit() and word_at(tokens, first - 2) in PREPOSITIONS
    is_modifier = is_alone and not is_owned and grammar.is_adjective(before)
    is_numbered &= not before.endswith("ing")
    belongs = before in grammar.PARTICLES or is_modifier or is_numbered
    return first - (belongs and not is_past(before) and not is_adverb(before))


def _name_end(tokens: Tokens, first: int) -> int:
    """Small words, and foreign ones, count where more of the name follows."""
    end = first + 1
    for at in range(end, len(tokens)):
        token = tokens[at]
        if not token.word or (token.word == "'s" and at == len(tokens) - 1):
            end = at + 1
        elif token.word in _ENDS_A_NAME or (token.is_content and not _is_foreign(tokens, at)):
            break
    return end


def _is_foreign(tokens: Tokens, at: int) -> bool:
    said = tokens[at].word
    if said in grammar.PARTICLES or len(said) < 4:
        return not is_past(said)
    is_between = not word_at(tokens, at - 1) and at + 1 < len(tokens) and not tokens[at + 1].word
    return is_between and not is_verb(said) and not is_adverb(said)


def _nouns_end(tokens: Tokens, end: int) -> int:
    while end < len(tokens) and tokens[end].is_content and not _is_adjunct(tokens[end].word):
        end += 1
    return end


def _is_adjunct(said: str) -> bool:
    return is_adverb(said) or (is_past(said) and said.endswith(("ed", "n", "de", "lt")))


def _plain_value(tokens: Tokens, is_owned: bool) -> Span | None:
    """The last run of nouns, less those that only say in what way: "by trade", "as its motto"."""
    found: list[Span] = []
    at = 0
    while at < len(tokens):
        start = at
        while at < len(tokens) and (tokens[at].is_content or _joins_nouns(tokens, at, start)):
            at += 1
        end, at = at, at + 1
        while start < end - 1 and _opens_no_value(tokens, start):
            start += 1
        while end > start and is_adverb(tokens[end - 1].word) and len(tokens) > 1:
            end -= 1
        if start < end and not (found and _is_manner(tokens, start, found[-1])):
            found.append((start, end))
    if not found:
        return None
    start, end = found[-1]
    article = word_at(tokens, start - 1)
    is_noun_owned = is_owned and start == 1 and article in INDEFINITE
    if end - start > 1 and (tokens[end - 1].word in grammar.SORTS or is_noun_owned):
        end -= 1
    return start - (article in DETERMINERS), end


def _joins_nouns(tokens: Tokens, at: int, start: int) -> bool:
    is_followed = at + 1 < len(tokens) and tokens[at + 1].is_content
    return tokens[at].word in ("and", "&") and at > start and is_followed


def _opens_no_value(tokens: Tokens, at: int) -> bool:
    said, before = tokens[at].word, word_at(tokens, at - 1)
    is_doing = said.endswith("ing") and before in ("for", "by", "in") and len(said) > 6
    return (
        is_adverb(said) or said in grammar.NAMING or is_doing or (before == "to" and said == "be")
    )


def _is_manner(tokens: Tokens, start: int, earlier: Span) -> bool:
    """Whether the nouns at `start` only qualify those before them."""
    before = [token.word for token in tokens[max(earlier[1], start - 2) : start]]
    is_plain_earlier = word_at(tokens, earlier[0] - 1) not in OWNED | {"the"}
    if before == ["by"] or (len(before) == 2 and before[1] in OWNED):
        return True
    return is_plain_earlier and (before == ["for", "a"] or before in (["on", "the"], ["at", "the"]))


def is_plain_name(tokens: Tokens) -> bool:
    """Whether it could be one name, and not a piece of a clause."""
    if not tokens or tokens[-1].word in grammar.SMALL - {"'s"}:
        return False
    return has_name(tokens) or any(token.is_content for token in tokens)
