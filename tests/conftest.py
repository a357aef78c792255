"""Fixtures for all tests: the shared data, and an empty Blender file."""

import os
import sys
import tempfile
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings
from refereeing import DATA

from motion_fusion_addon.cli.startup import load_blender
from motion_fusion_addon.core.errors import MotionFusionError

_resources = tempfile.TemporaryDirectory(prefix="motion-fusion-tests-")
os.environ["BLENDER_USER_RESOURCES"] = _resources.name
_status = pytest.StashKey[int]()

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def data() -> Path:
    """The folder of real clips, rigs, sets and footage. Shots and tools lie beside it."""
    if not DATA.is_dir():
        pytest.skip("needs the test data: set MOTION_FUSION_DATA to its folder")
    return DATA


@pytest.fixture
def scene():
    """The scene of a new, empty file at 30 frames a second, with our settings registered."""
    from motion_fusion_addon.blender.scene.blendfile import new_file

    scene = new_file()
    scene.render.fps = 30
    return scene


@pytest.fixture
def interface(scene):
    """The panels and buttons, registered."""
    from motion_fusion_addon import ui

    ui.register()
    yield
    ui.unregister()


def pytest_terminal_summary(terminalreporter, exitstatus):
    """If the failures come from a Blender that can't load, end with what to install."""
    if exitstatus:
        try:
            load_blender()
        except MotionFusionError as error:
            terminalreporter.write_line(str(error), red=True)


def pytest_sessionfinish(session, exitstatus):
    session.config.stash[_status] = int(exitstatus)


@pytest.hookimpl(trylast=True)
def pytest_unconfigure(config):
    """End the process here, since bpy 4.5 can hang for ever in a normal exit."""
    if "bpy" in sys.modules and _status in config.stash:
        _resources.cleanup()
        sys.stdout.flush()
        sys.stderr.flush()
        os._exit(config.stash[_status])
