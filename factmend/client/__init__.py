"""`connect`, and the knowledge base that it gives."""
