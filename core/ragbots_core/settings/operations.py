"""The `monitoring` and `logging` sections."""

from typing import Literal

from ragbots_core.settings.values import Name, Port, Section


class MonitoringSettings(Section):
    """The listener for /healthz, /readyz and /metrics."""

    host: Name = "127.0.0.1"
    port: Port = 9464


class LoggingSettings(Section):
    """How `ragbots run` logs."""

    format: Literal["text", "json"] = "text"
    level: Literal["debug", "info", "warning", "error"] = "info"
    message_text: bool = False
