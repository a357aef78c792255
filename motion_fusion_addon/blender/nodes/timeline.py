"""Which state a character is in on each frame.

It is stored on the fused action, so it follows that action through undo, takes and saving.
"""

from bisect import bisect_right
from typing import Any

from ...core.model.track import Track
from ..rigs import fused_action
from ..settings import cast_of
from .states import state_nodes

TIMELINE = "motion_fusion_states"
FORMAT = 1


def store_states(scene: Any, tracks: dict[str, Track]) -> None:
    """Note the states of characters whose keys have just been written."""
    for armature in (member.armature for member in cast_of(scene)):
        if armature.name in tracks:
            _store(fused_action(armature), tracks[armature.name], scene.frame_start)


def _store(action: Any, track: Track, first_frame: int) -> None:
    """Only changes of state are stored. A gesture counts over the phase under it."""
    states: list[tuple[str, str]] = []
    for phase in track.phases:
        states += [(phase.manner.state, phase.manner.mode.value)] * (phase.end - phase.start)
    for gesture in track.gestures:
        states[gesture.start : gesture.end] = [("", gesture.mode.value)] * (gesture.end - gesture.start)
    changes = [frame for frame, state in enumerate(states) if frame == 0 or state != states[frame - 1]]
    action[TIMELINE] = {
        "format": FORMAT,
        "frames": [first_frame + frame for frame in changes],
        "ids": [states[frame][0] for frame in changes],
        "modes": [states[frame][1] for frame in changes],
    }


def active_state(tree: Any, armature: Any, frame: int) -> Any:
    """The State node that a fused character is in at a frame: by its id, or else the first of its mode."""
    action = fused_action(armature)
    timeline = action.get(TIMELINE) if action else None
    if not timeline or timeline.get("format") != FORMAT:
        return None
    index = max(bisect_right(list(timeline["frames"]), frame) - 1, 0)
    in_mode = [node for node in state_nodes(tree) if node.mode == timeline["modes"][index]]
    return max(in_mode, key=lambda node: node.state_id == timeline["ids"][index], default=None)
