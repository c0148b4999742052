"""Many rows to a statement, as running a statement costs about as much as adding a row."""

import sqlite3
from collections.abc import Sequence
from itertools import chain

# An old SQLite takes 999 parameters.
_ROWS = 250


def insert_pairs(
    db: sqlite3.Connection, into: str, pairs: Sequence[tuple[str, object]], *shared: int
) -> None:
    """`into` is the statement up to its values. Each row is the shared values and then a pair."""
    start = f"{into} SELECT {'?, ' * len(shared)}* FROM (VALUES "
    whole = len(pairs) - len(pairs) % _ROWS
    for at in range(0, whole, _ROWS):
        values = (*shared, *chain.from_iterable(pairs[at : at + _ROWS]))
        db.execute(start + "(?, ?), " * (_ROWS - 1) + "(?, ?))", values)
    db.executemany(start + "(?, ?))", [(*shared, *pair) for pair in pairs[whole:]])
