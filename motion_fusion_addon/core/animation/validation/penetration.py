"""How deep each part of a body is in the set. A part is the skin that one joint moves.

Three sieves, each finer than the last: a box round the whole body over a few frames, separating axes between
each part's own box and the triangles near it, and rays from its bone to all over its skin.
"""

import numpy as np

from ...caches import memoised
from ...geometry.grid_arrays import spread
from ...geometry.intersection import segment_hits
from ...geometry.solids import depths_inside
from ...geometry.surface import Surface
from ...math import rotations as rot
from ...math.arrays import Bools, Floats, Ints
from ...skeleton.body import Body
from ...skeleton.hand_skin import hand_links, hand_skin
from ...skeleton.joints import ANKLES, BALLS, CLAVICLES, PARENTS, WRISTS, Joint
from ...skeleton.motion import Motion

PARTS = np.setdiff1d(np.arange(len(Joint)), CLAVICLES)
"""The joints whose skin is tested. A collar's lies between the chest's and the arm's."""
FEET = np.array([*ANKLES, *BALLS])
NEXT = np.array([next(iter(np.flatnonzero(joint == PARENTS)), joint) for joint in Joint])
"""The joint at the far end of each one's bone, or itself at the end of a chain."""
BLOCK = 4
"""Frames that share a box round the body."""
TOUCH = 0.004
"""Metres through a triangle's plane within which a part only touches it."""
EDGE_CUT = 0.007
"""Metres from which a cut is looked at for an edge. The least nudge frees less, at any slant."""
SPACING = 0.016
"""In heights, between the ends of a part's rays."""
FAN = 0.8
"""The share of a bone from which its rays start. So they slant, and meet a sheet that is square to it."""
NUDGES = (
    0.01 * rot.AXES,
    0.02 * rot.Z[None],
    0.03 * rot.AXES,
    0.05 * rot.AXES,
)
"""Metres: the moves by which a part tries to get free, from the least to the greatest."""
BULGE = 0.003
"""Metres by which each of those falls short, for the skin that stands out between the samples."""
FURTHEST = 0.15
"""Metres over and under a triangle within which the skin is taken to belong to its cut."""
AT_REST, LONGEST_PART = 0.0005, 0.25
"""Metres within which a part that long, in heights, has not moved, and so is not measured again."""
PARTS_AT_ONCE, PAIRS_AT_ONCE = 2560, 48
"""Batches whose arrays stay in the processor's cache."""


def frames_near(motion: Motion, joints: Floats, lowest: Floats, surface: Surface) -> Bools:
    """(frames,), whether any of the set is round the body, above the `lowest` (frames,) of its soles."""
    firsts, pads = np.arange(0, len(motion), BLOCK), _pads(motion.body)[:, None]
    low = np.minimum.reduceat((joints - pads).min(1), firsts)
    low[:, 2] = np.minimum.reduceat(lowest, firsts) + TOUCH
    boxes, _ = surface.meeting(low, np.maximum.reduceat((joints + pads).max(1), firsts))
    return np.bincount(boxes, minlength=len(firsts)).astype(bool).repeat(BLOCK)[: len(motion)]


def penetration_depths(
    motion: Motion,
    joints: Floats,
    surface: Surface,
    frames: Bools,
    parts: Ints = PARTS,
    *,
    edges: bool = True,
    gripped: bool = False,
) -> Floats:
    """(frames, 22), metres that the skin of some parts reaches through the set on some frames; else 0.

    With `edges`, a limb that an edge cuts counts by how far it runs on behind either face, as that is what
    shows; but by no more than the small move that would free it. What is `gripped` may lie in the hollow of a
    hand, so there only the hand's skin counts, and not the rays to it.
    """
    depths = np.zeros((len(motion), len(Joint)))
    chosen = np.flatnonzero(frames)
    moved = _moved(motion, joints, chosen, parts)
    at, owners, triangles = _pairs(motion, joints, surface, chosen, parts, moved)
    for joint in np.unique(owners):
        own = np.flatnonzero(owners == joint)
        for some in np.array_split(own, -(-len(own) // PAIRS_AT_ONCE)):
            rays = _posed_rays(motion, joints, at[some], joint)
            np.maximum.at(depths[:, joint], at[some], _through(*rays, surface, triangles[some]))
        deep = np.flatnonzero(edges & (depths[:, joint] > EDGE_CUT))
        for rows in np.array_split(deep, -(-len(deep) // PAIRS_AT_ONCE)) if len(deep) else ():
            depths[rows, joint] = _along_edges(
                motion, joints, rows, joint, surface, gripped and joint in WRISTS
            )
    since = np.maximum.accumulate(moved * np.arange(len(chosen))[:, None])
    depths[chosen[:, None], parts] = depths[chosen[since], parts]
    return depths


def _moved(motion: Motion, joints: Floats, at: Ints, parts: Ints) -> Bools:
    """(at, parts), whether a part's pose rounds to another than on the frame before, among those."""
    turns = motion.rotations[at][:, parts] * (2 * LONGEST_PART * motion.body.height)
    cells = np.floor(np.concatenate([joints[at][:, parts], turns], 2) / AT_REST + 0.5)
    moved = np.ones((len(at), len(parts)), bool)
    moved[1:] = (cells[1:] != cells[:-1]).any(2)
    if motion.grip is not None:
        moved[1:, np.isin(parts, WRISTS)] |= np.diff(motion.grip[at], axis=0).any(1)[:, None]
    return moved


def _through(starts: Floats, ends: Floats, surface: Surface, triangles: Ints) -> Floats:
    """(n,), the furthest that any of each row's rays (n, rays, 3) ends behind that row's triangle."""
    normals, corners = _normals(surface, triangles), surface.triangles[triangles]
    level = rot.dot(corners[:, 0], normals)[:, None]
    before, behind = ((points @ normals[..., None])[..., 0] - level for points in (starts, ends))
    row, _ = ray = np.nonzero((before * behind < 0) & (np.abs(behind) > TOUCH))
    hit = np.isfinite(segment_hits(starts[ray].T, (ends[ray] - starts[ray]).T, corners[row].T))
    depths = np.zeros(len(triangles))
    np.maximum.at(depths, row[hit], np.abs(behind[ray][hit]))
    return depths


def _along_edges(
    motion: Motion, joints: Floats, at: Ints, joint: int, surface: Surface, hollow: bool
) -> Floats:
    """(at,), a part's depth by its rays, unless it is `hollow`, and by its chords; or by a nudge.

    A limb runs on behind a face across its joints, so all the skin round it counts there.
    """
    (starts, ends), chords = _posed_rays(motion, joints, at, joint), _chords(motion, joints, at, joint)
    skin = _skin_round(motion, joints, at, joint, ends) if chords.size else ends
    chords = np.concatenate([chords, chords[::-1]], 2)

    def measured(rows: Bools, moves: Floats) -> Floats:
        moves = moves[:, None, None]
        along = _either_side(chords[:, rows][:, None] + moves, skin[rows] + moves, surface)
        if hollow:
            return np.maximum(along, depths_inside(ends[rows] + moves, surface).max(-1)).min(0)
        through = _deepest(starts[rows] + moves, ends[rows] + moves, surface)
        return np.maximum(through, along * (through > 0)).min(0)

    depths = measured(np.ones(len(at), bool), np.zeros((1, 3)))
    for nudges in NUDGES:
        if (deep := depths > (size := nudges.max()) + TOUCH).any():
            depths[deep] = np.minimum(depths[deep], size + measured(deep, nudges * (1 - BULGE / size)))
    return depths


def _skin_round(motion: Motion, joints: Floats, at: Ints, joint: int, own: Floats) -> Floats:
    """(at, n, 3), a limb's `own` skin, with the rest of the body's that comes within `FURTHEST` of it."""
    owners, beside = motion.body.skin_joints, sorted({int(PARENTS[joint]), int(NEXT[joint])} - {joint})
    samples = joints[at][:, owners] + rot.rotate(motion.rotations[at][:, owners], motion.body.skin)
    others = np.concatenate([samples, *(_posed_rays(motion, joints, at, each)[1] for each in beside)], 1)
    near = ((others > own.min(1)[:, None] - FURTHEST) & (others < own.max(1)[:, None] + FURTHEST)).all(2)
    return np.concatenate([own, np.where(near[..., None], others, own[:, :1])[:, near.any(0)]], 1)


def _pairs(
    motion: Motion, joints: Floats, surface: Surface, at: Ints, parts: Ints, chosen: Bools
) -> tuple[Ints, Ints, Ints]:
    """Each (frame, part, triangle) that no simple plane separates, of those `chosen` (at, parts)."""
    found, every = [np.empty((3, 0), np.intp)], np.nonzero(chosen)
    for first in range(0, len(every[0]), PARTS_AT_ONCE):
        some = slice(first, first + PARTS_AT_ONCE)
        rows, owners = at[every[0][some]], parts[every[1][some]]
        axes = rot.to_matrix(motion.rotations[rows, owners])
        boxes, triangles = _overlapping(motion.body, owners, joints[rows, owners], axes, surface)
        found.append(np.array([rows[boxes], owners[boxes], triangles]))
    frames, owners, triangles = np.concatenate(found, 1)
    return frames, owners, triangles


def _overlapping(
    body: Body, owners: Ints, origins: Floats, axes: Floats, surface: Surface
) -> tuple[Ints, Ints]:
    """Each (row, triangle) that overlaps along the world's axes, the part's, its normal and across its edges.

    A row is a part (n,), posed at an origin (n, 3) with axes (n, 3, 3).
    """
    samples, low, high = _shapes(body)
    centres, sizes = ((low + high) / 2)[owners], ((high - low) / 2)[owners] - TOUCH / 2
    middles = origins + np.einsum("nij,nj->ni", axes, centres)
    halves = np.einsum("nij,nj->ni", np.abs(axes), sizes)
    rows, triangles = surface.meeting(middles - halves, middles + halves)
    first, second, third = seen = (
        (surface.triangles[triangles] - middles[rows, None]) @ axes[rows]
    ).swapaxes(0, 1)
    least, most = np.minimum(np.minimum(first, second), third), np.maximum(np.maximum(first, second), third)
    kept = np.flatnonzero((np.maximum(least, -most) < sizes[rows]).all(1))
    rows, triangles, seen = rows[kept], triangles[kept], seen[:, kept]

    sides = np.roll(seen, -1, 0) - seen
    normals = rot.unit(rot.cross(sides[0], sides[1]))
    outward = rot.cross(sides, normals)
    kept = np.flatnonzero((rot.dot(outward, seen) + rot.dot(np.abs(outward), sizes[rows]) > 0).all(0))
    rows, triangles, normals = rows[kept], triangles[kept], normals[kept]
    level = rot.dot(seen[0, kept] + centres[rows], normals)
    heights = (samples[owners[rows]] @ normals[..., None])[..., 0]
    cut = np.minimum(heights.max(1) - level, level - heights.min(1)) > TOUCH
    return rows[cut], triangles[cut]


def _posed_rays(motion: Motion, joints: Floats, rows: Ints, joint: int) -> tuple[Floats, Floats]:
    """The starts and ends (rows, rays, 3) of a part's rays in the world, a hand's as its grip has them."""
    if joint in WRISTS:
        outer = _hand(motion, rows, joint)
        first, last = _long_links(motion.body, int(joint == WRISTS[1]))
        outer = np.concatenate([outer, (outer[:, first] + outer[:, last]) / 2], 1)
        inner = np.zeros(outer.shape[1:])
    else:
        inner, outer = _rays(motion.body, joint)
    axes, origins = rot.to_matrix(motion.rotations[rows, joint]).swapaxes(1, 2), joints[rows, joint, None]
    starts = origins + inner @ axes
    if joint in BALLS:  # Toes are so low that a rug may hold them whole: they are seen from the ankle.
        starts = np.broadcast_to(joints[rows, PARENTS[joint], None], starts.shape)
    return starts, origins + outer @ axes


def _chords(motion: Motion, joints: Floats, rows: Ints, joint: int) -> Floats:
    """(2, rows, chords, 3) in the world: a limb's hull's edges, or a hand's links. The trunk has none."""
    if joint in WRISTS:
        local = _hand(motion, rows, joint)[:, hand_links(motion.body, int(joint == WRISTS[1]))].swapaxes(0, 1)
    else:
        local = _hull(motion.body, joint)[:, None, : None if joint > Joint.HEAD else 0]
    return joints[rows, joint, None] + local @ rot.to_matrix(motion.rotations[rows, joint]).swapaxes(1, 2)


def _hand(motion: Motion, rows: Ints, wrist: int) -> Floats:
    """(rows, n, 3), its samples in its own axes."""
    side = int(wrist == WRISTS[1])
    return hand_skin(
        motion.body, side, np.zeros(len(rows)) if motion.grip is None else motion.grip[rows, side]
    )


@memoised(128)
def _long_links(body: Body, side: int) -> Ints:
    """Those of a hand's links that need a ray to their middle."""
    links = hand_links(body, side)
    return links[:, rot.norm(np.subtract(*hand_skin(body, side, 0.0)[links])) > SPACING * body.height]


def _deepest(starts: Floats, ends: Floats, surface: Surface) -> Floats:
    """(...), the furthest that any of the rays (..., rays, 3) ends behind the first triangle it meets."""
    shares, struck = surface.first_hits(starts, ends)
    depths, hit = np.zeros(shares.shape), struck >= 0
    depths[hit] = (1 - shares[hit]) * np.abs(rot.dot(ends[hit] - starts[hit], _normals(surface, struck[hit])))
    return depths.max(-1, initial=0.0)


def _either_side(chords: Floats, skin: Floats, surface: Surface) -> Floats:
    """(...), the most that a part's `skin` (..., points, 3) reaches both over and under any one triangle that
    its `chords` (2, ..., chords, 3) cross.
    """
    depths, points = np.zeros(skin.shape[:-2]), skin.reshape(-1, *skin.shape[-2:])
    struck = surface.first_hits(*chords)[1].reshape(len(points), -1)
    rows, triangles = np.unique([np.nonzero(struck >= 0)[0], struck[struck >= 0]], axis=1)
    reach: Floats = _normals(surface, triangles).T[:, None] * FURTHEST
    shares = segment_hits(points[rows].T - reach, 2.0 * reach, surface.triangles[triangles].T[:, :, None])
    sides = FURTHEST * np.where(np.isfinite(shares), 1 - 2 * shares, 0)
    np.maximum.at(depths.reshape(-1), rows, np.minimum(sides.max(0), -sides.min(0)))
    return depths


def _normals(surface: Surface, triangles: Ints) -> Floats:
    first, second, third = surface.triangles[triangles].swapaxes(0, 1)
    return rot.unit(rot.cross(second - first, third - first))


def _bones(body: Body) -> Floats:
    """(22, 3), from each joint to the next, or 0 at the end of a chain."""
    return body.offsets[NEXT] * (np.arange(len(Joint)) != NEXT)[:, None]


def _nearest_on(bones: Floats, points: Floats) -> Floats:
    """(n, 3), the point of its bone that is nearest to each of some."""
    return bones * np.clip(rot.dot(points, bones) / np.maximum(rot.dot(bones, bones), 1e-12), 0, 1)[:, None]


@memoised(64)
def _pads(body: Body) -> Floats:
    """(22,), how far from each joint the skin round its bones may lie."""
    owners, pads = body.skin_joints, np.zeros(len(Joint))
    off_bone = rot.norm(body.skin - _nearest_on(_bones(body)[owners], body.skin))
    np.maximum.at(pads, np.append(owners, NEXT[owners]), np.tile(off_bone, 2))
    return pads


@memoised(64)
def _shapes(body: Body) -> tuple[Floats, Floats, Floats]:
    """Each part in its joint's axes: its samples (22, n, 3) with its bone's ends, and its box's corners."""
    parts = []
    for joint, bone in enumerate(_bones(body)):
        skin = body.skin[body.skin_joints == joint]
        if joint in WRISTS:
            shapes = hand_skin(body, int(joint == WRISTS[1]), np.array([-1.0, 0.0, 1.0]))
            skin = np.vstack([each[np.unique((each @ rot.AROUND.T).argmax(0))] for each in shapes])
        parts.append(np.vstack([0 * bone, bone, skin]))
    rows = np.arange(max(map(len, parts)))
    samples = np.array([part[rows % len(part)] for part in parts])
    return samples, samples.min(1), samples.max(1)


@memoised(256)
def _hull(body: Body, joint: int) -> Floats:
    """(2, edges, 3), the convex hull of a part's samples, in its joint's axes."""
    from scipy.spatial import ConvexHull

    skin = body.skin[body.skin_joints == joint]
    if len(skin) <= 4:
        return np.zeros((2, 0, 3))
    faces = ConvexHull(skin, qhull_options="QJ").simplices
    return skin[np.unique(np.sort(faces[:, [0, 1, 1, 2, 2, 0]].reshape(-1, 2)), axis=0).T]


@memoised(256)
def _rays(body: Body, joint: int) -> tuple[Floats, Floats]:
    """The starts and the ends (n, 3) of a part's rays, in its joint's axes.

    One runs along the bone, and the rest from it to the samples and to points on the edges of their hull.
    """
    bone, spacing = _bones(body)[joint], SPACING * body.height
    first, last = _hull(body, joint)
    counts = np.ceil(rot.norm(last - first) / spacing).astype(int)
    edges, nth = spread(np.zeros_like(counts), counts)
    between = first[edges] + (nth / counts[edges])[:, None] * (last - first)[edges]
    _, apart = np.unique(np.floor(between / (spacing / 2)), axis=0, return_index=True)
    skin = np.vstack([body.skin[body.skin_joints == joint], between[apart]])
    inner = (
        0 * skin
        if joint in FEET
        else FAN * _nearest_on(np.broadcast_to(bone, skin.shape), skin) + (1 - FAN) / 2 * bone
    )
    return np.vstack([0 * bone, inner]), np.vstack([bone, skin])
