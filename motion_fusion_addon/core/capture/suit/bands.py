"""Model-based refinement of the bands' centres, from how each should appear on the fitted skeleton.

A camera sees the near side of a band, whose centroid is off the band's centre when the limb leans
towards it or another part of the body covers some of it, and an arm may cut a band in two. All
that is put right here, and a band that does not show as it should is trusted less.
"""

import numpy as np

from ...math import rotations as rot
from ...math.arrays import Floats, Point
from ...skeleton.joints import ANKLES, MIRRORED, PARENTS, Joint, joint_positions
from ..camera import Camera
from ..fitting.articulation import Figure
from ..tracking.tracks import Tracks, resample
from .blobs import Blobs
from .design import BANDS, SUIT

_SIGMA = 0.004  # metres, of the centroid of a whole band
_AREA_SIGMA = 0.3  # more, as a share of its radius, for one whose area is all wrong
_HIDDEN_DOUBT = 0.4  # share of the area expected to be hidden that counts as wrong
_SOFT_EDGE = 0.02  # metres over which a capsule's outline fades
_BATCH = 200  # frames
_REACH = 0.06  # metres beyond its radius within which a spot belongs to a band
_SLIVER = 0.08  # share of the expected area under which a spot is ignored
_SEWN_RANGE = (0.7, 1.4)  # of a real band's area, over the design's
_RADII = np.array([band.radii for band in BANDS])
_WIDTHS = np.array([band.width for band in BANDS])
_ROUND_FOOT = np.isin(SUIT.joints, ANKLES)
_ON_TRUNK = SUIT.joints < Joint.NECK
_ON_HINGE = np.array([not (landmark.along or any(landmark.offset)) for landmark in SUIT.landmarks])

_TURN = np.linspace(0, 2 * np.pi, 16, endpoint=False)
_CIRCLE = rot.ahead(_TURN)
_RING = np.pad(_RADII, ((0, 0), (0, 1)))[:, None] * _CIRCLE
_FACETS = np.pad(_RADII[:, ::-1], ((0, 0), (0, 1)))[:, None] * _CIRCLE * _WIDTHS[:, None, None] * _TURN[1]
"""(16, n, 3), the normal of each piece of a ring, as long as its area."""

# The left half of the standard body as capsules: a joint, the two ends from it, and the radius.
_HALF: list[tuple[Joint, list[Point], float]] = [
    (Joint.PELVIS, [(0, 0.055, 0), (0, 0.045, 0.08)], 0.105),
    (Joint.CHEST, [(0.005, 0.04, -0.08), (0.01, 0.045, 0.1)], 0.1),
    (Joint.UPPER_CHEST, [(0.01, 0.05, 0), (0, 0.075, 0.1)], 0.11),
    (Joint.LEFT_SHOULDER, [(0, 0, 0), (0, 0, -0.29)], 0.045),
    (Joint.LEFT_ELBOW, [(0, 0, 0), (0, 0, -0.4)], 0.033),
    (Joint.LEFT_HIP, [(0, 0, 0), (0, 0, -0.36)], 0.074),
    (Joint.LEFT_KNEE, [(0, 0, 0), (0, 0, -0.4)], 0.051),
    (Joint.LEFT_ANKLE, [(-0.02, 0, -0.04), (0.16, 0, -0.055)], 0.038),
]
_CAPSULES = [
    capsule
    for joint, ends, radius in _HALF
    for capsule in ((joint, np.array(ends), radius), (MIRRORED[joint], np.multiply(ends, (1, -1, 1)), radius))
]


def match_bands(figure: Figure, times: Floats, camera: Camera, blobs: Blobs, followed: Tracks) -> Tracks:
    """Tracks of the bands' centres in one view, from the spots near a figure that is posed at `times`."""
    batches = [_appearance(figure[start : start + _BATCH], camera) for start in range(0, len(figure), _BATCH)]
    centres, shift, area, whole = (
        resample(times, values, blobs.times)
        for values in (figure.landmarks, *map(np.concatenate, zip(*batches, strict=True)))
    )
    per_metre = camera.focal / rot.norm(centres - camera.centre)
    expected, area, whole = camera.project(centres + shift), area * per_metre**2, whole * per_metre**2
    radius = _RADII.max(1) * figure.size

    def near(pixels: Floats, reach: Floats) -> Floats:
        return (rot.norm(blobs.pixels - pixels[:, :, None]) < (reach * per_metre)[..., None]) * blobs.area

    # The largest spot near the figure, or else the one that was followed, gathers its fellow pieces.
    nearby = near(expected, radius + _REACH)
    largest = blobs.chosen(np.where(nearby.max(-1) > _SLIVER * whole, nearby.argmax(-1), -1))
    pieces = near(np.where(largest.seen[..., None], largest.pixels, followed.pixels), 2 * radius)
    showing = pieces.sum(-1)
    centroid = (np.nan_to_num(blobs.pixels) * pieces[..., None]).sum(2) / np.maximum(showing, 1)[..., None]
    pixels = np.where(
        (showing > _SLIVER * whole)[..., None], centroid - (expected - camera.project(centres)), np.nan
    )
    sewn = np.nanmedian(np.vstack([showing / area, np.ones(len(SUIT))]), 0).clip(*_SEWN_RANGE)
    doubt = (np.abs(showing / sewn - area) + _HIDDEN_DOUBT * (whole - area)) / whole
    sigma = _SIGMA * figure.size + _AREA_SIGMA * radius * doubt.clip(0, 1)
    return Tracks(blobs.times, pixels, sigma * per_metre)


def _appearance(figure: Figure, camera: Camera) -> tuple[Floats, Floats, Floats]:
    """For each frame and band: its visible centroid from its centre, its visible and its unoccluded area."""
    turns = figure.rotations[:, SUIT.joints]
    turns[:, _ON_HINGE] = rot.slerp(
        figure.rotations[:, PARENTS[SUIT.joints[_ON_HINGE]]], turns[:, _ON_HINGE], 0.5
    )
    turns[:, _ROUND_FOOT] = rot.multiply(turns[:, _ROUND_FOOT], rot.about(rot.Y, np.pi / 2))
    ring = rot.rotate(turns[:, :, None], _RING * figure.size)
    towards = rot.rotate(rot.inverse(turns), rot.unit(camera.centre - figure.landmarks))
    facing = np.maximum(rot.dot(towards[:, :, None], _FACETS * figure.size**2), 0) + 1e-9
    showing = facing * _uncovered(figure, camera, figure.landmarks[:, :, None] + ring)
    return (ring * showing[..., None]).sum(2) / showing.sum(2)[..., None], showing.sum(2), facing.sum(2)


def _uncovered(figure: Figure, camera: Camera, samples: Floats) -> Floats:
    """The soft visibility, 0 to 1, of points (frames, 16, n, 3) past the body's capsules."""

    def in_picture(points: Floats) -> Floats:
        local = points @ camera.rotation.T + camera.translation
        return np.concatenate([local[..., :2] / local[..., 2:], local[..., 2:]], -1).astype(np.float32)

    samples, clear = in_picture(samples), np.ones(samples.shape[:-1], np.float32)
    joints = joint_positions(figure.offsets, figure.pose[:, :3], figure.rotations)
    for joint, ends, radius in _CAPSULES:
        places = joints[:, joint, None] + rot.rotate(figure.rotations[:, joint, None], ends * figure.size)
        start, end = in_picture(places).swapaxes(0, 1)[:, :, None, None]
        axis, reach = end - start, samples - start
        along = rot.dot(reach[..., :2], axis[..., :2]) / (rot.dot(axis[..., :2], axis[..., :2]) + 1e-12)
        reach -= along.clip(0, 1)[..., None] * axis
        outside = rot.norm(reach[..., :2]) * (samples[..., 2] - reach[..., 2]) - radius * figure.size
        own = (
            (SUIT.joints == joint)
            | (_ON_HINGE & (PARENTS[SUIT.joints] == joint))
            | (_ON_TRUNK & (joint < Joint.NECK))
        )
        behind = (reach[..., 2] > 0) & ~own[:, None]
        clear = np.where(behind, np.minimum(clear, 0.5 + outside / _SOFT_EDGE), clear)
    return clear.clip(_SLIVER / 4, 1)
