"""The interface, registered, over a floor."""

import pytest
import yard

from motion_fusion_addon import api


@pytest.fixture(autouse=True)
def floor(interface):
    yard.add_floor()


@pytest.fixture
def ada(floor):
    return api.add_character("Ada", start=(-1.5, 0, 0), goal=(1.5, 0, 0)).armature
