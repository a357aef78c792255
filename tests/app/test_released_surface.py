"""All that release 0.1.0 made public is still there. Its record is never edited: mend the product instead."""

import math

import numpy as np
import pytest
from app import public_surface
from baked import state_of_file

from motion_fusion_addon import api


@pytest.mark.parametrize("part", public_surface.PARTS)
def test_nothing_of_the_release_is_gone_or_changed(interface, part):
    assert public_surface.lost(part, public_surface.PARTS[part]()) == []


def test_every_public_name_can_be_imported():
    assert [name for name in api.__all__ if not hasattr(api, name)] == []


REFUSED = [
    {"speed": -1},
    {"speed": 0.01},
    {"speed": 51},
    {"speed": "fast"},
    {"speed": True},
    {"speed": math.nan},
    {"delay": -0.5},
    {"delay": math.inf},
    {"delay": "2"},
    {"arrive": -3},
    {"arrive": 0.001},
    {"heading": math.nan},
    {"heading": "north"},
    {"priority": 1.5},
    {"priority": 2**31},
    {"priority": True},
    {"height": 0},
    {"height": -1.7},
    {"start": (0, 0)},
    {"goal": (0, math.nan, 0)},
    {"goal": "Door"},
    {"via": [(1, 2)]},
    {"face": 3},
    {"rig": "no such rig.fbx"},
]
ACCEPTED = [
    ({"speed": 0}, {"speed": 0}),
    ({"speed": None, "arrive": None}, {"speed": 0, "arrive": 0}),
    ({"speed": 0.05}, {"speed": 0.05}),
    ({"speed": np.float32(50)}, {"speed": 50}),
    ({"arrive": 0}, {"arrive": 0}),
    ({"arrive": 7, "delay": 2}, {"arrive": 7, "delay": 2}),
    ({"delay": False}, {"delay": 0}),
    ({"priority": -2.0}, {"priority": -2}),
    ({"priority": np.int64(4)}, {"priority": 4}),
    ({"greets": "yes"}, {"greets": True}),
    ({"greets": None}, {"greets": False}),
    ({"heading": 0}, {"use_heading": True}),
    ({"heading": -270}, {"use_heading": True}),
    ({"start": np.array([1, 2, 0]), "via": iter([(1, 1, 0)])}, {"use_heading": False, "fidelity": 1}),
]
"""Both lists are as the release treats them."""


@pytest.mark.parametrize("given", REFUSED, ids=repr)
def test_add_character_refuses_what_the_release_did(scene, given):
    before = state_of_file()
    with pytest.raises(api.MotionFusionError):
        api.add_character("Ada", **given)
    assert state_of_file() == before


@pytest.mark.parametrize(("given", "stored"), ACCEPTED)
def test_add_character_accepts_what_the_release_did(scene, given, stored):
    ada = api.add_character("Ada", **given)
    assert {name: getattr(ada, name) for name in stored} == pytest.approx(stored)


def test_a_misspelt_argument_is_still_a_type_error(scene):
    with pytest.raises(TypeError, match="'sped'"):
        api.add_character("Ada", sped=1)
