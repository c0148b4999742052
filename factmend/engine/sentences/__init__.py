"""From sentences to the facts that they state, by English grammar and the graph's names."""
