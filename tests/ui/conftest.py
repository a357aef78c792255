"""The interface, registered, over a floor."""

import pytest
import yard

from motion_fusion_addon import api, ui


@pytest.fixture(autouse=True)
def interface(scene):
    ui.register()
    yard.add_floor()
    yield
    ui.unregister()


@pytest.fixture
def ada(interface):
    return api.add_character("Ada", start=(-1.5, 0, 0), goal=(1.5, 0, 0)).armature
