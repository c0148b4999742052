"""Text, Markdown, wikitext and records of a title and a text, read as passages."""
