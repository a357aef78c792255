"""What characters look at by themselves, measured on baked mannequins."""

from dataclasses import dataclass, replace

import bpy
import numpy as np
import pytest
from baked import keys_of
from furniture import block, leaf, seat, table, wall, world_of
from gazes import between, head_of, miss, sight_lines
from played import tasks_in
from staging import box, flight, floor, fused, mannequin, obstacle, shot_of

from motion_fusion_addon import api
from motion_fusion_addon.blender.clips import store_motion
from motion_fusion_addon.core.clips.starter import starter_clip
from motion_fusion_addon.core.digest import content_digest
from motion_fusion_addon.core.fuse import FuseMemos
from motion_fusion_addon.core.math import curves
from motion_fusion_addon.core.math import rotations as rot
from motion_fusion_addon.core.model.modes import Mode
from motion_fusion_addon.core.model.shot import Prop
from motion_fusion_addon.core.model.things import Door, Thing
from motion_fusion_addon.core.progress import drain
from motion_fusion_addon.core.scheduling.attention.glances import glances_of
from motion_fusion_addon.core.scheduling.schedule import schedule
from motion_fusion_addon.core.skeleton.joints import Joint
from motion_fusion_addon.core.tasks.go import Go
from motion_fusion_addon.core.tasks.handshake import Handshake
from motion_fusion_addon.core.tasks.join import Join
from motion_fusion_addon.core.tasks.wait import Wait


def add(name, *parts):
    mesh, points = bpy.data.meshes.new(name), np.concatenate(parts).reshape(-1, 3)
    mesh.from_pydata(points.tolist(), [], np.arange(len(points)).reshape(-1, 3).tolist())
    bpy.context.scene.collection.objects.link(obj := bpy.data.objects.new(name, mesh))
    return obj


def on_and_off(member):
    """A character's head with its gaze, and without."""
    heads = []
    for member.gazes in (False, True):
        assert not api.fuse().problems
        heads.append(head_of(member.armature.name))
    return heads[::-1]


@pytest.fixture
def stage(scene):
    scene.frame_end = 2
    return scene


@pytest.fixture
def passing(stage):
    """Ada and Bo pass each other 1.6 m apart."""
    bpy.ops.mesh.primitive_plane_add(size=12)
    ada = api.add_character("Ada", start=(-3, 0, 0), goal=(1.5, 0, 0))
    return ada, api.add_character("Bo", start=(3, 1.6, 0), goal=(-1.5, 1.6, 0))


def test_one_who_passes_gets_a_brief_glance_within_the_limits_of_the_neck(passing):
    on, off = on_and_off(passing[0])
    bo, turned = head_of("Bo")[0], between(on[1], off[1])
    ((start, end),) = curves.runs(turned > 2)
    assert 0.6 * 30 < end - start < 2 * 30
    assert miss(on, bo)[turned.argmax()] < 0.5 * miss(off, bo)[turned.argmax()]
    assert 15 < turned.max() < 66
    assert between(on[1][1:], on[1][:-1]).max() * 30 < 200


@pytest.mark.parametrize("why", ["wall", "far"])
def test_no_glance_is_taken(passing, why):
    ada, bo = passing
    if why == "wall":
        add("Wall", box(-6, 6, 0, 2.5, 0.78, 0.82))
    else:
        bo.armature.location.y = bo.goal.location.y = 4
    on, off = on_and_off(ada)
    assert between(on[1], off[1]).max() < 0.01


def test_a_locked_character_is_glanced_at_and_keeps_its_keys(passing):
    ada, bo = passing
    api.fuse()
    bo.locked, before = True, keys_of("Bo")
    on, off = on_and_off(ada)
    assert between(on[1], off[1]).max() > 15
    assert keys_of("Bo") == before


@pytest.mark.parametrize("by", [None, "look", "task", "clip"])
def test_what_the_animator_asks_for_prevails(stage, by):
    bpy.ops.mesh.primitive_plane_add(size=12)
    ada = api.add_character("Ada", start=(0, 0, 0), heading=0)
    api.add_character("Bo", start=(3.5, 1.5, 0), goal=(0, 1.5, 0))
    api.add_task(ada, "wait", seconds=0.1)
    if by == "look":
        api.add_look(ada, target=(3, -2, 1), frames=(5, 100))
    elif by == "task":
        api.add_task(ada, "wait", seconds=3.5, look=(3, -2, 1))
    elif by == "clip":
        store_motion(stage, starter_clip(Mode.WAVE).motion, "hello").use = False
        api.add_task(ada, "play", clip="hello", seconds=3.5)
    on, off = on_and_off(ada)
    turned = between(on[1], off[1])[25:85].max()
    assert turned < 0.01 if by else turned > 10


def test_one_who_waits_for_a_partner_watches_it_come_and_does_not_look_away_to_shake_hands(stage):
    bpy.ops.mesh.primitive_plane_add(size=12)
    ada = api.add_character("Ada", start=(-1, 0, 0), height=1.55)
    bo = api.add_character("Bo", start=(3, 2, 0), height=1.95)
    api.add_task(ada, "handshake", at=(0, 0, 0), via=[(-0.8, 0, 0)], label="hello")
    api.add_task(bo, "join", task="hello", via=[(2.5, 0, 0)])
    on, off = on_and_off(ada)
    start, eyes = tasks_in(api.fuse(), "Ada")[0]["start"], head_of("Bo")[0]
    last = slice(start - 40, start + 30)
    assert miss(on, eyes)[last].max() < 8 < 16 < miss(off, eyes)[last].max()


@pytest.mark.parametrize("do", ["pick_up", "sit"])
def test_a_thing_is_looked_at_on_the_last_steps_to_it(stage, do):
    bpy.ops.mesh.primitive_plane_add(size=12)
    ada = api.add_character("Ada", start=(3.5, 0.5, 0))
    if do == "sit":
        api.add_task(ada, do, on=add("Chair", seat()), seconds=0.5)
    else:
        add("Table", table(-0.6, 0.1, 0.7))
        api.add_task(ada, do, object=add("Box", block((-0.05, 0, 0.7), (0.1, 0.1, 0.1))))
    on, off = on_and_off(ada)
    start, thing = tasks_in(api.fuse(), "Ada")[0]["start"], (0, 0, 0.45 if do == "sit" else 0.8)
    last = slice(start - 30, start - 15)
    assert (miss(on, thing) < 0.6 * miss(off, thing))[last].all()
    assert between(on[1], off[1])[:10].max() < 0.01


@pytest.mark.parametrize(
    ("boxes", "top", "edges"),
    [
        ([floor(x1=3), floor(3, z=0.14)], 0.14, [3]),
        ([floor(x1=3), *flight(3, 0, 12, 0.16, 0.28)], 1.92, [3, 6.08]),
        (*obstacle("step_over", 0.35), [3]),
        (*obstacle("jump", 0.8), [3.8]),
    ],
    ids=["kerb", "stairs", "step_over", "jump"],
)
def test_the_head_dips_before_each_step_that_needs_the_eyes(stage, boxes, top, edges):
    add("Set", *boxes)
    on, off = on_and_off(api.add_character("Ada", start=(-1, 0, 0), goal=(7.4, 0, top)))
    dips = curves.runs((between(on[1], off[1]) > 6) & (on[1][:, 2] < off[1][:, 2]))
    assert len(dips) == len(edges)
    for (start, end), edge in zip(dips, edges, strict=True):
        assert 0.6 < edge - on[0][(start + end) // 2, 0] < 2.2


def test_one_who_sits_glances_at_a_passer(stage):
    bpy.ops.mesh.primitive_plane_add(size=12)
    ada = api.add_character("Ada", start=(1, 0, 0))
    api.add_task(ada, "sit", on=add("Chair", seat()))
    api.add_character("Bo", start=(3.5, 2, 0), goal=(0.5, 1.5, 0), delay=4)
    on, off = on_and_off(ada)
    bo, turned = head_of("Bo")[0], between(on[1], off[1]) * (np.arange(len(on[0])) > 150)
    assert turned.max() > 10
    assert miss(on, bo)[turned.argmax()] < 0.5 * miss(off, bo)[turned.argmax()]
    assert between(*sight_lines("Ada", "head", "neck")[1].swapaxes(0, 1)).max() < 45


def test_the_switch_is_in_the_shot_file(passing, tmp_path):
    api.add_character("Cy", start=(0, 9, 0), gazes=False)
    api.save_shot(tmp_path / "shot.toml")
    assert (tmp_path / "shot.toml").read_text().count("gazes = false") == 1
    bpy.ops.wm.read_homefile(use_empty=True)
    cast = api.load_shot(tmp_path / "shot.toml").motion_fusion.cast
    assert [member.gazes for member in cast] == [True, True, False]


def headings(take, name):
    return np.degrees(rot.heading_of(take.performances[name].motion.rotations[:, Joint.HEAD]))


def test_companions_glance_at_each_other_now_and_then():
    ada, bo = (
        mannequin(name, start=(0, y, 0), goal=None, tasks=[Go(to=(20, y, 0), companions=(other,))])
        for name, other, y in (("Ada", "Bo", 0), ("Bo", "Ada", 0.9))
    )
    take = fused([floor(x1=22, half_width=3)], ada, bo)
    for aside in (headings(take, "Ada"), -headings(take, "Bo")):
        assert len(curves.runs(aside > 45)) >= 2
        assert (aside > 20).mean() < 0.45
        assert aside.max() < 72


@dataclass(frozen=True, eq=False, kw_only=True)
class Stare(Wait):
    directs_gaze = True


def test_a_task_that_directs_the_gaze_is_left_alone():
    ada = mannequin(goal=None, heading=0.0, tasks=[Wait(seconds=6)])
    bo, stage = mannequin("Bo", start=(6, 1.5, 0), goal=(-1, 1.5, 0)), world_of()
    staring = replace(ada, tasks=(Stare(seconds=6),))
    free, directed, off = (
        headings(fused(stage, each, bo), "Ada")[:180]
        for each in (ada, staring, replace(staring, gazes=False))
    )
    assert np.array_equal(directed, off)
    assert np.abs(free - off).max() > 10


def planned(world, *cast, **settings):
    shot = shot_of(cast, **settings)
    return shot, drain(schedule(shot, world))


def test_one_who_balances_a_prop_keeps_its_head_still():
    ada, bo = mannequin(start=(-3, 0, 0), goal=(3, 0, 0)), mannequin("Bo", start=(3, 2, 0), goal=(-3, 2, 0))
    world, ada = world_of(), replace(ada, carry=Prop("Ball", "sphere", (0.2, 0.2, 0.2), 0.4))
    glances = glances_of(*planned(world, ada, bo), world.surface)
    assert glances["Bo"] and not glances["Ada"]


def test_a_shut_door_hides_a_partner_and_its_handle_is_looked_at():
    door, world = Door(name="Door", parts=(Thing("Leaf", leaf(-0.45, 0.45)),)), world_of(wall(0.9))
    ada = mannequin(start=(-5, 0, 0), goal=None, tasks=[Handshake(at=(3, 0, 0), label="hello")])
    bo = mannequin("Bo", start=(3.4, 0, 0), goal=None, heading=np.pi, tasks=[Join(task="hello")])
    shot, plan = planned(world, ada, bo, doors=(door,))
    opens = next(timed.start for timed in plan.tracks["Ada"].timeline if timed.act.do == "open_door")

    def early(*doors):
        glances = glances_of(replace(shot, doors=doors), plan, world.surface)
        return {name: [each for each in own if each.start < opens] for name, own in glances.items()}

    assert early()["Bo"] and not early(door)["Bo"]
    (glance,) = early(door)["Ada"]
    assert np.abs(glance.target[0] - (0.16, 0.32, 1)).max() < 0.1


def test_a_change_is_solved_again_only_for_those_who_see_it():
    stage, memory = world_of(), FuseMemos()
    ada, far = mannequin(start=(-6, 0, 0), goal=(0, 0, 0)), mannequin("Cy", start=(-6, 6, 0), goal=(6, 6, 0))
    takes = [
        fused(stage, ada, far, mannequin("Bo", start=(0, y, 0), goal=(-6, y, 0)), memory=memory)
        for y in (-1.5, -2)
    ]
    assert takes[0].performances["Cy"] is takes[1].performances["Cy"]
    assert not np.array_equal(*(headings(take, "Ada") for take in takes))


def test_one_who_only_sees_a_change_keeps_its_body_and_moves_as_in_a_fresh_fuse():
    stage, memory, ada = world_of(), FuseMemos(), mannequin(start=(-6, 0, 0), goal=(0, 0, 0))
    others = [mannequin("Bo", start=(0, y, 0), goal=(-6, y, 0)) for y in (-1.5, -2)]
    first, second = (fused(stage, ada, bo, memory=memory).performances["Ada"] for bo in others)
    fresh = fused(stage, ada, others[1]).performances["Ada"]
    assert second.footprints is first.footprints
    assert content_digest(second.motion) == content_digest(fresh.motion) != content_digest(first.motion)


def test_a_passer_who_moves_by_a_millimetre_seldom_changes_a_glance():
    stage, ada, targets = world_of(), mannequin(start=(-6, 0, 0), goal=(0, 0, 0)), []
    for y in np.linspace(-1.5, -1.505, 6):
        shot = shot_of([ada, mannequin("Bo", start=(0, y, 0), goal=(-6, y, 0))])
        plan = drain(schedule(shot, stage))
        (glance,) = glances_of(shot, plan, stage.surface)["Ada"]
        passer = plan.tracks["Bo"].position[glance.start : glance.end]
        assert rot.norm((glance.target - passer)[:, :2]).max() < 0.08
        targets.append(glance.target.tobytes())
    assert len(set(targets)) <= 2
