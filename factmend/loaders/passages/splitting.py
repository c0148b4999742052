"""Splitting a paragraph into sentences, in one pass that looks only a little way around a stop."""

import re
from collections.abc import Iterator

# In UTF-8, so that a script without spaces is cut at about as many tokens as English.
MAX_SENTENCE_BYTES = 1_000
_NEAR = 200

_STOP = re.compile(
    r"(?<![.!?…])(?P<stop>[.!?…]++)[\"'”’»)\]]*+(?:\[[\w ]{1,20}\]){0,9}+(?= )"
    r"|[。！？｡।؟۔]++[」』”’）]*+"
)
_OPENERS = "\"'“‘«([¿¡"
_NEXT = re.compile(f" [{re.escape(_OPENERS)}]{{0,3}}" + r"(\w{0,30})(\.?)")
_LAST = re.compile(r"[^\W_][\w.]*\Z")
_INITIALS = re.compile(r"(?:[^\W\d]{1,2}\.)+[^\W\d]{1,2}|[^\W\d]")


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_NEVER_LAST = _words(
    "Mr Mrs Ms Mx Messrs Mme Mlle Prof Rev Revd Hon Gov Pres Lt Lieut Col Maj Capt Cpt Sgt Cpl Pvt "
    "Adm Cmdr Cdr Brig Supt Insp Msgr e.g E.g i.e I.e cf Cf viz vs Vs v approx aka incl esp lit z.B"
)
_BEFORE_NUMBERS = _words(
    "no nos nr vol vols p pp fig figs eq sec ch chap art op ca c b d r fl est ext tel ver rev para "
    "pop max min rs jan feb mar apr jun jul aug sep sept oct nov dec"
)
_ABBREVIATIONS = _words(
    "Dr Drs St Ste Mt Ft Fr Gen Sen Rep Rt Jr Sr Jnr Snr Esq Inc Ltd Co Corp Bros Pty Mfg Dept "
    "Univ Assn Ave Blvd Rd Hwy Calif Fla Wm Chas Thos Geo etc al ed eds feat ft trans syn var "
    "subsp sp spp Mon Tue Wed Thu Fri"
)
# After an abbreviation a capital shows nothing, but these words are seldom part of a name.
_FIRST_WORDS = _words(
    "The A An He She It They We I You His Her Its Their Our This That These Those There In On At "
    "As By For From With After Before During Since When While Although However But And If Today "
    "Both Each Some Many Most All Other Later Then Despite According What Who Which Why How"
)


def split_sentences(text: str) -> list[str]:
    """Nothing is lost but extra space. A sentence that is too long is cut into several."""
    text = " ".join(text.split())
    has_capitals = not text.islower()
    sentences: list[str] = []
    start = 0
    for stop in _STOP.finditer(text):
        if not stop["stop"] or _ends(text, start, stop, has_capitals):
            sentences += _pieces(text[start : stop.end()].strip())
            start = stop.end()
    return [*sentences, *_pieces(text[start:].strip())]


def _ends(text: str, start: int, stop: re.Match[str], has_capitals: bool) -> bool:
    at, end = stop.span()
    following = _NEXT.match(text, end)
    word, dot = following.groups() if following else ("", "")
    if text[end + 1] in ".,;:)–—&" or (has_capitals and word.islower()):
        return False
    near = max(start, end - _NEAR)
    is_open = text.rfind("(", near, end) > text.rfind(")", near, end)
    if is_open and ")" in text[end : end + _NEAR].partition("(")[0]:
        return False
    is_first_word = word in _FIRST_WORDS and not (dot and len(word) == 1)
    if stop["stop"] != ".":
        # As in: "Oklahoma!" (1943), and Yahoo! Inc.
        return text[end + 1] != "(" and word not in _ABBREVIATIONS
    found = _LAST.search(text, max(start, at - 20), at)
    if not found or (end > at + 1 and not _INITIALS.fullmatch(found[0])):
        return True
    last = found[0]
    if last in _NEVER_LAST or (word[:1].isdigit() and last.lower() in _BEFORE_NUMBERS):
        return False
    if last.isdigit():
        # Alone, it numbers what follows.
        return found.start() > start + 1
    return is_first_word or not (last in _ABBREVIATIONS or _INITIALS.fullmatch(last))


def _pieces(sentence: str) -> Iterator[str]:
    """Cut after a clause if one ends near the limit, else between words, else anywhere."""
    start = 0
    while start < len(sentence):
        window = sentence[start : start + MAX_SENTENCE_BYTES].encode()[:MAX_SENTENCE_BYTES]
        piece = window.decode(errors="ignore")
        if start + len(piece) < len(sentence):
            cuts = (piece.rfind(mark, len(piece) // 2) for mark in ("; ", ", ", "，", "、", " "))
            piece = piece[: next((cut + 1 for cut in cuts if cut > 0), None)]
        start += len(piece)
        yield piece.strip()
