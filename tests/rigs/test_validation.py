"""A rig that plays wrong is a problem, which names the true cause."""

import bpy
import pytest
from rigs.figures import BIPED, ROOTED, figure, wander, with_legs
from rigs.staging import build, key

from motion_fusion_addon.blender import rigs
from motion_fusion_addon.blender.rigs.keying.actions import assign


def problems_of(obj):
    rig = rigs.read_rig(obj)
    return [each.message for each in rigs.write_keys([rigs.prepare_keys(rig, wander(rig.body), 1)])]


def add_strip(obj, name, owner, places):
    """A new top track, which keys the location of the object or of a bone at some frames."""
    data = obj.animation_data_create()
    active, data.action = data.action, None
    for frame, owner.location in places.items():
        owner.keyframe_insert("location", frame=frame)
    track = data.nla_tracks.new()
    track.name = name
    track.strips.new(name, min(places), data.action).name = name
    assign(data, active)
    owner.location = (0, 0, 0)
    bpy.context.scene.frame_set(1)
    return track


def peg():
    bpy.context.scene.collection.objects.link(obj := bpy.data.objects.new("Peg", None))
    return obj


def shift(bone, **least):
    """Hold a bone away from its place with a constraint."""
    limit = bone.constraints.new("LIMIT_LOCATION")
    limit.owner_space = "LOCAL"
    for name, value in least.items():
        setattr(limit, f"use_{name}", True)
        setattr(limit, name, value)


@pytest.fixture
def ada(scene):
    return build(figure(ROOTED))


def test_a_head_that_is_pulled_off_the_neck_is_a_tear(ada):
    shift(ada.pose.bones["Head"], min_y=0.1)
    (problem,) = problems_of(ada)
    assert "tears by 0.10 m between 'Neck' and 'Head'" in problem and "constraints" in problem


def test_a_foot_that_a_constraint_tips_into_the_floor_is_sunk(ada):
    limit = ada.pose.bones["RightFoot"].constraints.new("LIMIT_ROTATION")
    limit.owner_space, limit.use_limit_x, limit.min_x, limit.max_x = "LOCAL", True, 0.7, 0.7
    (problem,) = problems_of(ada)
    assert "right foot sinks" in problem and "constraints" in problem


def test_a_boot_that_is_weighted_to_the_shin_sinks(scene):
    boot = ("Boot", "LeftLeg", (0.1, 0, 0.04), (0.1, -0.2, 0.04), 0.04)
    (problem,) = problems_of(build(figure([*ROOTED, boot])))
    assert "left foot sinks by about 0.0" in problem


def with_soles_on_the_root(weight):
    obj = build(figure(with_legs([(0, 0.94), (0, 0.5), (0, 0.08), (-0.2, 0.04)])))
    (skin,) = obj.children
    soles = [vertex.index for vertex in skin.data.vertices if vertex.co.z < 0.01]
    skin.vertex_groups.new(name="root").add(soles, weight, "REPLACE")
    return obj


def test_a_root_with_a_share_of_the_feet_tears_them(scene):
    (problem,) = problems_of(with_soles_on_the_root(0.4))
    assert "tears, since the bone 'root'" in problem


def test_the_spill_of_automatic_weights_onto_the_root_is_no_tear(scene):
    assert problems_of(with_soles_on_the_root(0.1)) == []


def test_a_fault_after_a_hand_over_is_given_the_shots_frame(ada):
    shift(ada.pose.bones["Head"], min_y=0.1)
    rig = rigs.read_rig(ada)
    (problem,) = rigs.write_keys([rigs.prepare_keys(rig, wander(rig.body, 90), 11, from_frame=60)])
    assert 60 < 11 + problem.frame <= 100


def test_a_biped_with_constraints_is_played_and_found_whole(scene):
    obj = build(figure(BIPED))
    shift(obj.pose.bones["Head"], min_y=-1)
    assert problems_of(obj) == []


@pytest.mark.parametrize("polished", [False, True])
def test_a_soloed_track_is_named_even_if_it_is_muted(ada, polished):
    key(ada)
    if polished:
        rigs.add_polish_layer(ada)
    track = add_strip(ada, "Nod", ada.pose.bones["Head"], {1: (0, 0, 0), 9: (0, 0.01, 0)})
    track.mute = track.is_solo = True
    (problem,) = problems_of(ada)
    assert "'Nod' is soloed" in problem


def test_the_fused_track_may_be_soloed_but_not_muted(ada):
    key(ada)
    rigs.add_polish_layer(ada)
    (track,) = ada.animation_data.nla_tracks
    track.is_solo = True
    assert problems_of(ada) == []
    track.is_solo, track.mute = False, True
    (problem,) = problems_of(ada)
    assert "muted in the NLA track 'Motion Fusion'" in problem


@pytest.mark.parametrize(
    "places", [{1: (0, 0, 0), 40: (2, 0, 0)}, {13: (0, 0, 0), 14: (0, 0, 1), 15: (0, 0, 0)}]
)
def test_a_strip_that_moves_the_object_is_named_among_innocents(ada, places):
    ada.parent = peg()
    ada.parent.keyframe_insert("hide_render")
    ada.constraints.new("LIMIT_SCALE")
    add_strip(ada, "Slide", ada, places)
    add_strip(ada, "Nod", ada.pose.bones["Head"], {1: (0, 0, 0), 9: (0, 1, 0)})
    add_strip(ada, "Old slide", ada, places).mute = True
    (problem,) = problems_of(ada)
    assert "the strip 'Slide' in the NLA track 'Slide' moves the object" in problem


def test_strips_that_do_no_harm_are_not_blamed_for_a_constraint_or_a_parent(ada):
    ada.parent = peg()
    add_strip(ada, "Stay", ada, {1: (0, 0, 0), 40: (0, 0, 0)})
    add_strip(ada, "Nod", ada.pose.bones["Head"], {1: (0, 0, 0), 9: (0, 1, 0)})
    assert problems_of(ada) == []
    shift(ada.pose.bones["LeftHand"], min_y=0.2)
    (problem,) = problems_of(ada)
    assert "constraints or drivers of those bones" in problem
    for frame, ada.parent.location.x in ((40, 2), (1, 0)):
        ada.parent.keyframe_insert("location", frame=frame)
    (problem,) = problems_of(ada)
    assert "its parent 'Peg' moves" in problem


def test_a_strip_above_the_fused_one_is_named(ada):
    key(ada)
    rigs.add_polish_layer(ada)
    add_strip(ada, "Hop", ada.pose.bones["Hips"], {1: (0, 0, 0), 9: (0, 1, 0)})
    (problem,) = problems_of(ada)
    assert "mute the NLA track 'Hop'" in problem
