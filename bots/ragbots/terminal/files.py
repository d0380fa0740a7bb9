"""Files on this machine: reading one to upload, and saving one that an answer brings."""

import asyncio
import itertools
import re
from collections.abc import Sequence
from pathlib import Path

from ragbots_core.errors import RagbotsError, Unsupported
from ragbots_core.events import Button
from ragbots_core.questions import Address, Attachment, Question
from ragbots_core.uploads import safe_name


class FileCourier:
    """The terminal's courier. An attachment's `ref` is its path."""

    async def send(self, platform: str, address: Address, markdown: str, buttons: Sequence[Button] = ()) -> list[str]:
        raise Unsupported(f"The terminal cannot post to {platform}.")

    async def download(self, question: Question, limit: int) -> bytes:
        if question.attachment is None:
            raise RagbotsError("The message names no file.")
        return await asyncio.to_thread(read_file, Path(question.attachment.ref), limit)


def read_file(path: Path, limit: int) -> bytes:
    try:
        with path.open("rb") as file:
            content = file.read(limit + 1)
    except OSError as error:
        raise RagbotsError(f"Cannot read {path}: {error.strerror}.") from None
    if len(content) > limit:
        raise RagbotsError(f"{path} has grown beyond limits.file_megabytes.")
    return content


def attachment_at(typed: str) -> Attachment | None:
    """The file at a path as it was typed, or as a terminal quotes one that is dropped on it."""
    for spelling in (typed, typed.strip("'\""), re.sub(r"\\(.)", r"\1", typed)):
        try:
            if (path := Path(spelling).expanduser()).is_file():
                return Attachment(path.name, path.stat().st_size, str(path))
        except (OSError, RuntimeError):
            continue
    return None


def save_file(folder: Path, name: str, content: bytes) -> Path:
    """Write under the server's name made harmless, numbered if that is taken. Nothing is overwritten."""
    wanted = Path(re.sub(r"[<>:|?*]", "_", safe_name(name)))
    for number in itertools.count(1):
        path = folder / (wanted if number == 1 else f"{wanted.stem}-{number}{wanted.suffix}")
        try:
            with path.open("xb") as file:
                file.write(content)
            break
        except FileExistsError:
            continue
        except OSError as error:
            raise RagbotsError(f"Cannot write {path}: {error.strerror}.") from None
    return path
