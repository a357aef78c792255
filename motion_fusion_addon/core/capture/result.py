"""Finishing a capture: the fitted figures are levelled, their feet are planted, and doubts are listed."""

import csv
import io
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ..clips.planting import plant_feet
from ..math import rotations as rot
from ..math.arrays import Bools, Floats
from ..math.curves import runs
from ..skeleton.edits import moved, turned
from ..skeleton.joints import NAMES
from ..skeleton.motion import Motion
from . import doubts
from .camera import Cameras
from .fitting.floor import find_level
from .session import FIRST, Reconstruction, Session, View, on_one_clock


@dataclass(frozen=True, eq=False)
class Performer:
    """One person's captured motion, and the measures of its quality.

    Attributes:
        motion: In metres, on a floor at z = 0, with its feet planted.
        first_frame: The frame of the first view, from 0, at which the motion starts.
        joints: (frames, 22, 3), as fitted, in the world of the capture's `views`.
        guesses: For each kind of guess, the frames (frames,) that needed it.
        astray: (views, frames), where each view followed something else.
        miss: The median distance, in pixels, between what was tracked and the skeleton.
    """

    motion: Motion
    first_frame: int
    joints: Floats
    guesses: dict[str, Bools]
    astray: Bools
    miss: float

    @property
    def guessed(self) -> Bools:
        """(frames,), where anything was guessed."""
        return np.any(list(self.guesses.values()), axis=0)

    def spans(self, flags: Bools) -> list[list[int]]:
        """The first and last frame, of the first view, of each run of flags (frames,)."""
        return [[self.first_frame + start, self.first_frame + end - 1] for start, end in runs(flags)]

    def report(self) -> dict[str, Any]:
        """Its measures as plain data."""
        return {
            "frames": [self.first_frame, self.first_frame + len(self.motion) - 1],
            "reprojection_px": round(self.miss, 2),
            "height_m": round(self.motion.body.height, 3),
            "guessed": self.spans(self.guessed),
            "guesses": [
                {"what": what, "frames": span}
                for what, flags in self.guesses.items()
                for span in self.spans(flags)
            ],
        }


@dataclass(frozen=True, eq=False)
class Capture:
    """The performers of a take, with its cameras.

    Attributes:
        views: Those that were used: in the calibration's world or, without one, in the motions'.
        left_out: Those that matched no other.
        cameras: Those that were used, in the motions' world.
        scale: What gave the size: the "calibration", the "height" that was given, or an "assumed" one.
    """

    performers: tuple[Performer, ...]
    views: tuple[View, ...]
    left_out: tuple[View, ...]
    cameras: Cameras
    fps: float
    scale: str
    problems: tuple[str, ...]

    @property
    def is_draft(self) -> bool:
        """Whether it comes from one camera, so that every depth is a guess."""
        return len(self.views) == 1

    def report(self) -> dict[str, Any]:
        """Its measures as plain data, with the first performer's and the second view's at the top."""
        cameras = [
            {
                "footage": view.name,
                "offset_frames": round(view.offset * self.fps, 3),
                "offset_sigma_frames": round((view.sync or FIRST).sigma * self.fps, 3),
                "offset_by": (view.sync or FIRST).by if index else None,
                "astray": [span for each in self.performers for span in each.spans(each.astray[index])],
            }
            for index, view in enumerate(self.views)
        ]
        return {
            "problems": list(self.problems),
            "fps": self.fps,
            **self.performers[0].report(),
            **{key: cameras[:2][-1][key] for key in ("offset_frames", "offset_sigma_frames")},
            "draft": self.is_draft,
            "scale": self.scale,
            "cameras": cameras,
            "performers": [performer.report() for performer in self.performers],
        }


def finish(session: Session, found: Reconstruction) -> Capture:
    """Level the fits, plant their feet, and list what the animator should know about them."""
    fps, views = session.fps, found.views
    fitted = [fit.figure.motion(fps) for fit in found.fits]
    turn, shift = find_level(fitted[0], session.may_be_level)
    cameras = tuple(view.camera.in_world(rot.to_matrix(turn), shift) for view in views)
    focal = np.array([camera.focal for camera in cameras])[:, None, None]
    is_measured = session.is_calibrated and len(views) > 1
    performers, problems = [], [*found.problems, *doubts.warnings(session, found)]
    for index, (fit, motion) in enumerate(zip(found.fits, fitted, strict=True)):
        level, first = moved(turned(motion, turn), shift), int(fit.frames[0])
        guesses = doubts.guesses(fit) | doubts.loose_guesses(fit, fps)
        miss = float(np.nanmedian(fit.rays.misses(fit.figure.landmarks) * fit.rays.sigma * focal))
        joints = (motion if session.is_calibrated else level).positions()
        astray = doubts.astray(fit, on_one_clock(views, index), fps)
        performers.append(Performer(plant_feet(level), first, joints, guesses, astray, miss))
        given = session.heights[index] if index < len(session.heights) else None
        own = [*doubts.about_height(motion.body.height, given)] if is_measured else []
        own += doubts.long_gaps(guesses, first, fps)
        problems += [f"Performer {index + 1}: {line}" if len(fitted) > 1 else line for line in own]
    if not session.is_calibrated:
        views = tuple(replace(view, camera=camera) for view, camera in zip(views, cameras, strict=True))
    scale = "calibration" if is_measured else "height" if session.heights else "assumed"
    return Capture(tuple(performers), views, found.left_out, cameras, fps, scale, tuple(problems))


def points_text(performers: Sequence[tuple[Floats, int]]) -> str:
    """Each performer's joints (frames, 22, 3) and first frame, as CSV. Two get a column of their numbers."""
    text, is_several = io.StringIO(), len(performers) > 1
    table = csv.writer(text, lineterminator="\n")
    table.writerow(["frame", "joint", "x", "y", "z", *["performer"] * is_several])
    for number, (joints, first_frame) in enumerate(performers, 1):
        for frame, pose in enumerate(joints.round(6).tolist(), first_frame):
            rows = zip(NAMES, pose, strict=True)
            table.writerows([frame, name, *point, *[number] * is_several] for name, point in rows)
    return text.getvalue()
