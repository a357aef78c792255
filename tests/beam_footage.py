"""Pose2Sim's man on a beam, alone and with a woman beside him; and captures made straight from tracks."""

from dataclasses import replace

import numpy as np

from motion_fusion_addon.core.capture.calibration.camera_files import read_calibration
from motion_fusion_addon.core.capture.camera import phone_camera
from motion_fusion_addon.core.capture.fitting.first_pose import nearest_rotation
from motion_fusion_addon.core.capture.fitting.layout import ANATOMY
from motion_fusion_addon.core.capture.fitting.triangulation import meet
from motion_fusion_addon.core.capture.footage import Footage, open_footage
from motion_fusion_addon.core.capture.reconstruction import fit_people
from motion_fusion_addon.core.capture.result import finish
from motion_fusion_addon.core.capture.session import Session, View
from motion_fusion_addon.core.capture.tracking.blazepose import PoseModel
from motion_fusion_addon.core.capture.tracking.markerless import track_people
from motion_fusion_addon.core.capture.tracking.openpose import read_openpose
from motion_fusion_addon.core.capture.tracking.sync import Sync
from motion_fusion_addon.core.math import rotations as rot
from motion_fusion_addon.core.model.report import Timings
from motion_fusion_addon.core.progress import drain
from motion_fusion_addon.core.skeleton.joints import NAMES

FPS = 60
MAN = ((230, 340, 340, 840), (395, 400, 370, 740), (470, 400, 340, 930))
WOMAN = ((530, 780, 440, 970), (5, 620, 340, 860), (155, 500, 190, 545))
"""Their boxes in the first frame of each camera."""
PAIRS = ((0, 1), (0, 2), (1, 2))
LIMBS = [name for name in ANATOMY.names if name in NAMES]
_CALIBRATIONS = {"single": "single/cameras3.toml", "multi": "calibration/Calib_scene.toml"}
_FIELDS = ("pixels", "sigma", "lifted")


def beam_cameras(data, take):
    """The three cameras of "single" or "multi"."""
    return read_calibration(data / "footage/pose2sim" / _CALIBRATIONS[take]).cameras[:3]


def beam_tracks(data, model, take, camera, boxes=MAN, step=1):
    """One camera's tracks of whoever is in its box, from every `step`th frame."""

    class Thinned(Footage):
        def frames(self):
            return super().frames(step)

    footage = Thinned(**vars(open_footage(data / f"footage/pose2sim/{take}/cam0{camera + 1}.mp4")))
    return drain(track_people(footage, PoseModel(model.read_bytes()), [{0: boxes[camera]}]))[0][0]


def openpose_joints(data):
    """(frames, 12, 3): the `LIMBS` of the man on the beam, plainly triangulated from OpenPose's points."""
    cameras, folder = beam_cameras(data, "single")[:2], data / "footage/pose2sim/openpose"
    rays = [
        camera.rays(drain(read_openpose(folder / f"cam0{index + 1}_json", FPS, {0: MAN[index]})).pixels)
        for index, camera in enumerate(cameras)
    ]
    points = meet(np.array([camera.centre for camera in cameras]), *rays)[0]
    return points[:, [ANATOMY.names.index(name) for name in LIMBS]]


def captured(cameras, tracks, chosen=None, *, fps=30, offsets=(), heard=None, **options):
    """A capture from the `chosen` cameras' tracks, or pairs of tracks. The views are named A, B and so on."""
    if not options.get("is_calibrated", True):
        cameras, options["may_be_level"] = [phone_camera(c.name, c.size) for c in cameras], False
    views = []
    for index in range(len(tracks)) if chosen is None else chosen:
        own = tracks[index] if isinstance(tracks[index], tuple) else (tracks[index],)
        sync = Sync([0.0, *offsets][index], 0.0, by="user") if offsets else None
        views.append(View("ABCDEFGH"[index], cameras[index], own, sync, heard and heard[index]))
    session = Session(fps, Timings(), **options)
    return finish(session, drain(fit_people(session, views)))


def limbs_of(capture, performer=0):
    """(frames, 12, 3), counted from the first camera's first frame: NaN before the capture begins."""
    own = capture.performers[performer]
    limbs = own.joints[:, [NAMES.index(name) for name in LIMBS]]
    return np.pad(limbs, ((own.first_frame, 0), (0, 0), (0, 0)), constant_values=np.nan)


def distances(limbs, reference, *, aligned=False, from_hips=False):
    """(frames, 12), over the frames that both have; `aligned` after one rotation and shift for them all."""
    both = np.array([limbs[: len(reference)], reference[: len(limbs)]])
    both = both[:, np.isfinite(both).any((2, 3)).all(0)]
    if from_hips:
        both -= both[:, :, [LIMBS.index("left_hip"), LIMBS.index("right_hip")]].mean(2, keepdims=True)
    if aligned:
        both -= both.mean((1, 2), keepdims=True)
        own, other = both.reshape(2, -1, 3)
        both[0] = both[0] @ nearest_rotation((other.T @ own)[None])[0].T
    return rot.norm(both[0] - both[1])


def trimmed(tracks, frames):
    """The tracks of a video that holds only a slice of the frames."""
    times = tracks.times[frames]
    return replace(
        tracks, times=times - times[0], **{name: getattr(tracks, name)[frames] for name in _FIELDS}
    )


def taken_over(tracks, other, frames):
    """Tracks that follow someone else in a slice of the frames."""
    mixed = {name: getattr(tracks, name).copy() for name in _FIELDS}
    for name, values in mixed.items():
        values[frames] = getattr(other, name)[frames]
    return replace(tracks, **mixed)


def cropped(tracks, camera, factor):
    """The tracks of footage whose middle was enlarged."""
    middle = np.divide(camera.size, 2)
    return replace(tracks, pixels=(tracks.pixels - middle) * factor + middle, sigma=tracks.sigma * factor)


def offset_trials(cameras, tracks, count, **options):
    """(count, 2): the offset's error and its stated doubt, in seconds, for pairs trimmed at random."""
    rng, trials = np.random.default_rng(0), []
    for trial in range(count):
        starts, ends, step = rng.integers(0, 20, 3), 100 - rng.integers(0, 20, 3), 1 + trial % 2
        cuts = [trimmed(own, slice(*span, step)) for own, *span in zip(tracks, starts, ends, strict=True)]
        first, second = PAIRS[trial % len(PAIRS)]
        sync = captured(cameras, cuts, (first, second), fps=FPS / step, **options).views[1].sync
        trials.append((sync.offset - (starts[second] - starts[first]) / FPS, sync.sigma))
    return np.array(trials)
