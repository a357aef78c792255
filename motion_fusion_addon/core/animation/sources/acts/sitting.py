"""One layer from sitting down to standing up: the hips' way, the trunk, the feet and the hands."""

from dataclasses import dataclass

import numpy as np

from ....math import curves
from ....math import rotations as rot
from ....math.arrays import Floats
from ....math.wandering import held, moments
from ....skeleton.joints import HIPS, SIDES, blended
from ...feet.foot_roll import rolled_ankle, toe_pitch
from ...feet.paths import FootPaths
from ...ik.hands import Grasp, palm_down, pose_arm
from ...layer import AnimationContext, Layer, LowerBody
from ...pose import BEND_SHARES, Pose
from ...style.carriage import carriage_of
from ...style.traits import Trait
from ...style.waiting import eased_in, glances
from .lowering import Lowering
from .perching import Perch, Sitter

BOW, LEAST_BOW, FULL_DROP = np.radians(45), np.radians(16), 0.45
"""Radians that the trunk bends on the way, so that the weight stays over the feet: for a drop of so many
legs, and for none."""
BOW_TIMES = 0.0, 0.52, 0.58, 1.0
"""The shares of the time at which that bend begins, is full, begins to go, and has gone."""
SEATED_SLUMP = 5.0
"""Degrees."""
PERCHED_BY = 0.5
"""The share of the time in which one who climbs on has reached the edge."""
HANGING_PITCH, SWINGING, SWINGS_A_SECOND = np.radians(18), 0.07, 0.55
"""Of hanging feet: radians by which the toes point down, legs by which they swing, and how often."""
OFF_THE_FLOOR = 0.06
"""In legs: how high a foot is before it moves ahead, and how high it hangs at least."""
LEAN_GAPS, LEAN_CHANGE, LEANS = (4.0, 10.0), 1.8, ((0.0, 0.5, 1.0), (0.0, 0.03, 0.33))
"""Seconds between leans, and that each takes; and by quantile, the radians forwards."""
ON_THIGH = 0.58, 0.85
"""The shares of the thigh between which a hand rests, by the lean."""
HAND_GAP, HAND_TURN, HAND_GRIP = 0.012, -0.3, -0.45
"""In legs, between a palm and what it lies on; radians that the fingers point outwards; and their grip."""
RECORDED_FADE = 0.25
"""The share of its time in which a recorded upper body comes, and in which it goes."""


@dataclass(frozen=True, eq=False)
class Sitting:
    """From frame `first` it goes `down`. From frame `rises` it comes `up`, unless it never does."""

    perch: Perch
    first: int
    down: Lowering
    rises: int | None = None
    up: Lowering | None = None


def sitting_layer(sitting: Sitting, context: AnimationContext) -> Layer:
    """The whole body, over one that stands before the seat throughout."""
    assert context.below.legs is not None
    perch, body, fps = sitting.perch, context.character.body, context.fps
    end = sitting.rises + len(sitting.up) if sitting.up and sitting.rises is not None else len(context.track)
    frames = slice(sitting.first, max(min(end, len(context.track)), sitting.first + 1))
    count, sitter = frames.stop - frames.start, Sitter(body)
    rows = np.minimum(np.arange(frames.start, frames.stop), len(context.track) - 1)
    pose, feet = context.below.pose.part(rows), context.below.legs.feet[rows]

    def over_time(down: Floats, up: Floats | None) -> Floats:
        """Values on each frame of both lowerings, as one course through the layer."""
        values = curves.on_every_frame(down, count).copy()
        if up is not None and sitting.rises is not None:
            values[sitting.rises - frames.start :] = up[::-1][: max(frames.stop - sitting.rises, 0)]
        return values

    rising = _course(sitting.up, perch, sitter, fps) if sitting.up else None
    share, sunk, hip_x, hip_z, lifted, bow = over_time(_course(sitting.down, perch, sitter, fps), rising).T
    hip, seated = np.column_stack([hip_x, hip_z]), curves.ramp(share, 0.7, 1.0)
    standing = perch.world(np.array([0, body.hip_height]))
    pose.root = perch.world(hip) + (pose.root - standing) * (1 - sunk)[:, None]
    times = rows / fps
    starts, draws = moments(context.character.random(context.seed, "leans"), times[-1], LEAN_GAPS, 1)
    lean = held(times, starts, np.interp(draws[:, 0], *LEANS), LEAN_CHANGE) * _at_ease(share, fps)
    _trunk(pose, perch, bow + lean - perch.recline * seated, seated, _at_ease(share, fps), times, context)
    _feet(
        feet, perch, sitter, hip, lifted, _at_ease(share, fps) * np.sin(2 * np.pi * SWINGS_A_SECOND * times)
    )
    for side in (0, 1):
        pose_arm(_resting_hand(pose, feet, side, perch, sitter, hip, share, bow + lean, context), pose)
    for lowering, first, order in ((sitting.down, frames.start, 1), (sitting.up, sitting.rises, -1)):
        if lowering and lowering.upper is not None and first is not None:
            lay_recorded(pose, lowering.upper[::order], first - frames.start, perch.facing)
    return Layer(frames.start, pose, np.ones(count), legs=LowerBody(feet))


def lay_recorded(pose: Pose, upper: Floats, first: int, facing: float) -> None:
    """Fade a recorded upper body in and out again, from a frame of a pose on."""
    weight = curves.fades(len(upper), *[RECORDED_FADE * len(upper)] * 2)[: max(len(pose.root) - first, 0)]
    frames = slice(first, first + len(weight))
    turned = rot.multiply(rot.about(rot.Z, facing), upper[: len(weight)])
    pose.upper[frames] = blended(pose.upper[frames], turned, weight[:, None])


def _course(lowering: Lowering, perch: Perch, sitter: Sitter, fps: float) -> Floats:
    """(frames, 6): the share of the time; and of the drop; the hips' x and z; the feet's lift; the bow."""
    body, share = sitter.body, lowering.share
    standing = np.array([0.0, body.hip_height])
    bow = curves.ramp(share, *BOW_TIMES[:2]) * curves.ramp(share, *BOW_TIMES[:1:-1])
    bow *= np.interp((standing - perch.hip)[1] / body.leg_length, (0, FULL_DROP), (LEAST_BOW, BOW))
    if perch.hangs:
        hip, lifted = _climbing(share, standing, perch, sitter)
        return np.column_stack(
            [
                share,
                curves.ramp(share, 0, PERCHED_BY),
                hip,
                curves.envelope(lifted, 0.07 * fps) * curves.ramp(share, 0, 0.1),
                bow,
            ]
        )
    z, lifted = curves.mix(standing[1], perch.hip[1], lowering.down), curves.ramp(lowering.down, 0.05, 0.7)
    # The hips go back no sooner than the thighs clear the edge.
    tried = np.outer(lowering.back * perch.hip[0], np.linspace(1, 0, 21))
    ankles = sitter.ankle + np.outer(lifted * perch.heel_lift, (0.5, 1))
    room = sitter.room(
        np.dstack([tried, np.broadcast_to(z[:, None], tried.shape)]), ankles[:, None], perch.edge
    )
    fits = room >= np.minimum(room.max(1, keepdims=True), 0) - 1e-6
    x = np.maximum.accumulate(tried[np.arange(len(z)), fits.argmax(1)][::-1])[::-1]
    x = curves.smooth(x, 0.12 * fps)
    x = (x - x[0]) * perch.hip[0] / (x[-1] - x[0])
    return np.column_stack([share, lowering.down, x, z, lifted, bow])


def _climbing(share: Floats, standing: Floats, perch: Perch, sitter: Sitter) -> tuple[Floats, Floats]:
    """The hips (frames, 2) of one who gets onto the edge and slides back, and how far its feet hang."""
    hop = perch.hip[1] > standing[1] - 0.1 * sitter.body.leg_length
    rise = curves.ramp(share, 0.1, PERCHED_BY - 0.05 * hop)
    onto = curves.ramp(share, 0.3 if hop else 0.05, PERCHED_BY + 0.15 * hop)
    x = perch.edge[0] * onto + (perch.hip[0] - perch.edge[0]) * curves.ramp(share, PERCHED_BY - 0.05, 0.92)
    hip = np.column_stack([x, curves.mix(standing[1], perch.hip[1], rise)])
    tried = np.linspace(0, 1, 21)
    room = sitter.room(hip[:, None], _ankles(hip[:, None], tried[:, None], sitter), perch.edge)
    lifted = tried[(room >= np.minimum(room.max(1, keepdims=True), 0) - 1e-6).argmax(1)]
    return hip, np.maximum(np.maximum.accumulate(lifted), curves.ramp(share, PERCHED_BY, 0.85))


def _ankles(hip: Floats, lifted: Floats, sitter: Sitter) -> Floats:
    """(..., 2), from those of a stand to those that hang from level thighs."""
    thigh, shin = sitter.body.leg_bones.mean(1)
    hanging = hip + np.array([thigh, -shin - 0.04 * thigh])
    hanging[..., 1] = np.maximum(hanging[..., 1], sitter.ankle[1] + OFF_THE_FLOOR * sitter.body.leg_length)
    moved = (hanging - sitter.ankle) * lifted
    moved[..., 0] *= curves.ramp(moved[..., 1] / sitter.body.leg_length, 0.4 * OFF_THE_FLOOR, OFF_THE_FLOOR)
    return sitter.ankle + moved


def _at_ease(share: Floats, fps: float) -> Floats:
    """(frames,), from 0 to 1: how far it has settled in its seat, and is not yet about to rise."""
    return eased_in(share == 1, 1.2 * fps, 1.0 * fps)


def _trunk(
    pose: Pose,
    perch: Perch,
    bend: Floats,
    seated: Floats,
    ease: Floats,
    times: Floats,
    context: AnimationContext,
) -> None:
    traits = np.zeros((len(bend), len(Trait)))
    traits[:, Trait.SLUMP] = SEATED_SLUMP * seated
    looks = glances(context.character.random(context.seed, "glances"), times)
    traits[:, [Trait.HEAD_TURN, Trait.HEAD_PITCH]] = looks * ease[:, None]
    turns = carriage_of(traits) + np.outer(bend, BEND_SHARES)[..., None] * rot.Y
    pose.upper = rot.multiply(rot.from_rotvec(rot.rotate(rot.about(rot.Z, perch.facing), turns)), pose.upper)


def _feet(feet: FootPaths, perch: Perch, sitter: Sitter, hip: Floats, lifted: Floats, swing: Floats) -> None:
    body = sitter.body
    feet.pinned[:] = np.minimum(2 * lifted, 1)[:, None] * (perch.hangs or perch.heel_lift > 0)
    if perch.hangs:
        moved = _ankles(hip, lifted[:, None], sitter) - sitter.ankle
        clear = curves.ramp(moved[:, 1], 0.03 * body.leg_length, 0.16 * body.leg_length)[:, None]
        feet.place[:] += (perch.world(moved) - perch.stand)[:, None]
        swung = SWINGING * body.leg_length * clear * np.outer(swing, SIDES)
        feet.place[:] += np.maximum(swung, -0.3 * np.abs(swung))[..., None] * rot.ahead(perch.facing)
        feet.base[:] = rot.multiply(feet.base, rot.about(rot.Y, HANGING_PITCH * clear))
        feet.swing_weight[:] = curves.ramp(lifted, 0, 0.1)[:, None]
    elif perch.heel_lift:
        pitches = np.repeat(np.linspace(0, 1.2, 25)[:, None], 2, 1)
        rises = rolled_ankle(body, pitches, toe_pitch(body, pitches, np.ones(pitches.shape)))[:, 0, 2]
        feet.pitch[:] = np.interp(
            lifted * perch.heel_lift, np.maximum.accumulate(rises - rises[0]), pitches[:, 0]
        )[:, None]
        feet.flex[:] = 1


def _resting_hand(
    pose: Pose,
    feet: FootPaths,
    side: int,
    perch: Perch,
    sitter: Sitter,
    hip: Floats,
    share: Floats,
    lean: Floats,
    context: AnimationContext,
) -> Grasp:
    """On the thigh. One who climbs on has it on the seat first, if there is room beside the hips."""
    body, leg = pose.body, pose.body.leg_length
    ahead, left = rot.ahead(perch.facing), rot.ahead(perch.facing + np.pi / 2)
    ankle = feet.ankles(body)[:, side] - perch.stand
    knee = sitter.knee(hip, np.column_stack([ankle @ ahead, ankle[:, 2]]))
    way, along = rot.unit(knee - hip), curves.mix(*ON_THIGH, np.minimum(lean / LEANS[1][-1] / 1.5, 1))
    top = np.interp(along, (0, 1), body.radii[[HIPS[side], HIPS[side] + 1]]) + HAND_GAP * leg
    palm = perch.world(curves.mix(hip, knee, along) + way[:, ::-1] * (-1, 1) * top[:, None])
    palm += (
        left * curves.mix(body.offsets[HIPS[side], 1], ankle @ left, along)[:, None]
        + left * SIDES[side] * 0.025 * leg
    )
    slope, weight = np.arctan2(way[:, 1], way[:, 0]), curves.ramp(share, 0.05, 0.5)
    beside = perch.world(perch.edge - (0.07 * leg, 0)) + left * SIDES[side] * (sitter.half_width + 0.07 * leg)
    if perch.hangs and abs(context.surface.floor_under(beside + leg * rot.Z) - beside[2]) < 0.04 * leg:
        onto_thigh, weight = curves.ramp(share, 0.7, 1.0), curves.ramp(share, 0.0, 0.25)
        hover = HAND_GAP + 0.12 * (np.sin(np.pi * onto_thigh) + 1 - weight)
        palm, slope = (
            curves.mix(beside, palm, onto_thigh) + np.outer(hover - HAND_GAP * onto_thigh, leg * rot.Z),
            slope * onto_thigh,
        )
    rotation = palm_down(np.full(len(share), perch.facing), slope, HAND_TURN, side)
    return Grasp(side, slice(0, len(share)), palm, weight, rotation, HAND_GRIP, elbows_out=0.25)
