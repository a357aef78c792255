"""Shots with tasks in untidy rooms, from their files."""

import pytest
from untidy import KINDS, write_shot

from motion_fusion_addon import api


def test_a_shot_depends_only_on_its_seed_and_its_index(tmp_path):
    first, other, again = (
        write_shot(seed, 2, tmp_path / name) for seed, name in ((1, "a"), (2, "b"), (1, "c"))
    )
    for suffix in (".toml", ".obj"):
        texts = [path.with_suffix(suffix).read_text() for path in (first, other, again)]
        assert texts[0] == texts[2] != texts[1]


@pytest.mark.parametrize("kind", dict.fromkeys(KINDS), ids=lambda kind: kind.__name__)
def test_one_of_each_kind_is_clean(scene, tmp_path, kind):
    assert not api.fuse(scene=api.load_shot(write_shot(1, KINDS.index(kind), tmp_path))).problems


@pytest.mark.parametrize(
    ("seed", "index"),
    [
        (1, 4),
        (1, 10),
        (1, 73),
        (1, 95),
        (2, 43),
        (2, 58),
        (2, 124),
        (3, 6),
        (3, 11),
        (1000, 61),
        (1000, 74),
        (1000, 89),
        (1000, 100),
        (1000, 211),
        (1001, 57),
    ],
    ids=[
        "a prop by a wall",
        "a cup on the lap",
        "a hand on a door in passing",
        "a first step at a door",
        "a cup brought to a table",
        "a way out of a ring",
        "a ring by another's goal",
        "a place that is waited for",
        "a bench in a corner",
        "a hand by a stool",
        "a cup at the feet",
        "an empty hand by a wall",
        "knees at a low table",
        "a child who pulls a door",
        "a palm that leaves by the handle",
    ],
)
def test_an_awkward_one_is_clean(scene, tmp_path, seed, index):
    assert not api.fuse(scene=api.load_shot(write_shot(seed, index, tmp_path))).problems
