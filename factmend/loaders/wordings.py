"""From a prompt about one subject to a relation's template and label."""

import re

from factmend.graph.names import fold

# How alike, in 100, a run of a prompt's words must be to the subject to stand for it.
LEAST_LIKENESS = 70
# And one word to another, to be a slip for it.
A_SLIP = 80
# A longer prompt is searched only for the subject's own spelling.
WORDS_SEARCHED = 100

_WORD = re.compile(r"[^\W_]+")
_ASKS = re.compile(r"(who|whom|whose|what|which|where|when|how)\b", re.IGNORECASE)
_NOUN = r"(?:name of the )?(?P<noun>(?:(?!(?:the|that|which|who|where|is|was) )[\w/-]+ ){1,5}?)"
_NAMING = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        rf"the {_NOUN}of (?:the )?\{{\}} (?:is|was|are|were)",
        rf"(?:what|who|which)(?: is| was| are| were|['’]s) the {_NOUN}of (?:the )?\{{\}}",
        rf"\{{\}}['’]s? {_NOUN}(?:is|was|are|were)",
        r"(?:what|who) (?:is|was|are|were) \{\}['’]s? (?P<noun>[\w/-]+(?: [\w/-]+){0,2})",
        r"\{\},? (?P<noun>[\w ]+)",
    )
]


def template_of(prompt: str, subject: str) -> tuple[str, str] | None:
    """The prompt with `{}` for its subject, and how it spells that. None if it does not name it."""
    if prompt.count("{}") == 1 and "{}" not in subject and not _written(prompt, subject):
        return prompt, subject
    if not (found := _written(prompt, subject) or _respelt(prompt, subject)):
        return None
    start, end = found
    before, after = (part.replace("{}", "{ }") for part in (prompt[:start], prompt[end:]))
    return f"{before}{{}}{after}", prompt[start:end]


def is_question(template: str) -> bool:
    """Else it is a statement that stops just before the value."""
    return template.endswith(("?", "？")) or bool(_ASKS.match(template) and "," not in template)


def label_of(template: str) -> str:
    """ "The capital of {} is" gives "capital", which a graph may have. Others label themselves."""
    bare = template.rstrip("?？: ")
    for pattern in _NAMING[: -1 if is_question(template) else None]:
        if found := pattern.fullmatch(bare):
            return found["noun"].strip()
    return template


def _written(prompt: str, subject: str) -> tuple[int, int] | None:
    """Its last use, since a subject such as "The" or "Who" may also be a word of the wording."""
    name = re.escape(subject)
    whole = rf"(?<![A-Za-z0-9]){name}(?![A-Za-z0-9])"
    for pattern in (whole, f"(?i){whole}"):
        if found := list(re.finditer(pattern, prompt)):
            return found[-1].span()
    return None


def _respelt(prompt: str, subject: str) -> tuple[int, int] | None:
    """With other accents or punctuation, a slip, or only part of the name."""
    from rapidfuzz.fuzz import ratio

    words = list(_WORD.finditer(prompt))
    if len(words) > WORDS_SEARCHED:
        return None
    wanted, parts = fold(subject), set(map(fold, _WORD.findall(subject)))

    def likeness(span: tuple[int, int]) -> tuple[float, int]:
        text = prompt[span[0] : span[1]]
        alike = ratio(fold(text), wanted)
        is_part = text[0].isupper() and {*map(fold, _WORD.findall(text))} <= parts
        if is_part and len(text) > 2 and text != "The":
            alike = max(alike, LEAST_LIKENESS + alike / 10)
        return alike, -len(text)

    def may_end(word: re.Match[str]) -> bool:
        """A plain word that is not the subject's belongs to the wording."""
        return not word[0].islower() or any(ratio(fold(word[0]), p) >= A_SLIP for p in parts)

    spans = [
        (first.start(), last.end())
        for at, first in enumerate(words)
        for last in words[at : at + min(len(parts) + 2, 16)]
        if may_end(first) and may_end(last)
    ]
    best = max(spans, key=likeness, default=None)
    return best if best and likeness(best)[0] >= LEAST_LIKENESS else None
