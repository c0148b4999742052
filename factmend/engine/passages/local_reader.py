"""The reader that needs no LLM."""

import re
from collections.abc import Sequence

from factmend.engine.passages.reading import Asked, Finding
from factmend.engine.passages.seq2seq import Seq2Seq, Written
from factmend.engine.passages.spans import find
from factmend.graph.passages import Citation
from factmend.retrieval.models import loading

PROMPT = '{}\n{} (If the question is unanswerable, say "unanswerable")'


class LocalReader:
    def __init__(self, name: str) -> None:
        with loading(name):
            self._model = Seq2Seq(name)

    def read(self, asked: Sequence[Asked]) -> list[Finding | None]:
        texts = [
            " ".join(f"{p.title}: {p}" if p.title else p.text for p in a.passages) for a in asked
        ]
        prompts = [PROMPT.format(text, a.question) for text, a in zip(texts, asked, strict=True)]
        return list(map(_finding, asked, self._model.write(prompts)))


def _finding(asked: Asked, written: Written) -> Finding | None:
    places = find(written.text, asked.passages)
    if (word := written.text.lower()) in ("yes", "no"):
        places = [(word, Citation(p, n)) for p in asked.passages for n in range(len(p.sentences))]
    if written.silent > 0.7 or not places:
        return None
    words = set(re.findall(r"\w+", asked.question.lower()))
    text, cited = max(places, key=lambda p: len(words & set(re.findall(r"\w+", p[1].text.lower()))))
    return Finding(text, (cited,), (1 - written.silent) * written.chance)
