"""From a prompt to the tokens that a model expects."""

from dataclasses import replace
from typing import Any

from jinja2 import TemplateError

from factmend.engine.llm.driver import Prompt


class Chat:
    """The model's own chat template if it has one, and else a plain transcript."""

    def __init__(self, tokenizer: Any, is_seq2seq: bool) -> None:
        self._tokenizer = tokenizer
        self._has_template = bool(tokenizer.chat_template)
        self._is_seq2seq = is_seq2seq
        newline = tokenizer("\n", add_special_tokens=False).input_ids[-1:]
        self.line_ends: list[int] = newline if "\n" in tokenizer.decode(newline) else []
        added = tokenizer.added_tokens_decoder.values()
        self._markers = {*tokenizer.all_special_tokens, *(t.content for t in added if t.special)}

    def tokens(self, prompt: Prompt) -> list[int]:
        is_chat = self._is_chat(prompt)
        text = self._templated(prompt) if is_chat else self._transcript(prompt)
        if prompt.lead:
            text += ("" if is_chat else " ") + self._as_text(prompt.lead)
        encoded = self._tokenizer(text, add_special_tokens=not is_chat, verbose=False)
        return list(encoded.input_ids)

    def shared_tokens(self, prompt: Prompt) -> list[int]:
        """What every prompt with these instructions and examples begins with."""
        one, other = (self.tokens(replace(prompt, text=text, lead="")) for text in ("a", "0"))
        return one[: common_length(one, other)]

    def before_reply(self, prompt: Prompt) -> str:
        """The end of the text that the reply goes on from. A chat's turn begins afresh."""
        return prompt.lead or ("" if self._is_chat(prompt) else ":")

    def choice_tokens(self, prompt: Prompt) -> list[list[int]]:
        # After "A:" a causal model goes on with a space, which is part of the next token.
        space = " " if self.before_reply(prompt)[-1:].strip() and not self._is_seq2seq else ""
        texts = [space + self._as_text(choice) for choice in prompt.choices]
        return list(self._tokenizer(texts, add_special_tokens=False).input_ids)

    def _is_chat(self, prompt: Prompt) -> bool:
        return self._has_template and not prompt.plain

    def _templated(self, prompt: Prompt) -> str:
        turns = []
        for asked, replied in self._examples(prompt):
            turns += [_turn("user", asked), _turn("assistant", replied)]
        turns.append(_turn("user", self._as_text(prompt.text)))
        if not prompt.instructions:
            return self._render(turns)
        instructions = self._as_text(prompt.instructions)
        try:
            return self._render([_turn("system", instructions), *turns])
        except TemplateError:
            # Some templates have no system role.
            first = _turn("user", f"{instructions}\n\n{turns[0]['content']}")
            return self._render([first, *turns[1:]])

    def _render(self, turns: list[dict[str, str]]) -> str:
        text: str = self._tokenizer.apply_chat_template(
            turns, tokenize=False, add_generation_prompt=True, enable_thinking=False
        )
        return text

    def _transcript(self, prompt: Prompt) -> str:
        shown = [f"Q: {asked}\nA: {replied}" for asked, replied in self._examples(prompt)]
        last = f"Q: {self._as_text(prompt.text)}\nA:"
        return "\n".join(filter(None, [self._as_text(prompt.instructions), *shown, last]))

    def _examples(self, prompt: Prompt) -> list[tuple[str, str]]:
        return [(self._as_text(asked), self._as_text(said)) for asked, said in prompt.examples]

    def _as_text(self, text: str) -> str:
        """Break up anything that the tokenizer would take for the end of a turn."""
        for marker in self._markers:
            if len(marker) > 1 and marker in text:
                text = text.replace(marker, f"{marker[0]} {marker[1:]}")
        return text


def common_length(one: list[int], other: list[int]) -> int:
    pairs = enumerate(zip(one, other, strict=False))
    return next((at for at, (a, b) in pairs if a != b), min(len(one), len(other)))


def _turn(role: str, content: str) -> dict[str, str]:
    return {"role": role, "content": content}
