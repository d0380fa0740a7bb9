"""How soon the command answers, and the bot listens."""

import subprocess
import sys
import time
from collections.abc import Iterator
from statistics import median

from benchmarks.figures import Figure
from benchmarks.rig import ENVIRONMENT, PLATFORMS, Rig

RUNS = 5


def start() -> Iterator[Figure]:
    """`ragbots --help` against a bare interpreter, and the time to listen against the baseline."""
    rounds = [(_seconds("-m", "ragbots", "--help"), _seconds("-c", "")) for _ in range(RUNS + 1)]
    ours, bare = _medians(rounds)
    yield Figure("ragbots --help against a bare interpreter", ours, "s", bare, most=0.3)
    for platform in PLATFORMS:
        ours, base = _medians([(_listening(platform), _listening(platform, baseline=True)) for _ in range(RUNS + 1)])
        yield Figure(f"{platform}: listening", ours, "s", base, most=2)
    [both] = _medians([(_listening(*PLATFORMS),) for _ in range(RUNS + 1)])
    yield Figure("Both in one process: listening", both, "s", most=2)


def _medians(rounds: list[tuple[float, ...]]) -> list[float]:
    """Without the first round, which may compile bytecode as an install does."""
    return [median(column) for column in zip(*rounds[1:], strict=True)]


def _seconds(*arguments: str) -> float:
    started = time.monotonic()
    subprocess.run([sys.executable, *arguments], env=ENVIRONMENT, stdout=subprocess.DEVNULL, check=True)
    return time.monotonic() - started


def _listening(*platforms: str, baseline: bool = False) -> float:
    with Rig() as rig:
        return (rig.baseline if baseline else rig.ragbots)(*map(rig.audience, platforms)).start_seconds
