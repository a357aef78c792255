"""The acceptance shot's crowd is busy and varied. `.ci/run` has the referee judge its motion."""

import json
from itertools import combinations

import numpy as np

from motion_fusion_addon import api
from motion_fusion_addon.core.skeleton.mannequin.appearance import Appearance, alike


def test_forty_are_busy_from_the_first_frame_and_no_neighbours_are_alike(scene, data):
    scene = api.load_shot(data.parent / "shots" / "crowds" / "square.toml")
    rows, records = api.fuse().report["crowds"][0]["extras"], scene.motion_fusion.crowds[0].extras
    assert [record.armature.name for record in records] == [f"People {number}" for number in range(1, 41)]

    def hips(frame):
        scene.frame_set(frame)
        return np.array(
            [each.armature.matrix_world @ each.armature.pose.bones["hips"].head for each in records]
        )

    first, second, last = hips(1), hips(2), hips(scene.frame_end)
    assert (np.linalg.norm(second - first, axis=1) * 30 > 0.6).mean() >= 1 / 3
    seated = [row["activity"] == "sit" for row in rows]
    assert sum(seated) >= 3
    assert (first[seated, 2] < 0.7).all() and (last[seated, 2] < 0.7).all()
    assert {row["activity"] for row in rows if len(row["party"]) > 1} == {"walk", "talk"}
    assert (np.abs(last[:, :2]) < (15, 12)).all()

    looks = [Appearance.from_dict(json.loads(record.appearance)) for record in records]
    assert len({look.build for look in looks}) >= 6
    near = [
        pair for pair in combinations(range(40), 2) if np.linalg.norm(np.subtract(*first[list(pair)])) < 2.8
    ]
    assert len(near) > 20
    assert [pair for pair in near if alike(looks[pair[0]], looks[pair[1]])] == []
