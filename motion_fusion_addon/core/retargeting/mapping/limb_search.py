"""Find the legs and arms in a tree of bones: two pairs of matching chains with a trunk between.

Every choice has a cost, near 0 for an ordinary human and a few units for something odd. The costs
use lengths and branching, which no rest pose changes, and a little of the names.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations, product

import numpy as np

from ...math import rotations as rot
from ...math.arrays import Floats, Ints
from ..armature import Armature
from .name_hints import role_of

LEG = ("hip", "knee", "ankle")
ARM = ("shoulder", "elbow", "wrist")

NAME_BONUS = 0.5  # for a bone that is named as its joint
CORRECTION_BONUS = 20.0  # for a bone that the user chose
SKIP_COST = 0.5  # for each bone inside a thigh, shin or arm segment that is not named as a twist
WRONG_PLACE_COST = 2.0  # for a missing head, or for legs that hang from the chest's bone
MAX_MISMATCH = 0.4  # log ratios of the left segments to the right ones, summed
SHORTEST_LIMB = 0.15  # of the longest
LONGEST_CHAIN = 16  # bones looked at in one limb
SHORTLIST = 12  # chains kept at a fork, and pairs kept as legs and as arms
LIMB_CHOICES = 40  # for each side, of which the best match is taken
SHORTEST_SEGMENT = 0.02  # of the longest limb
HAND_BRANCHES = 3  # a bone with this many children looks like a hand

# A limb's ordinary shape. Lengths are shares of its two segments together.
SEGMENT_RATIO = 1.05  # the upper segment to the lower
LEG_LEAD_IN, ARM_LEAD_IN = 0.25, 0.5  # the chain before the hip or the shoulder
END_LENGTH, MOST_END_EXCESS = 0.5, 0.7  # a hand or a foot; and the most that counts beyond that
HALF_SHOULDERS = 0.15  # from the midline to a shoulder, at least
# The cost for each unit by which a limb departs from that shape, or from its twin.
UNEVEN_COST, KINK_COST, MISMATCH_COST = 4, 30, 8
LEAD_IN_COST, LONG_END_COST, NARROW_COST = 4, 5, 15
LENGTH_BONUS = 1.5  # for each unit of the log of its length
LATER_BONUS = 1e-3  # for each bone before the middle joint: of two at one joint, the second has both turns

# What legs and arms must be like to make a figure.
SQUARE_COSINE = 0.5  # the lines of hips and shoulders: below this to the trunk, and above it to each other
TRUNK_RANGE, ARM_RANGE = (0.2, 4), (0.25, 4)  # in legs
RAISED_LEG_COSINE = -0.3  # from straight down
LEVEL_SINE = 0.15  # the tilt of those lines, where the legs hang from the chest's bone
NECK_OFF_CENTRE = 0.05  # of the shoulders' width, in such a figure with stand-ins

LOWEST_HEAD = -0.1  # of the trunk's length above the shoulders
WIDEST_NECK = 0.5  # of the way from the midline to a shoulder
ASIDE_PENALTY = 0.5  # height that a branch loses for each unit of its distance from the trunk's line


@dataclass(frozen=True, eq=False)
class Pair:
    """Two limbs that part at `fork`. `bones` is (2, 3): upper, middle and end, in no order of side."""

    fork: int
    bones: Ints
    cost: float


@dataclass(frozen=True, eq=False)
class LimbCandidate:
    """A choice of legs and arms."""

    legs: Pair
    arms: Pair
    cost: float


def find_figures(armature: Armature, given: dict[int, str]) -> list[LimbCandidate]:
    """All plausible figures, the best first. `given` holds the role of each bone that the user chose."""
    chains = list(_chain_pairs(armature))
    size = max((min(armature.reach[a[0]], armature.reach[b[0]]) for _, a, b in chains), default=0.0)
    chains = [
        (fork, a, b) for fork, a, b in chains if armature.reach[[a[0], b[0]]].min() > SHORTEST_LIMB * size
    ]
    shortlists = []
    for roles in (LEG, ARM):
        bonus = _bonuses(armature, roles, given)
        pairs = (_pair(armature, fork, a, b, roles, bonus, size) for fork, a, b in chains)
        shortlists.append(sorted(filter(None, pairs), key=lambda pair: pair.cost)[:SHORTLIST])
    figures = (_figure(armature, legs, arms) for legs, arms in product(*shortlists))
    return sorted(filter(None, figures), key=lambda figure: figure.cost)


def neck_branch(armature: Armature, hips: Ints, shoulders: Ints) -> int:
    """The first bone of the branch that goes on up from the chest; -1 if there is none."""
    heads = armature.heads
    top = heads[shoulders].mean(0)
    up = rot.unit(top - heads[hips].mean(0))
    half_width = heads[shoulders[0]] - top
    best, highest = -1, LOWEST_HEAD * rot.norm(top - heads[hips].mean(0))
    for child in armature.children(armature.common_ancestor(*shoulders)):
        to_the_side = abs((heads[child] - top) @ half_width) > WIDEST_NECK * half_width @ half_width
        if to_the_side or armature.below[child, [*hips, *shoulders]].any():
            continue
        points = heads[armature.below[child]] - top
        heights = points @ up
        height = (heights - ASIDE_PENALTY * rot.norm(points - heights[:, None] * up)).max()
        if height > highest:
            best, highest = child, height
    return best


def _chain_pairs(armature: Armature) -> Iterator[tuple[int, list[int], list[int]]]:
    """Each two chains of three bones or more that start at one fork; -1 is the fork of the roots."""
    for fork in np.flatnonzero(np.bincount(armature.parents + 1) > 1) - 1:
        chains = [armature.main_chain(child)[:LONGEST_CHAIN] for child in armature.children(fork)]
        chains = sorted((c for c in chains if len(c) >= 3), key=lambda c: -armature.reach[c[0]])
        for a, b in combinations(chains[:SHORTLIST], 2):
            yield int(fork), a, b


def _bonuses(armature: Armature, roles: tuple[str, ...], given: dict[int, str]) -> Floats:
    """(bones, 3): the cost taken off for each bone as the upper, middle and end joint of a limb."""
    named = np.array([role_of(name) for name in armature.names])[:, None]
    bonus = NAME_BONUS * ((named == np.array(roles)).astype(float) - np.isin(named, ["extra", "twist"]))
    if roles == ARM:
        branches = np.bincount(armature.parents + 1, minlength=len(armature) + 1)[1:]
        bonus[:, 2] += NAME_BONUS * (branches >= HAND_BRANCHES)
    for bone, role in given.items():
        bonus[bone] += CORRECTION_BONUS * (np.array(roles) == role)
    return bonus


def _pair(
    armature: Armature,
    fork: int,
    a: list[int],
    b: list[int],
    roles: tuple[str, ...],
    bonus: Floats,
    size: float,
) -> Pair | None:
    (ours, our_costs), (theirs, their_costs) = (
        _limbs(armature, *two, roles, bonus, size) for two in ((a, b), (b, a))
    )
    first, second = (rot.norm(np.diff(armature.heads[bones], axis=1))[:, None] for bones in (ours, theirs))
    second = second.swapaxes(0, 1)
    mismatch = np.abs(np.log(np.maximum(first, 1e-9) / np.maximum(second, 1e-9))).sum(2)
    possible = (mismatch < MAX_MISMATCH) & (np.minimum(first, second).min(2) >= SHORTEST_SEGMENT * size)
    costs = np.where(possible, (our_costs[:, None] + their_costs) / 2 + MISMATCH_COST * mismatch, np.inf)
    i, j = np.unravel_index(costs.argmin(), costs.shape)
    return Pair(fork, np.array([ours[i], theirs[j]]), float(costs[i, j])) if possible.any() else None


def _limbs(
    armature: Armature, chain: list[int], twin: list[int], roles: tuple[str, ...], bonus: Floats, size: float
) -> tuple[Ints, Floats]:
    """The triples (n, 3) of a chain's bones that best make a limb, and their costs."""
    bones, points = np.array(chain), armature.heads[chain]
    along, twin_along = (
        np.r_[0, rot.norm(np.diff(armature.heads[c], axis=0)).cumsum()] for c in (chain, twin)
    )
    plain = np.cumsum([role_of(armature.names[bone]) != "twist" for bone in chain])
    triples = np.array(list(combinations(range(len(chain)), 3)))
    upper, middle, end = triples.T
    first, second = np.maximum(rot.norm(np.diff(points[triples], axis=1)), 1e-6 * size).T
    length = first + second

    uneven = np.log(first / second / SEGMENT_RATIO) ** 2
    kinked = (along[end] - along[upper]) / length - 1
    skipped = plain[end - 1] - plain[middle] + plain[middle - 1] - plain[upper]
    long_before = np.maximum(along[upper] / length - (LEG_LEAD_IN if roles == LEG else ARM_LEAD_IN), 0)
    twin_reach = armature.reach[twin[0]] - along[end]  # one hand may hold a sword
    after = np.minimum(armature.reach[bones[end]], twin_reach) / length
    long_after = np.clip(after - END_LENGTH, 0, MOST_END_EXCESS)
    cost = UNEVEN_COST * uneven + KINK_COST * kinked + SKIP_COST * skipped + LEAD_IN_COST * long_before
    cost += LONG_END_COST * long_after**2
    cost -= LENGTH_BONUS * np.log(length / size) + bonus[bones[triples], np.arange(3)].sum(1)
    cost -= LATER_BONUS * middle
    if roles == ARM:
        opposite = armature.heads[twin][np.abs(along[:, None] - twin_along).argmin(1)]
        cost += NARROW_COST * np.maximum(HALF_SHOULDERS - rot.norm(points - opposite)[upper] / 2 / length, 0)
    best = np.argsort(cost)[:LIMB_CHOICES]
    return bones[triples[best]], cost[best]


def _figure(armature: Armature, legs: Pair, arms: Pair) -> LimbCandidate | None:
    """Legs and arms together, if they lie at the two ends of a trunk."""
    hips, shoulders = legs.bones[:, 0], arms.bones[:, 0]
    if armature.below[np.ix_(hips, shoulders)].any() or armature.below[np.ix_(shoulders, hips)].any():
        return None
    leg, arm = armature.heads[legs.bones], armature.heads[arms.bones]
    trunk = arm[:, 0].mean(0) - leg[:, 0].mean(0)
    up, across = rot.unit(trunk), rot.unit(np.array([leg[0, 0] - leg[1, 0], arm[0, 0] - arm[1, 0]]))
    leg_length, arm_length = (rot.norm(np.diff(limb, axis=1)).sum() / 2 for limb in (leg, arm))
    hanging = -(rot.unit(leg[:, 2] - leg[:, 0]) @ up).mean()
    square = np.abs(across @ up).max() < SQUARE_COSINE and abs(across[0] @ across[1]) > SQUARE_COSINE
    in_proportion = TRUNK_RANGE[0] < rot.norm(trunk) / leg_length < TRUNK_RANGE[1]
    in_proportion &= ARM_RANGE[0] < arm_length / leg_length < ARM_RANGE[1]
    if not (square and in_proportion and hanging > RAISED_LEG_COSINE):
        return None
    headless = neck_branch(armature, hips, shoulders) < 0
    inverted = arms.fork < 0 or bool(armature.below[arms.fork, hips].all())
    if inverted and (headless or np.abs(across @ up).max() > LEVEL_SINE):
        return None  # chains on one bone, as of a spider
    if inverted and armature.is_stand_in[[legs.bones, arms.bones]].any():  # then the head must be no leg
        aside = (armature.heads[neck_branch(armature, hips, shoulders)] - arm[:, 0].mean(0)) @ across[1]
        if abs(aside) > NECK_OFF_CENTRE * rot.norm(arm[0, 0] - arm[1, 0]):
            return None
    return LimbCandidate(
        legs, arms, legs.cost + arms.cost + WRONG_PLACE_COST * (headless + inverted) + 1 - hanging
    )
