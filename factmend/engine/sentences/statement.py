"""What a sentence says, in its own words: no graph has been asked yet."""

import re
from dataclasses import dataclass, replace
from enum import Enum, auto

from factmend.engine.sentences import grammar
from factmend.engine.sentences.grammar import (
    BE,
    DETERMINERS,
    FINITE,
    HAVE,
    IDLE_ADJECTIVES,
    LINKING,
    PREPOSITIONS,
    RELATIVES,
)
from factmend.engine.sentences.phrases import Description, Phrase, phrase
from factmend.engine.sentences.tokens import Token, Tokens, find, text_of, word
from factmend.graph.rows import Op

_SUBJECT = Token("{}")
_ANYONE = ("person", "one", "thing", "individual")


class Form(Enum):
    """How the relation is put."""

    # "The owner of A is B"
    NOUN = auto()
    # "A is owned by B", "A belongs to B"
    PHRASE = auto()
    # "B owns A", "B bought A"
    VERB = auto()


@dataclass(frozen=True, slots=True)
class Statement:
    """`template` has `{}` for the subject, and stops just before the value."""

    subject: Phrase
    label: str
    value: Phrase
    template: str
    form: Form
    op: Op | None = None
    old: Phrase | None = None

    @property
    def verb(self) -> str:
        """Of a `Form.VERB`."""
        words = self.label.split()
        return next((w for w in reversed(words) if w not in grammar.COMPLETING), self.label)

    def turned(self) -> "Statement | None":
        """The same fact about its value, where a template can be made for that."""
        if noun := re.fullmatch(r"The (.+ of) \{\} is", self.template):
            label, template = noun[1], f"{{}} is the {noun[1]}"
        elif self.form is Form.PHRASE and self.template.startswith("{} "):
            label, template = f"what {self.template[3:]} it", f"What {self.template[3:]} {{}} is"
        else:
            return None
        return Statement(self.value, label, self.subject, template, Form.PHRASE)

    def in_passive(self) -> "Statement":
        """Of a `Form.VERB`: the same fact, about the verb's object."""
        verb = self.verb
        label = " ".join(grammar.participle(w) if w == verb else w for w in self.label.split())
        label += " by"
        template = f"{{}} {'was' if grammar.is_past(verb) else 'is'} {label}"
        turned = replace(self, subject=self.value, value=self.subject)
        return replace(turned, label=label, template=template, form=Form.PHRASE)


def of_description(found: Description, verb: Tokens, value: Tokens, topic: Tokens) -> Statement:
    label = _label([*_naming(found), *_topic(topic)])
    template = _template([*found.before, _SUBJECT, *found.after, *verb])
    form = Form.PHRASE if label.endswith(" by") else Form.NOUN
    return Statement(phrase(found.subject), label, phrase(value), template, form)


def of_predicate(
    found: Description, before: Tokens, value: Tokens, after: Tokens, topic: Tokens
) -> Statement:
    """`before` and `after` are the predicate's words on each side of its value."""
    nouns = _naming(found)
    has_verb = any(token.is_content and token.word not in LINKING for token in before)
    is_helped = any(token.word in BE | LINKING or grammar.is_past(token.word) for token in before)
    said = [
        t for t in before if t.word not in FINITE | LINKING or (t.word in HAVE and not is_helped)
    ]
    if before[0].word == "does" and not has_verb:
        said = before
    elif not has_verb and not nouns:
        said = [word("has" if said and said[0].word in HAVE else "is"), *said[not is_helped :]]
    # "in the city of" says what the value is, as "in city" does.
    if len(said) > 3 and said[-1].word == "of" and said[-3].word == "the":
        said = said[:-1]
    label = _label([*nouns, *said, *after, *_topic(topic)]) or "is"
    if before[-1].word == "a" and label == "is":
        label = "is a"
    lead = [*topic, Token(",", ",", True)] if topic else []
    clause = [*found.before, _SUBJECT, *found.after, *before]
    # A template stops before the value, so "A calls B home" gives "What A calls home is".
    template = _template(
        [*lead, *([word("what"), *clause, *after, word("is")] if after else clause)]
    )
    *helpers, verb = before[:-1] if before[-1].word in grammar.COMPLETING else before
    is_verb = not (nouns or after or topic) and verb.is_content and has_verb
    is_active = all(t.word in FINITE - BE or grammar.is_adverb(t.word) for t in helpers)
    form = Form.VERB if is_verb and is_active else Form.PHRASE
    return Statement(phrase(found.subject), label, phrase(value), template, form)


def _naming(found: Description) -> Tokens:
    """The words of a description that name its relation."""
    before = [token for token in found.before if token.word not in DETERMINERS]
    if [token.word for token in before[:2]] == ["name", "of"] and (before[2:] or found.after):
        before = before[2:]
    after = [token for token in found.after if token.word != "'s"]
    if len(after) < len(found.after):
        return [*before, *after]
    relative = find(before, lambda token: token.text.lower() in RELATIVES)
    if not after:
        if relative is None:
            return before[:-1] if before and before[-1].word in PREPOSITIONS else before
        nouns, verb = before[:relative], before[relative + 1 :]
        if len(verb) == 1 and grammar.is_verb(verb[0].word) and text_of(nouns) in _ANYONE:
            return [word(grammar.participle(verb[0].word)), word("by")]
        return before
    # "the city where A was born" gives "city born in".
    link = [word("in")] if relative is not None and before[relative].text.lower() == "where" else []
    nouns = before[:relative]
    if nouns and nouns[-1].word in PREPOSITIONS:
        nouns, link = nouns[:-1], nouns[-1:]
    verb = [token for token in after if token.word not in BE]
    return [*nouns * (text_of(nouns) not in _ANYONE), *verb, *link]


def _topic(topic: Tokens) -> Tokens:
    return topic if any(token.is_content for token in topic) else []


def _label(tokens: Tokens) -> str:
    kept = [t for t in tokens if t.word not in DETERMINERS | IDLE_ADJECTIVES | {","}]
    return " ".join(token.text for token in kept or tokens)


def _template(tokens: Tokens) -> str:
    text = text_of([token for token in tokens if token.word not in IDLE_ADJECTIVES])
    text = text.replace("{}' ", "{}'s ").replace("{}’ ", "{}'s ").replace("{}’s", "{}'s")
    if tokens[0] is not _SUBJECT and tokens[0].word not in DETERMINERS | PREPOSITIONS | RELATIVES:
        is_noun = tokens[0].text.lower() not in RELATIVES and not grammar.is_adverb(tokens[0].word)
        text = f"the {text}" if is_noun else text
    return text[0].upper() + text[1:]
