"""Keep Python's cycle collector from walking a large batch over and over."""

import gc
import threading
from collections.abc import Iterator
from contextlib import contextmanager

# More objects than a page of a batch makes, so that these are freed before any pass sees them.
_THRESHOLD = 200_000
_turn = threading.Lock()


@contextmanager
def collecting_rarely() -> Iterator[None]:
    """It still runs, as other threads may make cycles. Of overlapping batches the first decides."""
    if not _turn.acquire(blocking=False):
        yield
        return
    young, *older = gc.get_threshold()
    try:
        # A threshold of 0 means that the program has turned the collector off.
        gc.set_threshold(young and max(young, _THRESHOLD), *older)
        yield
    finally:
        gc.set_threshold(young, *older)
        _turn.release()
