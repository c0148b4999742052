import pytest

import factmend

WORLD = [
    ("Tidewater", "author", "Mara Voss"),
    ("Norland", "head of government", "Tomas Reyl"),
    ("Norland", "currency", "Norland crown"),
]


@pytest.fixture
def kb(target):
    """On each store, a graph with one commit of three facts."""
    with factmend.connect(**target) as kb:
        kb.load(WORLD, name="world")
        yield kb
