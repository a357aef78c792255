"""Where the test data is, and the referee's verdict on a fused file."""

import json
import os
import subprocess
import sys
from pathlib import Path

DATA = Path(os.environ.get("MOTION_FUSION_DATA") or Path(__file__).parents[2] / "shared" / "data").resolve()
REFEREE = DATA.parent / "tools" / "referee.py"
TIMEOUT = 900
WITH_FLOAT32 = (
    "import json, runpy, sys; json.JSONEncoder.default = lambda _, value: float(value);"
    "sys.argv.pop(0); runpy.run_path(sys.argv[0], run_name='__main__')"
)
"""Runs a script. Under NumPy 2 some of the referee's figures are float32, which `json` refuses."""


def verdict_on(blend: Path, shot: Path | None = None) -> dict:
    """The referee's `faults`, and its figures by character, from a process without the add-on."""
    figures = blend.with_suffix(".verdict.json")
    figures.unlink(missing_ok=True)
    command = [sys.executable, "-c", WITH_FLOAT32, REFEREE, blend, "--json", figures]
    done = subprocess.run(command + ["--shot", shot] * bool(shot), capture_output=True, timeout=TIMEOUT)
    if not figures.exists():
        raise RuntimeError(f"The referee gave no verdict: {done.stderr.decode()[-500:]}")
    return json.loads(figures.read_text())
