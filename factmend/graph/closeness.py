"""When a new entity's name is so close to a known one that the known one may have been meant.

`variants` says where to look in the name index, and `difference` judges what is found there.
"""

import re
from collections.abc import Iterable, Iterator
from itertools import permutations
from string import ascii_lowercase

from factmend.graph.names import fold, letters, normalise, unqualified
from factmend.graph.spelling import SHORTEST_NAME, Written, name_words
from factmend.graph.stray import marked, restored

# A name has some fifty variants a letter. A longer one is tried without those that add a letter.
LONGEST_FULLY_VARIED = 40
LONGEST_VARIED = 200
LONGEST_ACRONYM = 6
_MOST_PERMUTED = 4

_PREFIXED = re.compile(r".*[:/#]")
_SMALL_WORDS = frozenset({"the", "and", "of", "for"})
TITLES = ("dr", "mr", "mrs", "ms", "prof", "sir")
LEGAL_FORMS = (
    *("inc", "incorporated", "corp", "corporation", "co", "company", "ltd", "limited"),
    *("llc", "llp", "plc", "gmbh", "ag", "sa", "bv", "nv"),
)
_SHORT_FORMS = {
    "st": "saint",
    "mt": "mount",
    "ft": "fort",
    "jr": "junior",
    "sr": "senior",
    "univ": "university",
    "dept": "department",
    "intl": "international",
    "bros": "brothers",
    **dict(zip(("ii", "iii", "iv", "vi", "vii", "viii", "ix"), "2346789", strict=True)),
}
_OTHER_FORMS = _SHORT_FORMS | {long: short for short, long in _SHORT_FORMS.items()}
# To Unicode these are letters of their own, and not others with an accent.
_PLAIN_LETTERS = {"ł": "l", "ø": "o", "đ": "d", "ð": "d", "ı": "i", "æ": "ae", "œ": "oe", "þ": "th"}
_TO_PLAIN = str.maketrans(_PLAIN_LETTERS)
_ALPHABETS = (ascii_lowercase, "αβγδεζηθικλμνξοπρστυφχψω", "абвгдежзиклмнопрстуфхцчшщъыьэюяі")


def variants(name: str) -> set[str]:
    """The squeezed forms that close names have. That of the name itself is among them."""
    if len(name) > LONGEST_VARIED:
        return {letters(normalise(name).removeprefix("the "))}
    bare, whole = _words(unqualified(name)), "".join(_words(name))
    found = {*_slips(_words(name)), *map("".join, _rewordings(bare)), *acronyms(name)}
    found.update(_other_letters(whole), marked(whole), [whole, "".join(_words(restored(name)))])
    return found - {""}


def difference(new: str, known: str) -> str | None:
    """In a few words, how a new name differs from a known one. None if they are not close."""
    if normalise(new) == normalise(known):
        return "the same name"
    if fold(new).translate(_TO_PLAIN) == fold(known).translate(_TO_PLAIN):
        return "accents, punctuation or 'the'"
    if len(new) > LONGEST_VARIED:
        return None
    if fold(restored(new)) == fold(restored(known)):
        return "stray marks"
    if fold(new) == fold(unqualified(known)) or fold(unqualified(new)) == fold(known):
        return "a qualifier"
    one, other = _core(new), _core(known)
    if one and _numbers(one) == _numbers(other):
        if one == other:
            return "a small word"
        if sorted(one) == sorted(other):
            return "word order"
        if list(map(singular, one)) == list(map(singular, other)):
            return "a plural"
    if one and [_SHORT_FORMS.get(w, w) for w in one] == [_SHORT_FORMS.get(w, w) for w in other]:
        return "a short form"
    if one and (_without_initials(one) == other or one == _without_initials(other)):
        return "a middle initial"
    if stands_for(new, known) or stands_for(known, new):
        return "an acronym"
    return None if Written(new).slip_from(known) is None else "a slip"


def id_variants(text: str, namespaces: Iterable[str] = ()) -> list[str]:
    """The ids that were perhaps meant: in another case, or with another prefix or none."""
    if " " in text:
        return []
    whole = text.removeprefix("<").removesuffix(">")
    end = whole[len(namespace(whole)) :]
    found = {
        restored(text),
        whole,
        end,
        whole.upper(),
        whole.lower(),
        *(start + end for start in namespaces),
    }
    return sorted(found - {text, ""})


def namespace(id: str) -> str:
    """Of an IRI, or of a prefixed name such as wd:Q42."""
    found = _PREFIXED.match(id) if ":" in id else None
    return found[0] if found else ""


def is_acronym(name: str) -> bool:
    """Capitals alone make one: "Who" and "Us" are words."""
    bare = name.replace(".", "")
    return 2 <= len(bare) <= LONGEST_ACRONYM and bare.isalpha() and bare.isupper()


def stands_for(short: str, long: str) -> bool:
    return is_acronym(short) and fold(short) in acronyms(long)


def acronyms(name: str) -> set[str]:
    """Its initials, with and without those of its small words."""
    words = name_words(unqualified(name))
    if not all(word[:1].isalpha() for word in words):
        return set()
    kept = (words[words[:1] == ["the"] :], [word for word in words if word not in _SMALL_WORDS])
    return {"".join(w[0] for w in some) for some in kept if 2 <= len(some) <= LONGEST_ACRONYM}


def singular(word: str) -> str:
    """Rough, but the same for a word and its regular plural."""
    if len(word) <= 3 or word.endswith("ss"):
        return word
    stem = word.removesuffix("s").removesuffix("e")
    return stem[:-1] + "y" if stem.endswith("i") and word.endswith(("ies", "ie")) else stem


def _words(name: str) -> list[str]:
    """Joined, they are the name as the index has it."""
    return list(filter(None, map(letters, normalise(name).removeprefix("the ").split())))


def _core(name: str) -> list[str]:
    words = [word for word in name_words(name) if word not in _SMALL_WORDS]
    return _trimmed(words)


def _trimmed(words: list[str]) -> list[str]:
    """Without a title before the name or a legal form after it."""
    if len(words) > 1 and words[0] in TITLES:
        words = words[1:]
    while len(words) > 1 and words[-1] in LEGAL_FORMS:
        words = words[:-1]
    return words


def _numbers(words: list[str]) -> list[str]:
    return [word for word in words if word.isdigit()]


def _without_initials(words: list[str]) -> list[str]:
    """Those between a first and a last name."""
    if len(words) < 3 or not all(map(str.isalpha, words)):
        return words
    return [words[0], *(word for word in words[1:-1] if len(word) > 1), words[-1]]


def _other_letters(whole: str) -> Iterator[str]:
    """Lodz may be Łódź, and the other way round."""
    yield whole.translate(_TO_PLAIN)
    for letter, plain in _PLAIN_LETTERS.items():
        yield whole.replace(plain, letter)
        for found in re.finditer(plain, whole):
            yield whole[: found.start()] + letter + whole[found.end() :]


def _rewordings(words: list[str]) -> Iterator[list[str]]:
    if not words:
        return
    core = _trimmed(words)
    telling = [word for word in core if word not in _SMALL_WORDS and word != "&"]
    yield from (words, core, telling, _without_initials(core))
    if len(core) == 2:
        yield from ([core[0], initial, core[1]] for initial in ascii_lowercase)
    yield from ([*core, form] for form in LEGAL_FORMS)
    yield from ([title, *core] for title in TITLES)
    yield [{"and": "&", "&": "and"}.get(word, word) for word in words]
    for at in range(1, len(words)):
        yield words[at:] + words[:at]
        yield from ([*words[:at], small, *words[at:]] for small in (*_SMALL_WORDS, "&"))
    if len(telling) <= _MOST_PERMUTED:
        yield from map(list, permutations(telling))
    # Oxford University is the University of Oxford.
    yield [*telling[-1:], "of", *telling[:-1]]
    for at, word in enumerate(words):
        forms = [word + "s", word + "es", word[:-1] + "ies", word[:-2], word[:-3] + "y"]
        forms = forms * word.isalpha() + [_OTHER_FORMS.get(word, word)]
        yield from ([*words[:at], form, *words[at + 1 :]] for form in forms)


def _slips(words: list[str]) -> Iterator[str]:
    """One letter dropped, added, changed, or swapped with the next. Codes are left alone."""
    whole, start = "".join(words), 0
    if len(whole) < SHORTEST_NAME - 1:
        return
    for word in words:
        end = start + len(word)
        if not any(map(str.isdigit, word)):
            alphabet = next((each for each in _ALPHABETS if word[0] in each), "")
            others = alphabet if alphabet and len(whole) <= LONGEST_FULLY_VARIED else set(word)
            for at in range(start, end + 1):
                before, after = whole[:at], whole[at:]
                yield from [before + letter + after for letter in others]
                if at < end:
                    yield before + after[1:]
                    yield before + after[1:2] + after[0] + after[2:]
                    yield from [before + letter + after[1:] for letter in others]
        start = end
