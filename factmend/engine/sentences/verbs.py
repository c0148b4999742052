"""Finding the verb that parts a sentence's subject from what is said of it."""

from factmend.engine.sentences import grammar
from factmend.engine.sentences.grammar import (
    BE,
    DETERMINERS,
    FINITE,
    LINKING,
    PREPOSITIONS,
    RELATIVES,
    is_adverb,
    is_past,
    is_present,
)
from factmend.engine.sentences.tokens import (
    Tokens,
    Unreadable,
    find,
    word_at,
)

NO_VALUE = "it gives no value; end it with one, in quotes if it is not a noun"


def main_verb(tokens: Tokens) -> int:
    finite = [at for at, token in enumerate(tokens) if token.word in FINITE and at]
    finite = [
        at for at in finite if tokens[at].word in BE or tokens[at - 1].word not in FINITE | {"to"}
    ]
    if not finite:
        return _open_verb(tokens)
    first = finite[0]
    is_within = any(token.word in RELATIVES for token in tokens[:first])
    is_within |= tokens[0].text in ("Where", "What")
    joint = find(tokens[:first], lambda t: t.word in grammar.JOINING | RELATIVES | {",", ";"})
    if joint and not tokens[0].word:
        # "A owns B and C is ...": the clause before has its own verb.
        earlier = find(tokens[: joint - 1], lambda t: is_past(t.word) or is_present(t.word), 1)
        if earlier:
            return earlier
    opens_phrase = (
        tokens[first].word in BE and word_at(tokens, first + 1) in DETERMINERS | RELATIVES
    )
    is_described = word_at(tokens, 0) in DETERMINERS and word_at(tokens, 1) and not opens_phrase
    is_joined = any(t.word in grammar.JOINING | {",", ";"} for t in tokens[first : finite[-1]])
    return finite[-1] if (is_within or is_described) and not is_joined else first


def _open_verb(tokens: Tokens) -> int:
    """With no "is" or "has" to go by, a verb is known by its ending, or else by its place."""
    places = [
        at
        for at, token in enumerate(tokens[:-1])
        if at
        and token.is_content
        and not is_adverb(token.word)
        and token.word not in grammar.PARTICLES
        and word_at(tokens, at - 1) not in DETERMINERS | PREPOSITIONS | RELATIVES | {"'s"}
    ]
    shaped = [at for at in places if is_past(tokens[at].word) or is_present(tokens[at].word)]
    for at in shaped:
        if word_at(tokens, at + 1) in LINKING and not is_past(tokens[at].word):
            return at + 1
        # In "the billing reports go to" and "the sales figures moved to", the verb comes later.
        run = find(tokens, lambda t: not t.is_content, at) or len(tokens)
        is_common = bool(word_at(tokens, at - 1)) and not is_adverb(tokens[at - 1].word)
        is_noun = is_common and at < run - 1 < len(tokens) - 1 and not is_past(tokens[at].word)
        is_led_on = run - 2 == at and word_at(tokens, run) in PREPOSITIONS - {"of"}
        if is_noun and not is_adverb(tokens[run - 1].word) and (run - 1 in shaped or is_led_on):
            return run - 1
        if not (is_common and word_at(tokens, at + 1) == "of" and at != shaped[-1]):
            return at
    for at in places:
        before = tokens[at - 1]
        is_plural = before.text.endswith("s") or before.is_whole or is_adverb(before.word)
        is_plural |= tokens[0].text.endswith("s") and word_at(tokens, 1) in PREPOSITIONS
        if is_plural and tokens[0].text.lower() not in grammar.COMMANDS:
            return at
    if tokens and tokens[0].text.lower() in grammar.COMMANDS:
        raise Unreadable("it is a command; state what is true")
    if len(tokens) > 1 and is_past(tokens[-1].word):
        raise Unreadable(NO_VALUE)
    raise Unreadable("it has no verb with a subject before it and a value after it")
