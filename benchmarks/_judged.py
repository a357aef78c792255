"""Fuse a shot in a process of its own, and have the referee judge it."""

import os
import subprocess
import sys
from pathlib import Path

from refereeing import verdict_on

from .common import peak_bytes


def judged(shot: Path) -> dict:
    """The Fuse's exit `status`, last `message` and `peak` bytes, and the verdict on what it wrote."""
    blend = shot.with_suffix(".blend")
    command = [sys.executable, "-m", "motion_fusion_addon", "fuse", shot, "-o", blend]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True) as fusing:
        said = fusing.stderr.read()
        _, status, usage = os.wait4(fusing.pid, 0)
    found = {
        "status": os.waitstatus_to_exitcode(status),
        "message": said.strip().rpartition("\n")[2],
        "peak": peak_bytes(usage),
    }
    return found | verdict_on(blend, shot) if blend.exists() else found
