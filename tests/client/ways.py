"""Marks that run a test through a real server too."""

import pytest

ALSO_SERVED = pytest.mark.parametrize("way", ["direct", "http"], indirect=True)
# A server holds no logic of a store's, so one store behind it is enough.
ON_EACH_STORE_AND_SERVED = pytest.mark.parametrize(
    ("new_target", "way"),
    [("sqlite", "direct"), ("neo4j", "direct"), ("sqlite", "http")],
    ids=["sqlite", "neo4j", "http"],
    indirect=True,
)
