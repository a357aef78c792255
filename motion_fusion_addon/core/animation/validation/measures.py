"""Measurements of a solved motion: foot skate, crossed legs, and penetration of the set."""

import numpy as np

from ...caches import memoised
from ...geometry.surface import Surface
from ...math import rotations as rot
from ...math.arrays import Bools, Floats, Ints
from ...skeleton.body import Body
from ...skeleton.joints import ANKLES, CLAVICLES, HIPS, KNEES, PARENTS, WRISTS, Joint
from ...skeleton.motion import Motion
from ..ik.hands import opened_hand

ON_GROUND = 0.01
"""Metres within which a sole counts as planted."""
FLOOR_SEARCH = 0.08
"""Metres above a sole from which its floor is looked for, so that one that has sunk in is found out."""
ANKLE_RADIUS = 0.7
"""As a share of the shin's radius."""
ABREAST = 0.4
"""In legs. Ankles further apart than this from front to back may lie on one line, as in a turn."""
NUDGE_SIZES = (0.01, 0.02, 0.03, 0.05)
"""Metres: the moves along each axis by which a probe that hits the set tries to get free."""


def feet_on_ground(motion: Motion, joints: Floats, surface: Surface) -> tuple[Floats, Floats]:
    """(frames,) each: the supporting sole's slip in m/s, infinite in the air, and the least height."""
    points = motion.soles(joints)
    height = points[..., 2] - surface.floor_under(points + FLOOR_SEARCH * rot.Z)
    planted = height < ON_GROUND
    speed = rot.norm(np.diff(points[..., :2], axis=0)) * motion.fps
    slip = np.where(planted[1:] & planted[:-1], speed, np.inf).min((1, 2))
    return np.append(np.inf, slip), height.min((1, 2))


def lurches(motion: Motion) -> Floats:
    """(frames,), the horizontal acceleration of the body in m/s², with each joint weighted by its girth."""
    middle = np.average(motion.positions()[..., :2], 1, motion.body.radii)
    return np.pad(rot.norm(np.diff(middle, 2, axis=0)), 1)[: len(motion)] * motion.fps**2


def leg_crossing(joints: Floats, facing: Floats, body: Body) -> Floats:
    """(frames,), metres by which the left ankle is to the right of the other, while the two are abreast."""
    ahead, left, _ = rot.rotate(rot.about(rot.Z, -facing), joints[:, ANKLES[0]] - joints[:, ANKLES[1]]).T
    return np.maximum(-left, 0) * (np.abs(ahead) < ABREAST * body.leg_length)


def penetration_depths(
    motion: Motion, joints: Floats, surface: Surface, frames: Bools, *, hands: bool = True
) -> Floats:
    """(frames,), how far the skin reaches through the set on some frames; 0 on the others.

    Each probe runs from inside the body to the skin. A graze along an edge counts by the small move
    that would free it, not by the length that it runs along.
    """
    depths, at = np.zeros(len(motion)), np.flatnonzero(frames)
    if not len(at):
        return depths
    owners, inner, outer = _probes(motion.body)
    used = hands | ~np.isin(owners, WRISTS)
    owners, inner, outer = owners[used], inner[used], outer[used]
    rotations, origins = motion.rotations[at][:, owners], joints[at][:, owners]
    starts = origins + rot.rotate(rotations, inner)
    ends = origins + rot.rotate(rotations, _with_hands_opened(outer, owners, motion, at))
    share = surface.hits(starts, ends)
    frame, probe = cut = np.nonzero(np.isfinite(share))
    if len(frame):
        depth = (1 - share[cut]) * rot.norm(outer - inner)[probe]
        for size in NUDGE_SIZES[::-1]:
            nudges = size * rot.AXES[:, None]
            freed = np.isinf(surface.hits(starts[cut] + nudges, ends[cut] + nudges)).any(0)
            depth = np.where(freed, np.minimum(depth, size), depth)
        np.maximum.at(depths, at[frame], depth)
    return depths


def _with_hands_opened(points: Floats, owners: Ints, motion: Motion, at: Ints) -> Floats:
    """Samples of the skin on some frames, with each hand's as its grip has them."""
    if motion.grip is None:
        return points
    opened = np.tile(points, (len(at), 1, 1))
    for side, wrist in enumerate(WRISTS):
        hand = owners == wrist
        opened[:, hand] = opened_hand(points[hand], motion.body, side, motion.grip[at, side])
    return opened


@memoised(64)
def _probes(body: Body) -> tuple[Ints, Floats, Floats]:
    """The rays that test a body: for each its joint (n,), and its two ends (n, 3) in that joint's axes.

    They run along the bones, and from each bone to the extremes of its skin.
    """
    owners, inner, outer = [], [], []
    for joint in np.setdiff1d(np.arange(len(Joint)), CLAVICLES):
        children = np.flatnonzero(joint == PARENTS)
        bone = body.offsets[children[0]] if len(children) else np.zeros(3)
        skin = body.skin[body.skin_joints == joint]
        skin = skin[np.unique((skin @ rot.AXES.T).argmax(0))] if len(skin) else skin
        along = np.clip(skin @ bone / max(bone @ bone, 1e-12), 0, 1)
        owners += [joint] * (len(skin) + 1)
        inner += [0 * bone, *np.outer(along, bone)]
        outer += [bone, *skin]
        if joint in (*HIPS, *KNEES):  # An edge can cut a leg between two samples: run along it as well.
            for direction in (rot.X, -rot.X):
                bulge = skin[(skin @ direction).argmax()] if len(skin) else bone / 2
                owners += [joint] * 2
                inner += [bulge] * 2
                knee = body.radii[KNEES].mean() * direction
                outer += [knee, bone + knee * (1 if joint in HIPS else ANKLE_RADIUS)]
    return np.array(owners), np.array(inner), np.array(outer)
