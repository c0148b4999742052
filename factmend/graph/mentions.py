"""The distinct names of a batch. Rows hold only their numbers, so each is matched once."""

from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from itertools import chain, compress, groupby
from operator import itemgetter, not_

from factmend.errors import InputError
from factmend.graph.records import SEPARATOR
from factmend.graph.rows import Name
from factmend.graph.spool import Item, Spool

# The bytes that names may take in memory while they are matched, and about what one takes.
HELD_BYTES = 320 << 20
_BYTES_A_NAME = 700
_BYTES_A_CHARACTER = 8


@dataclass(slots=True)
class Mention:
    """One distinct name in a batch, at its first use. `ids` is filled when it is matched."""

    number: int
    label: str
    id: str
    file: str
    line: int
    # A name that only picks out something to remove makes nothing new.
    creates: bool
    # Several may fit a name whose slot can tell them apart.
    must_be_one: bool
    aliases: tuple[str, ...] = ()
    ids: tuple[str, ...] = ()

    def refuse(self, cause: str) -> InputError:
        return InputError(self.file, self.line, cause)

    def turn(self) -> int:
        return _turn(self.creates, self.id, self.aliases)


def _turn(creates: bool, id: str, aliases: tuple[str, ...]) -> int:
    """Ids are matched first, and then names with aliases, so the order of rows does not matter.

    What only picks something out goes last, to find what the other rows make.
    """
    return 4 * (not creates) + 2 * (not id) + (not aliases)


class Mentions:
    """When too many are held they are set aside on disk, and a new section numbers its own."""

    def __init__(self) -> None:
        self.held: dict[Name, Mention] = {}
        self.is_full = False
        # How many names each section that was set aside has.
        self.sections: list[int] = []
        # By their numbers over all sections, the few that get their `ids` even if set aside.
        self.kept: dict[int, Mention] = {}
        self._bytes = 0
        self._aside = Spool()
        # By a name's hash, in how many sections it may be: 0, 1, or 2 for more.
        self._seen = bytearray()

    def note(
        self, name: Name, file: str, line: int, creates: bool = True, must_be_one: bool = True
    ) -> Mention:
        if mention := self.held.get(name):
            mention.creates |= creates
            mention.must_be_one |= must_be_one
            return mention
        label, id = name
        mention = Mention(len(self.held), label, id, file, line, creates, must_be_one)
        if SEPARATOR in id:
            raise mention.refuse(f"the id {id!r} holds a control character; remove it")
        self.held[name] = mention
        self._bytes += _BYTES_A_NAME + _BYTES_A_CHARACTER * (len(label) + len(id))
        self.is_full = self._bytes > HELD_BYTES
        return mention

    def note_aliases(self, name: Name, aliases: tuple[str, ...], file: str, line: int) -> Mention:
        mention = self.note(name, file, line)
        mention.aliases += aliases
        self._bytes += sum(_BYTES_A_NAME + _BYTES_A_CHARACTER * len(alias) for alias in aliases)
        self.is_full = self._bytes > HELD_BYTES
        return mention

    def keep(self, mention: Mention) -> Mention:
        self.kept[sum(self.sections) + mention.number] = mention
        return mention

    def set_aside(self) -> None:
        self._seen = seen = self._seen or bytearray(HELD_BYTES // 6)
        size, start = len(seen), sum(self.sections)
        for name in self.held:
            at = hash(name) % size
            seen[at] = 2 if seen[at] else 1
        self._aside.extend(
            (
                _turn(m.creates, m.id, m.aliases),
                start + m.number,
                m.label,
                m.id,
                m.file,
                m.line,
                m.creates,
                m.must_be_one,
                m.aliases,
                (),
            )
            for m in self.held.values()
        )
        self.sections.append(len(self.held))
        self.held.clear()
        self._bytes, self.is_full = 0, False

    def distinct(self) -> Iterator[Item]:
        """Each name that was set aside, once: its turn, its `Mention` but for `ids`, and the
        numbers that later sections gave it. Here numbers run on from section to section."""
        seen, size = self._seen, len(self._seen)
        # Only those that may be in several sections need sorting to bring their uses together.
        with closing(Spool(sort=True)) as shared:
            for block in self._aside.blocks():
                is_shared = [seen[hash(use[2:4]) % size] > 1 for use in block]
                yield from compress(block, map(not_, is_shared))
                shared.extend((*use[2:4], use[1], *use[4:9]) for use in compress(block, is_shared))
            for (label, id), uses in groupby(shared, itemgetter(0, 1)):
                (_, _, number, file, line, creates, is_one, aliases), *later = uses
                for use in later:
                    creates, is_one, aliases = creates or use[5], is_one or use[6], aliases + use[7]
                turn, again = _turn(creates, id, aliases), tuple([use[2] for use in later])
                yield turn, number, label, id, file, line, creates, is_one, aliases, again

    def labelled_ids(self) -> Iterator[tuple[str, str]]:
        """Every label that comes with an id, and that id. A pair may recur."""
        names = chain(self.held, (use[2:4] for use in self._aside))
        yield from ((label, id) for label, id in names if label and id)

    def close(self) -> None:
        self._aside.close()
