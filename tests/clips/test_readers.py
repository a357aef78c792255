"""The BVH and Acclaim readers: right poses, the same for any spelling, and a named cause for a bad file."""

import re
from contextlib import suppress

import bpy
import numpy as np
import pytest
from clips.recordings import acclaim_texts, bvh_text, gait
from hypothesis import given, settings
from hypothesis import strategies as st

from motion_fusion_addon.blender.rigs import sample_poses
from motion_fusion_addon.core.clips.formats import recording
from motion_fusion_addon.core.clips.formats.acclaim import find_skeleton, read_amc
from motion_fusion_addon.core.clips.formats.bvh import read_bvh
from motion_fusion_addon.core.errors import MotionFusionError
from motion_fusion_addon.core.math import rotations as rot
from motion_fusion_addon.core.skeleton.joints import NAMES
from motion_fusion_addon.core.skeleton.motion import Motion

STEP = gait(strides=0.1)
BVH, (ASF, AMC) = bvh_text(STEP), acclaim_texts(STEP)
SPELLINGS = {
    "byte order mark": lambda text: text.encode("utf-8-sig"),
    "UTF-16": lambda text: text.encode("utf-16"),
    "CRLF": lambda text: text.replace("\n", "\r\n").encode(),
    "CR and a comment": lambda text: f"# made by hand\n{text}".replace("\n", "\r").encode(),
    "tabs and runs of spaces": lambda text: text.replace(" ", " \t ").replace("\n", "  \n ").encode(),
    "blank lines": lambda text: ("\n\n" + text.replace("\n", "\n \n")).encode(),
    "no last line end": lambda text: text.rstrip().encode(),
    "lower case": lambda text: text.lower().encode(),
    "upper case": lambda text: text.upper().encode(),
    "accents": lambda text: text.replace("head", "tête").encode(),
    "accents from Windows": lambda text: text.replace("head", "tête").encode("cp1252"),
    "names from Japanese Windows": lambda text: text.replace("head", "ジュース頭").encode("cp932"),
    "UTF-32": lambda text: text.encode("utf-32"),
    "decimal commas": lambda text: text.replace(".", ",").encode(),
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("readers")


def bvh(folder, text, spell=str.encode):
    (folder / "take.bvh").write_bytes(spell(text))
    return read_bvh(folder / "take.bvh")


def amc(folder, skeleton, text, spell=str.encode):
    (folder / "take.asf").write_bytes(spell(skeleton))
    (folder / "take.amc").write_bytes(spell(text))
    return read_amc(folder / "take.amc")


def joints_of(held):
    return held.matrices[..., :3, 3][:, [0, *map(held.names.index, NAMES[1:])]]


def tumbling(seed):
    random = np.random.default_rng(seed)
    return Motion(STEP.body, 30, random.normal(size=(3, 3)), rot.unit(random.normal(size=(3, 22, 4))))


@settings(max_examples=25)
@given(st.integers(0, 10**6), st.permutations("XYZ"))
def test_any_pose_is_read_back_from_a_bvh_in_any_order_of_rotations(folder, seed, order):
    motion = tumbling(seed)
    held = bvh(folder, bvh_text(motion, "".join(order)))
    assert np.allclose(joints_of(held), 100 * motion.positions(), atol=1e-3)


@settings(max_examples=25)
@given(st.integers(0, 10**6))
def test_any_pose_is_read_back_from_an_amc_whatever_the_axes_of_its_bones(folder, seed):
    motion = tumbling(seed)
    held = amc(folder, *acclaim_texts(motion, seed))
    assert np.allclose(0.0254 * joints_of(held), motion.positions(), atol=1e-5)


@pytest.mark.parametrize(
    "name", ["walk01", "bvh_test2", "bvh_test3", "walk1", "accad/Male1_C03_Run", "milad"]
)
def test_a_real_bvh_has_the_poses_that_blender_imports(scene, data, name):
    path = data / "clips" / "dialects" / f"{name}.bvh"
    bpy.ops.import_anim.bvh(filepath=str(path), axis_forward="Y", axis_up="Z")
    obj, held = bpy.context.object, read_bvh(path)
    theirs = sample_poses([obj], [1, 10])[0][..., :3, 3][:, [*map(obj.data.bones.find, held.names)]]
    assert np.allclose(held.matrices[:10:9, :, :3, 3], theirs, atol=1e-3 * np.ptp(theirs))


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_the_way_a_file_is_saved_changes_nothing(folder, spelling):
    for read, texts in ((bvh, [BVH]), (amc, [ASF, AMC])):
        clean, other = read(folder, *texts), read(folder, *texts, SPELLINGS[spelling])
        assert np.array_equal(other.matrices, clean.matrices)
        assert np.array_equal(other.tails, clean.tails)
        assert other.fps == clean.fps
        assert "accents" not in spelling or "tête" in other.names


def test_a_bvh_may_have_spaces_in_names_and_braces_that_share_a_line(folder):
    held = bvh(folder, re.sub(r"\n\s*\{", " {", BVH).replace("left_knee", "Left Knee"))
    assert "Left Knee" in held.names
    assert np.array_equal(held.matrices, bvh(folder, BVH).matrices)


@pytest.mark.parametrize(("seconds", "fps"), [("0.008333", 120), (".0333667", 29.97), ("0", None)])
def test_a_rounded_frame_time_gives_the_rate_that_was_meant(folder, seconds, fps):
    assert bvh(folder, BVH.replace("0.0333333", seconds)).fps == pytest.approx(fps, abs=1e-4)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (" \n", "is empty"),
        ("<html>Not found</html>", "not a BVH file"),
        (BVH[:500], "truncated: it has no MOTION"),
        (BVH[:-200], "truncated: it holds 3 whole frames of 4"),
        (BVH.replace("}", "", 1), "HIERARCHY is damaged"),
        (BVH.rpartition(" ")[0] + " nan", "frame 4: expected a number, found 'nan'"),
        (BVH[: BVH.index("Frames")] + "Frames: 0\nFrame Time: 0.04\n", "skeleton but no frames"),
        (BVH.replace("Frames: 4", "Frames: 999999999"), "the limit is 136,363 frames"),
        ("ROOT a { CHANNELS 1 Xrotation } MOTION Frames: 2 Frame Time: 1\n1 2\n3 4", "2 values for 1 chan"),
        ("ROOT a { Xrotation " * 1001 + "}" * 1001 + " MOTION Frames: 1 ", "over 1,000 joints"),
    ],
    ids=lambda value: value[-30:],
)
def test_a_bad_bvh_is_refused_with_its_cause(folder, text, cause):
    with pytest.raises(MotionFusionError, match=f"take.bvh.*{cause}"):
        bvh(folder, text)


@pytest.mark.parametrize(
    ("skeleton", "text", "cause"),
    [
        (ASF, "", "take.amc is empty"),
        (ASF, AMC[:30], "take.amc has no frames"),
        (ASF, AMC[:-15], "take.amc, frame 4.* truncated"),
        (ASF, AMC[: AMC.rindex("head")], "take.amc is truncated or damaged: head has 3 frames of 4"),
        (ASF, AMC.replace("head", "tail"), "'tail'; it does not match take.asf"),
        (ASF[:900], AMC, "take.asf is truncated"),
        (ASF[:-30], AMC, "take.asf is truncated"),
        (ASF.replace("length", "size", 1), AMC, "take.asf, bone link1: its length is missing"),
    ],
    ids=lambda value: value[-20:],
)
def test_a_bad_amc_is_refused_with_its_cause(folder, skeleton, text, cause):
    with pytest.raises(MotionFusionError, match=cause):
        amc(folder, skeleton, text)


def test_a_file_past_the_size_limit_is_refused_unread(tmp_path):
    with (tmp_path / "huge.bvh").open("wb") as file:
        file.truncate(recording.MAX_BYTES + 1)
    with pytest.raises(MotionFusionError, match="over 100 MB"):
        read_bvh(tmp_path / "huge.bvh")


def test_an_amc_takes_its_own_subjects_skeleton_and_no_other(tmp_path):
    (tmp_path / "1.asf").touch()
    with pytest.raises(MotionFusionError, match=r"16_05\.amc needs its ASF skeleton\. Put 16\.asf in"):
        find_skeleton(tmp_path / "16_05.amc")
    (tmp_path / "16.ASF").touch()
    assert find_skeleton(tmp_path / "16_05.amc").name == "16.ASF"


def damaged(text):
    """The text with a stretch of its words replaced by others."""
    words = re.split(r"(?<=\s)", text)
    junk = st.sampled_from([*"{}\n#0", "1e400", "1e-320", "-1", "nan", "end", "begin", "root", *words[:60]])
    return st.builds(
        lambda at, count, new: "".join([*words[:at], *(f"{word} " for word in new), *words[at + count :]]),
        st.integers(0, len(words)),
        st.sampled_from([0, 1, 2, 5, len(words)]),
        st.lists(junk, max_size=3),
    )


@settings(max_examples=300)
@given(
    st.tuples(damaged(BVH)) | st.tuples(damaged(ASF), st.just(AMC)) | st.tuples(st.just(ASF), damaged(AMC))
)
def test_a_damaged_file_gives_finite_poses_or_a_message(folder, texts):
    with suppress(MotionFusionError):
        assert np.isfinite((bvh if len(texts) == 1 else amc)(folder, *texts).matrices).all()
