"""WikiContradict: questions whose two passages give different answers."""
