"""Whether the right edit reaches the model, and whether other chats reach it unchanged."""
