"""Telling how a file's bytes encode its text."""

import codecs
import re
from functools import partial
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
    b"PK\x03\x04": "a workbook or a zip archive; save it as CSV, or unpack it",
    b"\xd0\xcf\x11\xe0": "an Office file; save it as CSV",
    b"\x1f\x8b": "compressed with gzip; unpack it first",
    b"%PDF-": "a PDF file; save the facts as CSV",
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
        if head.startswith(magic):
            raise InputError(file, 0, f"this is {what}.")
    # In UTF-16 every ASCII character, and so every separator, has a zero on the same side.
    even, odd = head[0::2].count(0), head[1::2].count(0)
    if max(even, odd) > len(head) / 8 and min(even, odd) <= max(even, odd) / 10:
        return "utf-16-be" if even > odd else "utf-16-le"
    if len(_CONTROL.findall(head)) > 1 + len(head) / 20:
        raise InputError(file, 0, "this is a binary file; save the facts as CSV, JSON or Turtle.")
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


def _decodes(word: bytes, name: str) -> bool:
    try:
        word.decode(name)
    except UnicodeDecodeError:
        return False
    return True
