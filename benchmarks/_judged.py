"""Fuse a shot in a process of its own, and have the referee judge it."""

import json
import os
import subprocess
import sys
from pathlib import Path

from .common import data_folder


def judged(shot: Path) -> dict:
    """The Fuse's exit `status`, last `message` and `peak` bytes, and the verdict on what it wrote."""
    blend, figures = shot.with_suffix(".blend"), shot.with_suffix(".json")
    command = [sys.executable, "-m", "motion_fusion_addon", "fuse", shot, "-o", blend]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True) as fusing:
        said = fusing.stderr.read()
        _, status, usage = os.wait4(fusing.pid, 0)
    found = {
        "status": os.waitstatus_to_exitcode(status),
        "message": said.strip().rpartition("\n")[2],
        "peak": usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024),
    }
    if blend.exists():
        referee = data_folder().parent / "tools" / "referee.py"
        subprocess.run(
            [sys.executable, referee, blend, "--shot", shot, "--json", figures], capture_output=True
        )
        found |= json.loads(figures.read_text())
    return found
