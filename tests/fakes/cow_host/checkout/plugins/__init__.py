from .plugin_manager import Event, EventAction, EventContext, Plugin, instance

register = instance.register

__all__ = ["Event", "EventAction", "EventContext", "Plugin", "instance", "register"]
