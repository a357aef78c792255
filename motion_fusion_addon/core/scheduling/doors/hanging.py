"""From the doors that the animator marked to doorways: each leaf found, hung, and tried against the set."""

from dataclasses import dataclass

import numpy as np

from ...animation.sources.acts.doorway import Doorway
from ...errors import MotionFusionError
from ...geometry.hinges import NARROWEST, Leaf, hinged_end, is_shut, leaf_of, reveal, swung
from ...geometry.leaves import Slab, slabs_of
from ...math import rotations as rot
from ...math.arrays import Floats
from ...model.things import Door
from ...navigation.build.world import World

ALIKE = 0.01
"""Metres within which the jambs on both sides count as equally deep."""


@dataclass(frozen=True, eq=False)
class Hung:
    """All the leaves of a shot's doors.

    Attributes:
        ajar: The triangles of those that stand open before the shot, by name. They stay as they are.
        faults: Why a doorway can't be opened, for those that can't.
    """

    doorways: tuple[Doorway, ...]
    ajar: dict[str, Floats]
    faults: dict[Doorway, str]


def slabs_in(door: Door) -> list[Slab]:
    """A door's leaves. One that has none is refused."""
    names = [part.name for part in door.parts]
    given = names.index(door.leaf.name) if door.leaf and door.leaf.name in names else None
    if door.leaf and given is None:
        raise MotionFusionError(
            f"'{door.leaf.name}' is no mesh of the door '{door.name}': pick another Leaf."
        )
    if not (slabs := slabs_of([part.triangles for part in door.parts], given)):
        raise MotionFusionError(f"The door '{door.name}' has no mesh that fills its opening: pick its Leaf.")
    return slabs


def hung(doors: tuple[Door, ...], world: World, passing_width: float) -> Hung:
    """Two leaves that meet are one doorway where either is narrower than `passing_width`."""
    result = Hung((), {}, {})
    doorways: list[Doorway] = []
    slabs = {door: slabs_in(door) for door in doors}
    for door, own in slabs.items():
        leaves: list[tuple[Leaf, str]] = []
        for slab in own:
            parts = {door.parts[index].name: door.parts[index].triangles for index in slab.parts}
            others = [each for each in own if each is not slab]
            if door.slides or is_shut(slab, others, world.surface):
                leaves.append(_hung(door, slab, others, parts, world, leaves[0][0] if leaves else None))
            else:
                result.ajar.update(parts)
        together = len(leaves) == 2 and min(leaf.width for leaf, _ in leaves) < passing_width
        for group in [leaves] if together else [[each] for each in leaves]:
            doorways.append(Doorway(door.name, tuple(leaf for leaf, _ in group), door.leave == "shut"))
            if fault := max(fault for _, fault in group):
                result.faults[doorways[-1]] = fault
    return Hung(tuple(doorways), result.ajar, result.faults)


def _hung(
    door: Door, slab: Slab, others: list[Slab], parts: dict[str, Floats], world: World, twin: Leaf | None
) -> tuple[Leaf, str]:
    """A leaf, and what stops it if it can't open. One of a pair opens to the same side as its `twin`."""
    surface, handle = world.surface, None if door.handle is None or others else np.array(door.handle)
    if door.hinge is not None and not others:
        end = int(rot.norm(slab.ends - door.hinge).argmin())
    elif handle is not None:
        end = int(rot.norm(slab.ends - handle).argmax())
    else:
        end = hinged_end(slab, others, surface)
    towards = twin.axes[1] if twin else None if door.swing is None else door.swing - slab.ends.mean(0)
    sides = (1, -1) if towards is None else (1 if towards @ slab.axes[0] > 0 else -1,)
    leaves = [leaf_of(slab, parts, end, side, door.slides, handle) for side in sides]
    if door.slides:
        return leaves[0], ""
    tried = [swung(leaf, surface) for leaf in leaves]
    leaf, stop = min(
        tried,
        key=lambda each: (
            each[0].travel < NARROWEST,
            round(reveal(each[0], surface) / ALIKE),
            -each[0].travel,
        ),
    )
    if leaf.travel >= NARROWEST:
        return leaf, ""
    blocker = f"'{world.name_of(stop)}'" if world.name_of(stop) else "the set"
    advice = "Move that, correct its Hinge or the side that it Opens Towards, or make it one that Slides"
    return leaf, f"it can't swing: {blocker} stops it at {np.degrees(leaf.travel):.0f}°. {advice}"
