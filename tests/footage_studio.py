"""Films the mannequin in the capture suit from two cameras, with the faults of real footage.

    python tests/footage_studio.py TAKE.bvh FOLDER

writes a.mp4, b.mp4, cameras.toml and the true joints as truth.csv. The mannequin's skinned
mesh is drawn back to front with OpenCV, lit from one side, through a distorting lens, in front of
clutter that includes the suit's own colours. Each frame is several exposures, with noise, and is
compressed as MPEG-4. The suit is sewn carelessly: each band is up to a centimetre from its place.
"""

import sys
from dataclasses import dataclass, replace
from itertools import cycle
from pathlib import Path

import cv2
import numpy as np

from motion_fusion_addon.core.capture.calibration.camera_files import Calibration, calibration_text
from motion_fusion_addon.core.capture.camera import Camera
from motion_fusion_addon.core.capture.result import points_text
from motion_fusion_addon.core.capture.suit.design import DEFAULT_COLOURS, SUIT
from motion_fusion_addon.core.clips.analysis.analyse import analyse
from motion_fusion_addon.core.clips.formats.bvh import read_bvh
from motion_fusion_addon.core.clips.overrides import Overrides
from motion_fusion_addon.core.math import rotations as rot
from motion_fusion_addon.core.math.curves import sample
from motion_fusion_addon.core.retargeting.reading import read_recording
from motion_fusion_addon.core.skeleton.joints import Joint
from motion_fusion_addon.core.skeleton.mannequin import bones, mannequin_body
from motion_fusion_addon.core.skeleton.mannequin.figure import Material, mannequin_skin
from motion_fusion_addon.core.skeleton.mannequin.measures import JOINT_OF_BONE
from motion_fusion_addon.core.skeleton.motion import Motion

HEIGHT = 1.82  # not the size that the tracker starts from
BLACK, FLESH = (0.10, 0.10, 0.11), (0.85, 0.66, 0.56)
LIGHT = rot.unit(np.array([0.6, 0.4, 0.7]))
SUPERSAMPLING = 2
# Each band on the mannequin: the bones it is on, the axis along it, and its middle and width in cm.
SEAMS = {
    "head": (("head",), 2, 167.0, 5),
    "waist": (("hips", "spine", "chest"), 2, 104.6, 7),
    "shoulder": (("upper_arm",), 2, 131.3, 7),
    "elbow": (("upper_arm", "forearm"), 2, 111.5, 7),
    "wrist": (("forearm",), 2, 90.7, 7),
    "hip": (("thigh",), 2, 75.2, 7),
    "knee": (("thigh", "shin"), 2, 50.0, 7),
    "ankle": (("shin",), 2, 15.6, 7),
    "toe": (("foot", "toe"), 0, 12.5, 7),
}


@dataclass(frozen=True)
class Shoot:
    """How a take is filmed. `offset` is the frames by which each later camera starts late."""

    size: tuple[int, int] = (1280, 720)
    fps: float = 30.0
    offset: float = 7.4
    shutter: float = 1 / 100
    exposures: int = 4
    noise: float = 3.0
    bearings: tuple[float, ...] = (-30.0, 35.0)  # degrees from the direction of travel
    seed: int = 1


def read_take(path: Path, frames: tuple[int, int] | None = None) -> Motion:
    """A BVH file, played by the mannequin, setting off along +X."""
    take = read_recording(read_bvh(path), path.name)
    return on_mannequin(analyse(take, path.stem, Overrides(frames=frames)).whole.motion)


def on_mannequin(take: Motion) -> Motion:
    """A take in metres with Z up, played by the mannequin."""
    body = mannequin_body(HEIGHT)
    scale = body.leg_length / take.body.leg_length
    root = (take.root - take.body.offsets[0]) * scale + body.offsets[0]
    return Motion(body, take.fps, root, rot.continuous(take.rotations))


def pose_at(motion: Motion, times: np.ndarray) -> Motion:
    """The poses at some times, in seconds."""
    frames = np.asarray(times) * motion.fps
    return replace(
        motion, root=sample(motion.root, frames), rotations=rot.unit(sample(motion.rotations, frames))
    )


def place_cameras(motion: Motion, shoot: Shoot) -> tuple[Camera, ...]:
    """A camera at each bearing, each as close as keeps the whole take in its picture."""
    middle = (motion.root.min(0) + motion.root.max(0)) / 2
    skin = pose_at(motion, np.linspace(0, len(motion) / motion.fps, 20)).skin()
    (width, height), cameras = shoot.size, []
    mounts = cycle([(1.2, 0.8, -0.2), (1.5, 0.76, 0.1)])
    for name, bearing, (eye, focal, k1) in zip("abcdefgh", shoot.bearings, mounts, strict=False):
        lens = np.array([[focal * width, 0, width / 2 + 6], [0, focal * width, height / 2 - 4], [0, 0, 1]])
        for distance in np.arange(2.5, 20, 0.1):
            centre = middle * (1, 1, 0) + rot.rotate(
                rot.about(rot.Z, np.radians(bearing)), np.array([distance, 0, eye])
            )
            forward = rot.unit(middle * (1, 1, 0.9) - centre)
            right = rot.unit(np.cross(forward, rot.Z))
            turn = np.array([right, np.cross(forward, right), forward])
            camera = Camera(
                name, shoot.size, lens, np.array([k1, 0.05, 0.001, -0.0005, 0]), turn, -turn @ centre
            )
            if (np.abs(camera.project(skin) / shoot.size - 0.5) < 0.48).all():
                break
        cameras.append(camera)
    return tuple(cameras)


class SuitedMannequin:
    """The mannequin's quads, each followed by the piece of any band that is sewn onto it."""

    def __init__(self, rng: np.random.Generator) -> None:
        skin = mannequin_skin()
        weights = skin.weights @ np.eye(len(Joint))[JOINT_OF_BONE]
        vertices = list(np.hstack([skin.points, weights]))
        faces, bases = [list(quad) for quad in skin.quads], list(range(len(skin.quads)))
        colours = [FLESH if material == Material.SKIN else BLACK for material in skin.materials]
        owners = weights[skin.quads].sum(1).argmax(1)
        for name, colour in zip(SUIT.names, DEFAULT_COLOURS, strict=True):
            side, _, part = name.rpartition("_")
            carriers, axis, middle, width = SEAMS[part]
            low = middle + rng.uniform(-1, 1) - width / 2
            suffix = f".{side[0].upper()}" if side else ""
            for quad in np.flatnonzero(np.isin(owners, [bones.INDEX[bone + suffix] for bone in carriers])):
                piece = _clipped(
                    _clipped([vertices[v] for v in skin.quads[quad]], axis, low, 1), axis, low + width, -1
                )
                if len(piece) >= 3:
                    faces.append(list(range(len(vertices), len(vertices) + len(piece))))
                    vertices += piece
                    bases.append(quad)
                    colours.append(colour)
        table = np.array(vertices)
        self._points, self._weights = table[:, :3] * HEIGHT / bones.STATURE, table[:, 3:]
        self._faces = np.array([face + face[-1:] * (8 - len(face)) for face in faces])
        self._quads, self._colours = skin.quads[bases], np.array(colours)[:, ::-1] * 255

    def outlines(self, motion: Motion, frame: int, camera: Camera) -> tuple[np.ndarray, np.ndarray]:
        """The faces that look at a camera, from back to front: their pixels and their shaded colours."""
        turns = rot.to_matrix(motion.rotations[frame])
        shifts = motion.positions()[frame] - np.einsum("jab,jb->ja", turns, motion.body.rest)
        blended = (self._weights @ turns.reshape(-1, 9)).reshape(-1, 3, 3)
        points = np.einsum("vab,vb->va", blended, self._points) + self._weights @ shifts
        quads = points[self._quads]
        normals = rot.unit(rot.cross(quads[:, 2] - quads[:, 0], quads[:, 3] - quads[:, 1]))
        sight = quads.mean(1) - camera.centre
        order = np.argsort(-rot.norm(sight), kind="stable")
        order = order[rot.dot(normals, sight)[order] < 0]
        light = (0.25 + 0.75 * np.maximum(normals[order] @ LIGHT, 0)) ** (1 / 2.2)
        return camera.project(points)[self._faces[order]], self._colours[order] * light[:, None]


def _clipped(polygon: list[np.ndarray], axis: int, level: float, side: int) -> list[np.ndarray]:
    kept = []
    for here, following in zip(polygon, polygon[1:] + polygon[:1], strict=True):
        a, b = side * (here[axis] - level), side * (following[axis] - level)
        kept += [here] * bool(a >= 0) + ([here + (following - here) * a / (a - b)] if a * b < 0 else [])
    return kept


def clutter(size: tuple[int, int], rng: np.random.Generator) -> np.ndarray:
    """A mottled wall, strewn with shapes. Some have the suit's colours, on black, at a patch's size."""
    wall = cv2.resize(
        rng.uniform(90, 190, (5, 8, 1)) + rng.uniform(-20, 20, (5, 8, 3)), size, interpolation=cv2.INTER_CUBIC
    )
    wall, unit = wall.clip(0, 255).astype(np.uint8), size[1] / 720
    for _ in range(90):
        corner = rng.uniform(-0.05, 1, 2) * size
        opposite = corner + rng.uniform(10, 130, 2) * unit
        cv2.rectangle(wall, corner.astype(int), opposite.astype(int), rng.uniform(30, 230, 3).tolist(), -1)
    for colour in np.repeat(DEFAULT_COLOURS[:, ::-1], 2, 0):
        centre, radius = (rng.uniform(0, 1, 2) * size).astype(int), int(rng.uniform(6, 16) * unit)
        cv2.circle(wall, centre, radius * 2, (25, 25, 25) if rng.random() < 0.5 else (150, 150, 150), -1)
        cv2.circle(wall, centre, radius, (colour * rng.uniform(150, 255)).tolist(), -1)
    return cv2.GaussianBlur(wall, (0, 0), 0.8)


def _expose(wall: np.ndarray, exposures: list[tuple[np.ndarray, np.ndarray]]) -> np.ndarray:
    """The mean of some drawings of the performer over the wall."""
    pixels = np.concatenate([outlines.reshape(-1, 2) for outlines, _ in exposures])
    low, high = (
        np.clip(corner, 0, wall.shape[1::-1]).astype(int) for corner in (pixels.min(0) - 3, pixels.max(0) + 4)
    )
    frame = wall.copy()
    window = frame[low[1] : high[1], low[0] : high[0]]
    total = np.zeros(window.shape, np.float32)
    for outlines, colours in exposures:
        canvas = cv2.resize(window, None, fx=SUPERSAMPLING, fy=SUPERSAMPLING)
        sixteenths = (((outlines - low + 0.5) * SUPERSAMPLING - 0.5) * 16).round().astype(np.int32)
        for outline, colour in zip(sixteenths, colours.tolist(), strict=True):
            cv2.fillConvexPoly(canvas, outline, colour, cv2.LINE_8, 4)
        total += cv2.resize(canvas, window.shape[1::-1], interpolation=cv2.INTER_AREA)
    window[:] = cv2.GaussianBlur(total / len(exposures), (0, 0), 0.6)
    return frame


def film(motion: Motion, folder: Path, shoot: Shoot = Shoot()) -> tuple[Camera, ...]:
    """Write a.mp4, b.mp4 and cameras.toml for a motion of the mannequin. The first starts at its start."""
    rng = np.random.default_rng(shoot.seed)
    cameras, performer = place_cameras(motion, shoot), SuitedMannequin(rng)
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "cameras.toml").write_text(calibration_text(Calibration(cameras)), encoding="utf-8")
    shutter = shoot.shutter * ((np.arange(shoot.exposures) + 0.5) / shoot.exposures - 0.5)
    for index, camera in enumerate(cameras):
        wall, start = clutter(shoot.size, rng), bool(index) * shoot.offset / shoot.fps
        grain = rng.normal(0, shoot.noise, (2 * len(wall), *wall.shape[1:])).round().astype(np.int8)
        video = cv2.VideoWriter(
            str(folder / f"{camera.name}.mp4"), cv2.VideoWriter_fourcc(*"mp4v"), shoot.fps, shoot.size
        )
        for time in np.arange(start, (len(motion) - 1) / motion.fps, 1 / shoot.fps):
            poses = pose_at(motion, time + shutter)
            frame = _expose(wall, [performer.outlines(poses, index, camera) for index in range(len(poses))])
            video.write(cv2.add(frame, grain[rng.integers(len(wall)) :][: len(wall)], dtype=cv2.CV_8U))
        video.release()
    return cameras


def main(take: str, folder: str) -> None:
    """Film a BVH file."""
    motion = read_take(Path(take))
    film(motion, Path(folder))
    truth = pose_at(motion, np.arange(0, (len(motion) - 1) / motion.fps, 1 / Shoot.fps))
    Path(folder, "truth.csv").write_text(points_text([(truth.positions(), 0)]), encoding="utf-8")


if __name__ == "__main__":
    main(*sys.argv[1:])
