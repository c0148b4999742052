"""Listing what sources disagree on."""

from collections.abc import Iterator
from itertools import chain

from factmend.client.handle import Handle
from factmend.engine.passages.marks import MarkedSentence, open_marks
from factmend.graph.disputes import DisputedSlot, disputed_slots


class Conflicts(Handle):
    def conflicts(self) -> Iterator[DisputedSlot | MarkedSentence]:
        """What no edit has settled: slots whose sources disagree, then sentences that are marked.

        They are read in pages from the version at the time of the call. `kind` is "slot" or "mark".
        """
        view, answerer = self._view(), self._connection.answerer
        return chain(disputed_slots(view), open_marks(view, lambda: answerer.reader))
