"""Marks that several test files share."""

import pytest

# For logic that is written once above both stores, and asks nothing new of them.
sqlite_only = pytest.mark.parametrize("new_target", ["sqlite"], indirect=True)
