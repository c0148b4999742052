"""The reader that needs no LLM: flan-T5, asked in wordings like those that it was trained on.

Whether one passage says yes or no is first put to the checker.
"""

from collections.abc import Sequence
from functools import cache
from importlib.resources import files
from typing import TYPE_CHECKING

from factmend.engine.passages.asking import bound_of, may_want_yes_or_no, wants_yes_or_no
from factmend.engine.passages.checking import chosen, yes_or_no
from factmend.engine.passages.entailment import shared_checker
from factmend.engine.passages.evidence import Evidence, alone, evidence_of
from factmend.engine.passages.reading import Asked, Finding, Guess, Stance
from factmend.engine.passages.spans import located
from factmend.engine.passages.statements import statement
from factmend.retrieval.passages.reranker import shared_reranker

if TYPE_CHECKING:
    from factmend.engine.passages.seq2seq import Seq2Seq, Written

# The reranker's logits: for a text that has no bearing, some, and speaks to the point.
UNRELATED, RELATED, TO_THE_POINT = -10.5, 0.0, 5.0
REPEATED, CERTAIN = 0.15, 0.9
# A figure that is read with so much doubt is not held against a bound.
UNSAFE = 0.25
# A question of several hops looks unanswerable to the model, so its odds of that count for less.
SEVERAL_HOPS = 9


class LocalReader:
    def __init__(self, model: "Seq2Seq") -> None:
        self._model = model

    def read(self, asked: Sequence[Asked]) -> list[Finding | None]:
        return [one.finding if one and one.is_sure else None for one in self.guess(asked)]

    def guess(self, asked: Sequence[Asked]) -> list[Guess | None]:
        shown = [evidence_of(one) for one in asked]
        texts = [one for one in dict.fromkeys(shown) if one.lines and one.question]
        bearing = _bearing(texts)
        texts = [one for one in texts if bearing[one] > UNRELATED]
        tests = [one for one in texts if wants_yes_or_no(one.question)]
        found = self._by_figures(tests)
        found |= self._tested([one for one in tests if one not in found], bearing)
        read = self._answered([one for one in texts if not wants_yes_or_no(one.question)])
        found |= read | chosen(self.stances, {o: g for o, g in read.items() if _is_single(o)})
        # As in "Ann and Bo are both poets?", where only the reply shows what is wanted.
        late = [one for one in texts if one not in found]
        found |= self._tested([one for one in late if may_want_yes_or_no(one.question)], bearing)
        # Equal passages may be of different commits, and each answer cites its own.
        return [_own(found.get(one), one) for one in shown]

    def stances(self, pairs: Sequence[tuple[str, str]]) -> list[Stance]:
        return shared_checker().stances(pairs)

    def _answered(self, texts: list[Evidence]) -> dict[Evidence, Guess | None]:
        """Those to which it says yes or no are left out."""
        written = self._model.write([_prompt("answer", one.text, one.question) for one in texts])
        found: dict[Evidence, Guess | None] = {}
        for one, reply in zip(texts, written, strict=True):
            if reply.text.lower() not in ("yes", "no"):
                doubt = _doubt(one, reply.silent)
                finding = located(reply.text, one, (1 - doubt) * reply.chance)
                found[one] = finding and Guess(finding, doubt)
        return found

    def _by_figures(self, texts: list[Evidence]) -> dict[Evidence, Guess | None]:
        bounds = {one: bound for one in texts if (bound := bound_of(one.question))}
        figures = self._answered([one._replace(question=b.question) for one, b in bounds.items()])
        found: dict[Evidence, Guess | None] = {}
        for one, bound in bounds.items():
            guess = figures.get(one._replace(question=bound.question))
            if not guess or guess.doubt >= UNSAFE:
                continue
            is_met = bound.is_met(guess.finding.text, guess.finding.citations[0].text)
            if is_met is not None:
                finding = guess.finding._replace(text="yes" if is_met else "no")
                found[one] = Guess(finding, guess.doubt)
        return found

    def _tested(
        self, texts: list[Evidence], bearing: dict[Evidence, float]
    ) -> dict[Evidence, Guess | None]:
        """The checker knows better when a text is silent, but cannot follow several hops."""
        found = yes_or_no(self.stances, {o: bearing[o] >= RELATED for o in texts if _is_single(o)})
        return found | self._decided([one for one in texts if one not in found], bearing)

    def _decided(
        self, texts: list[Evidence], bearing: dict[Evidence, float]
    ) -> dict[Evidence, Guess | None]:
        """Given two options it chooses best, but only a third lets it say that a text is silent."""
        leans = {one: w.yes / (w.yes + w.no) for one, w in self._odds("decide", texts).items()}
        # Of one passage, in which the checker has found no answer, only a yes is believed: a firm
        # one, or one that the model repeats when it may also say that the text is silent.
        weak = {one for one in texts if _is_single(one) and leans[one] < CERTAIN}
        unclear = [one for one in texts if leans[one] < CERTAIN or bearing[one] < TO_THE_POINT]
        follows = self._odds("follows", [one for one in unclear if one not in weak])
        told = {o: o._replace(question=statement(o.question)) for o in texts if o in weak}
        again = self._odds("follows", [told[one] for one in told if leans[one] > 0.5])
        found: dict[Evidence, Guess | None] = {}
        for one, lean in leans.items():
            word, chance = ("yes", lean) if lean > 0.5 else ("no", 1 - lean)
            doubt = _doubt(one, follows[one].silent) if one in follows else 0.0
            if one in weak:
                is_repeated = lean > 0.5 and again[told[one]].yes >= REPEATED
                doubt = 1 - lean if is_repeated else 0.5
            elif bearing[one] < RELATED and word == "no" and follows[one].no < CERTAIN:
                doubt = max(doubt, _doubt(one, follows[one].no))
            finding = Finding(word, (one.nearest()[0].cited,), chance * (1 - doubt))
            found[one] = Guess(finding, doubt)
        return found

    def _odds(self, prompt: str, texts: list[Evidence]) -> dict[Evidence, "Written"]:
        written = self._model.write([_prompt(prompt, one.text, one.question) for one in texts], 1)
        return dict(zip(texts, written, strict=True))


@cache
def _template(name: str) -> str:
    return (files(__package__) / "prompts" / f"{name}.txt").read_text(encoding="utf-8").strip()


def _prompt(name: str, text: str, question: str) -> str:
    return _template(name).format(text=text, question=question)


def _bearing(texts: list[Evidence]) -> dict[Evidence, float]:
    """The reranker's score for the best part of each. It reads only the start of a long one."""
    parts = {one: [*one.paragraphs(), alone(one.nearest()[0].cited)] for one in texts}
    pairs = [(one.question, part) for one in texts for part in parts[one]]
    scores = dict(zip(pairs, shared_reranker().scores(pairs), strict=True))
    return {one: max(scores[one.question, part] for part in parts[one]) for one in texts}


def _is_single(evidence: Evidence) -> bool:
    return len({line.cited.passage for line in evidence.lines}) == 1


def _doubt(evidence: Evidence, silent: float) -> float:
    return silent if _is_single(evidence) else silent / (silent + SEVERAL_HOPS * (1 - silent))


def _own(guess: Guess | None, evidence: Evidence) -> Guess | None:
    if not guess:
        return None
    cited = next(line.cited for line in evidence.lines if line.cited in guess.finding.citations)
    return guess._replace(finding=guess.finding._replace(citations=(cited,)))
