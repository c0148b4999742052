"""Stand-ins for the models: one that reasons rightly from stale knowledge, and a word counter."""

import re
import zlib
from contextlib import ExitStack

import numpy as np
import pytest

import factmend
from factmend import Reply
from factmend.retrieval.scope import ScopeDetector
from factmend.retrieval.words import stems

STALE = {
    ("author", "Tidewater"): "Mara Voss",
    ("homeland", "Mara Voss"): "Norland",
    ("homeland", "Ida Lund"): "Eastmark",
}


class Words:
    """A retriever, and a scope detector that keeps an edit with all of a question's words."""

    def __init__(self):
        self.confirmed, self.chances = [], {}

    def encode(self, texts):
        vectors = np.zeros((len(texts), 512), np.float32)
        for vector, text in zip(vectors, texts, strict=True):
            vector[[zlib.crc32(stem.encode()) % 512 for stem in stems(text)]] = 1
        return vectors

    def vectors(self, texts):
        return self.encode([t if t.endswith("?") else t.partition(" is ")[0] for t in texts])

    def confirm(self, pairs):
        self.confirmed += pairs
        return [self.chances[sentence] for sentence, _ in pairs]


class Reasoner:
    """It follows each method's form for one question. `replies` overrule it, by line label."""

    def __init__(self):
        self.batches, self.replies = [], {}

    @property
    def prompts(self):
        return [prompt for batch in self.batches for prompt in batch]

    def generate(self, prompts):
        self.batches.append(prompts)
        return [self._checked(prompt) for prompt in prompts]

    def _checked(self, prompt):
        *lines, label = prompt.lead.split("\n")
        if label in self.replies:
            return self.replies[label]
        text = self._reply(prompt, lines, label)
        assert text in prompt.choices or re.fullmatch(prompt.pattern, text)
        return Reply(text)

    def _reply(self, prompt, lines, label):
        if prompt.choices:
            return next((name for name in ("Tidewater", "Gull") if name in prompt.choices), "What")
        if " X" in prompt.text:
            return "homeland(author(X))"
        if " > " in prompt.text:
            return "What is the {1} of {0}?".format(*prompt.text.split(" > "))
        if "=>" in prompt.pattern:
            known = STALE | _stated(prompt.text)
            return f"so => {known['homeland', known['author', 'Tidewater']]}"
        asked = re.findall(r"Subquestion: What is the (\w+) of (.*)\?", prompt.lead)
        name = (STALE | _stated(prompt.lead)).get(asked[-1], "unknown") if asked else "Tidewater"
        if not label:
            relation = ("author", "homeland", None)[len(asked)]
            question = f"Subquestion: What is the {relation} of {name}?"
            return question if relation else f"Final answer: {name}"
        if label == "Contradiction:":
            return f"{'no' if name in lines[-2] else 'yes'}, so the answer is {name}"
        return name


def _stated(text):
    return {(r, s): o for r, s, o in re.findall(r"The (\w+) of (.*) is (.*)", text)}


@pytest.fixture
def llm():
    return Reasoner()


@pytest.fixture
def words(monkeypatch):
    words = Words()
    monkeypatch.setattr(ScopeDetector, "load", lambda folder: words)
    return words


@pytest.fixture
def models_for(words, tmp_path):
    return lambda method: {"detector": tmp_path} if method == "pokemqa" else {"retriever": words}


@pytest.fixture
def local(tmp_path):
    return {"target": tmp_path / "facts.db"}


@pytest.fixture
def connect(llm, models_for, local):
    """A graph with a method, in SQLite unless a target is given."""
    with ExitStack() as stack:
        yield lambda method, target=local, **more: stack.enter_context(
            factmend.connect(
                **target, **{"llm": llm, "method": method, **models_for(method), **more}
            )
        )
