"""What a character can be told to do with what is pointed at: a seat, a prop, a person or the floor."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

import bpy
import numpy as np
from mathutils import Vector

from ..blender.rigs import place_rig, read_rig, standing_place
from ..blender.scene.units import metres_per_unit
from ..blender.sets.doors import doors_in, lineage
from ..blender.settings import CharacterSettings, cast_of, in_scene, marked
from ..blender.settings.labels import host_of, label_of
from ..blender.shots.previews import still_set
from ..blender.shots.targets import figure_of
from ..blender.things.wholes import wholes_of
from ..core.animation.sources.acts.gripping import is_holdable
from ..core.animation.sources.acts.perching import is_seat
from ..core.geometry.seats import edges_at, edges_of_thing
from ..core.math.arrays import Point
from ..core.tasks import kind_of
from .directing import mark
from .tasks import add_task

LONGEST_SEAT = 4.0
"""Metres. Anything longer is sat on at the point, as a part of the set."""
RUNNING = 1.05
"""In a body's `pendulum_speed`: an easy run."""
PAUSE = 2.0
"""Seconds."""


@dataclass(frozen=True)
class Pointed:
    """An object, a point on it in scene units, and whether it is level there."""

    object: bpy.types.Object
    point: Point
    is_level: bool


@dataclass(frozen=True)
class Offer:
    """An entry of the menu. `key` tells it from the others, and `take` carries it out."""

    key: str
    text: str
    icon: str
    take: Callable[[], object]


def character_of(scene: bpy.types.Scene, obj: bpy.types.Object) -> CharacterSettings | None:
    """The member of the cast whose body or clothes an object is."""
    figures = {figure_of(each) for each in lineage(obj)}
    return next((member for member in cast_of(scene) if member.armature in figures), None)


def offers_for(member: CharacterSettings, pointed: Pointed) -> list[Offer]:
    """The likeliest first. Each adds to the end of the lists of those whom it concerns."""
    other = character_of(member.id_data, pointed.object)
    if other == member:
        return [_task(member, "wait", "Wait", seconds=PAUSE)]
    if other:
        return list(_with_person(member, other))
    if door := doors_in(member.id_data).get(pointed.object):
        take = partial(mark, door.roots, kind="DOOR", scene=member.id_data)
        opening = [Offer("door", "Let the Cast Open It", "MOD_EDGESPLIT", take)]
        return [*opening * (pointed.object not in marked(member.id_data, "DOOR")), _facing(member, pointed)]
    return list(_with_set(member, pointed))


def _with_set(member: CharacterSettings, pointed: Pointed) -> Iterator[Offer]:
    scene, body, point = member.id_data, read_rig(member.armature).body, pointed.point
    wholes, surface = list(wholes_of(scene, pointed.object)), still_set(scene).surface
    prop = next((obj for obj, thing in wholes if is_holdable(thing, body)), None)
    if pointed.is_level and _holds(member):
        yield _task(member, "put_down", "Put Down Here", at=point)
    if prop:
        yield _task(member, "pick_up", f"Pick Up {prop.name}", object=prop)
    pieces = (
        (obj, edges_of_thing(thing.triangles, surface, body.height))
        for obj, thing in wholes
        if np.ptp(thing.points, axis=0).max() < LONGEST_SEAT
    )
    seat, edges = next((each for each in pieces if is_seat(each[1], body, surface)), (None, []))
    in_metres = np.array(point) * metres_per_unit(scene)
    if seat:
        yield _task(member, "sit", "Sit on This", on=seat)
    elif pointed.is_level and is_seat(edges_at(in_metres, surface, body.height), body, surface):
        yield _task(member, "sit", "Sit Here", at=point)
    if pointed.is_level and not (prop or any(edge.backed for edge in edges)):
        yield _task(member, "go", "Walk Here", to=point)
        yield _task(member, "go", "Run Here", "run", to=point, speed=round(RUNNING * body.pendulum_speed, 1))
        yield Offer("start", "Start Here", "EMPTY_SINGLE_ARROW", partial(_start_at, member, in_metres))
    yield _facing(member, pointed)


def _with_person(member: CharacterSettings, other: CharacterSettings) -> Iterator[Offer]:
    name, last = other.armature.name, other.tasks[-1] if other.tasks else None
    host = last and host_of(last)
    is_free = not other.locked
    if is_free and host and host.do in ("talk", "go") and host not in map(host_of, member.tasks):
        text = f"Join {name}'s Talk" if host.do == "talk" else f"Walk with {name}"
        yield Offer("join", text, kind_of("join").icon, lambda: add_task(member, "join", task=label_of(host)))
    shared = {"talk": f"Talk with {name}", "handshake": f"Shake Hands with {name}", "wave": f"Wave to {name}"}
    if _holds(member):
        shared = {"give": f"Give to {name}"} | shared
    for do, text in shared.items() if is_free else ():
        yield Offer(do, text, kind_of(do).icon, partial(_share, member, other, do))
    yield _task(member, "follow", f"Follow {name}", leader=other)
    if is_free and last:
        yield Offer(
            "await",
            f"Wait for {name}",
            kind_of("wait").icon,
            lambda: add_task(member, "wait", until=label_of(last), look=other),
        )
    yield _task(member, "wait", f"Turn to {name}", "face", face=other, seconds=PAUSE)


def _task(member: CharacterSettings, do: str, text: str, key: str = "", **keys: Any) -> Offer:
    return Offer(key or do, text, kind_of(do).icon, partial(add_task, member, do, **keys))


def _facing(member: CharacterSettings, pointed: Pointed) -> Offer:
    return _task(member, "wait", "Turn to This", "face", face=pointed.point, seconds=PAUSE)


def _share(member: CharacterSettings, other: CharacterSettings, do: str) -> None:
    add_task(other, "join", task=label_of(add_task(member, do)))


def _start_at(member: CharacterSettings, place: np.ndarray) -> None:
    place_rig(member.armature, Vector(place).to_tuple(), standing_place(member.armature)[1])
    if in_scene(scene := member.id_data, member.start):
        bpy.context.view_layer.update()
        member.start.matrix_world.translation = Vector(place) / metres_per_unit(scene)


def _holds(member: CharacterSettings) -> bool:
    """Whether it has a prop in its hands after its last task."""
    takes = sum(
        task.do == "pick_up" or (task.do, host_of(task).do) == ("join", "give") for task in member.tasks
    )
    return takes > sum(task.do in ("put_down", "give") for task in member.tasks)
