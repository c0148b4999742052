"""The parts of an xlsx file, read within limits before the workbook is opened."""

import posixpath
import zipfile
from collections.abc import Callable, Iterator
from copy import copy
from typing import NamedTuple, NoReturn
from xml.parsers import expat

from factmend.errors import InputError

MAX_UNPACKED_BYTES = 250_000_000
MAX_CELLS = 4_000_000
# Of tags that hold no value. Each takes as long to parse as one that does.
MAX_EMPTY_TAGS = 2_000_000
TOO_LARGE = "save the sheet as CSV, which may be any size."

_CHUNK = 1 << 20
# A cell takes up to six tags.
_MAX_TAGS = 7 * MAX_CELLS
_MAX_OPEN_TAGS = 10_000
# Those of a cell with its row, or of a run of text with its font.
_TAGS_OF_A_VALUE = 8
# These parts are held whole.
_LISTS = ("xl/workbook.xml", "xl/styles.xml", "xl/_rels/")
_MAX_LIST_BYTES = 20_000_000

Start = Callable[[str, dict[str, str]], None]


class Sheet(NamedTuple):
    name: str
    part: str
    is_hidden: bool


class Package:
    """A zip archive whose XML is known to be of a bearable size."""

    def __init__(self, archive: zipfile.ZipFile, file: str) -> None:
        self.file = file
        # How many cells and texts those who parse have found.
        self.values = 0
        self._tags = 0
        self._archive = archive
        self._parts = {
            info.filename.lower().replace("\\", "/"): info for info in archive.infolist()
        }
        if "xl/workbook.xml" not in self._parts:
            self.refuse("this is not a workbook; save it as xlsx or CSV, or unpack it.")
        if len(self._parts) < len(archive.infolist()):
            raise zipfile.BadZipFile("two parts have one name")
        self._measure()

    def refuse(self, cause: str) -> NoReturn:
        raise InputError(self.file, 0, cause)

    def sheets(self) -> list[Sheet]:
        """Those with cells, as a chart may be a sheet too."""
        parts = {
            link["Id"]: posixpath.normpath(posixpath.join("/xl", link["Target"]))[1:].lower()
            for tag, link in self.elements("xl/_rels/workbook.xml.rels")
            if tag == "Relationship" and link["Type"].endswith("/worksheet")
        }
        return [
            Sheet(sheet["name"], parts[id], sheet.get("state", "visible") != "visible")
            for tag, sheet in self.elements("xl/workbook.xml")
            for key, id in sheet.items()
            if tag == "sheet" and key.endswith(":id") and id in parts
        ]

    def elements(self, part: str) -> list[tuple[str, dict[str, str]]]:
        """The tags of a small part, in order."""
        found: list[tuple[str, dict[str, str]]] = []
        self.parse(part, lambda tag, keys: found.append((tag.rpartition(":")[2], keys)))
        return found

    def parse(self, part: str, start: Start, text: Callable[[str], None] | None = None) -> None:
        """A part that is absent is empty."""
        if part not in self._parts:
            return
        parser = expat.ParserCreate()
        parser.buffer_text = True
        parser.StartElementHandler = start
        parser.CharacterDataHandler = text
        # No spreadsheet writes one, and its entities could unpack to any size.
        parser.StartDoctypeDeclHandler = lambda *_: self.refuse(
            "its XML declares a document type; save the workbook again."
        )
        for chunk in self._chunks(part):
            parser.Parse(chunk)
            self._tags += chunk.count(b"<") - chunk.count(b"</")
            if self._tags - _TAGS_OF_A_VALUE * self.values > MAX_EMPTY_TAGS:
                self.refuse(
                    f"it has over {MAX_EMPTY_TAGS:,} empty cells or tags; delete the unused rows "
                    f"and columns, or {TOO_LARGE}"
                )
        parser.Parse(b"", True)

    def _measure(self) -> None:
        """By counting bytes, which is far quicker than parsing them."""
        size = lists = 0
        for part in self._parts:
            if not part.endswith((".xml", ".rels")) or part.startswith("xl/pivotcache/"):
                continue
            cells = tags = ends = 0
            for chunk in self._chunks(part):
                size += len(chunk)
                lists += len(chunk) * part.startswith(_LISTS)
                cells += chunk.count(b"</c>")
                tags += chunk.count(b"<")
                ends += 2 * chunk.count(b"</") + chunk.count(b"/>")
                if size > MAX_UNPACKED_BYTES:
                    self.refuse(f"unpacked, it is over {MAX_UNPACKED_BYTES:,} bytes; {TOO_LARGE}")
                if cells > MAX_CELLS or tags > _MAX_TAGS:
                    self.refuse(f"a sheet has over {MAX_CELLS:,} cells; {TOO_LARGE}")
                if lists > _MAX_LIST_BYTES or tags - ends > _MAX_OPEN_TAGS:
                    self.refuse(f"its styles or its nested tags are too many; {TOO_LARGE}")

    def _chunks(self, part: str) -> Iterator[bytes]:
        info = copy(self._parts[part])
        if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise zipfile.BadZipFile("no spreadsheet packs a part so")
        # The size that the archive states may be false, and the workbook's reader ignores it.
        info.file_size = MAX_UNPACKED_BYTES + 2 * _CHUNK
        with self._archive.open(info) as stream:
            while chunk := stream.read(_CHUNK):
                yield chunk
