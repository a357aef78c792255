"""A gait's clip, played faster or slower than it was captured."""

from dataclasses import replace

import numpy as np
import pytest
from clips.recordings import gait
from staging import floor, fused, mannequin

from motion_fusion_addon.blender.clips.sources import sources_in
from motion_fusion_addon.core.clips.analysis.analyse import analyse
from motion_fusion_addon.core.clips.overrides import Overrides
from motion_fusion_addon.core.math import rotations as rot
from motion_fusion_addon.core.model.modes import Mode
from motion_fusion_addon.core.skeleton.joints import Joint, to_local


def cruise(take, mode, speed, height=1.75):
    """The hips' bob in metres, the steps a minute and the local rotations, away from the start and stop."""
    clip, length = analyse(take, "own", Overrides(mode=mode)).clip, 3 + 4 * speed
    result = fused(
        [floor(x1=length + 2)], mannequin(height=height, goal=(length, 0, 0), speed=speed), clips=(clip,)
    )
    assert result.problems == ()
    performance = result.performances["Ada"]
    root, prints = performance.motion.root, np.sort(performance.footprints[:, 0])
    middle = np.abs(root[:, 0] / length - 0.5) < 0.2
    step = np.diff(prints[np.abs(prints / length - 0.5) < 0.3]).mean()
    return np.ptp(root[middle, 2]), 60 * speed / step, to_local(performance.motion.rotations[middle])


def real_take(data, name):
    with sources_in(data / "takes/rocketbox" / f"{name}.bvh") as (source,):
        return source.read()


@pytest.mark.parametrize(
    ("name", "speed", "height"),
    [("m_walk_stroll_01", 1.3, 1.75), ("m_walk_bruised", 1.9, 1.9), ("m_walk_cool_01", 1.25, 1.1)],
)
def test_a_slow_walk_that_is_hurried_does_not_lunge(data, name, speed, height):
    bob, _, _ = cruise(real_take(data, name), Mode.WALK, speed, height)
    assert bob < 0.03 * height


def test_a_hurried_walk_takes_quick_steps_and_keeps_its_upper_body():
    slow = replace(gait(), fps=14.0)
    wrist = Joint.RIGHT_WRIST
    slow.rotations[:, wrist] = rot.multiply(slow.rotations[:, wrist], rot.about(rot.X, np.radians(40)))
    bob, cadence, poses = cruise(slow, Mode.WALK, 1.4)
    assert bob < 0.045
    assert 115 < cadence < 135
    plain = cruise(gait(), Mode.WALK, 1.4)[2]
    assert np.degrees(rot.angle_of(rot.multiply(rot.inverse(plain[0, wrist]), poses[0, wrist]))) > 30


def test_a_stroll_at_its_own_speed_keeps_its_slow_steps(data):
    assert cruise(real_take(data, "m_walk_stroll_02"), Mode.WALK, 0.6)[1] == pytest.approx(65, abs=5)


@pytest.mark.parametrize(
    ("name", "mode", "speed", "most"),
    [("m_walk_fast_02", Mode.WALK, 0.9, 0.035), ("m_run_slow_01", Mode.RUN, 4.5, 0.07)],
)
def test_a_slowed_walk_and_a_hurried_jog_bob_as_people_do(data, name, mode, speed, most):
    assert cruise(real_take(data, name), mode, speed)[0] < most
