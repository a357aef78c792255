"""Talks, on baked files: the ring, the turns, the heads and the hands."""

from itertools import combinations, pairwise

import bpy
import numpy as np
import pytest
from baked import path_of
from furniture import block, seat
from mathutils.bvhtree import BVHTree
from played import tasks_in
from staging import box
from talk_figures import raised_wrists, ring_figures
from talkers import NAMES, Watched, degrees_between, fused_talk, gather, round_about
from tasks.test_things_in_scenes import add

from motion_fusion_addon import api
from motion_fusion_addon.blender.clips.recordings import recording_named
from motion_fusion_addon.blender.settings.formats import needed_format
from motion_fusion_addon.core.errors import MotionFusionError

HERE = (0, 0, 0)


def watch(talk, step=3):
    return Watched(talk["characters"], range(talk["start"], talk["end"], step))


def skin_of(obj):
    meshes = [each for each in (obj, *obj.children) if each.type == "MESH"]
    mesh = meshes[0].evaluated_get(bpy.context.evaluated_depsgraph_get())
    points = [mesh.matrix_world @ vertex.co for vertex in mesh.data.vertices]
    return BVHTree.FromPolygons(points, [face.vertices for face in mesh.data.polygons])


def cuts(names, frames):
    """The frames and the pairs of some objects whose meshes cross."""
    found = []
    for frame in frames:
        bpy.context.scene.frame_set(frame)
        skins = {name: skin_of(bpy.data.objects[name]) for name in names}
        found += [(frame, a, b) for a, b in combinations(names, 2) if skins[a].overlap(skins[b])]
    return found


def assert_ring(names, frame, apart=(0.8, 1.2)):
    seen = Watched(names, [frame])
    places, facing = seen.hips[:, 0, :2], seen.facing[:, 0, :2]
    nearest = np.sort(np.linalg.norm(places[:, None] - places, axis=2))[:, 1]
    assert apart[0] < nearest.min() <= nearest.max() < apart[1]
    assert degrees_between(facing, places.mean(0) - places).max() < 20
    return places


@pytest.mark.parametrize("count", range(2, 7))
def test_two_to_six_stand_in_a_ring_each_on_the_side_that_it_comes_from(count):
    starts = np.array(round_about(count))[[0, *range(count - 1, 0, -1)]]
    gather(starts.tolist(), at=HERE, seconds=2)
    talk = fused_talk()
    assert (talk["characters"], talk["end"] - talk["start"] + 1) == (list(NAMES[:count]), 60)
    places = assert_ring(NAMES[:count], talk["end"])
    assert places.mean(0) == pytest.approx((0, 0), abs=0.08)
    assert degrees_between(places, starts).max() < 15


def test_one_speaks_and_gestures_at_a_time_and_the_others_watch_nod_and_shift():
    gather(round_about(3), at=HERE, seconds=14)
    talk = fused_talk()
    seen, turns = watch(talk, 2), talk["turns"]
    assert {turn["speaker"] for turn in turns} == set(NAMES[:3])
    assert all(a["end"] < b["start"] and a["speaker"] != b["speaker"] for a, b in pairwise(turns))
    assert (seen.raised.any(2).sum(0) <= 1).mean() > 0.97
    nods, looked_at = [], set()
    for turn in turns:
        speaker, during = NAMES.index(turn["speaker"]), seen.during(turn)
        listeners = np.arange(3) != speaker
        assert seen.raised[speaker, during].any(1).mean() > 0.4
        assert seen.watching(turn).min() > 0.6
        nods += np.ptp(np.degrees(np.arcsin(seen.gaze[listeners][:, during, 2][:, 12:])), axis=1).tolist()
        misses = degrees_between(seen.gaze[speaker], seen.eyes[listeners] - seen.eyes[speaker])[:, during]
        looked_at.add(int((misses.min(1) < 12).sum()))
    assert np.median(nods) > 5
    assert 2 in looked_at
    assert np.linalg.norm(np.ptp(seen.hips[:, 20:], axis=1), axis=1).min() > 0.02
    assert not cuts(NAMES[:3], range(talk["start"], talk["end"], 45))


def test_those_who_come_by_one_way_into_a_small_room_fit_in_and_gesture_clear_of_its_walls(stage):
    walls = [box(-1.2, -1.1, 0, 2.4, -1, 6), box(1.1, 1.2, 0, 2.4, -1, 6), box(-1.1, 1.1, 0, 2.4, -1.1, -1)]
    add(stage, "Walls", np.concatenate(walls))
    gather([(0, 1.5), (0, 2.6), (0, 3.7)], at=(0.5, -0.6, 0), seconds=8)
    talk = fused_talk()
    assert_ring(NAMES[:3], talk["end"])
    assert watch(talk, 10).raised.any((1, 2)).sum() >= 2
    assert not cuts((*NAMES[:3], "Walls"), range(1, talk["end"], 20))


@pytest.mark.parametrize("standing", [0, 1])
def test_those_who_sit_talk_in_their_seats_and_one_who_stands_comes_before_them(stage, standing):
    add(stage, "Sofa", seat(width=1.8, solid=True))
    starts = [(1.2, -0.6), (1.2, 0.6), (3.5, 0)][: 2 + standing]
    place = {"at": (0.6, 0, 0)} if standing else {}
    gather(
        starts, before=lambda name: name != "Cy" and api.add_task(name, "sit", on="Sofa"), seconds=7, **place
    )
    talk = fused_talk()
    seen = watch(talk)
    assert seen.hips[:2, :, 2].max() < 0.62
    assert min(seen.watching(turn).min() for turn in talk["turns"]) > 0.6
    for turn in talk["turns"]:
        assert np.ptp(seen.hands[NAMES.index(turn["speaker"]), seen.during(turn), :, 2], axis=0).max() > 0.12
    if standing:
        assert 0.6 < seen.hips[2, -1, 0] < 1.3
        assert seen.facing[2, -1, 0] < -0.9


def test_one_whose_seat_is_far_from_the_talk_stands_up_for_it(stage):
    add(stage, "Chair", seat())
    gather(
        [(1, 0), (5, 0)],
        before=lambda name: name == "Ada" and api.add_task(name, "sit", on="Chair"),
        at=(3.5, 0, 0),
        seconds=1,
    )
    assert assert_ring(NAMES[:2], fused_talk()["end"]).mean(0) == pytest.approx((3.5, 0), abs=0.08)


def test_the_ring_opens_for_one_who_joins_late_and_the_talk_keeps_its_length():
    gather([(0, -1), (0, 1), (6, 0)], {}, {}, {"late": True}, at=HERE, seconds=11)
    result = api.fuse()
    (talk,), (join,) = result.report["talks"], tasks_in(result, "Cy")
    assert not result.problems
    assert tasks_in(result, "Ada") == [
        {"do": "talk", "label": "chat", "start": talk["start"], "end": talk["end"]}
    ]
    assert talk["end"] - talk["start"] + 1 == pytest.approx(330, abs=1)
    assert join["start"] > talk["start"] + 90
    assert join["end"] == talk["end"]
    assert min(turn["start"] for turn in talk["turns"] if turn["speaker"] == "Cy") >= join["start"]
    before, after = assert_ring(NAMES[:2], talk["start"] + 30), assert_ring(NAMES[:3], talk["end"])
    assert (after[:2, 0] < before[:, 0] - 0.15).all()
    seen = Watched(NAMES[:2], range(talk["start"], join["start"] + 15, 5))
    assert degrees_between(seen.facing, seen.facing[:, :1]).max() < 50


def test_without_late_the_talk_waits_so_a_later_guest_moves_it_and_its_turns_alike(stage):
    gather([(-1, 0), (4, 0)], at=HERE, seconds=5)
    first = fused_talk()
    stage.motion_fusion.cast[1].delay = 1
    second = fused_talk()
    assert second["start"] - first["start"] == 30
    assert [turn["start"] - 30 for turn in second["turns"]] == [turn["start"] for turn in first["turns"]]


def test_until_holds_all_of_them():
    gather([(-1, 0), (1, 0)], until="bell")
    api.add_character("Cy", start=(5, 5, 0))
    api.add_task("Cy", "wait", seconds=4, label="bell")
    result = api.fuse()
    assert {tasks_in(result, name)[0]["end"] for name in NAMES[:3]} == {120}


@pytest.mark.parametrize("count", [2, 4])
def test_a_cheat_opens_the_ring_to_the_camera_by_its_angle(stage, count):
    bpy.ops.object.camera_add(location=(20, -15, 1.6))
    stage.camera = bpy.context.object
    gather(round_about(count), at=HERE, seconds=1, cheat=25)
    seen = Watched(NAMES[:count], [fused_talk()["end"]])
    from_camera = np.sort(degrees_between(seen.facing[:, 0, :2], np.array([20, -15])))
    assert from_camera[-2:] == pytest.approx(180 - 180 / count - 25, abs=6)


def test_another_walks_round_the_ring_without_waiting_for_it():
    gather(round_about(5, 1.0), at=HERE, seconds=10)
    api.add_character("Walker", start=(-5, -0.2, 0), goal=(4, 0.1, 0), priority=5)
    talk = fused_talk()
    way = path_of("Walker", "hips", frames=range(1, talk["end"], 4))[:, 0, :2]
    assert (
        np.linalg.norm(way, axis=1).min() > np.linalg.norm(assert_ring(NAMES[:5], talk["end"]), axis=1).max()
    )
    assert way[-1] == pytest.approx((4, 0.1), abs=0.1)


def test_a_look_overrides_the_talk_and_a_hand_with_a_prop_keeps_still(stage):
    add(stage, "Counter", box(-2.2, -1.9, 0, 0.9, -0.3, 0.3))
    add(stage, "Cup", block((-2, 0, 0.9), (0.07, 0.07, 0.11)))

    def fetch(name):
        return name == "Ada" and api.add_task(name, "pick_up", object="Cup", hands="right")

    gather([(-1, 0), (1, 0)], {"speaks": [0.5, 4]}, {"look": (0, 6, 1.7)}, before=fetch, at=HERE)
    seen = watch(fused_talk())
    left, right = np.ptp(seen.hands[0, :, :, 2], axis=0)
    assert right < 0.06 < 0.15 < left
    assert np.median(degrees_between(seen.gaze[1], (0, 6, 1.7) - seen.eyes[1])) < 5


def test_gestures_are_drawn_from_a_take_and_generated_ones_keep_within_its_range(stage, data):
    api.add_clip(data / "takes/gestures/Female1_D3_ConversationGestures.bvh", name="chatty")
    gather([(-1, 0), (1, 0)], {"speaks": "0-9"}, at=HERE)
    generated = watch(fused_talk(), 2)
    stage.motion_fusion.cast[0].tasks[0].clip = "chatty"
    talk = fused_talk()
    recorded = watch(talk, 2)
    assert recorded.raised[0].any(1).mean() > 0.2
    assert recorded.hands[1] == pytest.approx(generated.hands[1], abs=1e-3)
    assert np.abs(recorded.hands[0] - generated.hands[0]).max() > 0.2
    assert not cuts(NAMES[:2], range(talk["start"], talk["end"], 20))
    real, made = raised_wrists(recording_named(stage, "chatty", None).motion), ring_figures(2, 0, 15)[0]
    assert ((made >= real.min(0)) & (made <= real.max(0))).all(1).mean() > 0.95
    assert 0.5 < np.percentile(made[:, 3], 95) / np.percentile(real[:, 3], 95) < 1.2


def test_those_who_greet_stop_to_talk_only_if_their_tree_says_so(stage):
    api.add_character("Ada", start=(-4, 0.5, 0), goal=(3, 0.5, 0), greets=True)
    api.add_character("Bo", start=(4, -0.5, 0), goal=(-3, -0.5, 0), greets=True)
    tree = api.add_tree()
    report = api.fuse().report
    assert ([each["action"] for each in report["meetings"]], report["talks"]) == (["handshake"], [])
    assert needed_format(stage.motion_fusion) == 1
    tree.nodes["Handshake"].mode = "talk"
    result = api.fuse()
    (talk,) = result.report["talks"]
    assert (talk["scripted"], talk["label"], result.report["meetings"]) == (False, None, [])
    assert {turn["speaker"] for turn in talk["turns"]} == {"Ada", "Bo"}
    assert_ring(NAMES[:2], talk["end"] - 20)
    assert path_of("Ada", "hips", frames=[stage.frame_end])[0, 0, :2] == pytest.approx((3, 0.5), abs=0.1)
    assert needed_format(stage.motion_fusion) == 3


@pytest.mark.parametrize(
    ("own", "talk", "refusal"),
    [
        ((), {"cheat": 20}, "Ada's talk 'chat' is to cheat to the camera, and there is none"),
        ((), {"seconds": 3, "until": "chat"}, "'seconds' or 'until', not both"),
        (({"speaks": "0-2"}, {"speaks": "1.5-3"}), {}, "Ada and Bo both speak at 1.5 s"),
        (
            ({}, {"speaks": "5-6"}),
            {"seconds": 4},
            "Bo is to speak from 5 s of Ada's talk 'chat', which lasts 4",
        ),
    ],
)
def test_keys_that_contradict_each_other_are_refused(own, talk, refusal):
    gather([(-1, 0), (1, 0)], *own, **talk)
    with pytest.raises(MotionFusionError, match=refusal):
        api.fuse()


def test_no_room_for_the_ring_is_refused_with_the_names(stage):
    add(stage, "Walls", np.concatenate([box(-9, 9, 0, 2.4, y, y + 0.1) for y in (-0.6, 0.5)]))
    gather([(-3, 0), (3, 0), (5, 0), (-5, 0)], at=HERE)
    with pytest.raises(
        MotionFusionError, match=r"no room for the talk of Ada, Bo, Cy and Di at \(0.0, 0.0\)"
    ):
        api.fuse()


def test_a_seventh_is_refused_and_so_is_a_talks_key_on_another_join(stage):
    gather(round_about(6), {}, {"late": True})
    api.add_character("Gus", start=(5, 5, 0))
    api.add_task("Gus", "join", task="chat")
    with pytest.raises(MotionFusionError, match="Bo, Cy, Di, Ed, Flo, Gus all join Ada's talk 'chat'"):
        api.fuse()
    for name in ("Cy", "Di", "Ed", "Flo", "Gus"):
        api.remove_character(name)
    stage.motion_fusion.cast[0].tasks[0].do = "handshake"
    with pytest.raises(
        MotionFusionError, match="Bo's join has 'late', which is only for one who joins a talk"
    ):
        api.fuse()
