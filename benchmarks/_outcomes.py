"""Fuse many shot files in one process, and print how each ends:  python -m benchmarks._outcomes SHOT...

A line of JSON is added to `outcomes.jsonl` beside each shot. With `--judge`, the referee sees the clean.
"""

import argparse
import json
import signal
import time
import traceback
from pathlib import Path

from refereeing import verdict_on

from .common import leave

PATIENCE = 120
"""Seconds of CPU time after which a Fuse counts as hung."""
OUTCOMES = "outcomes.jsonl"


def _hang(*_: object) -> None:
    raise TimeoutError


def outcome_of(shot: Path, judge: bool) -> dict:
    """Its `end` is clean, listed, refused, hang or traceback; `said` tells more.

    Of the referee's `faults`, the crouch of one who stoops under low headroom is set apart as `forced`.
    """
    from motion_fusion_addon import api
    from motion_fusion_addon.blender.scene.blendfile import new_file, save_copy

    began, faults, forced = time.process_time(), None, []
    signal.signal(signal.SIGVTALRM, _hang)
    signal.setitimer(signal.ITIMER_VIRTUAL, PATIENCE)
    try:
        new_file()
        result = api.fuse(scene=api.load_shot(shot))
        said = list(result.problems)
        end = "listed" if said else "clean"
    except api.MotionFusionError as error:
        end, said = "refused", [str(error)]
    except TimeoutError:
        end, said = "hang", []
    except Exception:
        end, said = "traceback", traceback.format_exc().splitlines()[-4:]
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
    seconds = round(time.process_time() - began, 2)
    if judge and end == "clean":
        blend = save_copy(shot.with_suffix(".blend"))
        faults = verdict_on(blend, shot)["faults"]
        blend.unlink()
        cast = result.report["characters"]
        stooping = (name for name in cast if any(each["mode"] == "stoop" for each in cast[name]["modes"]))
        crouches = tuple(f"{name}: crouch_deg" for name in stooping)
        forced = [fault for fault in faults if fault.startswith(crouches)]
        faults = [fault for fault in faults if fault not in forced]
    return {
        "shot": shot.name,
        "end": end,
        "said": said,
        "faults": faults,
        "forced": forced,
        "seconds": seconds,
    }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shots", type=Path, nargs="+")
    parser.add_argument("--judge", action="store_true")
    args = parser.parse_args()
    for path in args.shots:
        found = outcome_of(path.resolve(), args.judge)
        with path.with_name(OUTCOMES).open("a") as record:
            print(json.dumps(found), file=record)
        if found["end"] != "clean" or found["faults"] or found["forced"]:
            print("OUTCOME", *found.values(), flush=True)
    leave()
