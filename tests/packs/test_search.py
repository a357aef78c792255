"""The database's features, and the search over them."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from performers import made_pack

from motion_fusion_addon.core.animation.sources.matching.playback import play
from motion_fusion_addon.core.animation.sources.matching.query import STEP, Query, Scale
from motion_fusion_addon.core.animation.sources.matching.search import WALK, Path, Preferences, search
from motion_fusion_addon.core.clips.packs.database import BLOCK, database_of, key_points, mirror_image, probes
from motion_fusion_addon.core.clips.packs.waits import waits_of

SEEDS = st.integers(0, 2**32 - 1)


def database():
    return database_of((made_pack(),))


def query_for(frames):
    """What a track that goes as some frames of the database do would ask, over a walk in their poses."""
    held, middles = database(), frames + STEP // 2
    never, velocity = np.zeros(len(frames), bool), held.poses.travel[middles, :2] @ [1, 1j]
    rows = held.trajectory[frames // BLOCK], held.pose[frames]
    return Query(*rows, held.pace[middles], velocity, never + 1.0, never, never)


def indifferent(seed=0):
    blocks = len(database().trajectory)
    return Preferences(np.zeros(blocks), np.zeros(blocks, bool), np.zeros(0, int), seed)


def steps_of(name):
    frames = database().frames_of(database().recordings.index(name))
    return np.arange(frames.start, frames.stop - STEP, STEP)


@given(SEEDS)
def test_one_product_gives_the_squared_distances_between_features(seed):
    first, second = np.random.default_rng(seed).choice(database().pose, (2, 20))
    distances = np.square(first[:, None, :-2] - second[:, :-2]).sum(-1)
    assert probes(first) @ second.T == pytest.approx(distances, abs=1e-4)


def test_a_mirror_image_exchanges_the_sides_and_a_second_undoes_it():
    poses = made_pack().poses
    mirrored = mirror_image(poses)
    assert key_points(mirrored) == pytest.approx(key_points(poses)[:, [1, 0, 3, 2, 4]] * (1, -1, 1))
    for name, values in vars(mirror_image(mirrored)).items():
        assert np.array_equal(values, getattr(poses, name)), name


@pytest.mark.parametrize("mirrored", [False, True])
def test_a_recorded_turn_is_found_again_and_so_is_its_mirror_image(mirrored):
    held = database()
    frames = steps_of("corner") + mirrored * len(held.pace) // 2
    path = search(held, query_for(frames), np.ones(len(frames), bool), indifferent())
    turning = np.abs(held.poses.travel[frames, 2]) > 0.3
    assert turning.sum() > 3
    assert path.matched.all()
    assert np.abs(path.start - frames)[turning].max() <= 3


@settings(max_examples=15)
@given(SEEDS)
def test_a_path_keeps_to_the_allowed_steps_and_each_step_to_one_excerpt(seed):
    held, random = database(), np.random.default_rng(seed)
    frames = np.concatenate([steps_of("corner"), steps_of("straight")])
    allowed = (random.random(len(frames) // 20 + 1) < 0.7).repeat(20)[: len(frames)]
    path = search(held, query_for(frames), allowed, indifferent(seed))
    assert (path.start[~allowed] == WALK).all()
    assert path.matched[allowed].sum() >= 0.6 * allowed.sum()
    start, end = (np.rint(each[path.matched]).astype(int) for each in (path.start, path.end))
    assert (end > start).all()
    assert np.array_equal(held.excerpt[start], held.excerpt[end])


def test_what_nothing_is_near_is_left_to_the_walk():
    query = query_for(steps_of("straight"))
    backwards = query.trajectory.copy()
    backwards[:, :-2] *= -1
    query = replace(query, trajectory=backwards, velocity=-query.velocity)
    path = search(database(), query, np.ones(len(backwards), bool), indifferent())
    assert not path.matched[query.pace > 0.8].any()


@settings(max_examples=20)
@given(SEEDS)
def test_a_cut_between_any_two_poses_makes_no_jump(seed):
    held = database()
    first, second = np.random.default_rng(seed).choice(np.flatnonzero(held.remaining > 6 * STEP), 2)
    start = 1.0 * np.concatenate([each + STEP * np.arange(5) for each in (first, second)])
    ankles = play(held, Path(start, start + STEP), slice(0, 10 * STEP), Scale(1.0, 30)).poses.ankles
    assert ankles[:6] == pytest.approx(held.poses.ankles[first : first + 6], abs=1e-6)
    assert np.abs(np.diff(ankles, 2, axis=0)).max() < 0.09


@given(SEEDS)
def test_a_playlist_holds_each_frame_of_waiting_once_and_its_mirror_image(seed):
    waits = waits_of(database())
    playlist = waits.playlist(np.random.default_rng(seed))
    assert waits.seconds > 7
    assert len(set(playlist)) == len(playlist) == round(2 * 30 * waits.seconds)
    assert database().pace[playlist].max() < 0.2
