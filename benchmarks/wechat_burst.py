"""Many people ask at once in a ChatGPT-on-WeChat host, and the fake RAGFlow takes a second over each answer.

    python benchmarks/wechat_burst.py [HOST_DIR] [--python HOST_PYTHON]

The checkout is copied, and each run starts a new host. Without HOST_DIR the tests' stand-in is used.
"""

import argparse
import statistics
import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))

from tests.fakes.cow_host import STAND_IN, Host
from tests.fakes.ragflow import FakeRagflow, Script


def run(checkout: Path, python: str, users: int) -> tuple[float, str]:
    with FakeRagflow() as ragflow, tempfile.TemporaryDirectory() as folder:
        ragflow.responder = lambda _: Script("Staff get 25 days of annual leave per year [ID:0].", duration=1)
        settings = {"api_key": ragflow.api_key, "host_address": ragflow.url, "limits": {"concurrent_answers": users}}
        with Host(Path(folder, "host"), checkout, python).configure(settings) as host:
            started = time.monotonic()
            posts = [host.post("How many days of annual leave?", f"user{number}") for number in range(users)]
            replies = [post.first("TEXT") for post in posts]
    if wrong := [reply["content"] for reply in replies if "handbook.pdf" not in reply["content"]]:
        raise SystemExit(f"{len(wrong)} replies were not cited answers, such as: {wrong[0]}")
    seconds = [reply["at"] - started for reply in replies]
    cpu = max(reply["cpu"] for reply in replies) - host.ready["cpu"]
    return max(seconds), (
        f"last reply {max(seconds):.2f} s, median {statistics.median(seconds):.2f} s, "
        f"host CPU {cpu:.2f} s, {ragflow.peak_in_flight} at once"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("host_dir", nargs="?", type=Path, default=STAND_IN)
    parser.add_argument("--python", default=sys.executable, help="the interpreter that has the host's packages")
    parser.add_argument("--users", type=int, default=100)
    parser.add_argument("--runs", type=int, default=5)
    options = parser.parse_args()
    results = []
    for _ in range(options.runs):
        results.append(run(options.host_dir, options.python, options.users))
        print(results[-1][1], flush=True)
    print(f"Best of {options.runs}: {min(results)[1]}")


if __name__ == "__main__":
    main()
