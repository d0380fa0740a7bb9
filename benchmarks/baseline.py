"""The baseline: a minimal concurrent bot on each SDK, as its own manual would have it, that stores nothing.

    python -m benchmarks.baseline SETTINGS.json

It makes the same two RAGFlow calls as ragbots does for a new user, and posts the raw text with its document's
name. It shows no drafts, does not pace itself, and waits out a 429. It speaks only RAGFlow 0.27's dialect.
"""

import asyncio
import json
import sys
from pathlib import Path
from typing import Any

import aiohttp

Json = dict[str, Any]


class Ragflow:
    def __init__(self, http: aiohttp.ClientSession, chat_id: str) -> None:
        self._http = http
        self._chat_id = chat_id
        self._sessions: dict[object, str] = {}

    async def answer(self, chat: object, question: str) -> str:
        if chat not in self._sessions:
            async with self._http.post(f"/api/v1/chats/{self._chat_id}/sessions", json={"name": str(chat)}) as created:
                self._sessions[chat] = (await created.json())["data"]["id"]
        body = {"chat_id": self._chat_id, "session_id": self._sessions[chat], "question": question, "stream": True}
        text, documents = "", []
        async with self._http.post("/api/v1/chat/completions", json=body) as response:
            async for line in response.content:
                if line.startswith(b"data:") and isinstance(data := json.loads(line[5:])["data"], dict):
                    text += data["answer"]
                    documents += [chunk["document_name"] for chunk in data["reference"].get("chunks", ())]
        return f"{text}\n\n{', '.join(documents)}"


async def serve_telegram(settings: Json, ragflow: Ragflow) -> None:
    from telegram.error import RetryAfter
    from telegram.ext import Application, MessageHandler, filters

    async def reply(update: Any, _: object) -> None:
        text = await ragflow.answer(update.message.chat_id, update.message.text)
        while True:
            try:
                await update.message.reply_text(text)
                return
            except RetryAfter as throttled:
                await asyncio.sleep(throttled.retry_after)

    app = Application.builder().token(settings["token"]).base_url(settings["base_url"]).concurrent_updates(True).build()
    app.add_handler(MessageHandler(filters.TEXT, reply))
    await app.initialize()
    await app.start()
    await app.updater.start_polling()
    await asyncio.Event().wait()


async def serve_slack(settings: Json, ragflow: Ragflow) -> None:
    from slack_bolt.adapter.socket_mode.aiohttp import AsyncSocketModeHandler
    from slack_bolt.async_app import AsyncApp
    from slack_sdk.web.async_client import AsyncWebClient

    client = AsyncWebClient(settings["bot_token"], base_url=settings["base_url"], session=aiohttp.ClientSession())
    app = AsyncApp(client=client)

    @app.event("message")
    async def reply(event: Json, say: Any) -> None:
        await say(await ragflow.answer(event["channel"], event["text"]))

    await AsyncSocketModeHandler(app, settings["app_token"]).start_async()


async def main(settings: Json) -> None:
    url, headers = settings["ragflow"]["url"], {"Authorization": f"Bearer {settings['ragflow']['api_key']}"}
    async with aiohttp.ClientSession(url, headers=headers, connector=aiohttp.TCPConnector(limit=0)) as http:
        async with http.get("/api/v1/chats") as listing:
            ragflow = Ragflow(http, (await listing.json())["data"]["chats"][0]["id"])
        if "telegram" in settings:
            await serve_telegram(settings["telegram"], ragflow)
        else:
            await serve_slack(settings["slack"], ragflow)


if __name__ == "__main__":
    asyncio.run(main(json.loads(Path(sys.argv[1]).read_text())))
