"""Facts, commits and snapshots, and the stores that keep them."""
