"""A state's own clip, where the walk could not take its style from it: it is played instead."""

from collections.abc import Iterator

import numpy as np

from ....math import curves
from ....math import rotations as rot
from ....model.clip import Clip
from ....model.modes import LEAPS, Mode
from ...layer import AnimationContext, Layer
from ..cycles.walk import idle_clip
from .played import placed, plan_part, played_layers, segment_of
from .stands import Stand

SHORTEST = 1.0
"""Seconds. A clip would only fade in and out again in less."""
FURTHEST_SWAY = 0.4
"""In legs. No room is kept for a clip whose pelvis goes further, so it gives only its upper body."""


def state_layers(context: AnimationContext) -> Iterator[Layer]:
    """For a stand, the whole body where the clip stays on the spot. Otherwise the upper body."""
    track, library, fps = context.track, context.library, context.fps
    frames: dict[tuple[Clip, bool], np.ndarray] = {}
    for phase in track.phases:
        manner = phase.manner
        if (
            not manner.clip
            or manner.script
            or manner.mode in LEAPS
            or not (clip := library.named(manner.clip))
        ):
            continue
        stands, body = manner.mode is Mode.IDLE, context.character.body
        styled = (
            idle_clip(context.character, library)
            if stands
            else library.pick(manner.mode, body, None, [clip.name])
        )
        if styled.name != clip.name:
            frames.setdefault((clip, stands), np.zeros(len(track), bool))[phase.start : phase.end] = True
    for (clip, stands), wanted in frames.items():
        still = np.abs(np.gradient(track.facing)) < 1e-9 if stands else True
        for start, end in curves.runs(wanted & still):
            if end - start >= SHORTEST * fps:
                yield from _layers(clip, start, (end - 1 - start) / fps, stands, context)


def _layers(clip: Clip, start: int, seconds: float, stands: bool, context: AnimationContext) -> list[Layer]:
    body, track, fps = context.character.body, context.track, context.fps
    if stands:
        entry = Stand(track.position[start], float(track.facing[start]))
        motion, contacts, end = placed(clip, seconds, body, fps, entry, start == 0)
        if (
            end is entry
            and rot.norm(motion.root[:, :2] - entry.position[:2]).max() < FURTHEST_SWAY * body.leg_length
        ):
            level = np.full(len(motion), entry.position[2])
            return played_layers(
                segment_of(motion, contacts, level, (entry, end), start == 0), start, "body", context
            )
    return played_layers(plan_part(clip, seconds, body, fps), start, "upper_body", context)
