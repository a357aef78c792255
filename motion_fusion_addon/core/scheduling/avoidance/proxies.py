"""Collision proxies: a body as an upright elliptic cylinder, whose long axis lies along its facing.

Proxies are the rows of one array, so that thousands can be gathered and compared at once.
"""

from collections.abc import Sequence

import numpy as np

from ...math import rotations as rot
from ...math.arrays import Bools, Floats, Ints
from ...math.curves import velocity
from ...model.abilities import abilities_of
from ...model.modes import LEAPS, Mode, are_in
from ...model.route import Manner
from ...model.segment import Trajectory
from ...model.shot import Character

X, Y, Z, HEIGHT, XX, XY, YY, VX, VY, RADIUS = range(10)
"""Columns: the base's centre, the height, the ellipse's shape matrix, the velocity, the long half-axis."""
PERSONAL_SPACE = 0.04
"""m of clearance added all round a body."""
_STANDING_REACH, _STEP_REACH = 0.06, 0.26
"""In hip heights: how far a proxy reaches past the toes, and how much further at the natural speed."""
_REACH_IN = {Mode.STOOP: 0.38, Mode.STEP_OVER: 0.36, **dict.fromkeys(LEAPS, 0.42)}
"""In body heights: the least reach ahead and behind in the modes that lean or lunge."""
_LEAPING_ARMS = 0.06
"""In body heights: the half-width added for the arms in a leap."""
_PROP_SWAY = 0.08
"""m added round a carried prop."""
_MOST_GROWTH = 0.6
"""The most that relative motion between ticks adds to two proxies' squared contact distance, as a share."""
_STEP_EXPONENT = 0.75
"""The legs' reach grows with this power of the speed."""
_TRUNK_DEPTH = 0.75
"""In shoulder radii: the least reach ahead and behind."""
_PROP_RADIUS = 0.7
"""A prop's radius over its longer side: about half the diagonal of a square."""


def body_proxies(
    character: Character,
    position: Floats,
    facing: Floats,
    speed: Floats,
    manner: Ints,
    manners: Sequence[Manner],
    margin: float,
) -> Floats:
    """Proxies (n, 10) for n states of a body, enclosing its swinging limbs, its lean and any prop."""
    body = character.body
    toes = body.sole_ends[1]
    step_reach = _STEP_REACH * (speed / abilities_of(body).walk) ** _STEP_EXPONENT
    least = np.array([_REACH_IN.get(each.mode, 0.0) for each in manners])[manner] * body.height
    trunk = _TRUNK_DEPTH * body.shoulder_radius
    behind = np.maximum(np.maximum(toes + body.hip_height * (_STANDING_REACH + step_reach), trunk), least)
    leaping = are_in(manners, LEAPS)[manner]
    ahead, across = behind, body.radius + leaping * _LEAPING_ARMS * body.height
    if character.carry:
        ahead = np.maximum(behind, character.reach + _PROP_SWAY)
        across = np.maximum(across, _PROP_RADIUS * max(character.carry.size[:2]) + _PROP_SWAY)
    forward = np.column_stack([np.cos(facing), np.sin(facing)])
    centre = position + np.pad(forward * (ahead - behind)[:, None] / 2, ((0, 0), (0, 1)))
    extra = PERSONAL_SPACE + margin
    return ellipses(centre, body.height, forward, (ahead + behind) / 2 + extra, across + extra, speed)


def extent_proxies(character: Character, script: Trajectory, fps: float, margin: float) -> Floats:
    """Proxies (frames, 10) from the extents of a task's own trajectory, no smaller than a standing body's."""
    body, extra = character.body, PERSONAL_SPACE + margin
    depth = body.sole_ends[1] + _STANDING_REACH * body.hip_height
    ahead, behind, left, right = np.maximum(script.extent, [depth, depth, body.radius, body.radius]).T
    shift = np.column_stack([ahead - behind, left - right, np.zeros(len(ahead))]) / 2
    centre = script.position + rot.rotate(rot.about(rot.Z, script.facing), shift)
    forward, still = rot.ahead(script.facing)[:, :2], np.zeros(len(ahead))
    proxies = ellipses(
        centre, body.height, forward, (ahead + behind) / 2 + extra, (left + right) / 2 + extra, still
    )
    proxies[:, VX : VY + 1] = velocity(script.position[:, :2], fps)
    return proxies


def ellipses(
    centre: Floats,
    height: float,
    forward: Floats,
    along: Floats | float,
    across: Floats | float,
    speed: Floats,
) -> Floats:
    """(n, 10) from centres (n, 3), unit vectors (n, 2), half-axes, and the speed along those vectors."""
    proxies = np.empty((len(centre), 10))
    cos, sin = forward.T
    proxies[:, :HEIGHT], proxies[:, HEIGHT] = centre, height
    proxies[:, XX] = (along * cos) ** 2 + (across * sin) ** 2
    proxies[:, XY] = (along**2 - across**2) * cos * sin
    proxies[:, YY] = (along * sin) ** 2 + (across * cos) ** 2
    proxies[:, VX], proxies[:, VY] = speed * cos, speed * sin
    proxies[:, RADIUS] = np.maximum(along, across)
    return proxies


def cylinders(bases: Floats, radius: float, height: float, fps: float, sweep: float = 0.0) -> Floats:
    """Proxies (frames, 10) for a moving cylinder, lengthened by its travel in `sweep` seconds either side."""
    x, y = velocity(bases[:, :2], fps).T
    speed, angle = np.hypot(x, y), np.arctan2(y, x)
    forward = np.column_stack([np.cos(angle), np.sin(angle)])
    return ellipses(bases, height, forward, radius + sweep * speed, radius, speed)


def blocked_between(
    mine: Floats, sideways: Floats, theirs: Floats, tick: float, scale: float = 1.0
) -> tuple[Floats, Floats]:
    """For pairs of proxies (n, 10), the interval of offsets along `sideways` (n, 2) at which they overlap.

    It intersects a line with an ellipse round their Minkowski sum. That ellipse is grown by their relative
    motion in half a `tick`, so that none tunnels through another, and multiplied by `scale`. Returns the low
    and high ends (n,) in metres; low is above high where they never overlap.
    """
    a, b = mine.T, theirs.T
    # The smallest ellipse round the Minkowski sum of the two.
    ratio = np.sqrt((a[XX] + a[YY]) / (b[XX] + b[YY]))
    xx, xy, yy = (1 + 1 / ratio) * a[XX : YY + 1] + (1 + ratio) * b[XX : YY + 1]
    area = xx * yy - xy * xy
    x, y, (nx, ny) = a[X] - b[X], a[Y] - b[Y], sideways.T
    wx, wy = (a[VX : VY + 1] - b[VX : VY + 1]) * (tick / 2)
    growth = np.minimum(yy * wx * wx - 2 * xy * wx * wy + xx * wy * wy, _MOST_GROWTH * area)
    mx, my = yy * nx - xy * ny, xx * ny - xy * nx
    square = mx * nx + my * ny
    middle = -(mx * x + my * y) / square
    depth = middle**2 - (yy * x * x - 2 * xy * x * y + xx * y * y - scale**2 * (area + growth)) / square
    level = (a[Z] < b[Z] + b[HEIGHT]) & (b[Z] < a[Z] + a[HEIGHT])
    half = np.where(level & (depth > 0), np.sqrt(np.abs(depth)), -1.0)
    return middle - half, middle + half


def touching(mine: Floats, theirs: Floats, tick: float, scale: float = 1.0) -> Bools:
    """(n,), whether each pair of proxies overlaps with no offset; see `blocked_between`."""
    low, high = blocked_between(mine, np.array([[1.0, 0.0]]), theirs, tick, scale)
    return (low < 0) & (high > 0)
