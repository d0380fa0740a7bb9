from pathlib import Path

import plugins


@plugins.register(name="Banwords", desire_priority=100)
class Banwords(plugins.Plugin):
    def __init__(self):
        super().__init__()
        # A stock host has no such file, and so disables this plugin.
        self.words = Path(__file__).with_name("banwords.txt").read_text("utf-8").split()
        self.handlers[plugins.Event.ON_DECORATE_REPLY] = self.filter

    def filter(self, event):
        if any(word in str(event["reply"].content) for word in self.words):
            event["reply"], event.action = None, plugins.EventAction.BREAK_PASS
