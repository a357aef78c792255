"""A generated Rigify rig, which is too slow to make for each test."""

import pytest
from rigs.staging import generate_rigify

from motion_fusion_addon.blender.scene.blendfile import new_file, save_copy


@pytest.fixture(scope="session")
def rigify_file(tmp_path_factory):
    new_file()
    generate_rigify()
    return save_copy(tmp_path_factory.mktemp("rigify") / "rigify.blend")


@pytest.fixture(scope="session")
def fingered_rigify_file(tmp_path_factory):
    new_file()
    generate_rigify("armature_human_metarig_add")
    return save_copy(tmp_path_factory.mktemp("rigify") / "fingered.blend")
