"""Talking to a RAGFlow server, whichever version it is."""
