"""Doors: leaves found and hung, opened by the first, held for the next, and left as asked."""

import numpy as np
import pytest
from furniture import block, leaf, wall, world_of
from staging import box, fused, mannequin

from motion_fusion_addon.core.animation.validation.contacts import body_cuts
from motion_fusion_addon.core.errors import MotionFusionError
from motion_fusion_addon.core.math import curves
from motion_fusion_addon.core.math import rotations as rot
from motion_fusion_addon.core.model.things import Door, Thing, joined
from motion_fusion_addon.core.scheduling.doors.hanging import hung
from motion_fusion_addon.core.skeleton.joints import WRISTS
from motion_fusion_addon.core.tasks.pick_up import PickUp

LEAF = Thing("Leaf", leaf(-0.45, 0.45))
ROOMS = world_of(wall(0.9))
WEST, EAST = (-4, 0.5, 0), (4, 0, 0)


def door(*parts, **corrections):
    return Door(name="Door", parts=parts or (LEAF,), **corrections)


def degrees(take):
    return np.degrees(rot.angle_of(take.moved[0].rotation))


def hand_gaps(take, name="Ada", thing=LEAF):
    """(frames,), from the nearer palm to the leaf's box."""
    motion, moved = take.performances[name].motion, take.moved[0]
    palms = motion.positions()[:, WRISTS] + rot.rotate(motion.rotations[:, WRISTS], motion.body.palm)
    own = rot.rotate(rot.inverse(moved.rotation)[:, None], palms - moved.shift[:, None])
    return rot.norm(own - own.clip(thing.points.min(0), thing.points.max(0))).min(1)


def test_the_leaf_its_glass_and_its_handle_move_and_the_frame_stays():
    frame = np.concatenate(
        [box(-0.12, 0.12, 0, 2.15, y, y + 0.06) for y in (0.455, -0.515)]
        + [box(-0.12, 0.12, 2.11, 2.15, -0.5, 0.5)]
    )
    parts = {
        "Frame": frame,
        "Slab": leaf(-0.45, 0.45, handle=False),
        "Glass": box(0.07, 0.09, 1.2, 1.9, -0.3, 0.3),
        "Knob": block((0.08, -0.37, 1), (0.16, 0.05, 0.05)),
    }
    (doorway,) = hung((door(*(Thing(*each) for each in parts.items())),), ROOMS, 0.7).doorways
    assert doorway.leaf.parts == ("Slab", "Glass", "Knob")
    assert doorway.leaf.hinge == pytest.approx((0.1, 0.45, 0.01))
    assert doorway.leaf.axes[1] == pytest.approx(rot.X)
    assert doorway.leaf.handle == pytest.approx((0.82, 0.06, 1.015))


def test_the_animator_corrects_the_hinge_and_the_swing():
    (doorway,) = hung((door(hinge=(0, 1, 0), swing=(-1, 0, 0)),), ROOMS, 0.7).doorways
    assert doorway.leaf.hinge[1] == pytest.approx(0.45)
    assert doorway.leaf.axes[1] == pytest.approx(-rot.X)


@pytest.mark.parametrize("ends", [(WEST, EAST), (EAST, WEST)], ids=["push", "pull"])
def test_it_opens_under_a_hand_costs_little_and_falls_shut(ends):
    ada = mannequin(start=ends[0], goal=ends[1])
    take, free = fused(ROOMS, ada, doors=(door(),)), fused(ROOMS, ada)
    angle, track = degrees(take), take.schedule.tracks["Ada"]
    through = np.abs(track.position[:, 0] - 0.35).argmin()
    assert not take.problems
    assert 0.5 < (len(track) - len(free.schedule.tracks["Ada"])) / 30 <= 4.5
    assert hand_gaps(take)[np.argmax(angle > 1)] < 0.08
    assert hand_gaps(take)[through - 25 : through][angle[through - 25 : through] > 45].min() < 0.03
    assert (angle[0], angle.max(), angle[-1]) == pytest.approx((0, 92, 0), abs=0.5)
    pulls = ends[0] == EAST
    assert (np.diff(track.position[angle > 0, 0] * np.sign(ends[0][0])).max() > 0.005) == pulls


@pytest.mark.parametrize(
    ("delay", "leave", "openings"), [(0.0, "shut", 1), (12.0, "shut", 2), (12.0, "open", 1)]
)
def test_it_is_held_for_one_who_follows_and_left_as_asked(delay, leave, openings):
    cast = (
        mannequin(start=WEST, goal=(5, 1, 0)),
        mannequin("Bo", start=(-5, -1, 0), goal=(6, -1, 0), delay=delay),
    )
    take = fused(ROOMS, *cast, doors=(door(leave=leave),))
    assert not take.problems
    assert len(curves.runs(degrees(take) > 1)) == openings
    assert (degrees(take)[-1] > 90) == (leave == "open")


def test_two_who_meet_at_a_door_both_get_through():
    take = fused(
        ROOMS,
        mannequin(start=WEST, goal=(4, 2, 0)),
        mannequin("Bo", start=EAST, goal=(-4, -2, 0)),
        doors=(door(),),
    )
    assert not take.problems
    assert len(curves.runs(degrees(take) > 1)) == 1


@pytest.mark.parametrize(("width", "moving"), [(1.2, 2), (1.8, 1)])
def test_of_a_double_door_both_leaves_open_only_if_they_are_narrow(width, moving):
    parts = (Thing(f"Leaf {side}", leaf(side * width / 2, side * 0.002)) for side in (1, -1))
    take = fused(world_of(wall(width)), mannequin(start=WEST, goal=EAST), doors=(door(*parts),))
    assert not take.problems
    assert len(take.moved) == moving


def test_a_sliding_door_runs_along_its_wall():
    panel = Thing("Leaf", leaf(-0.45, 0.45, face=0.21))
    take = fused(ROOMS, mannequin(start=EAST, goal=WEST), doors=(door(panel, slides=True, leave="open"),))
    assert not take.problems
    assert degrees(take).max() == 0
    assert take.moved[0].shift[-1] == pytest.approx((0, -0.846, 0), abs=0.001)


def test_one_with_a_cup_uses_the_other_hand_and_one_with_a_crate_is_refused():
    def through(size):
        prop = Thing("It", block((-3, 0, 0), size))
        return fused(ROOMS, mannequin(start=WEST, goal=EAST, tasks=[PickUp(object=prop)]), doors=(door(),))

    take = through((0.07, 0.07, 0.14))
    assert not take.problems
    assert hand_gaps(take)[np.argmax(degrees(take) > 1)] < 0.03
    with pytest.raises(MotionFusionError, match="Ada has no hand free to open 'Door': put 'It' down"):
        through((0.3, 0.3, 0.3))


def test_a_door_that_nobody_passes_stays_and_one_that_cannot_swing_is_refused():
    assert not fused(ROOMS, mannequin(start=WEST, goal=(-1, 2, 0)), doors=(door(),)).moved
    blocked = world_of(wall(0.9), box(0.6, 0.7, 0, 1.2, -0.5, 0), box(-0.7, -0.6, 0, 1.2, -0.5, 0))
    with pytest.raises(
        MotionFusionError, match=r"Ada has to go through 'Door', but it can't swing: .* stops it at \d+°"
    ):
        fused(blocked, mannequin(start=WEST, goal=EAST), doors=(door(),))


def test_a_door_that_is_too_narrow_for_the_shoulders_is_refused():
    narrow, tall = door(Thing("Leaf", leaf(-0.32, 0.32, 2.3))), mannequin(height=2.04, start=WEST, goal=EAST)
    with pytest.raises(
        MotionFusionError, match=r"'Door', but its open leaf leaves 0.54 m, and this body needs"
    ):
        fused(world_of(wall(0.64, 2.3)), tall, doors=(narrow,))


def test_a_body_in_a_door_is_measured():
    take = fused(ROOMS, mannequin(start=WEST, goal=EAST), doors=(door(),))
    shut = joined([take.moved[0]], len(take.moved[0].shift))
    shut.rotation[:], shut.shift[:] = rot.IDENTITY, 0
    (cut,) = body_cuts(shut, LEAF.triangles, {"Ada": take.performances["Ada"].motion}, "Door {1}")
    assert cut.problem().message.endswith("cm into 'Door {1}'")
