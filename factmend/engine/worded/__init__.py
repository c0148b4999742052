"""Planning for relations that are known only by how someone worded them."""
