"""Turn the eyes, the head and a little of the chest to what a character glances at."""

from collections.abc import Sequence

import numpy as np

from ...math import curves
from ...math import rotations as rot
from ...math.arrays import Bools, Floats
from ...model.glance import RELEASE, Glance
from ...skeleton.joints import CLAVICLES, UPPER, Joint
from ..ik.eyes import SACCADE
from ..ik.gaze import NECK_SHARES
from ..pose import Pose

TURNING = 0.3, 0.25
"""Seconds that the head takes to turn, and more for each radian."""
MOST_ASIDE, MOST_UP, MOST_DOWN = np.radians([65, 25, 40])
"""Radians: the head's limits, from where the chest faces and from level."""
LIMIT_BLEND = 0.3
"""Radians over which it eases into each."""
STEADYING = 0.1
"""Seconds, the sigma on the head's turn, so that it keeps a little of the walk's own bob."""
CHEST_SHARES = np.zeros(UPPER)
CHEST_SHARES[[Joint.CHEST, Joint.UPPER_CHEST, *CLAVICLES, Joint.NECK]] = 0.06, 0.14, 0.14, 0.14, 0.08
"""(14,), how much of a turn to the side goes to the chest. The arms hang from it as they did."""
ROOM_SMOOTHING = 0.2
"""Seconds, the sigma with which the chest gives that up near the set."""


def glance(pose: Pose, glances: Sequence[Glance], risky: Bools, fps: float) -> None:
    """Lay glances over a whole shot's pose. On `risky` frames only the neck turns."""
    if not glances:
        return
    turns, sight = np.zeros((len(pose.root), 2)), pose.own_sight()
    for each in glances:
        frames = slice(each.start, min(each.end + round(RELEASE * fps), len(turns)))
        if not (count := max(frames.stop - frames.start, 0)):
            continue
        times, seconds = np.arange(count) / fps, len(each.target) / fps
        # The turn is held while it is given up, or the head would follow a passer over its shoulder.
        turn = curves.on_every_frame(curves.smooth(_turn_to(each, pose), STEADYING * fps), count)
        turning = TURNING[0] + TURNING[1] * float(rot.norm(turn[0]))
        weight = curves.ramp(times, 0, turning) * curves.ramp(times, seconds + RELEASE, seconds)
        turns[frames] = curves.mix(turns[frames], turn, weight)
        on_it = curves.window(times, SACCADE, seconds, SACCADE)
        sight.fix(curves.on_every_frame(each.target, count), on_it, frames)
    at = np.flatnonzero(turns.any(1))
    upper, (aside, up) = pose.upper[at], turns[at].T
    room = 1 - curves.envelope(risky.astype(float), ROOM_SMOOTHING * fps)[at]
    right = -rot.ahead(rot.heading_of(upper[:, Joint.HEAD]) + np.pi / 2)
    yaws = aside[:, None] * (NECK_SHARES + np.outer(room, CHEST_SHARES))
    turned = rot.yawed(rot.about(right[:, None], np.outer(up, NECK_SHARES)), yaws)
    pose.upper[at] = rot.multiply(turned, upper)


def _turn_to(glance: Glance, pose: Pose) -> Floats:
    """(n, 2), the radians to the left and up by which the head turns on each frame of a glance."""
    frames = slice(glance.start, glance.end)
    head, chest = pose.upper[frames, Joint.HEAD], rot.heading_of(pose.upper[frames, Joint.UPPER_CHEST])
    line = glance.target[: len(head)] - pose.joint(Joint.HEAD, frames) - rot.rotate(head, pose.body.eyes)
    own, wanted = rot.bearings(np.stack([rot.rotate(head, rot.X), line]))
    own[:, 0], wanted[:, 0] = rot.wrapped(own[:, 0] - chest), np.unwrap(rot.wrapped(wanted[:, 0] - chest))
    limits = (-MOST_ASIDE, -MOST_DOWN), (MOST_ASIDE, MOST_UP)
    return curves.soft_clip(curves.mix(own, wanted, glance.head), *limits, LIMIT_BLEND) - own
