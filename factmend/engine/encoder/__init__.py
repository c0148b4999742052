"""The encoder planner: one pass of a small model reads a question, in milliseconds."""
