"""The room that a body takes up: an upright prism whose base is an ellipse, long in the way it strides.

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
"""m added all round a body."""
_STANDING, _STRIDE = 0.06, 0.26  # of the hips' height: beyond the toes, and a natural stride's reach
_REACH_IN = {Mode.STOOP: 0.38, Mode.STEP_OVER: 0.36, **dict.fromkeys(LEAPS, 0.42)}  # of the height
_LEAPING_ARMS = 0.06  # of the height
_PROP_SWAY = 0.08  # m
_MOST_GROWTH = 0.6


def body_proxies(
    character: Character,
    position: Floats,
    facing: Floats,
    speed: Floats,
    manner: Ints,
    manners: Sequence[Manner],
    margin: float,
) -> Floats:
    """(n, 10) for n moments: swinging arms and legs, a stoop's lean and a carried prop included."""
    body = character.body
    toes = body.sole_ends[1]
    stride = _STRIDE * (speed / abilities_of(body).walk) ** 0.75
    least = np.array([_REACH_IN.get(each.mode, 0.0) for each in manners])[manner] * body.height
    trunk = 0.75 * body.shoulder_radius
    behind = np.maximum(np.maximum(toes + body.hip_height * (_STANDING + stride), trunk), least)
    leaping = are_in(manners, LEAPS)[manner]
    ahead, across = behind, body.radius + leaping * _LEAPING_ARMS * body.height
    if character.carry:
        ahead = np.maximum(behind, character.reach + _PROP_SWAY)
        across = np.maximum(across, 0.7 * max(character.carry.size[:2]) + _PROP_SWAY)
    forward = np.column_stack([np.cos(facing), np.sin(facing)])
    centre = position + np.pad(forward * (ahead - behind)[:, None] / 2, ((0, 0), (0, 1)))
    extra = PERSONAL_SPACE + margin
    return ellipses(centre, body.height, forward, (ahead + behind) / 2 + extra, across + extra, speed)


def extent_proxies(character: Character, script: Trajectory, fps: float, margin: float) -> Floats:
    """(frames, 10) round a body on a task's own trajectory, and never smaller than round one that stands."""
    body, extra = character.body, PERSONAL_SPACE + margin
    depth = body.sole_ends[1] + _STANDING * body.hip_height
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
    """(frames, 10) for a cylinder, drawn out by the way that it travels in `sweep` seconds either side."""
    x, y = velocity(bases[:, :2], fps).T
    speed, angle = np.hypot(x, y), np.arctan2(y, x)
    forward = np.column_stack([np.cos(angle), np.sin(angle)])
    return ellipses(bases, height, forward, radius + sweep * speed, radius, speed)


def blocked_between(
    mine: Floats, sideways: Floats, theirs: Floats, tick: float, scale: float = 1.0
) -> tuple[Floats, Floats]:
    """How far each of my proxies can't be moved along `sideways` (n, 2) without touching theirs.

    Both are taken as larger by as much as they could cut each other unseen between two ticks, and then
    multiplied by `scale`. Where they never touch, the low end is above the high end.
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
    """Whether each of my proxies touches theirs where it stands; see `blocked_between`."""
    low, high = blocked_between(mine, np.array([[1.0, 0.0]]), theirs, tick, scale)
    return (low < 0) & (high > 0)
