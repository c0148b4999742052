"""What stands round a fact: lead-ins, times, and the words that make it an edit of some kind."""

import re
from dataclasses import dataclass, field

from factmend.engine.sentences import grammar
from factmend.engine.sentences.grammar import (
    ANYBODY,
    BE,
    CHANGES,
    COMMANDS,
    DO,
    FINITE,
    HEDGES,
    IDLE_ADVERBS,
    PREPOSITIONS,
    RELATIVES,
    SUCCEEDING,
    is_form_of,
)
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
from factmend.graph.rows import Op

_MONTH = (
    r"(?:Jan(?:uary)?|Feb(?:ruary)?|Mar(?:ch)?|Apr(?:il)?|May|June?|July?|Aug(?:ust)?"
    r"|Sep(?:t|tember)?|Oct(?:ober)?|Nov(?:ember)?|Dec(?:ember)?)"
)
_DAY = r"(?:Mon|Tues|Wednes|Thurs|Fri|Satur|Sun)day"
TIME = (
    rf"(?:(?:the )?(?:\d\d?(?:st|nd|rd|th)? (?:of )?)?{_MONTH}(?: \d\d?(?:st|nd|rd|th)?)?"
    rf"(?:,? \d{{4}})?|\d{{4}}(?:-\d\d){{0,2}}|\d\d?/\d\d?/\d{{2,4}}|Q[1-4](?: \d{{4}})?|{_DAY}"
    rf"|today|yesterday|tomorrow|(?:this|last|next) (?:week|month|quarter|year|{_DAY}|{_MONTH}))"
)
_FROM_THEN = rf"(?i:as of|as from|effective(?: from)?|since|starting(?: from| on| in)?) {TIME}"
_IDLE = (
    r"these days|right now|for now|from now on|as of now|at present|at the moment|going forward"
    r"|in fact|effective immediately|with immediate effect|by the way|of course|any longer|any more"
    r"|for the record|(?:just )?so you know|(?:as )?it turns out(?=,)"
)
_ASIDES = (
    r"btw|fyi|ok|okay|so|no|yes|nope|oh|well|hey|hi|sorry|actually|now|currently|today|nowadays"
    r"|also|and|but|note|update|correction|edit|fix|reminder|news|nb|ps|heads[- ]up|just"
)
_LEAD_IN = re.compile(
    rf"(?:(?i:{_ASIDES}|{_IDLE})(?:[,:!]| [-–—]) |(?:{_ASIDES}|FYI|BTW|Now|Today|Nowadays) "
    r"|[A-Z][a-z]{3,}(?:al|ent)ly |[A-Z][a-z]*(?: [a-z]+){0,2} (?:show|confirm)(?:s|ed)? that "
    rf"|Also (?=the )|(?i:{_IDLE}) |[A-Za-z][a-z]*(?: [a-z]+){{1,4}}: "
    r"|(?i:(?:please )?(?:note|remember|be aware|it turns out|turns out)(?: that)? (?=the )"
    r"|(?:please )?(?:note|remember|be aware) that |please note,? |(?:it )?turns out (?:that )?))"
)
_LEADING_TIME = re.compile(rf"({_FROM_THEN}|From {TIME}(?=,)),? ")
_TRAILING_TIME = re.compile(rf",? \(?({_FROM_THEN})\)?(?=[.!]?$)")
_TRAILING_IDLE = re.compile(rf",? (?:{_IDLE})\b,?|, (?:btw|fyi|FYI|thanks|actually)(?=[.!]?$)")
_TWO_SENTENCES = re.compile(r"(?:\b[a-z]{2,}|\w{5,})[.!?] [A-Z]\S* .*\b[a-z]+ ")
_IN_PLACE_OF = ("instead of", "rather than", "in place of", ", not", "and not", "replacing")
_MORE_IN_PLACE_OF = ("succeeding", ", previously", ", formerly", ", up from", ", down from")
_BRACKETED_OLD = re.compile(r" \((?:was|not|previously|formerly|instead of) ([^()]+)\)")


@dataclass(slots=True)
class Frame:
    """`topic` is a lead-in that says what kind of fact this is, as "By law," does."""

    tokens: Tokens
    op: Op | None = None
    old: Tokens = field(default_factory=list)
    topic: Tokens = field(default_factory=list)


def trimmed(sentence: str) -> tuple[str, str]:
    """The sentence without its lead-in, and the words that say since when it holds."""
    is_added, since = False, ""
    while lead := _LEAD_IN.match(sentence) or _LEADING_TIME.match(sentence):
        if lead[0].strip().lower() in HEDGES:
            break
        is_added |= lead[0].lower().startswith("also")
        since = lead[1] if lead.re is _LEADING_TIME else since
        sentence = sentence[lead.end() :]
    sentence = _TRAILING_IDLE.sub("", _BRACKETED_OLD.sub(r", not \1", sentence))
    time = _TRAILING_TIME.search(sentence)
    # In "has been open since May" the time is all that is said.
    if time and re.search(r" \S*[A-Z\d]", sentence[: time.start()].partition(" has ")[2] or " A"):
        since, sentence = time[1], sentence[: time.start()]
    if since and " will " in sentence:
        raise Unreadable("it is not yet true; state it in the present tense when it is")
    if _TWO_SENTENCES.search(sentence):
        raise Unreadable("it is more than one sentence; give each fact a line")
    return (f"{sentence.rstrip('.')} too" if is_added else sentence), since


def framed(tokens: Tokens) -> Frame:
    _refuse_what_is_no_statement(tokens)
    frame = Frame(list(tokens))
    _take_old(frame)
    _take_adverbs(frame)
    _take_succession(frame)
    _take_origin(frame)
    _put_in_order(frame)
    return frame


def _refuse_what_is_no_statement(tokens: Tokens) -> None:
    if len(tokens) < 2:
        raise Unreadable("it is no sentence")
    first = "" if tokens[0].is_whole else tokens[0].text.lower()
    second = tokens[1].word
    is_inverted = first in BE | DO | {"has", "have"} and not any(
        t.word in FINITE for t in tokens[1:]
    )
    # "When it comes to ...," leads in, and "What's New" may be a title.
    is_led_in = any(token.word == "," for token in tokens) or (second, word_at(tokens, 2)) == (
        "'s",
        "",
    )
    is_asking = first in RELATIVES | {"how", "why"} and second and not is_led_in
    if is_inverted or is_asking or (tokens[-1].text.endswith("?") and not tokens[-1].is_whole):
        raise Unreadable("it is a question; state the answer")
    if first in COMMANDS and (second in grammar.DETERMINERS or first in ("please", "let")):
        raise Unreadable("it is a command; state what is true")
    # "Son or daughter" names one relation, where "A or B" leaves the value open.
    said = [
        token.word
        for at, token in enumerate(tokens)
        if token.word != "or" or not (word_at(tokens, at - 1) and word_at(tokens, at + 2))
    ]
    is_name = first in ("may", "if") and not second
    if hedge := next((w for w in [first * (not is_name), *said] if w in HEDGES), None):
        raise Unreadable(f"{hedge!r} leaves it in doubt; state only what is so")
    if re.search(r"\b(used to be|formerly|previously|former)\b", text_of(tokens).split(",")[0]):
        raise Unreadable("it tells what was once so; say what is so now, or use 'no longer'")


def _take_old(frame: Frame) -> None:
    """ "..., not X" and "... instead of X"."""
    tokens = frame.tokens
    said = [token.word for token in tokens]
    for at in range(3, len(tokens)):
        for marker in map(str.split, _IN_PLACE_OF + _MORE_IN_PLACE_OF):
            if said[at : at + len(marker)] == marker and said[at - 1] not in FINITE:
                rest = tokens[at + len(marker) :]
                if rest and not any(token.word in FINITE | {"as"} for token in rest):
                    frame.old = rest[rest[0].word in PREPOSITIONS :]
                    frame.tokens = tokens[: at - (said[at - 1] == ",")]
                    return


def _take_adverbs(frame: Frame) -> None:
    tokens = frame.tokens
    kept: Tokens = []
    if [token.word for token in tokens[-2:]] == ["as", "well"]:
        tokens = [*tokens[:-2], word("too")]
    ops, at = set(), 0
    while at < len(tokens):
        token, after = tokens[at], word_at(tokens, at + 1)
        at += 1
        if (token.word, after) == ("no", "longer") or token.word in ("not", "never"):
            ops.add(Op.RETRACT)
            at += token.word == "no"
            while word_at(tokens, at) in IDLE_ADVERBS:
                at += 1
            if kept and kept[-1].word in DO and word_at(tokens, at):
                verb, helper = tokens[at].word, kept.pop().word
                inflect = {"does": grammar.third_person, "did": grammar.participle}.get(helper, str)
                kept.append(word(inflect(verb)))
                at += 1
        elif token.word in ("stopped", "ceased") and after.endswith("ing"):
            ops.add(Op.RETRACT)
            kept[len(kept) - (word_at(kept, len(kept) - 1) in FINITE) :] = [word("is")]
        elif token.word in ("also", "additionally", "additional", "too", "another"):
            ops.add(Op.ADD)
            if token.word.startswith("a") and token.word.endswith(("al", "er")):
                kept[len(kept) - (word_at(kept, len(kept) - 1) == "an") :] = [word("the")]
        elif (token.text.lower(), after) == ("one", "of") and tokens[at + 1 :]:
            ops.add(Op.ADD)
            at += 1
        elif token.word not in IDLE_ADVERBS:
            kept.append(token)
    while kept and kept[-1].word == ",":
        kept.pop()
    frame.tokens = kept
    frame.op = Op.RETRACT if Op.RETRACT in ops else next(iter(ops), None)


def _take_succession(frame: Frame) -> None:
    """ "A replaced B as the head of C" is "A is the head of C", in place of B."""
    tokens = frame.tokens
    for at, token in enumerate(tokens[1:-1], 1):
        after = [t.word for t in tokens[at + 1 : at + 3]]
        is_taken = grammar.root(token.word) == "tak" and after == ["over", "from"]
        if is_taken or is_form_of(token.word, SUCCEEDING):
            break
    else:
        return
    first, start = tokens[:at], at + 1 + 2 * is_taken
    while first and first[-1].word in FINITE | grammar.LINKING:
        first.pop()
    role = find(tokens, lambda t: t.word == "as", start)
    if role is None:
        raise Unreadable("it does not say as what; write 'A replaced B as the owner of C'")
    second, rest = tokens[start:role], tokens[role + 1 :]
    if word_at(second, 0) in ("by", "with"):
        first, second = second[1:], first
    elif not second and (by := find(rest, lambda t: t.word == "by")):
        first, second, rest = rest[by + 1 :], first, rest[:by]
    frame.tokens, frame.old = [*first, word("is"), *rest], second


def _take_origin(frame: Frame) -> None:
    """ "... changed from A to B" is "... changed to B", in place of A."""
    tokens = frame.tokens
    verb = find(tokens, lambda t: is_form_of(t.word, CHANGES), 1)
    start = None if verb is None else find(tokens, lambda t: t.word == "from", verb)
    if verb is None or start is None:
        return
    if end := find(tokens, lambda t: t.word == "to", start + 2):
        frame.tokens, frame.old = tokens[:start] + tokens[end:], tokens[start + 1 : end]
    elif any(token.word == "to" for token in tokens[verb : start - 1]):
        frame.tokens, frame.old = tokens[:start], tokens[start + 1 :]


def _put_in_order(frame: Frame) -> None:
    """Undo what brings a part forward: "It was in B that A ...", "In A, the ...", "We sell A"."""
    tokens = frame.tokens
    first = "" if not tokens or tokens[0].is_whole else tokens[0].text.lower()
    comma = find(tokens, lambda t: t.word == ",")
    that = find(tokens, lambda t: t.word in ("that", "who", "which", "where"), 3)
    if first == "it" and word_at(tokens, 1) in BE and that:
        focus, rest = tokens[2:that], tokens[that + 1 :]
        if tokens[that].word == "where" and focus[0].word not in PREPOSITIONS:
            focus = [word("in"), *focus]
        frame.tokens = focus + rest if grammar.is_verb(word_at(rest, 0)) else rest + focus
    elif comma and not any(token.word in FINITE for token in tokens[3:comma]):
        lead, rest = [word(first), *tokens[1:comma]], tokens[comma + 1 :]
        is_aside = first in PREPOSITIONS | {"when"} or grammar.is_adverb(first)
        if not is_aside and comma > 1 and not has_name(lead) and not word_at(tokens, 0):
            frame.tokens = rest
        elif is_aside and not has_name(lead):
            lead = lead[3:] if text_of(lead).startswith("when it comes ") else lead
            frame.tokens, frame.topic = rest, lead
        elif first in PREPOSITIONS and word_at(rest, 0) != "":
            verb = find(rest, lambda t: t.word in BE) or len(rest)
            lead = lead[lead[0].word == "as" :]
            rest[0] = word("the") if rest[0].word in grammar.OWNED else rest[0]
            frame.tokens = rest[:verb] + lead + rest[verb:]
        elif first in PREPOSITIONS and (word_at(rest, len(rest) - 1) or _has_be(rest)):
            frame.tokens = rest + lead
    elif first in ANYBODY and word_at(tokens, 1) not in BE | {"", "'s"}:
        frame.tokens = _passive(tokens[1:])


def _has_be(tokens: Tokens) -> bool:
    return any(token.word in BE for token in tokens)


def _passive(tokens: Tokens) -> Tokens:
    while word_at(tokens, 0) in FINITE and word_at(tokens, 1) not in grammar.SMALL | {""}:
        tokens = tokens[1:]
    ends = [at for at, token in enumerate(tokens) if token.word in PREPOSITIONS - {"of"}]
    if not ends or ends[-1] < 2 or tokens[1].word in PREPOSITIONS:
        raise Unreadable("it does not name what it is about; begin with that")
    verb: Token = word(grammar.participle(tokens[0].word))
    return [*tokens[1 : ends[-1]], word("is"), verb, *tokens[ends[-1] :]]
