"""A near miss of each limit is refused with the object, its true measure and the limit."""

import re
from dataclasses import replace

import numpy as np
import pytest
from routing import placed, world_of
from staging import box, flight, floor, mannequin

from motion_fusion_addon.core.model.abilities import abilities_of
from motion_fusion_addon.core.model.shot import Prop
from motion_fusion_addon.core.navigation.build.world import World
from motion_fusion_addon.core.navigation.query.refusal import NoRoute
from motion_fusion_addon.core.navigation.query.router import Router
from motion_fusion_addon.core.skeleton.mannequin import mannequin_body

MISS = 0.02
BODIES = [(1.75, 0), (1.2, 33), (2.05, 225)]
"""Heights, each with the heading of its way."""


def sides(width, x0, x1, z0=0, z1=3):
    return {"Left": box(x0, x1, z0, z1, width / 2), "Right": box(x0, x1, z0, z1, y1=-width / 2)}


def ramp(degrees, sign):
    top, slab = sign * 2 * np.tan(np.radians(degrees)), box(2, 4, -1, 0)
    slab[..., 2] += (slab[..., 0] - 2) * top / 2
    return {"Floor": floor(x1=2), "Bank": slab, "Far": floor(4, z=top)}, top


def near_misses(can):
    """By name: the objects, the goal's height, what is said with {} for the measure, and that measure."""
    low, narrow, riser = can.stoop - MISS, 2 * can.squeeze - MISS, can.kerb + MISS
    high, deep, sill = can.step_over_height + MISS, can.step_over_depth + MISS, can.kerb + MISS
    ledge, fall, gap, rise = (limit + MISS for limit in (can.climb, can.drop, can.jump, can.jump_rise))
    flat, near, upright = {"Floor": floor()}, {"Floor": floor(x1=3)}, can.upright - MISS
    headroom, between = "'Lintel' leaves {} m of headroom", "{} m wide between 'Left' and 'Right'"
    return {
        "lintel": (flat | {"Lintel": box(3, 3.6, low, 4)}, 0, headroom, low),
        "beam": (flat | {"Lintel": box(3, 3.04, low, low + 0.05)}, 0, headroom, low),
        "sheet": (flat | {"Lintel": box(3, 3, low, 4)}, 0, headroom, low),
        "tunnel": (flat | {"Lintel": box(1.5, 4.5, low, 4)}, 0, headroom, low),
        "hatch": (flat | {"Lintel": box(3, 3.2, low, 4, -0.4, 0.4)} | sides(0.8, 3, 3.2), 0, headroom, low),
        "doorway": (flat | sides(narrow, 3, 3.1), 0, between, narrow),
        "passage": (flat | sides(narrow, 1.5, 4.5), 0, between, narrow),
        "walkway": (
            near | {"Plank": floor(3, 5, half_width=0.14), "Far": floor(5)},
            0,
            "{} m wide .each side is the edge of 'Plank'",
            0.28,
        ),
        "slope up": (*ramp(48, 1), "'Bank' is too steep, at {}°", 48),
        "slope down": (*ramp(47, -1), "'Bank' is too steep, at {}°", 47),
        "cliff": (*ramp(70, 1), "'Bank' is too steep, at {}°", 70),
        "stairs up": (
            near | {"Stair": flight(3, 0, 5, riser, 0.28)},
            5 * riser,
            "'Stair' is {} m high",
            riser,
        ),
        "stairs down": (
            {"Stair": [floor(x1=3), *flight(3, 0, 6, -riser, 0.25)]},
            -6 * riser,
            "'Stair' is {} m high",
            riser,
        ),
        "high sill": (flat | {"Sill": box(3, 3.1, 0, high)}, 0, "'Sill' is {} m high", high),
        "deep sill": (flat | {"Sill": box(3, 3 + deep, 0, sill)}, 0, "'Sill' is {} m deep", deep),
        "fence": (
            flat | {"Fence": box(3, 3.05, 0, 0.75)},
            0,
            "'Fence' is (?:in the way: it is )?{} m high",
            0.75,
        ),
        "ledge": (near | {"Dock": floor(3, z=ledge)}, ledge, "ledge of 'Dock' is {} m high", ledge),
        "tall ledge": (near | {"Dock": floor(3, z=2.8)}, 2.8, "ledge of 'Dock' is {} m high", 2.8),
        "drop": (near | {"Far": floor(3, z=-fall)}, -fall, "falls {} m from 'Floor'", fall),
        "long drop": (near | {"Far": floor(3, z=-2.9)}, -2.9, "falls {} m from 'Floor'", 2.9),
        "gap": (near | {"Far": floor(3 + gap)}, 0, "between 'Floor' and 'Far' is {} m wide", gap),
        "wide gap": ({"Floor": floor(x1=2), "Far": floor(4.6)}, 0, "'Floor' and 'Far' is {} m wide", 2.6),
        "uneven gap": (near | {"Far": floor(3.7, z=rise)}, rise, "'Far' differ by {} m", rise),
        "very uneven gap": (near | {"Far": floor(3.7, z=0.6)}, 0.6, "'Far' differ by {} m", 0.6),
        "low over a gap": (
            near | {"Far": floor(3.6), "Lintel": box(3.2, 3.4, upright, 4)},
            0,
            "too little room to jump .*" + headroom,
            upright,
        ),
        "low over a ledge": (
            near | {"Dock": floor(3, z=0.6), "Lintel": box(2, 4, 0.6 + upright, 4)},
            0.6,
            "too little room to climb onto 'Dock': " + headroom,
            upright,
        ),
        "narrow at a sill": (
            flat | {"Sill": box(3, 3.1, 0, 0.2)} | sides(narrow, 3, 3.1),
            0,
            "{} m wide (?:beside|between) 'Left' and 'Right'",
            narrow,
        ),
    }


def refusal(objects, goal, character, degrees=0.0):
    world = world_of(
        **{name: placed(np.reshape(part, (-1, 3, 3)), degrees) for name, part in objects.items()}
    )
    with pytest.raises(NoRoute) as refused:
        Router(world, character).route((0, 0, 0), placed(goal, degrees))
    return refused.value


@pytest.mark.parametrize(("height", "degrees"), BODIES)
@pytest.mark.parametrize("kind", near_misses(abilities_of(mannequin_body(1.75))))
def test_a_near_miss_names_the_object_and_its_measure(kind, height, degrees):
    objects, top, says, measure = near_misses(abilities_of(mannequin_body(height)))[kind]
    message = str(refusal(objects, (6.5, 0, top), mannequin(height=height), degrees))
    found = re.search(says.replace("{}", r"([\d.]+)"), message)
    assert found, message
    assert float(found[1]) == pytest.approx(measure, abs=0.012, rel=0.01), message


def test_a_doorway_in_a_thin_wall_is_measured_between_its_jambs():
    refused = refusal({"Floor": floor()} | sides(0.377, 3, 3.1), (6.5, 0, 0), mannequin(height=1.53), 16)
    assert "0.38 m wide between 'Left' and 'Right'" in str(refused)


def test_the_lintel_is_blamed_and_offered_rather_than_the_wall_round_it():
    walls = [box(3, 3.2, 0, 3, -8, 3), box(3, 3.2, 0, 3, 4, 8)]
    objects = {"Floor": floor(half_width=8), "Wall": walls, "Lintel": box(3, 3.2, 1.19, 3, 3, 4)}
    refused = refusal(objects, (6, 0, 0), mannequin(), 17)
    assert "'Lintel' leaves 1.19 m of headroom; it needs 1.22 m" in str(refused)
    assert refused.blocker == "Lintel"


def test_a_hut_with_a_low_doorway_is_not_called_solid():
    walls = [box(-2, -1.9, 0, 3, -2, 2), *(box(-2, 2, 0, 3, y, y + 0.1) for y in (-2, 1.9))]
    front = [box(1.9, 2, 0, 3, -2, 0.5), box(1.9, 2, 0, 3, 1.4, 2), box(1.9, 2, 1.15, 3, 0.5, 1.4)]
    objects = {"Floor": floor(-8, half_width=8), "Hut": [*walls, *front, box(-2, 2, 3, 3.1, -2, 2)]}
    assert "'Hut' leaves 1.15 m of headroom" in str(refusal(objects, (6, 0, 0), mannequin()))


def test_the_floor_is_never_offered_to_be_ignored():
    refused = refusal({"Level": [floor(), box(3, 3.2, 1.1, 3)]}, (6, 0, 0), mannequin())
    assert "'Level' leaves 1.10 m" in str(refused)
    assert refused.blocker is None


def test_of_two_causes_the_first_is_named():
    objects = {"Floor": floor(x1=4), "Lintel": box(2, 2.2, 1.15, 3), "Far": floor(5.4)}
    assert refusal(objects, (7, 0, 0), mannequin()).blocker == "Lintel"


def test_a_door_far_along_a_wall_is_blamed_rather_than_the_wall():
    walls = [box(3, 3.2, 0, 3, -4, 24), box(3, 3.2, 0, 3, 25, 28)]
    objects = {"Floor": box(-2, 8, -1, 0, -4, 28), "Wall": walls, "Door": box(3.1, 3.14, 0, 3, 24, 25)}
    assert refusal(objects, (6, 0, 0), mannequin()).blocker == "Door"


@pytest.mark.parametrize("along", [3.0, 3.1, 3.2, 3.3, 3.4])
def test_a_door_at_the_end_of_a_narrow_hall_is_blamed(along):
    objects = {"Floor": floor(), "Door": box(along, along + 0.05, 0, 2, -0.4, 0.4)} | sides(
        0.8, 1, along + 0.1
    )
    assert "'Door' is in the way" in str(refusal(objects, (6, 0, 0), mannequin()))


def test_a_door_that_is_only_stuck_on_a_wall_is_not_blamed():
    objects = {"Floor": floor(), "Wall": box(3, 3.2, 0, 3), "Door": box(2.95, 3, 0, 2, -0.45, 0.45)}
    assert refusal(objects, (6, 0, 0), mannequin()).blocker == "Wall"


def test_a_floor_marked_as_none_across_the_way_is_named():
    parts = np.concatenate([floor(), box(2, 4.5, 0, 0.01)])
    world = World(parts, ["Floor", "Lawn"], np.arange(24) // 12, np.arange(24) >= 12)
    with pytest.raises(NoRoute, match="'Lawn' is marked as no floor"):
        Router(world, mannequin()).route((0, 0, 0), (6, 0, 0))


def test_a_load_is_blamed_for_a_ledge_that_free_hands_would_climb():
    loaded = replace(mannequin(), carry=Prop("Box", "box", (0.3, 0.3, 0.3), 2.0))
    refused = refusal({"Floor": floor(x1=3), "Dock": floor(3, z=0.55)}, (6, 0, 0.55), loaded)
    assert "climb 0.55 m onto 'Dock', which it can't while it carries" in str(refused)


def test_a_goal_in_a_narrow_passage_is_told_its_width():
    refused = refusal({"Floor": floor()} | sides(0.4, 3, 8), (6, 0, 0), mannequin())
    assert "0.40 m wide between 'Left' and 'Right'" in str(refused)


@pytest.mark.parametrize(("radius", "degrees"), [(0.9, 0), (0.85, 70)])
def test_a_railed_spiral_stair_is_too_narrow_beside_its_rail(radius, degrees):
    def sector(inner, outer, step, z0, z1):
        corners = box(inner, outer, z0, z1, step * 0.38, (step + 1.1) * 0.38)
        r, turn, z = np.moveaxis(corners, -1, 0)
        return np.stack([3 + r * np.sin(turn), 1 - r * np.cos(turn), z], axis=-1)

    steps = range(12)
    objects = {
        "Floor": floor(-2, half_width=5),
        "Spiral": [sector(0.04, radius, step, 0.19 * step + 0.14, 0.19 * step + 0.19) for step in steps],
        "Rail": [
            sector(radius - 0.05, radius, step, 0.19 * step + 1.1, 0.19 * step + 1.15) for step in steps
        ],
        "Landing": [sector(0.04, 3, step, 2.42, 2.47) for step in (12, 13, 14)],
    }
    goal = (3 + 2.3 * np.sin(13.5 * 0.38), 1 - 2.3 * np.cos(13.5 * 0.38), 2.47)
    message = str(refusal(objects, goal, mannequin(), degrees))
    assert re.search(r"is 0\.\d+ m wide between 'Rail' and .*'Spiral'", message), message
