from enum import Enum

ContextType = Enum("ContextType", "TEXT VOICE IMAGE FILE")


class Context:
    def __init__(self, type, content, kwargs):
        self.type, self.content, self.kwargs = type, content, kwargs

    def __getitem__(self, key):
        return self.kwargs[key]

    def __setitem__(self, key, value):
        self.kwargs[key] = value

    def get(self, key, default=None):
        return self.kwargs.get(key, default)
