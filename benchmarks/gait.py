"""The starter walk and run against captured ones, and what the solver makes of each walk."""

from pathlib import Path

import numpy as np
from scipy.spatial import ConvexHull

from motion_fusion_addon.blender.clips.sources import sources_in
from motion_fusion_addon.core.clips.analysis.analyse import analyse
from motion_fusion_addon.core.clips.library import speed_on
from motion_fusion_addon.core.clips.starter import starter_clip
from motion_fusion_addon.core.fuse import fuse
from motion_fusion_addon.core.math import curves
from motion_fusion_addon.core.math import rotations as rot
from motion_fusion_addon.core.model.clip import Clip
from motion_fusion_addon.core.model.machine.default import default_machine
from motion_fusion_addon.core.model.modes import Mode
from motion_fusion_addon.core.model.shot import Character, Shot
from motion_fusion_addon.core.navigation.build.world import World
from motion_fusion_addon.core.progress import drain
from motion_fusion_addon.core.skeleton.joints import ANKLES, ELBOWS, HIPS, KNEES, WRISTS, Joint, to_local
from motion_fusion_addon.core.skeleton.mannequin import mannequin_body
from motion_fusion_addon.core.skeleton.motion import Motion
from motion_fusion_addon.core.tasks.compiling import compile_tasks

from .common import data_folder, leave, row

CAPTURED = {
    Mode.WALK: ("02_01", "07_01", "07_04", "08_01", "16_15", "35_01"),
    Mode.RUN: ("02_03", "09_01", "35_17"),
}
"""The straight, steady takes of the CMU database."""
JOINTS = ("hip", "knee", "ankle")
MOST_DEGREES, MOST_SHARPNESS = 7.0, 1.3
FPS = 30
DISTANCE = 9.0


def captured(data: Path, mode: Mode) -> list[Clip]:
    """The CMU takes of a gait, imported with no option."""
    clips = []
    for name in CAPTURED[mode]:
        with sources_in(data / "clips" / "cmu" / f"{name}.bvh") as (source,):
            clips.append(analyse(source.read(), name).clip)
    return clips


def flexions(motion: Motion) -> np.ndarray:
    """(frames, 3, 2): the flexion of each hip, knee and ankle, in degrees."""
    down = rot.rotate(to_local(motion.rotations)[:, [HIPS, KNEES, ANKLES]], -rot.Z)
    return np.degrees(np.arctan2(down[..., 0], -down[..., 2])) * np.array([1, -1, 1])[:, None]


def over_cycle(clip: Clip) -> np.ndarray:
    """(100, 3): the flexions from a foot's landing on, as the mean of both legs, less each joint's mean."""
    angles = flexions(clip.cycle.motion)
    both = (angles[..., 0] + np.roll(angles[..., 1], len(angles) // 2, axis=0)) / 2
    return both - both.mean(0)


def differences(clip: Clip, others: list[Clip]) -> np.ndarray:
    """(3,), the root-mean-square degrees between a clip's flexions and the mean of others'."""
    return np.sqrt(np.mean((over_cycle(clip) - np.mean([*map(over_cycle, others)], axis=0)) ** 2, axis=0))


def solved(clip: Clip) -> Motion:
    """The mannequin on a flat floor, from a stand to a stand, at the clip's own pace."""
    body = mannequin_body()
    speed = speed_on(clip, body)
    walker = Character(
        "Ada", 1, body, default_machine(), (0, 0, 0), compile_tasks(goal=(DISTANCE, 0, 0)), speed=speed
    )
    floor = np.array([[(-3, -3, 0), (DISTANCE + 3, -3, 0), (DISTANCE + 3, 3, 0), (-3, 3, 0)]], float)
    world = World(np.concatenate([floor[:, :3], floor[:, [0, 2, 3]]]))
    return drain(fuse(Shot((walker,), fps=FPS, clips=(clip,)), world)).performances["Ada"].motion


def sharpest(knees: np.ndarray) -> float:
    """The greatest acceleration of (frames, 2) angles, in degrees a frame squared."""
    return float(np.abs(np.diff(knees, 2, axis=0)).max())


def knee_accelerations(clip: Clip, motion: Motion) -> tuple[float, float]:
    """The sharpest in a whole solved motion, and in its clip, played at that body's pace."""
    take = clip.motion
    rate = take.fps / FPS * np.sqrt(take.body.hip_height / motion.body.hip_height)
    played = curves.sample(flexions(take)[:, 1], np.arange(0, len(take) - 1, rate))
    return sharpest(flexions(motion)[:, 1]), sharpest(played)


def arm_clearance(motion: Motion) -> float:
    """The least metres from the skin of a forearm or hand to the hull of a trunk segment or a thigh."""
    body, joints = motion.body, motion.positions()
    arms = motion.skin()[:, np.isin(body.skin_joints, [ELBOWS, WRISTS])]
    gaps = []
    for joint in (*range(Joint.NECK), *HIPS):
        planes = ConvexHull(body.skin[body.skin_joints == joint]).equations
        local = rot.rotate(rot.inverse(motion.rotations[:, joint, None]), arms - joints[:, joint, None])
        gaps.append((local @ planes[:, :3].T + planes[:, 3]).max(-1).min())
    return float(min(gaps))


def main() -> None:
    for mode in CAPTURED:
        starter, clips = starter_clip(mode), captured(data_folder(), mode)
        for joint, degrees in zip(JOINTS, differences(starter, clips), strict=True):
            row(f"Starter {mode} from the CMU mean: {joint}", degrees, MOST_DEGREES, "° RMS", at_most=1)
        motions = {clip: solved(clip) for clip in (starter, *clips)}
        for clip, motion in motions.items():
            ours, own = knee_accelerations(clip, motion)
            row(
                f"Solved knees of {clip.name}, beside the clip", ours, own, "°/frame²", at_most=MOST_SHARPNESS
            )
        least = 1000 * min(map(arm_clearance, motions.values()))
        row(f"Least gap from arm to torso in a solved {mode}", least, 1, "mm", at_least=1)


if __name__ == "__main__":
    main()
    leave()
