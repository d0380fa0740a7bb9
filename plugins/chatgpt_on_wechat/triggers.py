"""Which messages are for the plugin, and what they say to it."""

import re

# The host takes /help and /stop for itself on 2.x. After /kb, any command gets through.
_OWN_COMMAND = re.compile(r"[/／]kb(?:\s+[/／]?(.*))?", re.IGNORECASE | re.DOTALL)
_SPELLINGS = {"/停止": "/stop"}


def addressed_text(text: str, prefix: str, plugin_prefix: str) -> str | None:
    """The message without its trigger, or None when it is for the host or another plugin."""
    if prefix and _starts_with(text, prefix):
        text = text[len(prefix) :].lstrip(" \t\n\u2005\u3000:：,，")
    elif not _OWN_COMMAND.fullmatch(text) and (prefix or _is_plugin_command(text, plugin_prefix)):
        return None
    if match := _OWN_COMMAND.fullmatch(text):
        text = f"/{match[1] or 'help'}"
    return _SPELLINGS.get(text, text)


def _starts_with(text: str, prefix: str) -> bool:
    """The prefix "kb" starts "kb年假" and "KB leave", but not "kbps"."""
    joint = text[len(prefix) - 1 : len(prefix) + 1]
    return text[: len(prefix)].lower() == prefix.lower() and not re.fullmatch(r"[A-Za-z0-9]{2}", joint)


def _is_plugin_command(text: str, plugin_prefix: str) -> bool:
    """`$role` is one; `$100 a day?` is a question."""
    return bool(plugin_prefix) and text.startswith(plugin_prefix) and text[len(plugin_prefix) :][:1].isalpha()
