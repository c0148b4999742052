"""The wordings of a graph's worded relations, and the questions that use one as it stands.

A relation is *worded* if it came from a prompt or a sentence, and not from a schema. A graph may
then have many relations that mean the same, of which a subject has just one.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from factmend.graph.names import is_derived, normalise, relation_words
from factmend.graph.records import Relation
from factmend.retrieval.words import stems

_CLOSERS = " ?？.:"
# Not after an initial or a title, which would cut a name in two. After a heading there may be no
# stop at all.
_SENTENCE_END = re.compile(
    r"""(?<!\b[A-Z])(?<!\b(?:Mr|Ms|Dr|St|Mt|No|vs))(?<!\bMrs)\.["”')]*\s+(?![a-z]+ )"""
    r"""|[?!]["”')]\s+|(?<=\s[a-z])[a-z]*[?!]\s+"""
    r"""|\s(?=(?:The|In|What|Who|Which|Where|When) [a-z])"""
)


def sentence_starts(text: str) -> list[int]:
    return [0, *(found.end() for found in _SENTENCE_END.finditer(text.rstrip()))]


def wordings_of(relation: Relation) -> tuple[str, ...]:
    """Each with one `{}`. There are none unless it is worded."""
    given = [name for name in relation.names if "{}" in name]
    # A load would have settled how many values it holds.
    is_from_sentence = relation.statement and relation.many is None and not has_own_id(relation)
    if not given and not is_from_sentence:
        return ()
    texts = [text for text in (*given, relation.question, relation.statement) if text]
    said = [stems(text) for text in texts]
    texts += [
        f"What is the {relation_words(name)} of {{}}?"
        for name in relation.names
        if name != relation.id and not any(stems(name) <= words for words in said)
    ]
    return tuple(text for text in dict.fromkeys(texts) if text.count("{}") == 1)


def has_own_id(relation: Relation) -> bool:
    """Two that were given different ids are known to differ, however alike their words."""
    return bool(relation.other_ids) or not is_derived(relation.id)


class Wordings:
    """Of one version. It is false if no relation is worded."""

    def __init__(self, relations: Sequence[Relation]) -> None:
        self.texts = {r.id: texts for r in relations if (texts := wordings_of(r))}
        self.relations = {r.id: r for r in relations if r.id in self.texts}
        # By the text before the subject and then the text after it, the relations' ids.
        self._around: defaultdict[str, dict[str, list[str]]] = defaultdict(dict)
        for id, texts in self.texts.items():
            for text in texts:
                before, _, after = normalise(text).partition("{}")
                for ending in {after, after.rstrip(_CLOSERS)}:
                    self._around[before].setdefault(ending, []).append(id)

    def __bool__(self) -> bool:
        return bool(self.texts)

    def fitting(self, question: str) -> Iterator[tuple[str, list[str]]]:
        """Each name that makes some relations' wording of the question, and their ids.

        Sentences may come before the wording. The likeliest name is first.
        """
        for start in sentence_starts(question):
            whole = normalise(question[start:])
            for text in dict.fromkeys((whole, whole.rstrip(_CLOSERS))):
                for first in range(len(text)):
                    if endings := self._around.get(text[:first]):
                        for end in range(len(text), first, -1):
                            if ids := endings.get(text[end:]):
                                yield text[first:end], ids
