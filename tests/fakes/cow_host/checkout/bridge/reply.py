from enum import Enum

ReplyType = Enum("ReplyType", "TEXT VOICE IMAGE IMAGE_URL FILE INFO ERROR")


class Reply:
    def __init__(self, type=None, content=None):
        self.type, self.content = type, content
