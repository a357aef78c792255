"""Random seats, props and doors, for bodies of 1.1 to 2.1 m, turned and moved at random."""

import pytest
from furniture import random_door, random_prop, random_seat

from motion_fusion_addon.core.errors import MotionFusionError
from motion_fusion_addon.core.fuse import fuse
from motion_fusion_addon.core.progress import drain

SEEDS = range(60)


@pytest.mark.parametrize("make", [random_seat, random_prop, random_door])
def test_each_is_clean_or_refused_and_nearly_all_within_the_limits_are_solved(make):
    solved, flawed = [], {}
    for seed in SEEDS:
        shot, world, within_limits = make(seed)
        try:
            problems, refusal = drain(fuse(shot, world)).problems, None
        except MotionFusionError as error:
            problems, refusal = (), str(error)
        flawed |= {seed: problems} if problems else {}
        assert refusal is None or refusal.startswith("Ada")
        solved += [refusal is None] * within_limits
    assert not flawed
    assert sum(solved) >= 0.95 * len(solved) > len(SEEDS) / 2
