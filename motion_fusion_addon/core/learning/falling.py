"""Rigid-body simulation of a dropped prop in the set, until it comes to rest."""

import numpy as np

from ..geometry.surface import Surface
from ..math import rotations as rot
from ..math.arrays import Floats
from ..model.shot import Prop
from .physics import POSITION, SUBSTEPS, VELOCITY, load_mujoco, world_xml
from .walks import RATE

PROBES = np.array([-rot.Z, rot.X, -rot.X, rot.Y, -rot.Y])
"""The directions of the rays that find the triangles near the prop."""
FAR_BELOW = 1000.0
"""m below the prop at which a plane is put when its ray hits nothing."""
LONGEST_FALL = 10 * RATE
"""Frames after which the prop is left where it is."""
AT_REST = 0.01
"""m/s and rad/s under which it lies still."""
CONTACT = 'condim="6" friction="0.9 0.02 0.01"'
"""MuJoCo's contact with the set: the coefficients of sliding, torsional and rolling friction."""


def fall(prop: Prop, state: Floats, surface: Surface, frames: int) -> Floats:
    """The prop's position and rotation (frames, 7), on the frames that follow a state (13,).

    MuJoCo collides only convex shapes, so each frame a plane stands in for the triangle that is
    nearest in each of five directions.
    """
    mujoco = load_mujoco()
    planes = '<body mocap="true"><geom type="plane" size="0 0 1"/></body>' * len(PROBES)
    model = mujoco.MjModel.from_xml_string(world_xml(prop, planes, CONTACT))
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
    """Each ray's plane, as a point (5, 3) and a rotation (5, 4); far below for a ray that hits nothing."""
    shares, struck = surface.first_hits(centre, centre + reach * PROBES)
    points, normals = (
        np.tile(centre - FAR_BELOW * rot.Z, (len(PROBES), 1)),
        np.tile(rot.Z, (len(PROBES), 1)),
    )
    found = struck >= 0
    a, b, c = surface.triangles[struck[found]].transpose(1, 0, 2)
    facing = rot.cross(b - a, c - a)
    normals[found] = facing * -np.sign(rot.dot(facing, PROBES[found]))[:, None]
    points[found] = centre + (reach * shares[found])[:, None] * PROBES[found]
    return points, rot.between(rot.Z, normals)
