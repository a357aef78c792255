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

NAME_BONUS = 0.5
CORRECTION_BONUS = 20.0
SKIP_COST = 0.5  # for each bone inside a thigh, shin or arm segment that is not named as a twist
WRONG_PLACE_COST = 2.0  # for a missing head, or for legs that hang from the chest's bone
MAX_MISMATCH = 0.4  # log ratios of the left segments to the right ones, summed
SHORTEST_LIMB = 0.15  # of the longest
LONGEST_CHAIN = 16  # bones looked at in one limb
SHORTLIST = 12
LIMB_CHOICES = 40  # for each side, of which the best match is taken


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
    best, highest = -1, -0.1 * rot.norm(top - heads[hips].mean(0))
    for child in armature.children(armature.common_ancestor(*shoulders)):
        to_the_side = abs((heads[child] - top) @ half_width) > 0.5 * half_width @ half_width
        if to_the_side or armature.below[child, [*hips, *shoulders]].any():
            continue
        points = heads[armature.below[child]] - top
        heights = points @ up
        height = (heights - 0.5 * rot.norm(points - heights[:, None] * up)).max()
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
    """(bones, 3): what speaks for each bone as the upper, middle and end joint of a limb."""
    named = np.array([role_of(name) for name in armature.names])[:, None]
    bonus = NAME_BONUS * ((named == np.array(roles)).astype(float) - np.isin(named, ["extra", "twist"]))
    if roles == ARM:
        branches = np.bincount(armature.parents + 1, minlength=len(armature) + 1)[1:]
        bonus[:, 2] += NAME_BONUS * (branches >= 3)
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
    possible = (mismatch < MAX_MISMATCH) & (np.minimum(first, second).min(2) >= 0.02 * size)
    costs = np.where(possible, (our_costs[:, None] + their_costs) / 2 + 8 * mismatch, np.inf)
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

    uneven = np.log(first / second / 1.05) ** 2
    kinked = (along[end] - along[upper]) / length - 1
    skipped = plain[end - 1] - plain[middle] + plain[middle - 1] - plain[upper]
    long_before = np.maximum(along[upper] / length - (0.25 if roles == LEG else 0.5), 0)
    twin_reach = armature.reach[twin[0]] - along[end]  # one hand may hold a sword
    long_after = np.clip(np.minimum(armature.reach[bones[end]], twin_reach) / length - 0.5, 0, 0.7)
    cost = 4 * uneven + 30 * kinked + SKIP_COST * skipped + 4 * long_before + 5 * long_after**2
    cost -= 1.5 * np.log(length / size) + bonus[bones[triples], np.arange(3)].sum(1)
    cost -= 1e-3 * middle  # of two bones at one joint, the second carries both turns
    if roles == ARM:
        opposite = armature.heads[twin][np.abs(along[:, None] - twin_along).argmin(1)]
        cost += 15 * np.maximum(0.15 - rot.norm(points - opposite)[upper] / 2 / length, 0)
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
    square = np.abs(across @ up).max() < 0.5 and abs(across[0] @ across[1]) > 0.5
    in_proportion = 0.2 < rot.norm(trunk) / leg_length < 4 and 0.25 < arm_length / leg_length < 4
    if not (square and in_proportion and hanging > -0.3):
        return None
    headless = neck_branch(armature, hips, shoulders) < 0
    inverted = arms.fork < 0 or bool(armature.below[arms.fork, hips].all())
    if inverted and (headless or np.abs(across @ up).max() > 0.15):  # chains on one bone, as of a spider
        return None
    if inverted and armature.is_stand_in[[legs.bones, arms.bones]].any():  # then the head must be no leg
        aside = (armature.heads[neck_branch(armature, hips, shoulders)] - arm[:, 0].mean(0)) @ across[1]
        if abs(aside) > 0.05 * rot.norm(arm[0, 0] - arm[1, 0]):
            return None
    return LimbCandidate(
        legs, arms, legs.cost + arms.cost + WRONG_PLACE_COST * (headless + inverted) + 1 - hanging
    )
