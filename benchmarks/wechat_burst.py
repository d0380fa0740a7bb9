"""Many people ask at once in a ChatGPT-on-WeChat host. The checkout is copied, and each run starts a new host."""

import time
from collections.abc import Iterator
from pathlib import Path
from statistics import median

from benchmarks.figures import Figure, Spoiled
from benchmarks.rig import ANSWER, QUESTION, SOURCE, Rig
from tests.fakes.cow_host import Host
from tests.fakes.ragflow import Script

USERS, RUNS = 100, 5


def wechat(checkout: Path, python: str) -> Iterator[Figure]:
    """100 people at once in a real host, with answers that take a second. Needs --wechat-host."""
    seconds, cpu_seconds = zip(*(_burst(checkout, python) for _ in range(RUNS)), strict=True)
    yield Figure("WeChat burst: last reply, median", median(seconds), "s", most=3)
    yield Figure("WeChat burst: the host's CPU per answer", 1000 * median(cpu_seconds) / USERS, "ms")


def _burst(checkout: Path, python: str) -> tuple[float, float]:
    with Rig() as rig:
        rig.answer_with(Script(ANSWER, duration=1))
        key, url = rig.ragflow.api_key, rig.ragflow.url
        settings = {"api_key": key, "host_address": url, "limits": {"concurrent_answers": USERS}}
        with Host(rig.folder / "host", checkout, python).configure(settings) as host:
            started = time.monotonic()
            posts = [host.post(QUESTION, f"user{number}") for number in range(USERS)]
            replies = [post.first("TEXT") for post in posts]
    if wrong := [reply["content"] for reply in replies if SOURCE not in reply["content"]]:
        raise Spoiled(f"{len(wrong)} replies were not cited answers, such as: {wrong[0]}")
    return max(reply["at"] for reply in replies) - started, max(reply["cpu"] for reply in replies) - host.ready["cpu"]
