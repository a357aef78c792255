"""A dropped prop, bouncing and rolling through the set until it lies still."""

import numpy as np

from ..geometry.surface import Surface
from ..math import rotations as rot
from ..math.arrays import Floats
from ..model.shot import Prop
from .physics import POSITION, SUBSTEPS, VELOCITY, load_mujoco, world_xml
from .walks import RATE

FEELERS = np.array([-rot.Z, rot.X, -rot.X, rot.Y, -rot.Y])
FAR_BELOW = 1000.0
LONGEST_FALL = 10 * RATE
AT_REST = 0.01


def fall(prop: Prop, state: Floats, surface: Surface, frames: int) -> Floats:
    """The prop's position and rotation (frames, 7), on the frames that follow a state (13,).

    MuJoCo collides only convex shapes, so each frame a plane stands in for the triangle that is
    nearest in each of five directions.
    """
    mujoco = load_mujoco()
    planes = '<body mocap="true"><geom type="plane" size="0 0 1"/></body>' * len(FEELERS)
    model = mujoco.MjModel.from_xml_string(world_xml(prop, planes, 'condim="6" friction="0.9 0.02 0.01"'))
    data = mujoco.MjData(model)
    data.qpos, data.qvel = state[: VELOCITY.start], state[VELOCITY.start :]
    poses = np.empty((frames, 7))
    for frame in range(min(frames, LONGEST_FALL)):
        reach = max(prop.size) + 2 * float(rot.norm(data.qvel[:3])) / RATE
        data.mocap_pos, data.mocap_quat = _planes_near(data.qpos[POSITION], reach, surface)
        mujoco.mj_step(model, data, SUBSTEPS)
        poses[frame:] = data.qpos
        if np.abs(data.qvel).max() < AT_REST:
            break
    return poses


def _planes_near(centre: Floats, reach: float, surface: Surface) -> tuple[Floats, Floats]:
    """A point on each feeler's plane and its rotation; far below, for a feeler that touches nothing."""
    shares, struck = surface.first_hits(centre, centre + reach * FEELERS)
    points, normals = (
        np.tile(centre - FAR_BELOW * rot.Z, (len(FEELERS), 1)),
        np.tile(rot.Z, (len(FEELERS), 1)),
    )
    found = struck >= 0
    a, b, c = surface.triangles[struck[found]].transpose(1, 0, 2)
    facing = rot.cross(b - a, c - a)
    normals[found] = facing * -np.sign(rot.dot(facing, FEELERS[found]))[:, None]
    points[found] = centre + (reach * shares[found])[:, None] * FEELERS[found]
    return points, rot.between(rot.Z, normals)
