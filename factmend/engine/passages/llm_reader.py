"""Reading with the configured LLM. A reply counts only if it is found in the text."""

from collections.abc import Sequence
from dataclasses import replace

from factmend.engine.llm.driver import Driver, Prompt, ask, name_of
from factmend.engine.memory import DOES_NOT_KNOW, bare_name, is_known
from factmend.engine.passages.asking import may_want_yes_or_no, wants_yes_or_no
from factmend.engine.passages.evidence import Evidence, evidence_of
from factmend.engine.passages.reading import Asked, Finding
from factmend.engine.passages.spans import located
from factmend.engine.prompts import template
from factmend.retrieval.words import stems

MOST_SHOWN = 6_000
REPLY_TOKENS = 40
# A driver gives no odds, so every answer that passes the checks has the same.
CHANCE = 0.8


class LlmReader:
    def __init__(self, llm: Driver) -> None:
        self.name = name_of(llm)
        self._llm = llm

    def read(self, asked: Sequence[Asked]) -> list[Finding | None]:
        shown = [evidence_of(one, MOST_SHOWN) for one in asked]
        replies = iter(ask(self._llm, [_prompt(one) for one in shown if one.lines], bare_name))
        return [_finding(next(replies), one) if one.lines else None for one in shown]


def _prompt(evidence: Evidence) -> Prompt:
    # It stays on one line and within its quotes, so it cannot pass for a turn of the prompt.
    text = evidence.text.replace('"', "'")
    return replace(
        template("llm_read", __package__),
        text=f'Passage: "{text}"\nQuestion: {evidence.question}',
        choices=("yes", "no", DOES_NOT_KNOW) if wants_yes_or_no(evidence.question) else (),
        max_tokens=REPLY_TOKENS,
    )


def _finding(reply: str | None, evidence: Evidence) -> Finding | None:
    if not (reply and is_known(reply)):
        return None
    if reply.lower() not in ("yes", "no"):
        # A small model may repeat the question's subject, which is an answer only to a choice.
        asked = evidence.question
        is_echo = f" {reply} " in f" {asked.rstrip('?')} " and not {"or", "and"} & {*asked.split()}
        return None if is_echo else located(reply, evidence, CHANCE)
    is_wanted = wants_yes_or_no(evidence.question) or may_want_yes_or_no(evidence.question)
    # With no word of the question in the text, it has answered from memory.
    if is_wanted and stems(evidence.question) & stems(evidence.text):
        return Finding(reply.lower(), (evidence.nearest()[0].cited,), CHANCE)
    return None
