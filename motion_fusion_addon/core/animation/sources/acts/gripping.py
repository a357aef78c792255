"""How a prop is held: in which hands, where the palms lie on it, and where it is carried."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ....geometry.outlines import axis_of, base_of
from ....geometry.surface import Surface
from ....math import rotations as rot
from ....math.arrays import Floats
from ....model.loads import HEAVIEST, burden_of
from ....model.shot import Prop
from ....model.things import Thing
from ....skeleton.body import Body
from ....skeleton.joints import LEFT, RIGHT, SHOULDERS, SIDES, WRISTS, Joint
from .perching import Sitter

ONE_HAND_WIDTH, ONE_HAND_LENGTH, ONE_HAND_BURDEN = 0.58, 2.2, 0.07
"""The most that one hand takes: across and in any direction, in hand lengths; and of the body's mass."""
LEAST_HAND = 0.1
"""In heights: the length that a stylised stump of a hand counts as for that."""
TWO_HANDS = np.array([0.26, 0.46, 0.32])
"""In heights: the deepest, the widest and the tallest that two hands take."""
DENSITY = 200.0
"""kg/m³ of its box, for a prop that is given no mass."""
HAND_HALF_WIDTH, FINGERS = 0.3, 0.62
"""In hand lengths: across the palm from its middle, and from there to the fingertips."""
KNUCKLES = 0.2
"""In hand lengths ahead of the palm's middle: where the fingers bend round a thing."""
GRIPS = (0.1, 0.3, 0.45, 0.58), (0.8, 0.35, 0.0, -0.25)
"""For widths in hand lengths, how far the fingers of one hand close, as in a `Motion`."""
FLAT_GRIP = -0.9
PALM_GAP = 0.075
"""In hand lengths from the middle of the palm, which is hollow, to a flat side."""
BELLY_GAP, ABOVE_HIPS = 0.025, 0.11
"""In legs: between the body and what two hands carry, and from the hip joints up to its base."""
ONE_HAND_AT = np.array([0.5, 0.0, -0.68])
"""In arms from its shoulder: where a hand carries something."""


@dataclass(frozen=True, eq=False)
class Grip:
    """A prop in a body's hands. It stays upright, and is turned from how it lay by the facing plus `turn`.

    Lengths are metres from the point under its middle, in the holder's axes: ahead, to the left, and up.
    One that `balances` it grips it only to take it and to leave it.
    """

    thing: Thing
    body: Body
    sides: tuple[int, ...]
    turn: float
    mass: float
    balances: bool = False

    @cached_property
    def origin(self) -> Floats:
        """(3,), that point before the shot, in the world."""
        return base_of(self.thing.triangles)

    @cached_property
    def box(self) -> Floats:
        """(2, 3), its lowest and its highest corner."""
        points = self._triangles.reshape(-1, 3)
        return np.array([points.min(0), points.max(0)])

    @cached_property
    def _triangles(self) -> Floats:
        return rot.rotate(rot.about(rot.Z, self.turn), self.thing.triangles - self.origin)

    @cached_property
    def palms(self) -> Floats:
        """(sides, 3), the middle of each palm, on its own side of the prop."""
        (near, *_), (far, _, top) = self.box
        hand, share = self.body.hand_length, 0.5 if len(self.sides) == 1 else 0.4
        x = (
            min(far - KNUCKLES * hand, near + 0.3 * hand, 0.0)
            if len(self.sides) == 2
            else far - KNUCKLES * hand
        )
        x, z = (
            max(x, near - 0.1 * hand) if len(self.sides) == 2 else min(x, near + 0.3 * hand),
            max(share * top, float(self.hangs_by(np.zeros(1))[0])),
        )
        # Points along the edges, as a box has no corner under the hand.
        shares = np.linspace(0, 1, 9)[:, None, None, None]
        points = (self._triangles + shares * (np.roll(self._triangles, 1, 1) - self._triangles)).reshape(
            -1, 3
        )
        off = np.maximum(np.abs(points[:, 0] - x - 0.1 * hand) / 2, np.abs(points[:, 2] - z))
        under = points[off < max(off.min() + 0.1 * hand, HAND_HALF_WIDTH * hand)]
        gap = max(PALM_GAP * hand, self.body.radii[WRISTS[0]] - abs(self.body.palm[0, 1]))
        reaches = ((SIDES[side] * under[:, 1]).max() + gap for side in self.sides)
        return np.array([(x, SIDES[side] * y, z) for side, y in zip(self.sides, reaches, strict=True)])

    @cached_property
    def shape(self) -> Surface:
        """In those axes."""
        return Surface(self._triangles)

    def hangs_by(self, pitches: Floats) -> Floats:
        """(n,), how far a hand on it reaches below its palm, with its fingers down by some radians."""
        body, side = self.body, self.sides[0]
        x, _, z = (body.skin[body.skin_joints == WRISTS[side]] - body.palm[side]).T
        down = np.append(-x, HAND_HALF_WIDTH * body.hand_length)
        along = np.append(-z, FINGERS * body.hand_length)
        return (np.outer(np.cos(pitches), down) + np.outer(np.sin(pitches), along)).max(1)

    @property
    def fingers(self) -> float:
        """As a `Motion`'s grip."""
        return (
            float(np.interp(np.ptp(self.box[:, 1]) / self.body.hand_length, *GRIPS))
            if len(self.sides) == 1
            else FLAT_GRIP
        )

    @cached_property
    def carried(self) -> Floats:
        """(3,), where its base is carried, from between the shoulders."""
        body, shoulders = self.body, self.body.rest[SHOULDERS].mean(0)
        clear = Sitter(body).front + BELLY_GAP * body.leg_length - self.box[0, 0] - shoulders[0]
        if len(self.sides) == 2:
            clear = max(clear, ONE_HAND_AT[0] * 0.8 * body.arm_length - self.palms[0, 0])
            low = body.rest[Joint.PELVIS, 2] + ABOVE_HIPS * body.leg_length - shoulders[2]
            return np.array([clear, 0, max(low, ONE_HAND_AT[2] * body.arm_length - self.palms[0, 2])])
        palm = body.rest[SHOULDERS[self.sides[0]]] - shoulders + ONE_HAND_AT * body.arm_length
        return np.maximum(palm - self.palms[0], (clear, -np.inf, -np.inf))

    @property
    def load(self) -> Prop:
        """What routes and other characters allow for."""
        x, y, z = np.ptp(self.box, axis=0).tolist()
        return Prop(self.thing.name, "box", (x, y, z), self.mass)

    def fault(self) -> str | None:
        """Why it can't be held so."""
        size, body = np.ptp(self.box, axis=0), self.body
        burden, sizes = burden_of(self.mass, body), " by ".join(f"{each:.2f}" for each in size)
        if burden > HEAVIEST:
            most = f"{HEAVIEST / burden * self.mass:.0f} kg"
            return f"at {self.mass:.0f} kg it is too heavy. Give it a 'mass' under {most}"
        if (size > TWO_HANDS * body.height).any():
            most = " by ".join(f"{each:.2f}" for each in TWO_HANDS * body.height)
            return f"at {sizes} m it is too large to hold. Make it {most} m at most"
        span = max(body.hand_length, LEAST_HAND * body.height)
        fits = size[1] <= ONE_HAND_WIDTH * span and size.max() <= ONE_HAND_LENGTH * span
        if len(self.sides) == 1 and not (fits and burden <= ONE_HAND_BURDEN):
            return f"at {sizes} m and {self.mass:.1f} kg it is too much for one hand. Use both"
        return None


def is_holdable(thing: Thing, body: Body) -> bool:
    """Whether both hands can take it, by one pair of its sides or the other."""
    turns = np.array([0, np.pi / 2]) - axis_of(thing.triangles)
    return any(not Grip(thing, body, (LEFT, RIGHT), turn, mass_of(thing)).fault() for turn in turns)


def mass_of(thing: Thing) -> float:
    """In kg: its own, or else a guess from its size."""
    own = rot.rotate(rot.about(rot.Z, -axis_of(thing.triangles)), thing.points)
    return thing.mass or max(float(np.ptp(own, axis=0).prod()) * DENSITY, 0.05)
