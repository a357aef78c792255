"""Run each benchmark in a process of its own, and print their rows as one table."""

import argparse
import subprocess
import sys
from pathlib import Path

from .common import HEADER

FOLDER = Path(__file__).parent
SCRIPTS = {path.stem for path in FOLDER.glob("[a-z]*.py") if '"__main__"' in path.read_text()}
TOPICS = sorted(SCRIPTS - {"checkouts"})  # that one needs an argument


def run(topic: str, timeout: float) -> bool:
    """Print a benchmark's rows, or its last words if it fails."""
    command = [sys.executable, "-X", "utf8", "-m", f"benchmarks.{topic}"]
    try:
        done = subprocess.run(
            command, cwd=FOLDER.parent, capture_output=True, encoding="utf-8", timeout=timeout
        )
    except subprocess.TimeoutExpired:
        print(f"{topic}: stopped after {timeout:g} s", file=sys.stderr)
        return False
    for line in done.stdout.splitlines():
        if line.startswith("| "):
            print(line, flush=True)
    if done.returncode:
        print(f"{topic} failed:", *done.stderr.splitlines()[-5:], sep="\n", file=sys.stderr)
    return not done.returncode


def main() -> int:
    """The status is 1 if a benchmark could not run. A missed target shows in the table."""
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("topics", nargs="*", metavar="TOPIC", help=f"default: all of {', '.join(TOPICS)}")
    parser.add_argument("--timeout", type=float, default=3600, metavar="SECONDS", help="for each topic")
    args = parser.parse_args()
    if unknown := set(args.topics) - set(TOPICS):
        parser.error(f"no benchmark {', '.join(sorted(unknown))}: choose from {', '.join(TOPICS)}")
    print(HEADER, flush=True)
    results = [run(topic, args.timeout) for topic in args.topics or TOPICS]
    return 0 if all(results) else 1


sys.exit(main())
