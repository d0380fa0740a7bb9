"""Updates as questions."""

import logging
import re
import time
from dataclasses import replace

from telegram import User

from ragbots.telegram.api import Json
from ragbots.telegram.chats import Chat, Chats
from ragbots_core.commands import UNKNOWN
from ragbots_core.questions import Address, Attachment, ConversationKey, Question, Sender
from ragbots_core.responder import Responder
from ragbots_core.text import clean

log = logging.getLogger(__name__)

# Keys of `Address.hints`.
ASKER, PRESS, STOP_BUTTON = "asker", "press", "stop_button"

_COMMAND = re.compile(r"(/\w{1,64})(?:@(\w+))?(?![\w/])", re.A)
_FILES = ("document", "photo", "audio", "video", "voice", "video_note")
_NOT_TEXT = (*_FILES, "sticker", "animation", "contact", "location", "poll", "dice", "story", "rich_message")
# An edit may add a forgotten mention. A message that was already taken is then dropped as a repeat.
_EDIT_SECONDS = 300
# Telegram's dates are whole seconds, so until a message is this old our own clock is the better one.
_FRESH_SECONDS = 2


class Reader:
    def __init__(self, me: User, chats: Chats, responder: Responder) -> None:
        self._me = me
        self._chats = chats
        self._responder = responder
        self._mention = re.compile(rf"(?<![\w/])@{re.escape(me.username or '')}\b(?: ?[,:，：])? ?", re.I | re.A)
        self._last_arrival = 0.0

    async def read(self, update: Json) -> Question | None:
        """None for an update that needs no reply."""
        if message := update.get("message"):
            return await self._message(message)
        if (edited := update.get("edited_message")) and time.time() - edited["date"] < _EDIT_SECONDS:
            return await self._message(edited) if _text_of(edited) else None
        if press := update.get("callback_query"):
            return await self._press(press)
        if stop := update.get("stopped_message_generation"):
            return self._stop(stop)
        if change := update.get("my_chat_member"):
            log.info(
                "In Telegram chat %s the bot is now: %s.", change["chat"]["id"], change["new_chat_member"]["status"]
            )
        return None

    async def _message(self, message: Json) -> Question | None:
        chat_id = str(message["chat"]["id"])
        old, new = message.get("migrate_from_chat_id"), message.get("migrate_to_chat_id")
        if old or new:
            await self._chats.migrate(str(old or chat_id), str(new or chat_id))
            return None
        text, attachment = _text_of(message), _attachment(message)
        if not (text or attachment) or not _is_from_a_person(message):
            return None
        command = _COMMAND.match(text)
        if command and command[2]:
            if command[2].lower() != (self._me.username or "").lower():
                return None
            text = f"{command[1]} {text[command.end() :].lstrip()}"
        text, mentions = self._mention.subn("", text)
        chat, parent = await self._chats.get(chat_id), _parent(message)
        question = self._question(text, _sender(message, chat), chat, message, chat.ref(message["message_id"]))
        name = self._responder.command_in(question)
        is_ours = question.text.startswith(("/", "／")) and name not in ("", UNKNOWN)
        called = question.private or is_ours or bool(mentions or (command and command[2]))
        addressed = called or self._is_mine(parent)
        if (command and not called) or not (addressed or question.text):
            return None
        if not question.text and (album := message.get("media_group_id")):
            # One reply for a whole album.
            question = replace(question, message_id=f"album-{album}")
        return replace(
            question,
            addressed=addressed,
            replies_to=chat.ref(parent["message_id"]) if parent else "",
            context=self._context(message, chat, question) if question.text or not attachment else "",
            attachment=attachment or (_attachment(parent) if name == "upload" else None),
            received_at=self._arrival(message.get("edit_date") or message["date"]),
        )

    async def _press(self, press: Json) -> Question | None:
        message, command = press.get("message"), press.get("data", "")
        if not message or not command.startswith("/"):
            return None
        chat = await self._chats.get(str(message["chat"]["id"]))
        return self._question(
            command, _person(press["from"]), chat, message, f"press-{press['id']}", {PRESS: press["id"]}
        )

    def _stop(self, stop: Json) -> Question:
        """The update names no sender, but drafts exist only in private chats, whose id is the person's."""
        person = _person(stop["chat"])
        place = stop | {"is_topic_message": bool(stop.get("message_thread_id"))}
        identity = f"stop-{stop['draft_id']}"
        return self._question("/stop", person, Chat(person.id, person.id), place, identity, {STOP_BUTTON: "1"})

    def _question(
        self, text: str, sender: Sender, chat: Chat, message: Json, identity: str, hints: dict[str, str] | None = None
    ) -> Question:
        private = message["chat"]["type"] == "private"
        # Outside a topic, `message_thread_id` names a chain of replies, which cannot be sent to.
        topic = str(message["message_thread_id"]) if message.get("is_topic_message") else ""
        reply_to = "" if private else chat.ref(message["message_id"])
        address = Address(chat.id, topic, reply_to, {ASKER: sender.id, **(hints or {})})
        key = ConversationKey("telegram", str(self._me.id), chat.origin, topic, sender.id)
        return Question(text, sender, key, identity, address, private)

    def _context(self, message: Json, chat: Chat, question: Question) -> str:
        if quote := message.get("quote"):
            return str(quote["text"])
        parent = _parent(message)
        if self._is_mine(parent) and (
            question.private or self._chats.asker_of(chat.id, chat.ref(parent["message_id"])) == question.sender.id
        ):
            # The conversation holds it already.
            return ""
        return _text_of(parent)

    def _is_mine(self, message: Json) -> bool:
        return bool(message.get("from", {}).get("id") == self._me.id)

    def _arrival(self, date: int) -> float:
        """A question that waited at Telegram keeps its age, and those of one second keep their order."""
        arrival = min(time.time(), date + _FRESH_SECONDS)
        if 0 <= self._last_arrival - arrival < 1:
            arrival = self._last_arrival + 1e-5
        self._last_arrival = arrival
        return arrival


def _text_of(message: Json) -> str:
    return str(message.get("text") or message.get("caption") or "")


def _parent(message: Json) -> Json:
    """The message replied to, or an empty one. In a topic, every other message "replies" to its root."""
    parent: Json = message.get("reply_to_message") or {}
    return {} if "forum_topic_created" in parent else parent


def _is_from_a_person(message: Json) -> bool:
    if message.get("is_automatic_forward") or message["chat"]["type"] == "channel":
        return False
    return "sender_chat" in message or not message["from"].get("is_bot")


def _sender(message: Json, chat: Chat) -> Sender:
    """For someone who speaks as a group or channel, `from` is one stand-in that all of Telegram shares."""
    if mask := message.get("sender_chat"):
        name = message.get("author_signature") or mask.get("title", "")
        return Sender(chat.origin if str(mask["id"]) == chat.id else str(mask["id"]), clean(name))
    return _person(message["from"])


def _person(user: Json) -> Sender:
    name = f"{user.get('first_name', '')} {user.get('last_name', '')}".strip()
    return Sender(str(user["id"]), clean(name), user.get("language_code", ""))


def _attachment(message: Json) -> Attachment | None:
    """Content that is no file has a blank `ref`. It is there so that core can say that it reads only text."""
    kind = next((kind for kind in _NOT_TEXT if kind in message), None)
    if kind not in _FILES:
        return Attachment(kind, 0, "") if kind else None
    file = message[kind][-1] if kind == "photo" else message[kind]
    name = file.get("file_name") or (f"photo-{message['message_id']}.jpg" if kind == "photo" else kind)
    return Attachment(clean(name), file.get("file_size", 0), file["file_id"])
