"""The terminal as a chat platform: what `ragbots ask`, `chat` and `upload` are made of."""
