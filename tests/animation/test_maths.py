"""Rotations against SciPy's, and the properties of limb IK and of the filters."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.spatial.transform import Rotation

from motion_fusion_addon.core.math import curves
from motion_fusion_addon.core.math import rotations as rot
from motion_fusion_addon.core.math.polylines import marks
from motion_fusion_addon.core.skeleton import limbs
from motion_fusion_addon.core.skeleton.joints import among, to_local, to_world


def seeded(test):
    return settings(max_examples=20)(given(st.integers(0, 2**32).map(np.random.default_rng))(test))


def turns(random, *shape):
    return rot.unit(random.normal(size=(*shape, 4)))


def degrees_between(a, b):
    return np.degrees(rot.angle_of(rot.multiply(a, rot.inverse(b))))


@seeded
def test_products_and_turned_vectors_agree_with_scipy(random):
    a, b, vectors = turns(random, 9), turns(random, 9), random.normal(size=(9, 3))
    both = Rotation.from_quat(a, scalar_first=True) * Rotation.from_quat(b, scalar_first=True)
    assert_allclose(rot.rotate(rot.multiply(a, b), vectors), both.apply(vectors), atol=1e-12)
    assert_allclose(rot.to_rotvec(rot.multiply(a, b)), both.as_rotvec(), atol=1e-9)


@seeded
def test_results_depend_neither_on_the_order_in_memory_nor_on_broadcasting(random):
    many, one = turns(random, 5, 3), turns(random)
    for own in (many, np.asfortranarray(many)):
        for fixed in (one, one[None]):
            assert_allclose(rot.multiply(fixed, own), rot.multiply(one + 0 * many, many), atol=1e-12)
            assert_allclose(rot.multiply(own, fixed), rot.multiply(many, one + 0 * many), atol=1e-12)
    angles = np.r_[random.uniform(-50, 50, 9), np.pi * np.arange(-4, 5) / 2]
    assert_allclose(rot.cos_and_sin(angles), [np.cos(angles), np.sin(angles)], atol=1e-12)


@seeded
def test_turns_about_one_axis_agree_with_scipy_in_any_shape(random):
    axis = rot.unit(random.normal(size=3))
    for shape in ((), (7,), (7, 2)):
        angles = random.uniform(-3, 3, shape)
        expected = Rotation.from_rotvec(np.outer(angles, axis)).as_quat(scalar_first=True)
        assert_allclose(rot.about(axis, angles), expected.reshape(*shape, 4), atol=1e-12)


def test_headings_keep_their_precision():
    assert rot.ahead(np.zeros(2, np.float32)).dtype == np.float32
    assert_allclose(rot.ahead(np.pi / 2), rot.Y, atol=1e-15)


@seeded
def test_joints_are_among_some_as_numpy_finds(random):
    joints, chosen = random.integers(22, size=30), random.integers(22, size=random.integers(5))
    assert (among(joints, chosen) == np.isin(joints, chosen)).all()


@seeded
def test_conversions_return_the_same_rotation(random):
    pose = turns(random, 3, 22)
    for again in (
        rot.from_rotvec(rot.to_rotvec(pose)),
        rot.from_matrix(rot.to_matrix(pose)),
        to_world(to_local(pose)),
    ):
        assert degrees_between(pose, again).max() < 1e-6


@seeded
def test_the_turn_between_two_directions_joins_them_even_when_opposed(random):
    start, end = rot.unit(random.normal(size=(2, 6, 3)))
    end[0] = -start[0]
    assert_allclose(rot.rotate(rot.between(start, end), start), end, atol=1e-9)


@seeded
def test_slerp_goes_its_share_of_the_short_way(random):
    a, b, share = turns(random, 9), turns(random, 9), random.random(9)
    assert_allclose(degrees_between(a, rot.slerp(a, b, share)), share * degrees_between(a, b), atol=1e-6)


@seeded
def test_a_continuous_series_never_changes_sign(random):
    series = turns(random, 30)
    smooth = rot.continuous(series)
    assert rot.dot(smooth[1:], smooth[:-1]).min() >= 0
    assert degrees_between(series, smooth).max() < 1e-6


@seeded
def test_a_limb_reaches_its_target_and_bends_the_right_way(random):
    upper, lower = random.uniform(0.3, 0.45, 2)
    line = rot.unit(random.normal(size=(20, 3))) * random.uniform(0.3, upper + lower, (20, 1))
    for hinge in (limbs.KNEE, limbs.ELBOW):
        first, second = limbs.reach(line, upper, lower, turns(random, 20), hinge)
        end = rot.rotate(first, -upper * rot.Z) + rot.rotate(second, -lower * rot.Z)
        bend = rot.to_rotvec(rot.multiply(rot.inverse(first), second))
        assert_allclose(end, line, atol=1e-9)
        assert_allclose(bend[:, [0, 2]], 0, atol=1e-9)
        assert (hinge * bend[:, 1] >= 0).all()

        again, _ = limbs.reach(line, upper, lower, limbs.guide_of(first, second, upper, lower), hinge)
        assert degrees_between(first, again).max() < 1e-4


def test_a_limb_points_straight_at_a_target_out_of_reach():
    first, second = limbs.reach(np.array([3.0, 0, -4]), 0.4, 0.4, rot.IDENTITY, limbs.KNEE)
    assert_allclose(rot.rotate(np.stack([first, second]), -rot.Z), [[0.6, 0, -0.8]] * 2, atol=1e-7)


@seeded
def test_fairing_keeps_trusted_values_and_smooths_the_rest(random):
    values, trusted = random.normal(size=60), np.arange(60) % 10 == 0
    faired = curves.fair(values, np.where(trusted, 1e9, 1.0), 3.0)
    assert_allclose(faired[trusted], values[trusted], atol=1e-5)
    assert np.abs(np.diff(faired, 2)).mean() < 0.2 * np.abs(np.diff(values, 2)).mean()


@seeded
def test_an_envelope_reaches_nearly_over_every_peak(random):
    values = random.random(80) * (random.random(80) < 0.1)
    assert (curves.envelope(values, 3.0) >= 0.95 * values).all()


@seeded
def test_runs_cover_exactly_the_true_values(random):
    flags, covered = random.random(40) < 0.5, np.zeros(40, bool)
    for start, end in curves.runs(flags):
        assert not covered[max(start - 1, 0)]
        covered[start:end] = True
    assert (covered == flags).all()


@pytest.mark.parametrize(("loop", "expected"), [(False, [0, 5, 20, 20]), (True, [10, 5, 10, 10])])
def test_sampling_holds_its_ends_or_wraps(loop, expected):
    assert_allclose(curves.sample(np.array([0.0, 10, 20]), [-0.5, 0.5, 2.5, 4], loop=loop), expected)


@seeded
def test_marks_span_a_length_and_the_early_ones_do_not_depend_on_it(random):
    spacing, fitted, lengths = random.uniform(0.02, 0.2), random.integers(2, 30), random.uniform(1, 20, 2)
    first, second = (marks(length, spacing, round(length / spacing), fitted) for length in lengths)
    assert_allclose([first[0], first[-1], len(first)], [0, lengths[0], round(lengths[0] / spacing) + 1])
    assert np.abs(np.diff(first) / spacing - 1).max() <= 0.5 / min(fitted, len(first) - 1) + 1e-9
    early = max(min(len(first), len(second)) - fitted, 0)
    assert np.array_equal(first[:early], second[:early])


@seeded
def test_a_yaw_is_a_turn_about_z_after_the_rotation(random):
    q, angles = turns(random, 9, 5), random.uniform(-12, 12, (9, 5))
    assert_allclose(rot.yawed(q, angles), rot.multiply(rot.about(rot.Z, angles), q), atol=1e-9)
