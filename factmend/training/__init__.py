"""Training the encoder planner: examples from domains or a graph, and the loop."""
