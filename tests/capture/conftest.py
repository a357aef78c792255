"""A short, small take of the suit, filmed once; the pose model; and a real take, tracked once."""

import os
from pathlib import Path

import cv2
import pytest
from beam_footage import FPS, beam_cameras, beam_tracks, captured, limbs_of
from capture.filming import SMALL, walk
from footage_studio import film

from motion_fusion_addon.cli import main

cv2.setNumThreads(1)


@pytest.fixture(scope="session")
def truth():
    return walk()


@pytest.fixture(scope="session")
def studio(truth, tmp_path_factory):
    """A folder with a.mp4, b.mp4 and cameras.toml."""
    folder = tmp_path_factory.mktemp("studio")
    film(truth, folder, SMALL)
    return folder


@pytest.fixture(scope="session")
def model():
    path = Path(os.environ.get("MOTION_FUSION_MODEL") or "")
    if not path.is_file():
        pytest.skip("needs the pose model: run pose_model.py, and set MOTION_FUSION_MODEL to what it prints")
    return path.resolve()


@pytest.fixture
def refusal(capsys, tmp_path):
    """Run a command that must be refused, in at most two lines and with its output untouched."""

    def run(command, *arguments):
        output = tmp_path / ("kept.blend" if command == "capture" else "kept.toml")
        output.write_text("mine")
        capsys.readouterr()
        status, message = main([command, *map(str, arguments), "-o", str(output)]), capsys.readouterr().err
        assert (status, output.read_text()) == (2, "mine"), message
        assert len(message.splitlines()) <= 2
        return message

    return run


@pytest.fixture(scope="session")
def single(data, model):
    """The three cameras of the man on the beam, and his tracks in each."""
    return beam_cameras(data, "single"), [beam_tracks(data, model, "single", camera) for camera in range(3)]


@pytest.fixture(scope="session")
def reference(single):
    """His limbs, by all three."""
    return limbs_of(captured(*single, fps=FPS))
