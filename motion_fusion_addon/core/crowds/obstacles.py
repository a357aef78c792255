"""What crowds give way to: the cast, what it moves, the camera, and whatever has keys of its own."""

from collections.abc import Iterator, Mapping

import numpy as np

from ..math import rotations as rot
from ..math.arrays import Floats
from ..model.crowd import Camera
from ..model.modes import LEAPS, Mode
from ..model.shot import Mover, Shot
from ..model.take import Take
from ..model.things import Door, Thing, joined
from .discs import Cylinders
from .parties import WALKER_RADIUS

LUNGING = 0.42
"""In heights, round one who runs, stoops or leaps at any time."""
ROUND_THE_CAMERA = 0.8
"""Metres."""
ONE_BODY = 1.0
"""Metres. A mover that stays within so much of its middle is taken as one cylinder."""


def obstacles_in(shot: Shot, take: Take, camera: Camera | None, samples: int) -> list[tuple[str, Cylinders]]:
    """Each with its name. Nobody walks through the lens."""
    found = [*_cast(shot, take, samples), *_movers(shot.movers, shot.fps, samples)]
    if camera:
        found.append(
            (
                "",
                Cylinders.sampled(
                    camera.places[:, None], np.array([ROUND_THE_CAMERA]), 1.0, shot.fps, samples
                ),
            )
        )
    return found


def _cast(shot: Shot, take: Take, samples: int) -> Iterator[tuple[str, Cylinders]]:
    """Each character round its pelvis, wherever a task takes that; and each prop and leaf."""
    for who in shot.characters:
        track, root = take.schedule.tracks[who.name], take.performances[who.name].motion.root
        lunges = track.in_modes([Mode.RUN, Mode.STOOP, *LEAPS]).any() or track.seated.any()
        radius = max((LUNGING if lunges else WALKER_RADIUS) * who.body.height, who.reach, who.body.radius)
        bases = np.column_stack([root[:, :2], track.position[: len(root), 2]])
        yield (
            who.name,
            Cylinders.sampled(bases[:, None], np.array([radius]), who.body.height, shot.fps, samples),
        )
    things = _things_in(shot)
    for movement in (each for each in take.moved if each.name in things):
        low, high = (measure(things[movement.name].points, axis=0) for measure in (np.min, np.max))
        middles = joined([movement], movement.frames.stop).moved((low + high)[None] / 2)
        radius, height = float(rot.norm(high[:2] - low[:2])) / 2, float(high[2] - low[2])
        yield (
            "",
            Cylinders.sampled(middles - height / 2 * rot.Z, np.array([radius]), height, shot.fps, samples),
        )


def _movers(movers: tuple[Mover, ...], fps: float, samples: int) -> Iterator[tuple[str, Cylinders]]:
    """The meshes of one character are one mover here."""
    named: dict[str, list[Cylinders]] = {}
    for mover in movers:
        named.setdefault(mover.name, []).append(
            Cylinders.sampled(mover.bases, mover.radii, mover.height, fps, samples)
        )
    for name, parts in named.items():
        bases = np.concatenate([each.bases for each in parts], axis=1)
        radii, height = np.concatenate([each.radii for each in parts]), max(each.height for each in parts)
        middles = (bases.min(1) + bases.max(1))[:, None] / 2
        radius = (rot.norm((bases - middles)[..., :2]) + radii).max()
        if radius > ONE_BODY:
            yield name, Cylinders(bases, radii, height)
        else:
            middles[..., 2] = bases[..., 2].min(1, keepdims=True)
            yield (
                name,
                Cylinders(middles, np.array([radius]), height + float(np.ptp(bases[..., 2], axis=1).max())),
            )


def leaves_of(doors: tuple[Door, ...]) -> Mapping[str, Floats]:
    """The triangles of the doors as they stand before the shot. Extras open none."""
    return {part.name: part.triangles for door in doors for part in door.parts}


def _things_in(shot: Shot) -> dict[str, Thing]:
    values = (value for who in shot.characters for task in who.tasks for value in vars(task).values())
    things = (
        *(value for value in values if isinstance(value, Thing)),
        *(p for door in shot.doors for p in door.parts),
    )
    return {thing.name: thing for thing in things}
