"""The settings file: its model, and how it is read."""

from ragbots_core.settings.loading import find_settings, load_settings, parse_settings
from ragbots_core.settings.model import Settings

__all__ = ["Settings", "find_settings", "load_settings", "parse_settings"]
