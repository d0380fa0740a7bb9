"""Choosing the engine that `storage` names."""

from typing import TYPE_CHECKING

from ragbots_core.settings import Settings
from ragbots_core.store import Store

if TYPE_CHECKING:
    from ragbots.inbox import Inbox
    from ragbots.scheduler import Scheduler


def open_store(settings: Settings) -> Store:
    return Store.open(settings.storage)


def open_scheduler(settings: Settings, store: Store, inbox: "Inbox") -> "Scheduler":
    from ragbots.scheduler import LocalScheduler

    return LocalScheduler(inbox, settings.storage)
