"""Finding the facts that bear on the last turn of a chat, with no LLM."""
