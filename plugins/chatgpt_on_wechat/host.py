"""Everything that the plugin reads from, or asks of, the running host."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import config
from bridge.reply import Reply, ReplyType

import plugins
from ragbots_core.questions import Address, ConversationKey, Question, Sender
from ragbots_core.settings.wechat_host import HostLayout

_PASSED_ON = "ragbots_passed_on"


def host_layout(plugin_folder: Path) -> HostLayout:
    return HostLayout(Path(config.get_root()), plugin_folder, config.conf())


def replies_are_filtered() -> bool:
    """Whether a plugin such as Banwords checks replies. Streamed text would bypass it."""
    manager, events = plugins.instance, (plugins.Event.ON_DECORATE_REPLY, plugins.Event.ON_SEND_REPLY)
    return any(manager.plugins[name].enabled for event in events for name in manager.listening_plugins.get(event, ()))


def takes_help() -> bool:
    """Whether the host answers /help itself."""
    return "COW_CLI" in plugins.instance.instances and bool(plugins.instance.plugins["COW_CLI"].enabled)


@dataclass(frozen=True)
class Message:
    """One incoming message, and the way back to its sender."""

    channel: Any
    context: Any

    @property
    def channel_type(self) -> str:
        return str(getattr(self.channel, "channel_type", ""))

    @property
    def text(self) -> str:
        return str(self.context.content or "").strip()

    @property
    def passed_on(self) -> bool:
        return bool(self.context.get(_PASSED_ON))

    def question(self, text: str) -> Question:
        """The host's own session id mixes a person's chats, or a group's people, so the key is built here."""
        message, private = self.context["msg"], not self.context.get("isgroup")
        if private:
            # What the account's owner types on their phone is answered to the other person.
            own = message.from_user_id == getattr(self.channel, "user_id", None)
            chat = user = str(message.other_user_id if own else message.from_user_id)
        else:
            chat, user = str(message.other_user_id), str(message.actual_user_id or message.from_user_id)
        if self.channel_type == "web":
            # A browser chooses its own id, and must not pass for someone on another channel.
            chat, user = f"web:{chat}", f"web:{user}"
        name = message.from_user_nickname if private else message.actual_user_nickname
        return Question(
            text,
            Sender(user, str(name or "")),
            ConversationKey("wechat", self.channel_type, chat, user=user),
            message_id="" if message.msg_id is None else str(message.msg_id),
            address=Address(chat),
            private=private,
        )

    def decorated(self, text: str) -> Any:
        """The reply after the host's filters, @mention and speech synthesis. None when a filter drops it."""
        return self.channel._decorate_reply(self.context, Reply(ReplyType.TEXT, text))

    def send(self, reply: Any) -> None:
        self.channel._send_reply(self.context, reply)

    def pass_on(self, text: str) -> None:
        """Leave the message to the host. After a reload the host shows it to the plugin several times."""
        self.context[_PASSED_ON] = True
        self.context.content = text

    def let_host_answer(self, text: str) -> bool:
        """Run the later plugins and the host's model now. False when they have nothing to say."""
        self.pass_on(text)
        reply = self.channel._generate_reply(self.context, Reply())
        if not (reply and reply.content) or reply.type == ReplyType.ERROR:
            return False
        self.send(self.channel._decorate_reply(self.context, reply))
        return True
