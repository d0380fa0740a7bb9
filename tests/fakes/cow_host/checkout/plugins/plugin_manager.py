"""Loading and reloading, with the real host's traps.

Registering gives None, a constructor that raises is disabled for good, and every reload rebuilds all
plugins and adds their listeners again.
"""

import importlib
import json
import sys
from collections import defaultdict
from enum import Enum
from pathlib import Path

from common.log import logger

Event = Enum("Event", "ON_RECEIVE_MESSAGE ON_HANDLE_CONTEXT ON_DECORATE_REPLY ON_SEND_REPLY")
EventAction = Enum("EventAction", "CONTINUE BREAK BREAK_PASS")
RECORDS = Path("plugins/plugins.json")


class EventContext(dict):
    def __init__(self, event, values):
        super().__init__(values)
        self.event, self.action = event, EventAction.CONTINUE

    def is_pass(self):
        return self.action == EventAction.BREAK_PASS


class Plugin:
    def __init__(self):
        self.handlers = {}


class PluginManager:
    def __init__(self):
        self.plugins, self.instances, self.listening_plugins = {}, {}, defaultdict(list)
        self._records = json.loads(RECORDS.read_text())["plugins"] if RECORDS.exists() else {}

    def register(self, name, desire_priority=0, **_):
        def keep(cls):
            record = self._records.setdefault(name, {"enabled": True, "priority": desire_priority})
            cls.name, cls.enabled, cls.priority = name, record["enabled"], record["priority"]
            self.plugins[name.upper()] = cls

        return keep

    def load_plugins(self):
        self.scan_plugins()
        self.activate_plugins()

    def scan_plugins(self):
        for entry in sorted(Path("plugins").glob("*/__init__.py")):
            package = f"plugins.{entry.parent.name}"
            loaded = [name for name in sys.modules if name.startswith(package + ".")]
            try:
                for name in [package, *loaded] if package in sys.modules else []:
                    importlib.reload(sys.modules[name])
                importlib.import_module(package)
            except Exception as error:
                logger.warning("Failed to import plugin %s: %s", package, error)

    def activate_plugins(self):
        for name, cls in self.plugins.items():
            if not cls.enabled or (name == "GODCMD" and name in self.instances):
                continue
            try:
                self.instances[name] = cls()
            except Exception as error:
                logger.warning("Failed to init %s, disabled. %s", name, error)
                cls.enabled = self._records[cls.name]["enabled"] = False
                continue
            for event in self.instances[name].handlers:
                self.listening_plugins[event].append(name)
                self.listening_plugins[event].sort(key=lambda listener: -self.plugins[listener].priority)
        RECORDS.write_text(json.dumps({"plugins": self._records}))

    def reload_plugin(self, name):
        for listeners in self.listening_plugins.values():
            if name.upper() in listeners:
                listeners.remove(name.upper())
        self.activate_plugins()

    def emit_event(self, event):
        for name in list(self.listening_plugins[event.event]):
            if self.plugins[name].enabled and event.action == EventAction.CONTINUE:
                self.instances[name].handlers[event.event](event)
        return event


instance = PluginManager()
