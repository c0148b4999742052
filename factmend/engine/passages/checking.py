"""Questions on one passage that the checker answers: yes or no, and a choice of two."""

from collections.abc import Callable, Mapping, Sequence

from factmend.engine.passages.agreement import agree
from factmend.engine.passages.evidence import Evidence, Line, premise
from factmend.engine.passages.reading import Finding, Guess, Stance
from factmend.engine.passages.statements import options, statement
from factmend.graph.passages import Citation

LIKELY, CLEAR, CERTAIN = 0.5, 0.6, 0.9
# So many sentences are checked alone, to find the one that decides a yes or a no.
MOST_TRIED = 4

Stances = Callable[[Sequence[tuple[str, str]]], list[Stance]]
Guesses = dict[Evidence, Guess | None]


def yes_or_no(stances: Stances, is_related: Mapping[Evidence, bool]) -> Guesses:
    """Those on which it finds no clear answer are left out."""
    said = stances([(_premise(one), statement(one.question)) for one in is_related])
    whole = {one: s for one, s in zip(is_related, said, strict=True) if max(s.yes, s.no) >= CLEAR}
    words = {one: "yes" if s.yes > s.no else "no" for one, s in whole.items()}
    found: Guesses = {}
    for one, cited in _deciding(stances, words).items():
        # It takes much that is merely different for a denial.
        is_far = words[one] == "no" and not is_related[one]
        chance = getattr(whole[one], words[one]) * (1 - LIKELY * is_far)
        doubt = LIKELY if is_far else whole[one].silent
        found[one] = Guess(Finding(words[one], (cited,), chance), doubt)
    return found | _borne_out(stances, [one for one in is_related if one not in whole])


def chosen(stances: Stances, read: Mapping[Evidence, Guess | None]) -> Guesses:
    """A passage may decide "fired or resigned?" in words of its own, which a reader then gives."""
    due = {
        one: offered
        for one, guess in read.items()
        if len(offered := options(one.question)) == 2
        if not (guess and _is_offered(guess, one.question, [*offered]))
    }
    said = iter(stances([(_premise(one), text) for one in due for text in due[one].values()]))
    found: Guesses = {}
    for one, offered in due.items():
        odds = {option: next(said) for option in offered}
        worse, best = sorted(odds, key=lambda option: odds[option].yes - odds[option].no)
        chance = max(odds[best].yes - odds[worse].yes, odds[worse].no - odds[best].no)
        if chance >= CLEAR:
            cited = guess.finding.citations if (guess := read[one]) else (one.nearest()[0].cited,)
            found[one] = Guess(Finding(best, cited, chance), 0)
    return found


def _is_offered(guess: Guess, question: str, offered: list[str]) -> bool:
    text = guess.finding.text
    return text in question or any(option in text or agree(text, option) for option in offered)


def _borne_out(stances: Stances, texts: list[Evidence]) -> Guesses:
    """One sentence may say yes where the others cloud it."""
    tried = [(one, line) for one in texts for line in reversed(_tried(one))]
    said = stances([(line.with_topic, statement(one.question)) for one, line in tried])
    return {
        one: Guess(Finding("yes", (line.cited,), stance.yes), stance.silent)
        for (one, line), stance in zip(tried, said, strict=True)
        if stance.yes >= CLEAR
    }


def _deciding(stances: Stances, words: dict[Evidence, str]) -> dict[Evidence, Citation]:
    """The sentence nearest the question that gives the answer alone, or else is not against it."""
    lines = {one: _tried(one) for one in words}
    found: dict[Evidence, Citation] = {}
    spare: dict[Evidence, Citation] = {}
    for place in range(MOST_TRIED):
        due = [one for one in words if one not in found and lines[one][place:]]
        pairs = [(lines[one][place].with_topic, statement(one.question)) for one in due]
        for one, stance in zip(due, stances(pairs), strict=True):
            if (chance := getattr(stance, words[one])) >= LIKELY:
                found[one] = lines[one][place].cited
            elif chance + stance.silent >= CERTAIN:
                spare.setdefault(one, lines[one][place].cited)
    return {one: one.nearest()[0].cited for one in words} | spare | found


def _tried(evidence: Evidence) -> list[Line]:
    return evidence.nearest()[:MOST_TRIED] if evidence.lines[1:] else []


def _premise(evidence: Evidence) -> str:
    return premise(evidence.question, evidence.lines[0].cited.passage)
