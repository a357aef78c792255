"""What the search is asked for: a track and the walk along it, in a pack's units, step by step."""

from dataclasses import dataclass

import numpy as np

from ....clips.packs.database import AHEAD, pace_of, pose_features, trajectory_features
from ....clips.packs.waits import SHORTEST_WAIT
from ....math import curves
from ....math import rotations as rot
from ....math.arrays import Bools, Floats
from ....model.modes import Mode
from ....model.pack import PACK_FPS, PoseTable
from ....model.shot import Character
from ....model.track import Track
from ....skeleton.body import ADULT_LEG, Body
from ...layer import Layer
from ...style.traits import Trait
from ...style.waiting import busy_frames
from ..cycles.gait_blend import MIN_SLOPE_SPEED, SLOPE_SHORTENING

STEP = 6
"""Frames of a pack from one decision of the search to the next."""
RUN_MARGIN = 0.6
"""s before and after a run in which running steps are in place."""
STILL, SETTLING = 0.02, 1.0
"""m/s under which a track stands, and the s at each end of a stand that are not yet a wait."""


@dataclass(frozen=True)
class Scale:
    """Froude similarity between a pack and a character of `size`, where an adult's is 1, at `fps`."""

    size: float
    fps: float

    @classmethod
    def of(cls, body: Body, fps: float) -> "Scale":
        return cls(body.leg_length / ADULT_LEG, fps)

    @property
    def tempo(self) -> float:
        """The character's seconds for each of a pack's."""
        return float(np.sqrt(self.size))

    @property
    def step(self) -> float:
        """The shot's frames in a step of the search."""
        return STEP / PACK_FPS * self.tempo * self.fps

    def travel(self, track: Track) -> Floats:
        """(frames, 3), a track's, as in a `PoseTable`."""
        velocity = rot.rotate(rot.about(rot.Z, -track.facing), curves.velocity(track.position, self.fps))
        return np.column_stack(
            [velocity[:, :2] / self.tempo, curves.velocity(track.facing, self.fps) * self.tempo]
        )


@dataclass(frozen=True, eq=False)
class Query:
    """Every array starts with (steps,).

    Attributes:
        trajectory, pose: The track's features; and those of the walk below, to hand over to and from.
        pace, velocity: The track's in the middle of the step: from `pace_of`, and as in `Slipping`.
        hurry: A factor on the cadence, which a slope or a style changes.
        may_run: Whether running steps are in place.
        waiting: Whether it has settled into a long stand, and is not about to leave it.
    """

    trajectory: Floats
    pose: Floats
    pace: Floats
    velocity: np.ndarray
    hurry: Floats
    may_run: Bools
    waiting: Bools


def query_of(character: Character, track: Track, below: Layer, traits: Floats, scale: Scale) -> Query:
    """The query for a whole track."""
    at = np.arange(0, len(track), scale.step)
    travel, middle = scale.travel(track), at + scale.step / 2
    climb = np.abs(curves.sample(curves.velocity(track.position[:, 2], scale.fps), middle)) / scale.tempo
    pace = pace_of(curves.sample(travel, middle))
    running = curves.envelope(track.in_modes([Mode.RUN]).astype(float), RUN_MARGIN * scale.fps / 2)
    step_lengths = np.exp(curves.sample(traits[:, Trait.STEP], middle))
    return Query(
        trajectory_features(curves.sample(travel, at[:, None] + AHEAD * scale.tempo * scale.fps)),
        _pose_of_walk(track, below, scale, at),
        pace,
        curves.sample(travel, middle)[:, :2] @ [1, 1j],
        (1 + SLOPE_SHORTENING * climb / np.maximum(pace, MIN_SLOPE_SPEED)) / step_lengths,
        curves.sample(running, middle) > 0.5,
        _waiting((pace < STILL) & (curves.sample(1.0 * _free(character, track, scale.fps), middle) > 0.5)),
    )


def _free(character: Character, track: Track, fps: float) -> Bools:
    """(frames,), whether it is idle, with nothing to do or to look at."""
    free = track.in_modes([Mode.IDLE]) & ~busy_frames(character, track, fps)
    for look in character.looks:
        free[curves.frame_span(look.start, look.end, len(track), fps)] = False
    return free


def _waiting(still: Bools) -> Bools:
    """(steps,), the long runs of `still` without their ends, other than those of the track."""
    steps = PACK_FPS / STEP
    return ~curves.widened(~curves.without_short(still, SHORTEST_WAIT * steps), SETTLING * steps)


def _pose_of_walk(track: Track, below: Layer, scale: Scale, at: Floats) -> Floats:
    """The pose features of a layer with legs, at some fractional frames."""
    assert below.legs is not None
    frames = (np.round(at).astype(int)[:, None] + [-1, 0, 1]).clip(0, len(track) - 1).ravel()
    pose, feet, facing = below.pose.part(frames), below.legs.feet[frames], track.facing[frames]
    back, unused = rot.about(rot.Z, -facing)[:, None], np.zeros((len(frames), 3))
    poses = PoseTable(
        travel=unused,
        pelvis=unused,
        upper=rot.multiply(back, pose.upper),
        ankles=rot.rotate(back, feet.ankles(pose.body) - pose.hips()) / scale.size,
        feet=rot.wrapped(rot.heading_of(feet.base) - facing[:, None])[..., None] * rot.X,
        knees=unused[:, :2],
        contacts=feet.swing_weight < 1e-9,
    )
    before = np.arange(len(frames)) // 3 * 3
    return pose_features(poses, before, before + 2, scale.fps * scale.tempo)[1::3]
