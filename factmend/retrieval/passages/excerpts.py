"""What the models are shown of a passage."""

from collections import Counter

from factmend.graph.passages import Passage
from factmend.retrieval.passages.naming import telling_terms

MOST_WORDS = 100
PIECE_WORDS = 50


def whole(passage: Passage) -> str:
    return titled(passage.title, passage.text)


def excerpt(passage: Passage, question: str) -> str:
    """All of a short passage. Of a long one, its opening and what is nearest to the question."""
    pieces = [
        words[start : start + PIECE_WORDS]
        for words in map(str.split, passage.sentences)
        for start in range(0, len(words), PIECE_WORDS)
    ]
    if sum(map(len, pieces)) <= MOST_WORDS:
        return whole(passage)
    asked = set(telling_terms(question))
    shared = [asked.intersection(telling_terms(" ".join(piece))) for piece in pieces]
    counts = Counter(term for terms in shared for term in terms)
    worth = [sum(1 / counts[term] for term in sorted(terms)) for terms in shared]
    kept, room = [], MOST_WORDS
    for place in sorted(range(len(pieces)), key=lambda place: (place > 0, -worth[place])):
        if len(pieces[place]) <= room:
            kept.append(place)
            room -= len(pieces[place])
    return titled(passage.title, " ".join(word for place in sorted(kept) for word in pieces[place]))


def titled(title: str, text: str) -> str:
    return f"{title}: {text}" if title else text
