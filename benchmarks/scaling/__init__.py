"""What a hop, a commit, a branch and a diff cost as the graph and its history grow."""
