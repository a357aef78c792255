"""The manual's figures for talks: generated gestures beside a real take's, and how well listeners watch.

python tests/talk_figures.py ../shared/data/takes/gestures/Female1_D3_ConversationGestures.bvh
"""

import os
import sys

import bpy  # noqa: F401  (the api needs it loaded)
import numpy as np
from staging import floor, fused, mannequin

from motion_fusion_addon import api
from motion_fusion_addon.blender.clips.recordings import recording_named
from motion_fusion_addon.blender.scene.blendfile import new_file
from motion_fusion_addon.core.animation.ik.gaze import gaze_miss
from motion_fusion_addon.core.io.summary import fuse_report
from motion_fusion_addon.core.math import rotations as rot
from motion_fusion_addon.core.skeleton.joints import SHOULDERS, SIDES, WRISTS, Joint
from motion_fusion_addon.core.tasks.join import Join
from motion_fusion_addon.core.tasks.talk import Talk

RAISED = -0.75
"""In arms above the shoulder: a wrist that is higher counts as gesturing."""


def raised_wrists(motion, frames=slice(None)):
    """(n, 4) for each raised wrist: in arms ahead of its shoulder, out and up; and its speed."""
    joints = motion.positions()
    back = rot.about(rot.Z, -rot.heading_of(motion.rotations[:, [Joint.UPPER_CHEST]]))
    wrists = rot.rotate(back, joints[:, WRISTS] - joints[:, SHOULDERS]) / motion.body.arm_length
    wrists[..., 1] *= SIDES
    rows = np.dstack([wrists, rot.norm(np.gradient(wrists, axis=0)) * motion.fps])[frames]
    return rows[rows[..., 2] > RAISED]


def ring_figures(count, seed, seconds):
    """The `raised_wrists` of all speakers, and for each turn and listener the share that it watches."""
    random = np.random.default_rng(seed)
    cast = [
        mannequin(
            f"Talker {at}",
            random.uniform(1.55, 1.9),
            tuple(2 * rot.ahead(2 * np.pi * at / count)),
            None,
            tasks=[Join(task="chat") if at else Talk(label="chat", at=(0, 0, 0), seconds=seconds)],
        )
        for at in range(count)
    ]
    take = fused([floor(-5, 5, half_width=5)], *cast, seed=seed)
    motions, wrists, watched = {name: one.motion for name, one in take.performances.items()}, [], []
    for turn in fuse_report(take, 0, 30)["talks"][0]["turns"]:
        speaker, frames = motions[turn["speaker"]], slice(turn["start"], turn["end"] + 1)
        head = speaker.rotations[:, Joint.HEAD]
        eyes = speaker.positions()[:, Joint.HEAD] + rot.rotate(head, speaker.body.eyes)
        wrists.append(raised_wrists(speaker, frames))
        misses = (gaze_miss(each, eyes)[0][frames] for each in motions.values() if each is not speaker)
        watched += [(miss < np.radians(15)).mean() for miss in misses]
    return np.vstack(wrists), watched


def main(take):
    scene = new_file()
    api.add_clip(take, name="take")
    wrists, watched = zip(*(ring_figures(2 + seed % 5, seed, 30) for seed in range(10)), strict=True)
    real = raised_wrists(recording_named(scene, "take", None).motion)
    for name, rows in (("real", real), ("generated", np.vstack(wrists))):
        print(
            name,
            "ahead, out, up, speed; 5%, 50%, 95%:",
            np.percentile(rows, [5, 50, 95], axis=0).T.round(2).tolist(),
        )
    shares = np.concatenate(watched)
    print(f"{len(shares)} turns listened to: watched for {shares.mean():.0%}, at least {shares.min():.0%}")


if __name__ == "__main__":
    main(sys.argv[1])
    sys.stdout.flush()
    os._exit(0)  # bpy 4.5 can hang in a normal exit.
