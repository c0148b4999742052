"""Telling how a file's bytes encode its text."""

import codecs
import re
from functools import partial
from operator import itemgetter
from typing import BinaryIO, NamedTuple

from factmend.errors import InputError

_CHUNK = 1 << 20
_SAMPLE_WORDS = 5_000
# UTF-32's little-endian mark begins with UTF-16's, so it is tried first.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
    (codecs.BOM_UTF8, "utf-8-sig"),
)
_CONTAINERS = {
    rb"PK\x03\x04|PK\x05\x06": "a workbook or a zip archive; save it as CSV, or unpack it",
    rb"\xd0\xcf\x11\xe0": "an Office file; save it as CSV",
    rb"\x1f\x8b": "compressed with gzip; unpack it first",
    rb"BZh[1-9]1AY&SY": "compressed with bzip2; unpack it first",
    rb"\xfd7zXZ\x00": "compressed with xz; unpack it first",
    rb"\x28\xb5\x2f\xfd": "compressed with Zstandard; unpack it first",
    rb"7z\xbc\xaf|Rar!\x1a|(?s:.{257})ustar[\x00 ]": "an archive; unpack it, and give its folder",
    rb"%PDF-": "a PDF file; save the facts as CSV",
    rb"\{\\rtf": "a rich text file; save it as plain text",
    rb"SQLite format 3\x00": "an SQLite database; export its facts as CSV",
    rb"\x89PNG|\xff\xd8\xff": "a picture; save the facts as CSV",
}
_CONTROL = re.compile(rb"[\x00-\x08\x0e-\x19\x1c-\x1f]")
# No usual encoding has these bytes inside a character.
_WORD = re.compile(rb'[^\s,;":]+')
# What other encodings look like when read as Windows-1252: a run of accented letters, or a sign
# or a capital in the middle of a word.
_NOT_WESTERN = re.compile(
    r"[^\x00-\x7f\xa0]{4}|[a-z][À-ÖØ-ÞŠŒŽŸ]|Ÿ[a-z]|[ƒˆ‡˜¤¦¨¬¯¸][A-Za-z]|[A-Za-z][ƒˆ‡˜¤¦¨¬¯¸]"
    r"|[£¥©®±²³µ¶¹¼½¾‰†][a-zß-ÿ]{2}|[A-Za-z][£¥§©±²³µ¶¹¼½¾‰†‹›¿¡][a-z]"
)
# Languages whose code pages would pass for Windows-1252: the codecs, the letters beyond ASCII,
# and what their words often have and Western ones, misread so, hardly ever.
_NEIGHBOURS = (
    (("cp1250", "iso8859-2"), "áäčďéěíĺľňóôŕřšťúůýž", r"[ěůľ]\w|[čř]\w*[áíýšž]|[áíýšž]\w*[čř]"),
    (("cp1250", "iso8859-2"), "ąćęłńóśźż", r"\w[ąłż]\w|Ł\w|ś[cćkl]|ńsk"),
    (("cp1250",), "áéíóöőúüű", r"ő(?!e)|ű"),
    (("cp1250",), "ăâîşţ", r"[şţŞŢ][a-z]"),
    (("cp1250", "iso8859-2"), "čćđšž", r"ić\b"),
    (("cp1254",), "âçğıİîöşûü", r"[ğıİşŞ]"),
)
_PUNCTUATION = "\xa0–—‘’‚“”„«»…€°"


class UnknownFormat(InputError):
    """A file that is of no kind that can be read, as against one that has a fault."""


class Encoding(NamedTuple):
    """A codec's name, and whether anything but likelihood speaks for it."""

    name: str
    guessed: bool = False


def detect_encoding(stream: BinaryIO, file: str) -> Encoding:
    """Find the encoding in which the whole of `stream` decodes, or refuse the file."""
    name = _unicode_form(stream.read(4096), file)
    line = _first_bad_line(stream, name)
    if not line:
        return Encoding(name)
    if name == "utf-8" and (guess := _guess(_foreign_words(stream))):
        line = _first_bad_line(stream, guess)
        if not line:
            return Encoding(guess, guessed=True)
    cause = (
        "the text is cut short, mixes encodings or is in one that cannot be told; "
        "check this line and save the file as UTF-8."
    )
    raise InputError(file, line, cause)


def _unicode_form(head: bytes, file: str) -> str:
    for mark, name in _MARKS:
        if head.startswith(mark):
            return name
    for magic, what in _CONTAINERS.items():
        if re.match(magic, head):
            raise UnknownFormat(file, 0, f"this is {what}.")
    # In UTF-16 every ASCII character, and so every separator, has a zero on the same side.
    even, odd = head[0::2].count(0), head[1::2].count(0)
    if max(even, odd) > len(head) / 8 and min(even, odd) <= max(even, odd) / 10:
        return "utf-16-be" if even > odd else "utf-16-le"
    if len(_CONTROL.findall(head)) > 1 + len(head) / 20:
        raise UnknownFormat(file, 0, "this is a binary file; save the facts as CSV or JSON.")
    return "utf-8"


def _first_bad_line(stream: BinaryIO, name: str) -> int:
    """Decode everything now: the only accent of a file may be on its last line. 0 means none."""
    stream.seek(0)
    decoder = codecs.getincrementaldecoder(name)()
    line = 1
    try:
        for chunk in iter(partial(stream.read, _CHUNK), b""):
            line += _line_ends(decoder.decode(chunk))
        decoder.decode(b"", final=True)
    except UnicodeDecodeError as error:
        return line + _line_ends(error.object[: error.start].decode(name, "replace"))
    return 0


def _line_ends(text: str) -> int:
    return text.count("\n") or text.count("\r")


def _foreign_words(stream: BinaryIO) -> list[bytes]:
    """The first words that are not ASCII. The others say nothing of the encoding."""
    stream.seek(0)
    words: list[bytes] = []
    while len(words) < _SAMPLE_WORDS and (chunk := stream.read(_CHUNK) + stream.readline(_CHUNK)):
        if not chunk.isascii():
            words += [word for word in _WORD.findall(chunk) if not word.isascii()]
    return words[:_SAMPLE_WORDS]


def _guess(words: list[bytes]) -> str | None:
    # Other encodings give valid UTF-8 only by chance, so this is UTF-8 with a damaged part.
    if sum(_decodes(word, "utf-8") for word in words) > len(words) / 10:
        return None
    if neighbour := _neighbour(set(words)):
        return neighbour
    # Windows-1252 comes first because detectors, given a few names, take it for its neighbours.
    odd = sum(
        not _decodes(word, "cp1252") or bool(_NOT_WESTERN.search(word.decode("cp1252")))
        for word in words
    )
    if odd <= len(words) / 20:
        return "cp1252"

    from charset_normalizer import from_bytes

    # Latin alphabets are left out: they differ in a few letters, so a wrong one would go unseen.
    scripts = ["cp1251", "cp1253", "cp1255", "cp1256", "cp932", "cp949", "gb18030", "big5"]
    best = from_bytes(b" ".join(words)[:_CHUNK], cp_isolation=scripts).best()
    return best.encoding if best and best.coherence >= 0.3 else None


def _neighbour(words: set[bytes]) -> str | None:
    """Where three words are telling of one language, and nearly all are in its alphabet."""
    fitting = []
    for names, letters, telling in _NEIGHBOURS:
        usual = re.compile(f"[\0-\x7f{letters}{letters.upper()}{_PUNCTUATION}]+")
        for name in names:
            fit = [text for word in words if usual.fullmatch(text := word.decode(name, "replace"))]
            # Only a word's start is searched, as a search takes the square of its length.
            signs = sum(bool(re.search(telling, text[:40])) for text in fit)
            if len(fit) >= 0.9 * len(words) and signs >= max(3, len(words) / 20):
                fitting.append((len(fit), name))
    return max(fitting, key=itemgetter(0))[1] if fitting else None


def _decodes(word: bytes, name: str) -> bool:
    try:
        word.decode(name)
    except UnicodeDecodeError:
        return False
    return True
