"""Where the test data is, and the referee's verdict on a fused file."""

import json
import os
import subprocess
import sys
import tomllib
from pathlib import Path

DATA = Path(os.environ.get("MOTION_FUSION_DATA") or Path(__file__).parents[2] / "shared" / "data").resolve()
TOOLS = DATA.parent / "tools"
TIMEOUT = 900
WITH_FLOAT32 = (
    "import json, os, runpy, sys; json.JSONEncoder.default = lambda _, value: float(value);"
    "sys.argv.pop(0); sys.path.insert(0, os.path.dirname(sys.argv[0]));"
    "runpy.run_path(sys.argv[0], run_name='__main__')"
)
"""Runs a script. Under NumPy 2 some of the referee's figures are float32, which `json` refuses."""


def verdict_on(blend: Path, shot: Path | None = None) -> dict:
    """The referee's `faults`, and its figures by character, from a process without the add-on.

    A shot with tasks goes to the task referee, which adds its own faults.
    """
    has_tasks = shot and any(
        "task" in each for each in tomllib.loads(shot.read_text("utf-8")).get("character", ())
    )
    referee = TOOLS / ("task_referee.py" if has_tasks else "referee.py")
    figures = blend.with_suffix(".verdict.json")
    figures.unlink(missing_ok=True)
    command = [sys.executable, "-c", WITH_FLOAT32, referee, blend, "--json", figures]
    done = subprocess.run(command + ["--shot", shot] * bool(shot), capture_output=True, timeout=TIMEOUT)
    if not figures.exists():
        raise RuntimeError(f"The referee gave no verdict: {done.stderr.decode()[-500:]}")
    return json.loads(figures.read_text())
