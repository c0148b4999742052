"""Greedy decoding under a constraint: take the likeliest token that keeps the reply valid."""

from collections.abc import Collection, Iterator
from typing import Any

import regex

from factmend.engine.llm.chat import Chat
from factmend.engine.llm.driver import Prompt, Reply

FIRST_TRIED = 32


class Decoding:
    """One reply, as it is written. This one takes any single line."""

    def __init__(self, prompt: Prompt, tokenizer: Any, stops: Collection[int]) -> None:
        self._tokenizer = tokenizer
        self._stops = stops
        self.max_tokens = prompt.max_tokens
        self.tokens: list[int] = []
        self.reply: Reply | None = None

    def advance(self, logits: Any) -> None:
        """Add one token, or set `reply`."""
        token = self._choose(logits)
        if token is not None and len(self.tokens) == self.max_tokens:
            self.reply = Reply(self._text(), complete=False)
        elif token is not None:
            self.tokens.append(token)

    def _choose(self, logits: Any) -> int | None:
        token = int(logits.argmax())
        line, newline, _ = self._text(token).partition("\n")
        if token in self._stops or newline:
            self.reply = Reply(line.strip())
            return None
        return token

    def _text(self, *more: int) -> str:
        text: str = self._tokenizer.decode(
            [*self.tokens, *more], skip_special_tokens=True, clean_up_tokenization_spaces=False
        )
        return text.lstrip()


class PatternDecoding(Decoding):
    """Tokens are tried from the likeliest down, so that nearly always only one is looked at."""

    def __init__(self, prompt: Prompt, tokenizer: Any, stops: Collection[int]) -> None:
        super().__init__(prompt, tokenizer, stops)
        self._pattern = regex.compile(prompt.pattern)

    def _choose(self, logits: Any) -> int | None:
        before = self._text()
        for token in _likeliest_first(logits):
            line, newline, _ = self._text(token).partition("\n")
            if token in self._stops or newline:
                if self._pattern.fullmatch(line):
                    self.reply = Reply(line)
                    return None
            elif line != before and self._pattern.fullmatch(line, partial=True):
                return token
        # The vocabulary cannot spell any way onward.
        self.reply = Reply(before, complete=False)
        return None


class ChoiceDecoding(Decoding):
    """Walks the choices' own tokens, so it copies any script, even one the model cannot spell."""

    def __init__(self, prompt: Prompt, tokenizer: Any, stops: Collection[int], chat: Chat) -> None:
        super().__init__(prompt, tokenizer, [*stops, *chat.line_ends])
        self._open = list(zip(chat.reply_tokens(prompt.choices), prompt.choices, strict=True))
        self.max_tokens = max(len(tokens) for tokens, _ in self._open)

    def _choose(self, logits: Any) -> int | None:
        depth = len(self.tokens)
        ended = [choice for tokens, choice in self._open if len(tokens) == depth]
        onward = sorted({tokens[depth] for tokens, _ in self._open if len(tokens) > depth})
        options = [*onward, *(self._stops if ended else ())]
        token = options[int(logits[options].argmax())] if onward else None
        if token not in onward:
            self.reply = Reply(ended[0])
            return None
        self._open = [entry for entry in self._open if entry[0][depth : depth + 1] == [token]]
        if len(self._open) == 1:
            # The rest is settled, and need not be run through the model.
            self.reply = Reply(self._open[0][1])
        return token


def _likeliest_first(logits: Any) -> Iterator[int]:
    yield from logits.topk(min(FIRST_TRIED, len(logits))).indices.tolist()
    yield from logits.argsort(descending=True).tolist()
