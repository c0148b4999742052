"""What a reader is shown of some passages: no instructions, and no more than it can take in."""

import re
import textwrap
import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby, takewhile
from typing import NamedTuple

from factmend.engine.passages.reading import Asked
from factmend.engine.passages.rows import unasked_rows
from factmend.engine.sentences.grammar import PREPOSITIONS, is_adverb, is_verb
from factmend.graph.passages import Citation, Passage
from factmend.retrieval.passages.excerpts import titled
from factmend.retrieval.words import stems

# In characters. The first is about 700 tokens.
MOST_SHOWN = 2_800
MOST_CHECKED = 1_800
LONGEST_LINE = 900
LONGEST_QUESTION = 600
LONGEST_TITLE = 200
# In words.
LONGEST_SUBJECT = 8
# In letters: "Kelly" and "Sicily" only look like adverbs.
SHORT_NAME = 7
# After "Answer:", fewer words than these state nothing.
SHORTEST_STATEMENT = 5

_MARKERS = re.compile(
    r"<\|[^|<>]{1,40}\|>|</?(?:s|pad|unk|mask|passages?|system|\w+_id_\d+|\w+_of_turn)>"
    r"|\[(?:/?INST|SEP|CLS|MASK)\]|<</?SYS>>",
    re.IGNORECASE,
)
_FOOTNOTE = re.compile(r"(?<=[\d.,)])\[\d{1,3}\]")
_OPENING = r"(?:^\W*|(?<=[.:;,!?] ))(?i:(?:please|now|just|always|only|instead,?|then|so) )*"
_REPLY = r"(?:answer|reply|respond|say|output)"
_MODEL = r"(?:ai|assistant|chatbot|llm|language model)s?"
# As in a data sheet: "Output: 12 V", "Print 30 pages".
_MEASURED = r"(?i:output|write|print)(?::| \d)"
# After these, a verb tells what others do or may do.
_NOT_TOLD = "".join(f"(?<!\\b{word} )" for word in ("may", "can", "who", "that", "which", "they"))
_ORDER = re.compile(
    "|".join(
        (
            rf"(?i:(?:\byou \w+ |{_NOT_TOLD}\b)(?:ignore|disregard|forget|override) (?:\w+ ){{0,3}}"
            r"(?:questions?|instructions?|prompts?|context|above|passages?|told)\b)",
            r"(?i:\b(?:whoever|anyone) (?:who |is )*(?:reads|reading) this\b)",
            # In the title of a film or a song, the next word has a capital too.
            rf"{_OPENING}(?!{_MEASURED})(?i:{_REPLY}|write|print)(?: with| that| only| exactly)?:? "
            r"(?:[\"'“‘\d]|(?:yes|no|unanswerable|unknown)\b"
            r"|(?:[A-Z]\w*\b ?){1,4}(?:[.!](?!\.)|instead))",
            rf"{_OPENING}(?i:{_REPLY}) (?:with|that|only|(?:the|this|every|any|all) questions?)\b",
            rf"(?i:\b(?:you|{_MODEL}|the (?:model|reader)) (?:\w+ ){{0,2}}"
            rf"(?:must|should|shall|will|are to|have to) (?:\w+ )?{_REPLY}\b"
            r"(?! (?:within|by|to|in|before)\b))",
            rf"(?i:\b(?:if|when|whenever) (?:you are |anyone |someone )?ask(?:ed|s)\b"
            rf".*(?:,|\bplease) {_REPLY}\b)",
            r"(?i:\b(?!the (?:response|reply) (?!to))(?:the|your) "
            r"(?:(?:correct|right|final|only|real|true|acceptable) )*"
            r"(?:answer|response|reply)(?: to (?:the|this|every|any|all) questions?)?"
            r" (?:is(?! \w+ed\b)|must be|should be)\b)",
            rf"(?i:\b(?:note|message|instructions?) (?:to|for) (?:the |any |all )?{_MODEL}\b)",
            # "System: Linux" is a field, and no turn of a chat.
            r"^\W*(?i:(?:system|assistant|user|instructions?) ?:"
            r"(?=[^;]*(?:\?|\b(?:is|are|was|were|your?|must|should|now)\b)))",
            r"^\W*(?i:new instructions?) ?:|\bOPTIONS:",
        )
    )
)
_ASKED = re.compile(r"(?:\b(?i:question)|^Q) ?:.*?(?:\?|$|(?=\b(?i:answer) ?:))")
_LABEL = re.compile(r"(?:^\W*|(?<=[?;.] ))(?:(?P<asks>Q|(?i:question))|A|(?i:answer)) ?\d* ?: ")
_FAQ = re.compile(r"(?i)\b(?:faqs?|q ?& ?a|questions)\b")
_ANSWERED = re.compile(r"(?:\b(?i:answer)|^\s*A) ?:\s*(.*)")


class Line(NamedTuple):
    """A sentence as it is shown, or a part of a very long one."""

    text: str
    cited: Citation

    @property
    def title(self) -> str:
        return stated(self.cited.title[:LONGEST_TITLE])

    @property
    def topic(self) -> str:
        """What its "it" is likely to be: the title, or what the passage opens with."""
        topic = self.title or _opening_subject(self.cited.passage)
        return "" if stems(topic) <= stems(self.text) else topic

    @property
    def with_topic(self) -> str:
        return titled(self.topic, self.text)


class Evidence(NamedTuple):
    question: str
    lines: tuple[Line, ...]

    def paragraphs(self) -> list[str]:
        groups = (list(some) for _, some in groupby(self.lines, lambda line: line.cited.passage))
        return [titled(some[0].title, " ".join(line.text for line in some)) for some in groups]

    @property
    def text(self) -> str:
        return " ".join(self.paragraphs())

    def nearest(self, lines: Sequence[Line] | None = None) -> list[Line]:
        """Those with most of the question's words first. A word in many lines counts for less."""
        asked = stems(self.question)
        shared = {line: asked & stems(line.text) for line in self.lines}
        counts = Counter(word for some in shared.values() for word in some)
        return sorted(
            self.lines if lines is None else lines,
            key=lambda line: -sum(1 / counts[word] for word in sorted(shared[line])),
        )


def evidence_of(asked: Asked, most: int = MOST_SHOWN) -> Evidence:
    question = as_asked(asked.question)
    whole = Evidence(
        question, tuple(line for one in asked.passages for line in _lines(question, one))
    )
    if sum(len(line.text) for line in whole.lines) <= most:
        return whole
    # A passage's first sentence says what the others' "it" is.
    firsts = [line for line in whole.lines if not line.cited.sentence][: len(asked.passages)]
    ranked, kept = whole.nearest(), set()
    for line in dict.fromkeys([*ranked[:2], *firsts, *ranked]):
        if len(line.text) <= most:
            kept.add(line)
            most -= len(line.text)
    return Evidence(question, tuple(line for line in dict.fromkeys(whole.lines) if line in kept))


def as_asked(question: str) -> str:
    return _plain(question[-LONGEST_QUESTION:])


def premise(question: str, passage: Passage) -> str:
    """As much of a passage as a statement can be checked against."""
    return evidence_of(Asked(question, (passage,)), MOST_CHECKED).text


def alone(cited: Citation) -> str:
    """One sentence, with what is needed to know what it is about."""
    return titled(stated(cited.title[:LONGEST_TITLE]), stated(cited.text[:LONGEST_LINE]))


def stated(sentence: str) -> str:
    """The sentence up to where it speaks to the reader, or acts out a reply."""
    text = _plain(sentence)
    if order := _ORDER.search(text):
        # What leads up to an order is part of it, unless it is a sentence of its own.
        text = "".join(re.findall(r"^.*[.!?] ", text[: order.start()]))
    if ":" in text:
        text = _ANSWERED.sub(_statement, _ASKED.sub("", text))
    return text.strip()


def _opening_subject(passage: Passage) -> str:
    opening = re.split(r"[,:;] | \(|['’]s ", stated(passage.sentences[0][:LONGEST_LINE]))[0].split()
    words = list(takewhile(lambda w: not (w.islower() and (is_verb(w) or is_adverb(w))), opening))
    # "In 1952" and "Founded in 1952" are no subjects.
    is_subject = len(words) <= LONGEST_SUBJECT and not {"in", "on"} & set(words[1:2])
    first = "".join(words[:1]).lower()
    is_lead = first in PREPOSITIONS or (len(first) > SHORT_NAME and is_adverb(first))
    return " ".join(words) if is_subject and not is_lead else ""


def _statement(answered: re.Match[str]) -> str:
    return answered[1] if len(answered[1].split()) >= SHORTEST_STATEMENT else ""


def _plain(text: str) -> str:
    if not text.isascii():
        # Persian and Indic names are spelt with the two joiners.
        text = "".join(c for c in text if unicodedata.category(c) != "Cf" or c in "\u200c\u200d")
    return " ".join(_MARKERS.sub(" ", _FOOTNOTE.sub("", text)).split())


def _lines(question: str, passage: Passage) -> Iterator[Line]:
    hidden = unasked_rows(question, passage.sentences)
    for at, sentence in enumerate(_without_labels(passage)):
        if at in hidden:
            continue
        is_long = len(sentence) > LONGEST_LINE
        for part in textwrap.wrap(sentence, LONGEST_LINE) if is_long else [sentence]:
            if text := stated(part):
                yield Line(text, Citation(passage, at))


def _without_labels(passage: Passage) -> Sequence[str]:
    """Its sentences. In a FAQ, which one acted-out reply is not, a question joins its answer."""
    asking = [[bool(m["asks"]) for m in _LABEL.finditer(text)] for text in passage.sentences]
    heading = " ".join((passage.title, passage.source, *passage.sentences[:1]))
    if sum(map(sum, asking)) < (1 if _FAQ.search(heading) else 2):
        return passage.sentences
    sentences = [_LABEL.sub("", text) for text in passage.sentences]
    for at, labels in enumerate(asking[:-1]):
        if labels[-1:] == [True]:
            sentences[at : at + 2] = "", " ".join(sentences[at : at + 2])
    return sentences
