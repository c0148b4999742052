"""The lowest rank of knowledge: what the model remembers. It is never stored as a fact."""

from collections.abc import Sequence
from dataclasses import replace

from factmend.engine.llm.driver import Driver, Reply
from factmend.engine.plan import Step
from factmend.engine.prompts import template
from factmend.graph.names import relation_words

DOES_NOT_KNOW = "unknown"


class Memory:
    def __init__(self, llm: Driver) -> None:
        self._llm = llm

    def recall(self, hops: Sequence[tuple[str, Step]]) -> list[str | None]:
        """The object of each subject and step, or None where the model gives none."""
        prompts = [replace(template("recall"), text=_question(*hop)) for hop in hops]
        return [_name(reply) for reply in self._llm.generate(prompts)]


def _question(subject: str, step: Step) -> str:
    if step.relation and step.relation.question and not step.backward:
        return step.relation.question.replace("{}", subject)
    if step.question:
        return step.question.replace("{}", subject)
    return f"What is the {relation_words(step.words)} of {subject}?"


def _name(reply: Reply) -> str | None:
    name = reply.text.strip()
    # A full stop ends a sentence, unless the last word is an abbreviation such as D.C.
    if name.endswith(".") and "." not in name.rpartition(" ")[2][:-1]:
        name = name[:-1]
    is_answer = reply.complete and name.isprintable() and name.casefold() != DOES_NOT_KNOW
    return name if name and is_answer else None
