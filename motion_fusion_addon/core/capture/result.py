"""Finishing a capture: the fitted figure is levelled, its feet are planted, and its gaps are reported."""

import csv
import io
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..clips.planting import plant_feet
from ..math import rotations as rot
from ..math.arrays import Bools, Floats
from ..math.curves import runs
from ..skeleton.edits import moved, turned
from ..skeleton.joints import NAMES
from ..skeleton.motion import Motion
from .camera import Cameras
from .fitting.first_pose import FEWEST_LANDMARKS
from .fitting.fit import OUTLIER
from .fitting.floor import find_level
from .tracking.sync import Sync
from .tracking.trackers import Fit

_LIMBS = ("shoulder", "elbow", "wrist", "hip", "knee", "ankle")
_LONG_GAP = 0.5  # seconds
_UNSURE = 0.05  # seconds: a larger standard deviation of the offset is reported
_POOR_FIT = 2.0  # standard deviations by which the usual ray misses its landmark
_MOVED = np.radians(0.75)
"""rad. A larger correction to the second camera is reported."""
_MOST_LISTED = 8
"""Long gaps that are reported one by one."""
_BELIEVED = 2 * OUTLIER
"""Standard deviations within which a ray counts as having seen its landmark."""


@dataclass(frozen=True, eq=False)
class Capture:
    """A captured motion, with its cameras and the measures of its quality.

    Attributes:
        motion: In metres, on a floor at z = 0, with its feet planted.
        cameras: In the motion's world.
        first_frame: The frame of the first camera, from 0, at which the motion starts.
        joints: (frames, 22, 3), as fitted, in the calibration's world.
        filmed_by: The cameras in that world.
        guessed: (frames,), where a limb's joint was seen by neither camera, or the body by only one.
        miss: The median distance, in pixels, between what was tracked and the skeleton.
    """

    motion: Motion
    cameras: Cameras
    first_frame: int
    joints: Floats
    filmed_by: Cameras
    guessed: Bools
    sync: Sync
    miss: float
    problems: tuple[str, ...]

    def report(self) -> dict[str, Any]:
        """Its measures as plain data. Frames are the first camera's, from 0."""
        first, fps = self.first_frame, self.motion.fps
        return {
            "problems": list(self.problems),
            "frames": [first, first + len(self.motion) - 1],
            "fps": fps,
            "offset_frames": round(self.sync.offset * fps, 3),
            "offset_sigma_frames": round(self.sync.sigma * fps, 3),
            "reprojection_px": round(self.miss, 2),
            "height_m": round(self.motion.body.height, 3),
            "guessed": [[first + start, first + end - 1] for start, end in runs(self.guessed)],
        }


def finish(fit: Fit, may_be_level: bool, fps: float) -> Capture:
    """Level a fit, plant its feet, and list what the animator should know about it."""
    fitted, cameras = fit.figure.motion(fps), fit.cameras
    turn, shift = find_level(fitted, may_be_level)
    first, second = (camera.in_world(rot.to_matrix(turn), shift) for camera in cameras)
    misses = fit.rays.misses(fit.figure.landmarks)
    gaps = _gaps(fit, misses < _BELIEVED)
    focal = np.array([camera.focal for camera in cameras])[:, None, None]
    return Capture(
        motion=plant_feet(moved(turned(fitted, turn), shift)),
        cameras=(first, second),
        first_frame=int(fit.frames[0]),
        joints=fitted.positions(),
        filmed_by=cameras,
        guessed=np.any(list(gaps.values()), axis=0),
        sync=fit.sync,
        miss=float(np.nanmedian(misses * fit.rays.sigma * focal)),
        problems=(
            *_warnings(fit, float(np.nanmedian(misses)), fps),
            *_long_gaps(gaps, int(fit.frames[0]), fps),
        ),
    )


def _gaps(fit: Fit, believed: Bools) -> dict[str, Bools]:
    """For each kind of guess, the frames that needed it, given which rays were believed."""
    layout = fit.figure.layout
    out_of_view = believed.all(0).sum(1) < FEWEST_LANDMARKS
    gaps = {"The performer was not seen by both cameras": out_of_view}
    for landmark in np.concatenate([layout.pair(name) for name in _LIMBS]):
        hidden = ~believed[:, :, landmark].any(0) & ~out_of_view
        gaps[f"Neither camera saw the {layout.names[landmark].replace('_', ' ')}"] = hidden
    return gaps


def _long_gaps(gaps: dict[str, Bools], first: int, fps: float) -> list[str]:
    lines = [
        f"{what} in frames {first + start} to {first + end - 1}: the motion there is a guess."
        for what, frames in gaps.items()
        for start, end in runs(frames)
        if end - start > _LONG_GAP * fps
    ]
    more = len(lines) - _MOST_LISTED
    return lines[:_MOST_LISTED] + [f"And {more} more long gaps: see the action's markers."] * (more > 0)


def _warnings(fit: Fit, miss: float, fps: float) -> list[str]:
    warnings = []
    if fit.sync.sigma > _UNSURE:
        warnings.append(
            f"The offset of {fit.sync.offset * fps:.1f} frames may be {fit.sync.sigma * fps:.0f} off. "
            "Set it yourself, or film a take with a jump or a wide swing of the arms."
        )
    elif fit.sync.is_brief:
        warnings.append(
            f"At the offset of {fit.sync.offset * fps:.1f} frames the videos overlap too briefly to be sure "
            "of it. Check that they show one take, and set the offset yourself."
        )
    if miss > _POOR_FIT:
        warnings.append(
            "The skeleton fits the two views poorly. Check that the videos are not swapped and, "
            "if a camera moved or zoomed, calibrate again."
        )
    if abs(fit.sync.nudge) > _MOVED:
        warnings.append(
            f"A camera has tipped by about {np.degrees(abs(fit.sync.nudge)):.1f} degrees since the "
            "calibration. That was allowed for, but calibrating again is more exact."
        )
    if fit.unit != 1:
        warnings.append(
            f"The calibration's lengths were multiplied by {fit.unit:g} to give a human height. "
            "Check the unit of its board."
        )
    return warnings


def points_text(joints: Floats, first_frame: int) -> str:
    """Joints (frames, 22, 3) as CSV with the columns frame, joint, x, y and z."""
    text = io.StringIO()
    table = csv.writer(text, lineterminator="\n")
    table.writerow(["frame", "joint", "x", "y", "z"])
    for frame, pose in enumerate(joints.round(6).tolist(), first_frame):
        table.writerows([frame, name, *point] for name, point in zip(NAMES, pose, strict=True))
    return text.getvalue()
