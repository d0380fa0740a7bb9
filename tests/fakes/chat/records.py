"""What the chat fakes remember. Times come from `time.monotonic`."""

import mimetypes
import time
from dataclasses import dataclass, field
from typing import NamedTuple


class Button(NamedTuple):
    label: str
    value: str | None
    raw: dict


class Version(NamedTuple):
    text: str
    at: float
    raw: dict


class Signal(NamedTuple):
    kind: str  # "typing", "status", "reaction", "unreaction", "prompts", "title" or "task"
    value: object
    thread: str | None
    at: float


@dataclass
class File:
    name: str
    data: bytes
    size: int | None = None  # What the platform reports; set it to pose as a huge file.

    def __post_init__(self):
        if self.size is None:
            self.size = len(self.data)

    @classmethod
    def of(cls, file):
        return cls(*file) if isinstance(file, tuple) else file

    @property
    def mime(self):
        return mimetypes.guess_type(self.name)[0] or "application/octet-stream"


@dataclass(slots=True)
class Call:
    method: str
    params: dict
    chat: str | None
    at: float = field(default_factory=time.monotonic)
    status: int | None = None  # None while the call is open, or if it was never answered.
    error: str | None = None
    applied: bool = False
    dropped: bool = False


@dataclass(slots=True, eq=False)
class Message:
    """One of the bot's messages."""

    id: str
    chat: str
    thread: str | None = None
    reply_to: str | None = None
    text: str = ""
    buttons: list = field(default_factory=list)
    file: File | None = None
    entities: list = field(default_factory=list, repr=False)  # Telegram only.
    pings: list = field(default_factory=list)  # Mentions that were live in any version.
    previews: bool = False  # Link previews were left on.
    only_for: str | None = None  # The user id that alone sees an ephemeral message.
    deleted: bool = False
    versions: list = field(default_factory=list, repr=False)  # Earlier ones, oldest first.
    posted: float = field(default_factory=time.monotonic, repr=False)
    updated: float | None = field(default=None, repr=False)
    raw: dict = field(default_factory=dict, repr=False)  # The arguments of the last call that wrote it.
    streams_until: float = field(default=0, repr=False)

    @property
    def streaming(self):
        return time.monotonic() < self.streams_until


@dataclass(slots=True, eq=False)
class Delivery:
    """One event or update on its way to the bot."""

    kind: str
    payload: dict
    sent: "Sent | None" = field(default=None, repr=False)
    attempts: int = 0
    acknowledged: bool = False


@dataclass(slots=True, eq=False)
class Sent:
    """Something a person did. `deliveries` is empty if the platform keeps it from the bot."""

    id: str
    chat: str
    user: str
    text: str = ""
    thread: str | None = None
    at: float = field(default_factory=time.monotonic)
    deliveries: list = field(default_factory=list, repr=False)
    answer: str | None = None  # The text, maybe empty, with which the bot answered a press or slash command.

    @property
    def acknowledged(self):
        return bool(self.deliveries) and all(delivery.acknowledged for delivery in self.deliveries)
