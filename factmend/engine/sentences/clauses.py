"""From one sentence to its subject, its value and the words that relate them."""

import re
from dataclasses import replace

from factmend.engine.sentences import grammar
from factmend.engine.sentences.framing import TIME, Frame, framed
from factmend.engine.sentences.grammar import (
    APPOINTING,
    BE,
    CHANGES,
    DETERMINERS,
    FINITE,
    HAVE,
    INDEFINITE,
    LEAVING,
    LINKING,
    NAMING,
    OWNED,
    PREPOSITIONS,
    RELATIVES,
    is_adverb,
    is_form_of,
    is_past,
)
from factmend.engine.sentences.phrases import (
    Description,
    compounded,
    described,
    is_plain_name,
    phrase,
    titled,
    value_in,
)
from factmend.engine.sentences.statement import Statement, of_description, of_predicate
from factmend.engine.sentences.tokens import (
    Token,
    Tokens,
    Unreadable,
    find,
    has_name,
    text_of,
    word,
    word_at,
)
from factmend.engine.sentences.verbs import NO_VALUE, main_verb
from factmend.graph.rows import Op

_TWO_FACTS = "it says more than one thing; give each fact a sentence"
_WHEN = re.compile(rf"\D (in|on|from|until|at|by) ({TIME}|\d\d?:\d\d.*)$")
# An abbreviation is shorter.
_STOPPED = re.compile(r"[^\W\d]{5}\. ")
_OWN = Token("'s", "'s", True)


def parse(tokens: Tokens) -> Statement:
    """Raises `Unreadable`."""
    frame = framed(tokens)
    verb = main_verb(frame.tokens)
    start = verb
    while start > 1 and is_adverb(frame.tokens[start - 1].word):
        start -= 1
    left, right = _uncapitalised(frame.tokens[:start]), frame.tokens[start:]
    _check_subject(left)
    _check_predicate(right)
    found = _equation(left, right, frame) or _predication(left, right, frame)
    _check_value(found)
    old = phrase(frame.old) if frame.old else None
    if old and frame.op is Op.RETRACT:
        raise Unreadable(_TWO_FACTS)
    return replace(found, op=None if old else found.op or frame.op, old=old)


def _uncapitalised(left: Tokens) -> Tokens:
    """ "Ownership of A" and "Daily care of A" have a capital only because they come first."""
    link = find(left, lambda token: not token.is_content, 1)
    if not link or left[0].word or left[0].is_whole or not left[0].text.istitle():
        return left
    is_common = link > 1 or re.fullmatch(r".{3,}(ship|ing|[^nrtia]ment)", left[0].text)
    is_linked = left[link].word in ("of", "for", "in", "on", "at") and has_name(left[link:])
    return [word("the"), word(left[0].text.lower()), *left[1:]] if is_common and is_linked else left


def _check_subject(left: Tokens) -> None:
    that = find(left, lambda token: token.word == "that", 2)
    if that and not left[0].word and grammar.is_verb(left[that - 1].word):
        raise Unreadable("it reports what someone says; state only what is so")
    is_pronoun = left[0].text.lower() in grammar.PERSONAL | grammar.ANYBODY | DETERMINERS
    if len(left) == 1 and is_pronoun and not left[0].is_whole and left[0].text != "IT":
        raise Unreadable(f"{left[0].text!r} names nothing; write the name")
    if left[0].text.lower() in ("his", "her", "its", "their", "this") and word_at(left, 1):
        raise Unreadable(f"{left[0].text!r} does not say whose or which; write the name")


def _check_predicate(right: Tokens) -> None:
    """A second clause has its own verb, after a joining word that follows the first's value."""
    for at, token in enumerate(right):
        is_joint = token.word in grammar.JOINING | {",", ";", "who", "which"} and token.word != "&"
        rest = right[at + 1 :]
        if not is_joint or not (
            token.word == ";" or any(grammar.is_verb(t.word) for t in rest[:-1])
        ):
            continue
        # A name may have a comma, and "the town in which A lies" has no value before its clause.
        is_relative = any(t.word in RELATIVES for t in right[: at + 1])
        if token.word == "," and is_relative and not word_at(rest, 0):
            continue
        joins_verbs = is_past(word_at(right, at - 1)) or right[at - 1].word in grammar.COMPLETING
        if has_name(right[:at]) or token.word == ";" or not (at < 4 or is_relative or joins_verbs):
            raise Unreadable(_TWO_FACTS)


def _verb_end(right: Tokens) -> int:
    """Where the helping verbs, and those that only link, end."""
    end = 0
    while word_at(right, end) in FINITE | LINKING or is_adverb(word_at(right, end)):
        end += 1
    return end


def _equation(left: Tokens, right: Tokens, frame: Frame) -> Statement | None:
    """ "The owner of A is B", "B is A's owner", "B serves as the owner of A"."""
    rest, op = _complement(right)
    if rest is None:
        return None
    is_change = word_at(right, len(right) - len(rest) - 1) == "to"
    if not rest:
        raise Unreadable(NO_VALUE)
    ours = described(left)
    theirs = None if is_change else _role(rest)
    is_direct = not any(token.word == "as" for token in right[: len(right) - len(rest)])
    if ours and (has_name(ours.subject) or not theirs) and (is_direct or not theirs):
        return _valued(ours, right, rest, frame) if is_direct else None
    if theirs and is_plain_name(left):
        return replace(of_description(theirs, [word("is")], left, frame.topic), op=op)
    is_named = not word_at(rest, int(rest[0].word == "the")) or all(t.is_content for t in rest)
    if not is_named or rest[0].word in INDEFINITE or is_past(rest[0].word):
        return None
    ours = titled(left) if is_direct else None
    theirs = None if is_change else titled(rest)
    if ours and (not theirs or left[0].word == "the" or not ours.before):
        return _valued(ours, right, rest, frame)
    if theirs and is_plain_name(left):
        return replace(of_description(theirs, [word("is")], left, frame.topic), op=op)
    ours = compounded(left) if is_direct and has_name(rest) and not is_change else None
    return _valued(ours, right, rest, frame) if ours else None


def _complement(right: Tokens) -> tuple[Tokens | None, Op | None]:
    """What the subject is said to be, if the verb says that."""
    end = _verb_end(right)
    said = word_at(right, end)
    link = find(right, lambda t: not t.word or t.word in ("as", "to"), end)
    verbs = [token.word for token in right[end:link]]
    said_next, rest = ("", []) if link is None else (right[link].word, right[link + 1 :])
    if said_next == "as" and 0 < len(verbs) < 4 and said not in NAMING:
        return rest, Op.RETRACT if is_form_of(said, LEAVING) else None
    # "holds the post of warden at A"
    is_post = [t.word for t in right[end + 1 : end + 4 : 2]] == ["the", "of"]
    if is_post and grammar.root(said) == "hold" and word_at(right, end + 4) and has_name(right):
        post = [word("the"), *right[end + 4 + (right[end + 4].word == "the") :]]
        return (post, None) if described(post) else (None, None)
    is_plain = set(verbs[1:]) <= {"up", "down", "back", "over"}
    if said_next == "to" and is_form_of(said, CHANGES) and is_plain:
        return rest, None
    if not any(token.word in BE | LINKING for token in right[:end]):
        return None, None
    is_appointed = said in APPOINTING | NAMING and word_at(right, end + 1) not in PREPOSITIONS
    return right[end + is_appointed :], None


def _role(rest: Tokens) -> Description | None:
    """A description that picks out one thing. "A member of X" does not."""
    first = rest[0].word
    if first == "our":
        first, rest = "the", [word("the"), *rest[1:]]
    if first in INDEFINITE | OWNED | PREPOSITIONS or not (found := described(rest)):
        return None
    if first in RELATIVES or first == "the" or not found.before:
        return found
    nouns = [token for token in found.before if token.word not in grammar.IDLE_ADJECTIVES]
    link = find(nouns, lambda token: token.word in PREPOSITIONS)
    if not link or is_past(first) or first.endswith("ing") or is_past(nouns[link - 1].word):
        return None
    noun = nouns[link - 1]
    if noun.word in grammar.PARTITIVES or (grammar.is_adjective(noun.word) and link == 1):
        return None
    is_title = link > 1 or noun.text.isupper() or grammar.is_doer(noun.word)
    is_led_on = nouns[link].word in ("at", "for") and is_title
    return found if nouns[link].word == "of" or is_led_on else None


def _valued(ours: Description, right: Tokens, rest: Tokens, frame: Frame) -> Statement | None:
    """The value is all that follows the verb, unless more of the relation comes first."""
    opening = rest[0].word
    is_nouns = len(rest) > 1 and all(t.is_content and not is_adverb(t.word) for t in rest)
    is_verbal = is_past(opening) or (opening.endswith("ing") and len(rest) > 1)
    if opening in PREPOSITIONS or (is_verbal and not is_nouns):
        return None
    start, end = 0, len(rest)
    if opening in DETERMINERS and has_name(rest) and word_at(rest, 1):
        start, end = value_in(rest) or (start, end)
    verb = word("are" if right[0].word in ("are", "were") else "is")
    return of_description(ours, [verb], rest[start:end], frame.topic)


def _predication(left: Tokens, right: Tokens, frame: Frame) -> Statement:
    """ "A was founded by B", "A has B as its owner", "A's lease ends in May"."""
    end = _verb_end(right)
    is_linked = any(token.word in BE | LINKING for token in right[:end])
    said = word_at(right, end)
    is_helped = is_past(said) or (said.endswith("ing") and len(right) > end + 1)
    is_owned = not is_linked and not is_helped and word_at(right, end - 1) in HAVE
    is_done = len(right) <= end + 2 and right[0].word == "does" and not has_name(right)
    if (
        said
        and said not in grammar.SMALL
        and not (is_owned or is_done)
        and (is_helped or not is_linked)
    ):
        end += 1
    span = value_in(right[end:], is_owned)
    if span is None:
        raise Unreadable(NO_VALUE)
    start, stop = end + span[0], end + span[1]
    before, value, after = right[:start], right[start:stop], right[stop:]
    ours = described(left) if left[0].word in DETERMINERS or not _is_noun_of(left) else None
    if noun := _own_noun(before, after, is_owned):
        return of_description(
            Description([], left, [_OWN, *noun]), [word("is")], value, frame.topic
        )
    if has_name(after):
        raise Unreadable(_TWO_FACTS)
    if not (ours or is_plain_name(left)):
        raise Unreadable("it does not name what it is about; begin with that")
    is_bare = all(token.word in FINITE | LINKING for token in before) and not after and is_linked
    if is_bare and not (has_name(value) or value[0].word in INDEFINITE or frame.topic):
        raise Unreadable(f"it names no relation; write 'The ... of {text_of(left)} is ...'")
    if value[0].word in INDEFINITE and (is_bare or word_at(before, len(before) - 1) in BE):
        before = [*before, word("a")]
    return of_predicate(ours or Description([], left, []), before, value, after, frame.topic)


def _is_noun_of(left: Tokens) -> bool:
    """With no article, "music of Norland" is one name."""
    return left[0].is_content and not any(token.word == "'s" for token in left)


def _own_noun(before: Tokens, after: Tokens, is_owned: bool) -> Tokens:
    """The noun of "has B as its owner", "changed its name to B" or "has a motto called B"."""
    said = [token.word for token in before]
    if word_at(after, 0) in ("as", "for") and word_at(after, 1) in OWNED:
        return after[2:]
    if word_at(after, 0) == "as" and (is_owned or said[-1] in APPOINTING):
        return after[1 + (word_at(after, 1) in DETERMINERS) :]
    nouns = after[word_at(after, 0) == "of" :]
    if is_owned and len(before) == 1 and nouns and all(token.is_content for token in nouns):
        return nouns
    verb = find(before, lambda token: is_form_of(token.word, CHANGES))
    if verb is not None and said[-1] == "to":
        noun = before[verb + 1 + (word_at(before, verb + 1) in OWNED) : -1]
        return noun if all(t.is_content and not is_adverb(t.word) for t in noun) else []
    if is_owned and len(said) > 3 and said[1] in DETERMINERS and said[-1] in NAMING | {"of"}:
        return before[2:-1] if all(token.is_content for token in before[2:-1]) else []
    return []


def _check_value(found: Statement) -> None:
    if not any(map(str.isalpha, found.label)) or found.template.count("{}") != 1:
        raise Unreadable("it names no relation")
    for name in (found.subject, found.value):
        if name.is_whole:
            continue
        if not any(map(str.isalnum, name.text)) or name.text.lower() in grammar.NO_VALUES:
            raise Unreadable(NO_VALUE if name is found.value else "it names no subject")
        if " or " in name.text:
            raise Unreadable("'or' leaves it in doubt; state only what is so")
        if _STOPPED.search(name.text):
            raise Unreadable("something follows its full stop; give each fact a line")
        if not (FINITE - {"do"}).isdisjoint(name.text.split()):
            raise Unreadable(f"{_TWO_FACTS}, or put quotes round a name that has a verb")
    is_timed = _WHEN.search(found.value.text) and not re.match(TIME, found.value.text)
    if is_timed and not found.value.is_whole:
        raise Unreadable(f"{_TWO_FACTS}, or leave out the time")
