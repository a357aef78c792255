"""Random corridors of obstacles through the whole Fuse. `benchmarks/corridors.py` runs many more."""

import pytest
from routing import corridor

from motion_fusion_addon.core.navigation.query.refusal import NoRoute


@pytest.mark.parametrize("seed", range(100, 110))
def test_a_corridor_within_the_abilities_is_solved_clean(seed):
    made = corridor(seed)
    take = made.fused()
    shown = [phase.manner.mode for phase in take.schedule.tracks["Ada"].phases]
    assert [mode for mode in shown if mode not in ("idle", "walk")] == made.modes
    assert not take.problems


@pytest.mark.parametrize("seed", range(100, 104))
def test_a_corridor_beyond_the_abilities_is_refused_with_the_measure(seed):
    with pytest.raises(NoRoute, match=r"Ada can't reach its goal .* the way ends at .*\d( m|°)"):
        corridor(seed, beyond=True).fused()
