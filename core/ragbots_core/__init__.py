"""ragbots' core: cited answers from RAGFlow, for any chat platform. docs/python-api.md describes it."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ragbots_core.backends import Asker
    from ragbots_core.conversations import ConversationManager
    from ragbots_core.errors import RagbotsError, SettingsError, StorageError
    from ragbots_core.events import Answer, Draft, Outcome, Passage, Progress, Source
    from ragbots_core.questions import ConversationKey, Question, Sender
    from ragbots_core.responder import Responder
    from ragbots_core.settings import Settings, load_settings, parse_settings

__all__ = [
    "Answer",
    "Asker",
    "ConversationKey",
    "ConversationManager",
    "Draft",
    "Outcome",
    "Passage",
    "Progress",
    "Question",
    "RagbotsError",
    "Responder",
    "Sender",
    "Settings",
    "SettingsError",
    "Source",
    "StorageError",
    "load_settings",
    "parse_settings",
]


def __getattr__(name: str) -> object:
    """The public names load on first use, so that importing one small module stays quick."""
    if name in __all__:
        for module in ("errors", "events", "questions", "settings", "backends", "conversations", "responder"):
            if value := getattr(import_module(f"{__name__}.{module}"), name, None):
                return value
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
