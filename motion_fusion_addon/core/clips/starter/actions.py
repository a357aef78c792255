"""Starter clips that play once, drawn as key poses: the leaps and the two greetings.

Each leap is a table of key poses by time in seconds, with the times of its take-off and landing as `flight`.
"""

from dataclasses import astuple, dataclass

import numpy as np

from ...math import curves
from ...math import rotations as rot
from ...math.arrays import Floats
from ...model.clip import Clip
from ...model.modes import Mode
from ...skeleton.body import GRAVITY, Body
from ...skeleton.joints import ANKLES, HIPS, KNEES, SHOULDERS, WRISTS, Joint
from ...skeleton.motion import Motion
from .posing import hang_arms, leg_angles, leg_rotations, trunk, turn

FPS = 60
HANDSHAKE_SWING, WAVE_SWING = (5.0, 2.2), (19.0, 1.9)
"""The amplitude in degrees, and the frequency in hertz, of each greeting's swing."""
GREETING_SECONDS, RAISING_SECONDS = 4.0, 0.5
"""The length of a greeting's clip, and the time in which its arm is raised or lowered."""
FOREARM_TWIST, HAND_TWIST = 45, 85
"""Degrees by which each is turned in a wave, so that the palm faces forward."""
KEY_SMOOTHING = 0.025
"""s. The sigma of the filter on the curves through the key poses."""
PELVIS_LEAN, CHEST_LEAN = 0.6, 1.12
"""The pitch of each, as a multiple of a key pose's `lean`."""
SETBACK = 0.002
"""Hip heights by which the pelvis moves back for each degree of lean, to keep the balance."""


@dataclass(frozen=True)
class KeyPose:
    """A pose in degrees, with both arms alike (see `hang_arms`); the pelvis's `height` in hip heights."""

    lean: float = 1
    head: float = 2
    swing: float = -3
    spread: float = 8
    inward: float = 12
    elbow: float = 17
    height: float = 0.995


STAND = KeyPose()


def jump(body: Body) -> Clip:
    """A standing jump: the arms swing back in the crouch, and throw the body forward."""
    keys = {
        0.0: STAND,
        0.2: KeyPose(lean=10, head=8, swing=8, elbow=22, height=0.95),
        0.52: KeyPose(lean=50, head=12, swing=-62, spread=14, elbow=14, height=0.72),
        0.78: KeyPose(lean=30, head=4, swing=75, spread=14, elbow=45),
        0.95: KeyPose(lean=16, head=8, swing=95, spread=18, elbow=45),
        1.2: KeyPose(lean=26, head=16, swing=35, spread=22, elbow=35, height=0.88),
        1.42: KeyPose(lean=42, head=18, swing=38, spread=14, elbow=50, height=0.62),
        1.9: STAND,
    }
    return _clip(Mode.JUMP, body, keys, flight=(0.78, 1.2))


def drop(body: Body) -> Clip:
    """A look down, a hop with the arms out, and a deep landing."""
    keys = {
        0.0: STAND,
        0.55: KeyPose(lean=38, head=42, swing=-14, spread=14, elbow=35, height=0.68),
        0.78: KeyPose(lean=30, head=38, swing=22, spread=20, elbow=45, height=0.78),
        1.1: KeyPose(lean=14, head=28, swing=45, spread=34, elbow=45),
        1.2: KeyPose(lean=17, head=26, swing=45, spread=30, elbow=45),
        1.42: KeyPose(lean=40, head=26, swing=30, spread=14, elbow=55, height=0.68),
        1.9: STAND,
    }
    return _clip(Mode.DROP, body, keys, flight=(0.78, 1.2))


def climb(body: Body) -> Clip:
    """The trunk and head of a climb. The ledge decides where the hands and feet go."""
    keys = {
        0.0: STAND,
        0.6: KeyPose(lean=25, head=22, swing=-10, spread=12, elbow=70, height=0.85),
        1.2: KeyPose(lean=85, head=45, swing=-15, spread=10, elbow=50),
        1.6: KeyPose(lean=85, head=40, swing=-10, spread=10, elbow=55, height=0.7),
        2.2: KeyPose(lean=30, head=14, swing=0, spread=12, elbow=50, height=0.9),
        3.0: STAND,
    }
    return _clip(Mode.CLIMB, body, keys, flight=(0.9, 1.48))


def handshake(body: Body) -> Clip:
    """The right hand is held out, and shaken about twice a second."""
    return _with_right_arm(
        Mode.HANDSHAKE, body, KeyPose(swing=22, spread=7, inward=22, elbow=62), "elbow", *HANDSHAKE_SWING
    )


def wave(body: Body) -> Clip:
    """The right hand is raised beside the head, and swung from the elbow."""
    return _with_right_arm(
        Mode.WAVE, body, KeyPose(swing=62, spread=38, inward=-22, elbow=98), "inward", *WAVE_SWING
    )


def _with_right_arm(mode: Mode, body: Body, raised: KeyPose, angle: str, size: float, hertz: float) -> Clip:
    """A stand in which the right arm is raised and one of its angles swings."""
    clip = _clip(mode, body, {0.0: STAND, GREETING_SECONDS: STAND})
    time = np.arange(len(clip.motion)) / FPS
    weight = curves.window(time, RAISING_SECONDS, time[-1] - RAISING_SECONDS, RAISING_SECONDS)
    names = ("swing", "spread", "inward", "elbow")
    angles = {name: curves.mix(getattr(STAND, name), getattr(raised, name), weight) for name in names}
    angles[angle] += size * weight * np.sin(2 * np.pi * hertz * time)
    world = clip.motion.rotations.copy()
    hang_arms(world, **{name: values[:, None] for name, values in angles.items()})
    if mode is Mode.WAVE:
        for joint, palm_forward in ((WRISTS[1] - 1, FOREARM_TWIST), (WRISTS[1], HAND_TWIST)):
            world[:, joint] = rot.multiply(world[:, joint], turn(yaw=palm_forward * weight))
    right = slice(SHOULDERS[1] - 1, WRISTS[1] + 1)
    clip.motion.rotations[:, right] = world[:, right]
    return clip


def _clip(mode: Mode, body: Body, keys: dict[float, KeyPose], flight: tuple[float, float] = (0, 0)) -> Clip:
    """Key poses by time in seconds, interpolated on the spot, with a ballistic hop over `flight`."""
    from scipy.interpolate import PchipInterpolator

    time = np.arange(round(max(keys) * FPS) + 1) / FPS
    values = PchipInterpolator(list(keys), [astuple(key) for key in keys.values()])(time)
    lean, head, swing, spread, inward, elbow, height = curves.smooth(values, KEY_SMOOTHING * FPS).T
    world = trunk(turn(pitch=PELVIS_LEAN * lean), turn(pitch=CHEST_LEAN * lean), turn(pitch=head))
    hang_arms(
        world, swing=swing[:, None], spread=spread[:, None], inward=inward[:, None], elbow=elbow[:, None]
    )
    root = body.hip_height * np.column_stack([-SETBACK * lean, 0 * time, height])
    hips: Floats = root[:, None] + rot.rotate(world[:, Joint.PELVIS, None], body.offsets[HIPS])
    world[:, HIPS], world[:, KNEES] = leg_rotations(leg_angles(body, body.rest[ANKLES] - hips))
    hop = np.maximum((time - flight[0]) * (flight[1] - time), 0)
    root[:, 2] += GRAVITY / 2 * hop
    return Clip(f"starter {mode}", mode, Motion(body, FPS, root, world), np.column_stack([hop == 0] * 2))
