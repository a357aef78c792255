"""Unit quaternions as (..., 4) arrays in Blender's order: w, x, y, z. All functions broadcast.

Results lie in Fortran order, so that each component is contiguous along the frames and goes into the next
product without a copy. Products and rotations are written out, because the solver does little else and
wrapping each array in SciPy's `Rotation` costs more than the arithmetic.
"""

import math
from typing import TypeVar

import numpy as np
from numpy.typing import ArrayLike

from .arrays import Floats

IDENTITY = np.array([1.0, 0.0, 0.0, 0.0])
X, Y, Z = np.eye(3)
AXES = np.vstack([np.eye(3), -np.eye(3)])
AROUND = np.delete(np.indices((3, 3, 3)).reshape(3, -1).T - 1.0, 13, axis=0)
"""(26, 3), from the middle of a cube to its faces, its edges and its corners."""
MIRROR = np.array([1.0, -1.0, 1.0, -1.0])
"""A rotation times this is its mirror image, with left and right exchanged."""
Angle = TypeVar("Angle", float, Floats)
_PRODUCT = np.array([[0, 1, 2, 3], [1, 0, 3, 2], [2, 3, 0, 1], [3, 2, 1, 0]])
"""A product with one fixed quaternion is a matrix of its components, with signs by the side that it is on."""
_BEFORE = np.array([[1, -1, -1, -1], [1, 1, -1, 1], [1, 1, 1, -1], [1, -1, 1, 1]], float)
_AFTER = np.array([[1, -1, -1, -1], [1, 1, 1, -1], [1, -1, 1, 1], [1, 1, -1, 1]], float)
_HAMILTON = (np.eye(4)[_PRODUCT] * _BEFORE[..., None]).swapaxes(1, 2).reshape(4, 16)
"""A product is linear in the 16 products of components."""
_CROSS = np.cross(np.eye(3)[:, None], np.eye(3)).swapaxes(1, 2)
_TURN = np.zeros((3, 3, 4, 4))
"""So is a rotation's matrix, less the identity, in those of a quaternion with itself."""
_TURN[..., 0, 1:] = 2 * _CROSS.transpose(1, 2, 0)
_TURN[..., 1:, 1:] = 2 * np.einsum("aik,bkj->ijab", _CROSS, _CROSS)
_TURN = _TURN.reshape(3, 3, 16)
_FEW = 4 * 1200
"""Components. Up to this, NumPy's cost for each call outweighs the extra arithmetic of those forms."""


def norm(vectors: Floats) -> Floats:
    """Lengths along the last axis."""
    return np.sqrt(dot(vectors, vectors))


def dot(a: Floats, b: Floats) -> Floats:
    """Dot products along the last axis."""
    return np.einsum("...i,...i->...", a, b)


def unit(vectors: Floats) -> Floats:
    """Vectors scaled to length 1; a zero vector stays zero."""
    return vectors / np.maximum(norm(vectors), 1e-12)[..., None]


def cross(a: Floats, b: Floats) -> Floats:
    """Cross products along the last axis, without the overhead of `np.cross`."""
    (ax, ay, az), (bx, by, bz) = _components(a, b)
    return _joined(ay * bz - az * by, az * bx - ax * bz, ax * by - ay * bx)


def multiply(a: Floats, b: Floats) -> Floats:
    """The rotation `b`, then `a`."""
    if a.size == 4 and a.ndim <= b.ndim:
        return _mapped(a.ravel()[_PRODUCT] * _BEFORE, b)
    if b.size == 4 and b.ndim <= a.ndim:
        return _mapped(b.ravel()[_PRODUCT] * _AFTER, a)
    if max(a.size, b.size) <= 2 * _FEW:
        return _of_products(_HAMILTON, *_components(a, b)).T
    (aw, ax, ay, az), (bw, bx, by, bz) = _components(a, b)
    return _joined(
        aw * bw - ax * bx - ay * by - az * bz,
        aw * bx + ax * bw + ay * bz - az * by,
        aw * by - ax * bz + ay * bw + az * bx,
        aw * bz + ax * by - ay * bx + az * bw,
    )


def inverse(q: Floats) -> Floats:
    """The rotation that undoes `q`."""
    out = np.negative(q, dtype=float)
    out[..., 0] = q[..., 0]
    return out


def rotate(q: Floats, vectors: Floats) -> Floats:
    """Vectors (..., 3) turned by `q`."""
    turns, points = _components(q, vectors)
    if vectors.size == 3 < q.size // 4:
        return (_of_products(vectors.ravel() @ _TURN, turns, turns) + points).T
    if vectors.size > 3 and q.size <= max(_FEW, vectors.size // 2):
        matrices = _of_products(_TURN.reshape(9, 16), turns, turns).reshape(3, 3, *turns.shape[1:])
        return (np.einsum("ij...,j...->i...", matrices, points) + points).T
    (w, x, y, z), (a, b, c) = turns, points
    i, j, k = 2 * (y * c - z * b), 2 * (z * a - x * c), 2 * (x * b - y * a)
    return _joined(a + w * i + y * k - z * j, b + w * j + z * i - x * k, c + w * k + x * j - y * i)


def cos_and_sin(angles: Floats) -> tuple[Floats, Floats]:
    """Both from one tangent, which for many angles takes a fraction of the time."""
    tangent = np.tan(angles / 2)
    factor = 2 / (1 + tangent * tangent)
    return factor - 1, factor * tangent


def about(axis: Floats, angle: ArrayLike) -> Floats:
    """A turn of `angle` radians about a unit axis."""
    if axis.ndim == 1:
        cosine, sine = cos_and_sin(np.asarray(angle, float).T / 2)
        turns = np.multiply.outer((0.0, *axis.tolist()), sine)
        turns[0] = cosine
        return turns.T
    (x, y, z), (half,) = _components(axis, np.asarray(angle, float)[..., None] / 2)
    cosine, sine = cos_and_sin(half)
    return _joined(cosine, sine * x, sine * y, sine * z)


def yawed(q: Floats, angles: Floats) -> Floats:
    """Each rotation, and then a turn about Z. It is half the work of `multiply`."""
    (w, x, y, z), (cosine, sine) = _reversed(q), cos_and_sin(angles.T / 2)
    return _joined(cosine * w - sine * z, cosine * x - sine * y, cosine * y + sine * x, cosine * z + sine * w)


def from_rotvec(vectors: Floats) -> Floats:
    """Rotations from axis-times-angle vectors."""
    x, y, z = _reversed(vectors)
    angle = np.sqrt(x * x + y * y + z * z)
    cosine, sine = cos_and_sin(angle / 2)
    factor = sine / np.maximum(angle, 1e-12)
    return _joined(cosine, factor * x, factor * y, factor * z)


def to_rotvec(q: Floats) -> Floats:
    """Axis-times-angle vectors, the short way round."""
    vector = np.where(q[..., :1] < 0, -q[..., 1:], q[..., 1:])
    return unit(vector) * angle_of(q)[..., None]


def angle_of(q: Floats) -> Floats:
    """How far each rotation turns, from 0 to pi."""
    return 2 * np.arctan2(norm(q[..., 1:]), np.abs(q[..., 0]))


def from_matrix(matrices: Floats) -> Floats:
    """Rotations from (..., 3, 3) matrices that act on column vectors."""
    from scipy.spatial.transform import Rotation

    flat = Rotation.from_matrix(matrices.reshape(-1, 3, 3)).as_quat(scalar_first=True)
    return flat.reshape(*matrices.shape[:-2], 4)


def to_matrix(q: Floats) -> Floats:
    """(..., 3, 3) matrices that act on column vectors."""
    turns = _reversed(unit(q.reshape(-1, 4)))
    products = (turns[:, None] * turns).reshape(16, -1)
    return (products.T @ _TURN.reshape(9, 16).T + np.eye(3).ravel()).reshape(*q.shape[:-1], 3, 3)


def between(start: Floats, end: Floats) -> Floats:
    """The shortest rotation that takes one direction to another."""
    start, end = unit(start), unit(end)
    (ax, ay, az), (bx, by, bz) = _components(start, end)
    q = _joined(1 + ax * bx + ay * by + az * bz, ay * bz - az * by, az * bx - ax * bz, ax * by - ay * bx)
    opposed = q[..., 0] < 1e-12
    if opposed.any():
        start = np.broadcast_to(start, q[..., 1:].shape)
        least = np.eye(3)[np.abs(start).argmin(-1)]
        half_turn = np.concatenate([np.zeros_like(q[..., :1]), cross(start, least)], -1)
        q = np.where(opposed[..., None], half_turn, q)
    return unit(q)


def slerp(a: Floats, b: Floats, share: ArrayLike) -> Floats:
    """The rotation `share` of the way from `a` to `b`, the short way round."""
    step = to_rotvec(multiply(inverse(a), b))
    return multiply(a, from_rotvec(step * np.asarray(share, float)[..., None]))


def continuous(q: Floats) -> Floats:
    """The same rotations with no change of sign from one frame (first axis) to the next."""
    if len(q) < 2 or not (is_flipped := dot(q[1:], q[:-1]) < 0).any():
        return np.array(q, float)
    flips = np.cumprod(np.where(is_flipped, -1.0, 1.0), axis=0)
    return np.concatenate([q[:1], q[1:] * flips[..., None]])


def positive(q: Floats) -> Floats:
    """The same rotations with no negative w, so that those near the identity can be averaged."""
    return q * np.where(q[..., :1] < 0, -1, 1)


def yaw_of(q: Floats) -> Floats:
    """The turn about Z within each rotation: the heading of a body that faces +X."""
    return 2 * np.arctan2(q[..., 3] * np.where(q[..., 0] < 0, -1, 1), np.abs(q[..., 0]))


def heading_across(left: Floats) -> Floats:
    """The heading of a body whose left is along (..., 3). Unlike its front, that stays level in a bow."""
    return np.arctan2(-left[..., 0], left[..., 1])


def heading_of(q: Floats) -> Floats:
    """That heading for each rotation of a body whose left is +Y."""
    return heading_across(rotate(q, Y))


def ahead(heading: ArrayLike) -> Floats:
    """(..., 3), the level unit vector of each heading."""
    cosine = np.cos(heading)
    vectors = np.zeros((*cosine.shape, 3), cosine.dtype)
    vectors[..., 0], vectors[..., 1] = cosine, np.sin(heading)
    return vectors


def bearings(vectors: Floats) -> Floats:
    """(..., 2), the heading of each vector (..., 3), and its angle above level."""
    x, y, z = vectors[..., 0], vectors[..., 1], vectors[..., 2]
    return np.stack([np.arctan2(y, x), np.arctan2(z, np.hypot(x, y))], -1)


def direction(heading: Floats, pitch: Floats) -> Floats:
    """(n, 3), the unit vectors that have those `bearings`."""
    return ahead(heading) * np.cos(pitch)[:, None] + np.outer(np.sin(pitch), Z)


def wrapped(angle: Angle) -> Angle:
    """The same direction, from -pi to pi."""
    return angle - math.tau * np.rint(angle / math.tau)


def _components(a: Floats, b: Floats) -> tuple[Floats, Floats]:
    """Each with its axes reversed, so that NumPy's inner loop runs over the frames and not a few joints."""
    return _reversed(a[(None,) * (b.ndim - a.ndim)]), _reversed(b[(None,) * (a.ndim - b.ndim)])


def _of_products(matrix: Floats, a: Floats, b: Floats) -> Floats:
    """A matrix (n, 16) applied to the products of the `_components` of two quaternions."""
    products = a[:, None] * b
    return (matrix @ products.reshape(16, -1)).reshape(len(matrix), *products.shape[2:])


def _mapped(matrix: Floats, values: Floats) -> Floats:
    """A matrix applied along the last axis."""
    columns = values.T
    return (matrix @ columns.reshape(len(columns), -1)).reshape(columns.shape).T


def _reversed(values: Floats) -> Floats:
    return values.T if values.strides[0] == values.itemsize else values.T.copy()


def _joined(*components: Floats) -> Floats:
    """The array whose `_components` those are. The last has the full shape."""
    out = np.empty((len(components), *components[-1].shape))
    for index, component in enumerate(components):
        out[index] = component
    return out.T
