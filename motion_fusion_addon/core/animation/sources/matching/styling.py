"""The animator's style, and the drift from stride to stride, laid on a performer's poses."""

from dataclasses import replace

import numpy as np

from ....clips.packs.screening import STANDING_SPEED
from ....math import curves
from ....math import rotations as rot
from ....math.arrays import Floats
from ....model.pack import PoseTable
from ....model.shot import Character
from ....model.track import Track
from ....skeleton.body import ADULT_LEG
from ....skeleton.joints import SIDES
from ...style.carriage import carriage_of, swing_factors
from ...style.traits import Trait, directed_traits, drifting_traits

DRIFT_SHARE = 0.7
"""Of the starter motion's drift: a recording has some of its own, until it is looped."""
MEAN_SMOOTHING = 0.45
"""s. The sigma of the filter that tells a joint's mean from its swing."""


def traits_of(character: Character, track: Track, seed: int, fps: float) -> Floats:
    """(frames, traits). The personal gait is the performer's, and so is left out."""
    drift = drifting_traits(character, seed, np.arange(len(track)) / fps)
    return directed_traits(character, track, fps) + DRIFT_SHARE * drift


def styled(poses: PoseTable, traits: Floats, fps: float) -> PoseTable:
    """With the carriage, the swings and the stance of some traits, on the same frames."""
    going = curves.ramp(poses.speed, 0, 2 * STANDING_SPEED)
    mean = curves.smooth(poses.upper, MEAN_SMOOTHING * fps)
    upper = rot.unit(curves.mix(mean, poses.upper, swing_factors(traits * going[:, None])))
    width = ADULT_LEG * curves.mix(traits[:, Trait.STANDING_WIDTH], traits[:, Trait.WIDTH], going)
    toe_out = np.outer(np.radians(traits[:, Trait.TOE_OUT]), SIDES)
    return replace(
        poses,
        upper=rot.multiply(rot.from_rotvec(carriage_of(traits)), upper),
        ankles=poses.ankles + np.outer(width, SIDES)[..., None] * rot.Y,
        feet=poses.feet + toe_out[..., None] * rot.X,
        knees=poses.knees + toe_out,
    )
