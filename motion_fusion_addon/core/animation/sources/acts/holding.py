"""Taking a prop, holding it and leaving it: the body that bends to it, and the hands that go with it."""

from dataclasses import dataclass, replace

import numpy as np

from ....geometry.solids import depths_inside
from ....geometry.surface import Surface
from ....math import curves
from ....math import rotations as rot
from ....math.arrays import Floats
from ....model.loads import burden_of
from ....model.things import Movement
from ....skeleton.joints import HIPS, KNEES, SHOULDERS, SIDES, Joint
from ...ik.gaze import look_at
from ...ik.hands import Grasp
from ...layer import AnimationContext, Layer, LowerBody
from ...pose import BEND_SHARES, TWIST_SHARES, Pose
from ...validation.moving_things import MovingThing
from .gripping import Grip
from .hand_fitting import round_the_palm
from .lowering import Lowering
from .perching import Sitter
from .reaching import LIFT, TWIST, Reach, pelvis_shift
from .sitting import lay_recorded

OPEN_GRIP, OPEN_GAP = -0.8, 0.22
"""The fingers of a hand that is about to close, as in a `Motion`; and in hand lengths, how far off it is."""
ARM_COMES = 0.42
"""The share of the way down in which an empty hand comes up from where it hangs."""
AT_THE_PROP = 0.75
"""The share of it from which an empty hand keeps to its way, and is ever less free to be mended."""
LEAN_BACK, LEAN_ASIDE = 1.0, 1.6
"""Radians that the trunk leans away from a load as heavy as the body: in two hands, and in one."""
STEEPEST_HAND = 1.15
"""Radians by which the fingers point down at most."""
FLATTEST_HAND = -0.15
"""The same at least, over a shelf, which a wrist that hung lower would be in."""
CLOSING_ROUND = 0.22
"""In hand lengths: how much further ahead a hand that points down lies, so that all fingers go round."""
WRIST_GIVE = 0.55
"""Radians by which they point higher than the arm does."""
THUMB_OFF = 0.14
"""Radians by which a hand is rolled, so that its thumb lies beside the prop and not in it."""
FURTHER_OUT, SHIFT_COST = np.linspace(0, 0.3, 16), 0.2
"""In hand lengths, the shifts by which a hand is fitted to a prop; and the depth in it that each is worth."""
PITCHES_FITTED, SKIN_GAP = 5, 0.005
"""At how many pitches that is done, and the metres that it leaves for the skin between the samples."""
BODY_GAP = 0.02
"""In legs between a prop and the thighs or the belly."""
TRUNK_CURVE = 0.3
"""In legs: the diameter by which the trunk is taken to curve away above and below each sample of its skin."""
SET_GAP, MOST_DRAWN_IN = 0.02, 0.3
"""In legs between a carried prop and the set; and in arms, how far it is drawn in for that."""
FELT_EVERY = 2
"""One in so many of a hand's samples feels for what lies under it."""
CARRYING_PITCHES = np.array([0.1, 0.5])
"""Radians between which the fingers point down on the way."""
LAP_AHEAD = 0.2
"""In arms: how much further out one holds a prop who sits back, so that the elbow keeps off the backrest."""
LINGERING = 3.0
"""Seconds before a prop is taken, and after it is left, in which limbs are kept out of it where it lies."""
LAP_GAP, LAP_SINES = 0.04, (0.25, 0.6)
"""In legs between a prop and the lap; and the sines of the thighs' rise over which they become one."""


@dataclass(frozen=True, eq=False)
class Handling:
    """A prop is taken from its place or left there, in frames from `first`.

    Attributes:
        down, up: The body's way to it, and its way back played backwards.
        closing: The frames between the two, in which the fingers close or open.
        rests: It lies on something there, and is not handed over in the air.
    """

    reach: Reach
    grip: Grip
    takes: bool
    first: int
    down: Lowering
    closing: int
    up: Lowering
    rests: bool = True

    @property
    def reached(self) -> int:
        return self.first + len(self.down) - 1

    @property
    def leaves(self) -> int:
        return self.reached + self.closing

    @property
    def end(self) -> int:
        return self.leaves + len(self.up)

    def depth(self, frames: np.ndarray) -> Floats:
        """From 0, upright, to 1, at the prop."""
        return np.minimum(
            curves.sample(self.down.down, frames - self.first),
            curves.sample(self.up.down, self.end - 1 - frames),
        )

    def nearness(self, frames: np.ndarray) -> Floats:
        """The same for the time, without easing."""
        return np.interp(frames, [self.first, self.reached, self.leaves, self.end - 1], [0, 1, 1, 0])


def bending_layer(handling: Handling, context: AnimationContext) -> Layer:
    """The body that stands, bends and squats to a prop, and looks at it."""
    assert context.below.legs is not None
    reach, fps, body = handling.reach, context.fps, context.character.body
    frames = np.arange(handling.first, min(handling.end, len(context.track)))
    pose, depth = context.below.pose.part(frames), handling.depth(frames)
    turn = rot.about(rot.Z, reach.facing)
    if reach.base[2] - reach.stand[2] > body.hip_height:
        depth = depth**2  # The hands rise first, or they would run into the shelf.
    pose.root += rot.rotate(turn, pelvis_shift(reach.bend * depth, reach.squat * depth, body))
    if len(sides := handling.grip.sides) == 1:
        pose.turn(
            np.outer(-SIDES[sides[0]] * TWIST * min(reach.bend / TWIST + 0.4, 1) * depth, rot.Z), TWIST_SHARES
        )
    pose.turn(np.outer(reach.bend * depth, rot.rotate(turn, rot.Y)), BEND_SHARES)
    for lowering, first, order in ((handling.down, handling.first, 1), (handling.up, handling.leaves, -1)):
        if lowering.upper is not None:
            lay_recorded(pose, lowering.upper[::order], first - handling.first, reach.facing)
    # A head that is bent over the prop would twist round to look back at it.
    beyond = rot.ahead(reach.facing) * body.leg_length * np.sin(reach.bend) ** 2 / 2
    middle = np.tile(reach.base + handling.grip.box[1, 2] / 2 * rot.Z + beyond, (len(frames), 1))
    seconds = (np.array([handling.reached, handling.leaves]) - handling.first) / fps
    look_at(pose, middle, np.full(len(frames), reach.facing), min(0.45, seconds[0]), seconds[1], fps)
    return Layer(handling.first, pose, np.ones(len(frames)), legs=LowerBody(context.below.legs.feet[frames]))


def holding_layer(taking: Handling, leaving: Handling | None, context: AnimationContext) -> Layer:
    """The lean under a prop, the hands on it, and its movement, from taking it until it is left, if ever."""
    grip, track, fps = taking.grip, context.track, context.fps
    span = slice(taking.first, min(leaving.end if leaving else len(track), len(track)))
    frames = np.arange(span.start, span.stop)
    layer, facing = context.below.part(span), track.facing[span].copy()
    held = curves.ramp(frames, taking.leaves, taking.end) * (
        curves.ramp(frames, leaving.reached, leaving.first) if leaving else 1
    )
    _lean(layer.pose, grip, facing, held)
    shoulders = np.stack([layer.pose.joint(joint) for joint in SHOULDERS], 1)
    steady = shoulders.mean(1) - track.position[span]
    steady = curves.mix(steady, curves.smooth(steady, 0.08 * fps), held) + track.position[span]
    base = steady + rot.rotate(rot.about(rot.Z, facing), grip.carried)
    base = _over_the_lap(base, facing, grip, layer.pose, span, context)
    base += _drawn_in(base, facing, grip, shoulders.mean(1), held, context)
    base = _clear_of_body(base, facing, grip, layer.pose, span, context)
    (weight, shut, binding, carrying), resting = np.ones((4, len(frames))), np.zeros(len(frames))
    for each in filter(None, (taking, leaving)):
        near, sign = each.nearness(frames), 1 if each.takes else -1
        empty = sign * (frames - each.reached) < 0 if each.takes else frames > each.leaves
        base = _towards(base, each, near, facing, layer.pose, span, context)
        facing += rot.wrapped(each.reach.facing - facing) * curves.ramp(near, 0, 0.8)
        weight *= np.where(empty, curves.ramp(near, 0, ARM_COMES), 1)
        binding *= np.where(empty, curves.ramp(near, AT_THE_PROP, 1), 1)
        carrying *= ~empty * curves.ramp(near, 1, AT_THE_PROP)
        shut *= curves.ramp(
            frames,
            *(
                (each.reached - 0.15 * fps, each.leaves - 1)
                if each.takes
                else (each.leaves + 0.15 * fps, each.reached + 1)
            ),
        )
        resting = np.maximum(resting, curves.ramp(near, 0.3, 0.8) * each.rests)

    def hands_on(base: Floats) -> tuple[Grasp, ...]:
        hands = (
            _hand(grip, at, base, facing, shoulders, weight, shut, resting, span)
            for at in range(len(grip.sides))
        )
        return tuple(replace(each, binding=binding) for each in hands)

    grasps = hands_on(base)
    if (raised := _over_tops(grasps, carrying, context)).any():
        base += np.outer(raised, rot.Z)
        grasps = hands_on(base)
    moves = slice(taking.leaves - span.start, leaving.reached + 1 - span.start if leaving else None)
    rotation = rot.about(rot.Z, facing[moves] + grip.turn)
    shift = base[moves] - rot.rotate(rotation, grip.origin)
    moved = (Movement(grip.thing.name, taking.leaves, rotation, shift, (context.character.name,)),) * bool(
        len(shift)
    )
    things = tuple(_with_its_rests(each, taking, leaving, fps) for each in moved if not grip.balances)
    return Layer(layer.first, layer.pose, layer.weight, grasps=grasps, moved=moved, things=things)


def _with_its_rests(
    movement: Movement, taking: Handling, leaving: Handling | None, fps: float
) -> MovingThing:
    """A prop from the first of the reach for it to the last, and for longer where it lies on something."""
    first = max(taking.first - round(LINGERING * fps), 0) if taking.rests else taking.reached
    end = leaving.end + round(LINGERING * fps) if leaving and leaving.rests else movement.frames.stop
    rows = movement.rows_of(np.arange(first, end))
    whole = replace(movement, first=first, rotation=movement.rotation[rows], shift=movement.shift[rows])
    return MovingThing(Surface(taking.grip.thing.triangles), whole)


def _lean(pose: Pose, grip: Grip, facing: Floats, held: Floats) -> None:
    burden, ahead = burden_of(grip.mass, grip.body) * held[:, None], rot.ahead(facing)
    away = (
        LEAN_BACK * rot.cross(ahead, rot.Z)
        if len(grip.sides) == 2
        else LEAN_ASIDE * SIDES[grip.sides[0]] * ahead
    )
    pose.turn(burden * away, BEND_SHARES)


def _towards(
    base: Floats,
    handling: Handling,
    near: Floats,
    facing: Floats,
    pose: Pose,
    span: slice,
    context: AnimationContext,
) -> Floats:
    """(frames, 3), a carried prop's base, drawn to its place. It is lifted before it is moved sideways."""
    place, leg = handling.reach.base, pose.body.leg_length
    above = curves.ramp(place[2] - base[:, 2], -0.1 * leg, 0.1 * leg)[near.argmax()]
    level = curves.ramp(near, 0.3 + 0.15 * above, 0.9) if handling.rests else curves.ease(near)
    moved = curves.mix(base, place, level)
    if handling.rests:
        # The shoulders of one who bends would carry it past its place, where there may be a wall.
        ahead = rot.ahead(handling.reach.facing)
        beyond = (moved - place) @ ahead - max((base[near.argmin()] - place) @ ahead, 0.0)
        moved -= np.outer(beyond.clip(0) * curves.ramp(near, 0.0, 0.2), ahead)
        lifted = place[2] + LIFT * leg * curves.ramp(near, 1.0, 0.8)
        higher = curves.mix(base[:, 2], np.maximum(base[:, 2], lifted), curves.ramp(near, 0.0, 0.4))
        moved[:, 2] = curves.mix(higher, lifted, curves.ramp(near, 0.35, 1.0))
    cleared = _clear_of_body(moved, facing, handling.grip, pose, span, context)
    return curves.mix(cleared, moved, curves.ramp(near, 0.85, 1.0))


def _over_the_lap(
    base: Floats, facing: Floats, grip: Grip, pose: Pose, span: slice, context: AnimationContext
) -> Floats:
    """A prop's base, raised above the thighs of one who sits, as past the knees it would be out of reach."""
    assert context.below.legs is not None
    if not any(timed.segment.seated for timed in context.track.timeline):
        return base
    body, hips = grip.body, _side_view(pose.hips(), base, facing)
    knees = Sitter(body).knee(hips, _side_view(context.below.legs.feet[span].ankles(body), base, facing))
    level = curves.ramp(rot.unit(knees - hips)[..., 0].min(1), *LAP_SINES)
    top = np.maximum(knees[..., 1], (hips + knees)[..., 1] / 2).max(1) + body.radii[HIPS[0]]
    level *= context.track.seated[span]
    raised = curves.envelope((top + LAP_GAP * body.leg_length).clip(0) * level, 0.1 * context.fps)
    bowed = _side_view(pose.joint(Joint.NECK)[:, None], base, facing)[:, 0, 0] - hips[..., 0].mean(1)
    ahead = LAP_AHEAD * body.arm_length * level * curves.ramp(bowed, 0.25 * body.leg_length, 0.0)
    return base + np.outer(raised, rot.Z) + ahead[:, None] * rot.ahead(facing)


def _drawn_in(
    base: Floats, facing: Floats, grip: Grip, chest: Floats, held: Floats, context: AnimationContext
) -> Floats:
    """(frames, 3), the move towards the body that keeps a prop, and the hands on it, out of the set."""
    (_, right, _), (far, left, top) = grip.box
    outline = [np.array([(far, left, 0), (far, right, 0), (far, 0, top)])]
    for side, palm in zip(grip.sides, grip.palms, strict=True):
        ahead, tilt = _pitched(grip, side, CARRYING_PITCHES)
        skin = (round_the_palm(grip.body, side, grip.fingers, tilt) + (palm + ahead)[:, None]).reshape(-1, 3)
        outline.append(skin[np.unique((skin @ rot.AROUND.T).argmax(0))])
    ends = base[:, None] + rot.rotate(rot.about(rot.Z, facing)[:, None], np.vstack(outline))
    ways = (ends - chest[:, None]) * (0.6, 0.6, 0)  # A backrest may lie under the chest of one who reclines.
    starts, ways = ends - ways, ways + SET_GAP * grip.body.leg_length * rot.unit(ways)
    shares = context.surface.hits(starts, starts + ways).clip(0, 1)
    needed = ((1 - shares) * rot.norm(ways)).max(1).clip(max=MOST_DRAWN_IN * grip.body.arm_length)
    inward, steps = (
        rot.unit((chest - base) * (1, 1, 0)),
        np.linspace(0, MOST_DRAWN_IN * grip.body.arm_length, 7),
    )
    # Level rays pass over and under a table's top, so upright ones feel for that.
    tops, rows = ends.copy(), np.flatnonzero(held > 0.99)
    tops[..., 2], low = ends[..., 2].max(1, keepdims=True), ends[..., 2].min(1, keepdims=True)
    for step in steps[:-1]:
        drawn = tops[rows] + (step - SET_GAP * grip.body.leg_length) * inward[rows, None]
        rows = rows[np.isfinite(context.surface.floor_under(drawn, low[rows])).any(1)]
        needed[rows] = np.maximum(needed[rows], step + steps[1])
    return inward * (curves.envelope(needed * (held > 0.99), 0.15 * context.fps) * held)[:, None]


def _over_tops(grasps: tuple[Grasp, ...], carrying: Floats, context: AnimationContext) -> Floats:
    """(frames,), the lift that takes hands over a table or an armrest, by the share that is `carrying`."""
    body, needed, rows = context.character.body, np.zeros(len(carrying)), carrying > 0
    for grasp in grasps:
        assert grasp.rotation is not None
        grips = np.broadcast_to(grasp.grip, len(rows))[rows]
        skin = (
            round_the_palm(body, grasp.side, grips, grasp.rotation[rows])[:, ::FELT_EVERY]
            + grasp.palm[rows, None]
        )
        low, high = skin[..., 2] - SET_GAP * body.leg_length / 2, skin[..., 2].max(1, keepdims=True)
        skin[..., 2] = high
        needed[rows] = np.maximum(needed[rows], (context.surface.floor_under(skin, low) - low).max(1))
    return curves.envelope(needed, 0.15 * context.fps) * carrying


def _side_view(points: Floats, base: Floats, facing: Floats) -> Floats:
    """(frames, n, 2), how far points (frames, n, 3) are ahead of a prop's base, and above it."""
    off = points - base[:, None]
    return np.stack([rot.dot(off, rot.ahead(facing)[:, None]), off[..., 2]], -1)


def _clear_of_body(
    base: Floats, facing: Floats, grip: Grip, pose: Pose, span: slice, context: AnimationContext
) -> Floats:
    """A prop's base, moved ahead as far as the belly, the thighs and the shins beside it need."""
    assert context.below.legs is not None
    body, ahead = grip.body, rot.ahead(facing)
    hips = _side_view(pose.hips(), base, facing)
    ankles = _side_view(context.below.legs.feet[span].ankles(body), base, facing)
    knees, shares = Sitter(body).knee(hips, ankles), np.linspace(0, 1, 6)[:, None, None, None]
    points = np.concatenate([hips + shares * (knees - hips), knees + shares * (ankles - knees)])
    radii = np.append(
        np.linspace(body.radii[HIPS[0]], body.radii[KNEES[0]], 6), np.full(6, body.radii[KNEES[0]])
    )[:, None, None]
    off = np.maximum(np.maximum(-points[..., 1], points[..., 1] - grip.box[1, 2]), 0)
    radii = radii + BODY_GAP * body.leg_length
    needed = np.where(
        off < radii, points[..., 0] + np.sqrt(np.maximum(radii**2 - off**2, 0)) - grip.box[0, 0], 0
    )
    belly = _side_view(_front_of_trunk(pose), base, facing)
    past = (np.abs(belly[..., 1] - grip.box[1, 2] / 2) - grip.box[1, 2] / 2).clip(0)
    belly = belly[..., 0] + BODY_GAP * body.leg_length - past**2 / (TRUNK_CURVE * body.leg_length)
    needed = np.maximum(needed.max((0, 2)), (belly - grip.box[0, 0]).max(1, initial=0.0))
    return base + ahead * curves.envelope(needed.clip(0), 0.1 * context.fps)[:, None]


def _front_of_trunk(pose: Pose) -> Floats:
    """(frames, n, 3), samples of its skin."""
    body = pose.body
    front = (body.skin_joints < Joint.NECK) & (body.skin[:, 0] > 0)
    joints = body.skin_joints[front]
    places = np.stack([pose.joint(joint) for joint in range(Joint.NECK)], 1)
    return places[:, joints] + rot.rotate(pose.upper[:, joints], body.skin[front])


def _hand(
    grip: Grip,
    index: int,
    base: Floats,
    facing: Floats,
    shoulders: Floats,
    weight: Floats,
    shut: Floats,
    resting: Floats,
    span: slice,
) -> Grasp:
    """One hand on its side of the prop, pointing as its arm does, as far as what the prop lies on allows."""
    side, hand, turn = grip.sides[index], grip.body.hand_length, rot.about(rot.Z, facing)
    own = grip.palms[index] + np.outer((1 - shut) * OPEN_GAP * hand, SIDES[side] * rot.Y)
    palm = base + rot.rotate(turn, own)
    pitch = np.clip(-np.arcsin(rot.unit(palm - shoulders[:, side])[:, 2]) - WRIST_GIVE, -0.5, STEEPEST_HAND)
    pitches = np.linspace(0, STEEPEST_HAND, 24)
    below = np.maximum.accumulate(grip.hangs_by(pitches))
    steepest = pitches[max((below <= grip.palms[index, 2] + 0.06 * hand).sum() - 1, 0)]
    pitch = curves.mix(pitch, pitch.clip(FLATTEST_HAND, steepest), resting)
    ahead, tilt = _pitched(grip, side, pitch)
    palm += rot.rotate(turn, ahead + np.outer(_off_the_prop(grip, index, pitch), SIDES[side] * rot.Y))
    return Grasp(
        side,
        span,
        palm,
        weight,
        rot.multiply(turn, tilt),
        curves.mix(OPEN_GRIP, grip.fingers, shut),
        elbows_out=0.2 * len(grip.sides),
        direct=True,
    )


def _pitched(grip: Grip, side: int, pitches: Floats) -> tuple[Floats, Floats]:
    """In the holder's axes, the shifts (n, 3) and the rotations (n, 4) of a hand that points down."""
    ahead = CLOSING_ROUND * grip.body.hand_length * np.sin(pitches.clip(0)) * (len(grip.sides) == 1)
    rolled = rot.about(rot.Z, SIDES[side] * THUMB_OFF)
    return np.outer(ahead, rot.X), rot.multiply(rot.about(rot.Y, pitches - np.pi / 2), rolled)


def _off_the_prop(grip: Grip, index: int, pitches: Floats) -> Floats:
    """(n,), how much further out a hand has to lie at some pitches, so that its skin is least in the prop."""
    side, tried = grip.sides[index], np.linspace(pitches.min(), pitches.max(), PITCHES_FITTED)
    (ahead, tilt), shifts = _pitched(grip, side, tried), FURTHER_OUT * grip.body.hand_length
    skin = round_the_palm(grip.body, side, grip.fingers, tilt) + (grip.palms[index] + ahead)[:, None]
    outward = np.outer(shifts - SKIN_GAP, SIDES[side] * rot.Y)[:, None, None]
    depths = depths_inside(skin + outward, grip.shape).max(2)
    return np.interp(pitches, tried, shifts[(depths + SHIFT_COST * shifts[:, None]).argmin(0)])
