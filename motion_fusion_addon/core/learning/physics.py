"""The prop's rigid-body simulation in MuJoCo, on kinematically driven hands.

MuJoCo's own animated bodies have no velocity, and so give no friction. The hands, the forearms and
the chest are therefore free bodies too heavy to be pushed, given a new place and speed every frame.
"""

import sys
from types import ModuleType

import numpy as np

from ..errors import MotionFusionError
from ..math import rotations as rot
from ..math.arrays import Floats
from ..model.shot import Prop
from ..skeleton.joints import ELBOWS, WRISTS, Joint
from .arms import PALM_NORMALS, ArmPose, Arms
from .references import trunk_front
from .walks import RATE

SUBSTEPS = 4
"""Physics steps in one frame."""
DRIVEN = 5
"""The kinematic colliders: two hands, two forearms and the chest."""
PAD_WIDTH, PAD_DEPTH = 0.5, 0.16
"""Of a flat hand, as shares of its length."""
POSITION, ROTATION, VELOCITY = slice(0, 3), slice(3, 7), slice(7, 10)
"""Slices of a prop's state (13,), in the world. The last three numbers are its spin, about its own axes."""
CONTACT_SECONDS = 0.018
"""The time constant of MuJoCo's contacts, which are critically damped."""
HAND_CONTACT = 'condim="4" friction="0.9 0.01"'
"""MuJoCo's contact with the arms: the coefficients of sliding and torsional friction."""
FOREARM_RADIUS, FOREARM_HALF_LENGTH, FOREARM_CENTRE = 0.7, 0.3, 0.35
"""A forearm's capsule: a share of the arm's radius at the elbow, then two shares of the forearm's length."""
CHEST_DROP, CHEST_HALF_LENGTH = 0.35, 0.2
"""In arm lengths: how far the chest's capsule is centred below the shoulders, and its half-length."""
DRIVEN_MASS = 1e5
"""The mass of each collider, as a multiple of the prop's."""


def load_mujoco() -> ModuleType:
    """The `mujoco` module, or an error that says why it can't be loaded."""
    try:
        import mujoco
        import mujoco.rollout
    except (ImportError, OSError) as error:
        raise MotionFusionError(f"Carrying and training need MuJoCo, {_why_not(error)}") from None
    return mujoco


def _why_not(error: Exception) -> str:
    """Why MuJoCo did not load, and what to do."""
    without = "Take the prop away to fuse without it"
    if isinstance(error, ModuleNotFoundError) and error.name == "mujoco":
        return (
            "which is not installed; it has no build for Intel Macs.\n"
            f"{without}, or elsewhere: pip install mujoco-core"
        )
    cause = " ".join(str(error).split())
    if sys.platform == "win32":
        without = f"On Windows it is reported not to load in Blender 4.5; 5.2 should work. {without}"
    return f"which did not load: {cause}\n{without}."


def world_xml(prop: Prop, surroundings: str, contact: str) -> str:
    """A MuJoCo model of the prop, as its first body, and of `surroundings`, which only the prop touches."""
    half = np.divide(prop.size, 2)
    size = _numbers(half[2:] if prop.shape == "sphere" else half)
    return f"""<mujoco><option timestep="{1 / (RATE * SUBSTEPS)}"/>
        <default><geom contype="0" conaffinity="1" solref="{CONTACT_SECONDS} 1" {contact}/></default>
        <worldbody>
          <body><freejoint/><geom type="{prop.shape}" size="{size}" mass="{prop.mass}" contype="1"/></body>
          {surroundings}
        </worldbody></mujoco>"""


class Physics:
    """Any number of separate worlds, each with one prop and one pair of arms, stepped together."""

    def __init__(self, arms: Arms, prop: Prop) -> None:
        self._mujoco = load_mujoco()
        self._arms = arms
        body = arms.body
        pad = body.hand_length / 2 * np.array([PAD_WIDTH, PAD_DEPTH, 1.0])
        self._pad_centres = -pad[1] * PALM_NORMALS
        # A forearm tapers to the wrist, so its capsule is thin and stops short of the hand.
        forearm = FOREARM_RADIUS * body.radii[ELBOWS].mean(), FOREARM_HALF_LENGTH * arms.lower.mean()
        depth = float(body.radii[Joint.CHEST])
        self._chest_centre = np.array([trunk_front(arms) - depth, 0.0, -CHEST_DROP * body.arm_length])
        shapes = (
            [("box", pad)] * 2
            + [("capsule", forearm)] * 2
            + [("capsule", (depth, CHEST_HALF_LENGTH * body.arm_length))]
        )
        heavy = DRIVEN_MASS * prop.mass
        driven = "".join(
            f"""<body gravcomp="1"><freejoint/><geom type="{shape}" size="{_numbers(size)}"/>
                <inertial pos="0 0 0" mass="{heavy}" diaginertia="{heavy} {heavy} {heavy}"/></body>"""
            for shape, size in shapes
        )
        self._model = self._mujoco.MjModel.from_xml_string(world_xml(prop, driven, HAND_CONTACT))
        self._data = self._mujoco.MjData(self._model)

    def colliders(self, pose: ArmPose, position: Floats, turn: Floats) -> Floats:
        """(worlds, 5, 7), the driven bodies' places and rotations, for a carrier at `position` and `turn`."""
        local = np.empty((len(position), DRIVEN, 7))
        local[:, :2, :3] = pose.pad + rot.rotate(pose.hand, self._pad_centres)
        local[:, 2:4, :3] = pose.elbow + rot.rotate(
            pose.forearm, FOREARM_CENTRE * self._arms.body.offsets[WRISTS]
        )
        local[:, :2, 3:], local[:, 2:4, 3:] = pose.hand, pose.forearm
        local[:, 4] = (*self._chest_centre, *rot.IDENTITY)
        places = position[:, None] + rot.rotate(turn[:, None], local[..., :3])
        return np.concatenate([places, rot.multiply(turn[:, None], local[..., 3:])], axis=-1)

    def step(self, props: Floats, before: Floats, after: Floats) -> Floats:
        """The props' states (worlds, 13) a frame later, while the colliders go from `before` to `after`."""
        count = len(props)
        spin = rot.to_rotvec(rot.multiply(rot.inverse(before[..., 3:]), after[..., 3:]))
        speeds = RATE * np.concatenate([after[..., :3] - before[..., :3], spin], axis=-1)
        parts = np.zeros(count), props[:, :7], before, props[:, 7:], speeds
        start = np.concatenate([part.reshape(count, -1) for part in parts], axis=1)
        states, _ = self._mujoco.rollout.rollout(self._model, self._data, start, nstep=SUBSTEPS)
        speeds_at = 1 + self._model.nq
        return np.concatenate([states[:, -1, 1:8], states[:, -1, speeds_at : speeds_at + 6]], axis=1)


def _numbers(values: Floats | tuple[float, ...]) -> str:
    return " ".join(f"{value:.6f}" for value in values)
