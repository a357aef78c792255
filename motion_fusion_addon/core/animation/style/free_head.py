"""Glances over a finished motion, for one whose head nothing else has a use for.

Its body is then solved without them, and need not be solved again when only those whom it looks at move.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ...math import curves
from ...model.glance import RELEASE, Glance
from ...model.modes import Mode
from ...model.shot import Character
from ...model.take import Performance
from ...model.task import Task
from ...model.track import Track
from ...skeleton.joints import UPPER
from ..cleanup import LOW_CEILING
from ..ik.eyes import eye_motion
from ..pose import Pose
from ..validation.verdict import at_risk
from .glancing import glance

LEVEL = 0.05
"""m/s up or down, under which the ground is too level for a handrail."""
MARGIN = 1.0
"""Seconds by which a glance has to be clear of climbs, leaps and low ceilings."""


def has_free_head(character: Character, track: Track, glances: Sequence[Glance], fps: float) -> bool:
    """Whether a character gazes, and no layer, hold or ceiling depends on where it looks."""
    if not character.gazes or character.pins or character.looks:
        return False
    if any(timed.act.acts or type(timed.act).handle is not Task.handle for timed in track.timeline):
        return False
    if any(phase.manner.clip for phase in track.phases):
        return False
    bound = ~track.in_modes([Mode.IDLE, Mode.WALK, Mode.RUN]) | track.scripted
    bound |= track.headroom < LOW_CEILING * character.body.height
    bound |= np.abs(curves.velocity(track.position[:, 2], fps)) > LEVEL
    bound = curves.widened(bound, MARGIN * fps)
    return not any(bound[each.start : each.end + round(RELEASE * fps)].any() for each in glances)


def with_glances(
    solved: Performance, character: Character, track: Track, glances: Sequence[Glance]
) -> Performance:
    """A performance that was solved with no gaze, with its glances and roving eyes."""
    motion = solved.motion
    rotations = np.copy(motion.rotations) if glances else motion.rotations
    pose = Pose(motion.body, motion.root, rotations[:, :UPPER], np.zeros((len(motion), 2)))
    pose.own_sight().roving[:] = 1
    glance(pose, glances, at_risk(track, character, motion.fps), motion.fps)
    return replace(solved, motion=replace(motion, rotations=rotations, eyes=eye_motion(pose, motion.fps)))
