"""Which bones of a rig move each point of what it wears, however long the chain between them."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import bpy
import numpy as np

from ....core.math.arrays import Floats, Ints
from ...scene.meshes import transformed, vertices_of
from .following import CAGES, CARRYING, constraint_targets, deformers_of

INFLUENCES = 4
CAGE_NEIGHBOURS = 4  # the points of a cage whose weights a point inside it blends
FIRM_HOLD = 0.5  # the least influence of a constraint that fixes its owner to a bone


@dataclass(frozen=True, eq=False)
class Weights:
    """The strongest bones of each point, as indices in `data.bones`, and their weights: (points, 4) each.

    A point's weights add up to 1, or to 0 if no bone moves it.
    """

    bones: Ints
    values: Floats

    @classmethod
    def summed(cls, count: int, point: Ints, bone: Ints, weight: Floats) -> "Weights":
        """For `count` points, from any number of influences. A bone of -1 is none."""
        real, span = (bone >= 0) & (weight > 0), int(bone.max(initial=0)) + 1
        pairs, pair = np.unique(point[real] * span + bone[real], return_inverse=True)
        (point, bone), weight = np.divmod(pairs, span), np.bincount(pair, weight[real]).astype(float)
        order = np.lexsort((-weight, point))
        point, bone, weight = point[order], bone[order], weight[order]
        rank = np.arange(len(point)) - np.searchsorted(point, point)
        strong = rank < INFLUENCES
        bones, values = np.zeros((count, INFLUENCES), int), np.zeros((count, INFLUENCES))
        bones[point[strong], rank[strong]], values[point[strong], rank[strong]] = bone[strong], weight[strong]
        values /= np.maximum(values.sum(1, keepdims=True), 1e-12)
        return cls(np.where(values > 0, bones, bones[:, :1]), values)

    @classmethod
    def rigid(cls, count: int, bone: int) -> "Weights":
        """All points on one bone, or with -1 on none."""
        values = np.tile(np.eye(INFLUENCES)[0] * (bone >= 0), (count, 1))
        return cls(np.full((count, INFLUENCES), max(bone, 0)), values)

    @property
    def used(self) -> Ints:
        """The bones that move any point."""
        return np.unique(self.bones[self.values > 0])

    def otherwise(self, other: "Weights") -> "Weights":
        """These weights, with the other's for the points that have none."""
        has = self.values[:, :1] > 0
        return Weights(np.where(has, self.bones, other.bones), np.where(has, self.values, other.values))

    def blended(self, nearest: Ints, shares: Floats) -> "Weights":
        """The weights of other points, each from some (points, n) of these, in the given shares."""
        values = self.values[nearest] * shares[..., None]
        point = np.repeat(np.arange(len(nearest)), nearest.shape[1] * INFLUENCES)
        return Weights.summed(len(nearest), point, self.bones[nearest].ravel(), values.ravel())


class Binding:
    """Traces objects back to the bones of one rig. For cages and hooks, that has to be in its rest pose."""

    def __init__(self, armature: bpy.types.Object) -> None:
        self.armature = armature
        self._tracing: set[tuple[bpy.types.Object, str]] = set()

    def carrier(self, obj: bpy.types.Object) -> int:
        """The bone that an object as a whole goes with, or -1."""
        with self._once(obj, "") as is_first:
            if obj == self.armature or not is_first:
                return -1
            if (bone := self._held_by(obj, CARRYING)) >= 0 or obj.parent is None:
                return bone
            if obj.parent_type.startswith("VERTEX") and obj.parent.type in ("MESH", "LATTICE"):
                count = 3 if obj.parent_type == "VERTEX_3" else 1
                return self._bone_of_points(obj.parent, list(obj.parent_vertices[:count]))
            return self._bone_of(obj.parent, obj.parent_bone if obj.parent_type == "BONE" else "")

    def weights(self, obj: bpy.types.Object, data: Any, step: int = 1) -> Weights:
        """Of every `step`th point of an object's mesh or lattice, with or without its modifiers applied.

        Armatures come first; then hooks, cages and the object's carrier, each for the points still left.
        """
        count = len(range(0, len(_points_of(data)), step))
        weights = Weights.rigid(count, -1)
        with self._once(obj, "\0") as is_first:
            deformers = list(deformers_of(obj)) if is_first else []
            armatures = [deformer for modifier, deformer in deformers if modifier.type == "ARMATURE"]
            for armature in [*armatures, *([obj.parent] if obj.parent_type == "ARMATURE" else [])]:
                if armature and not weights.values[:, 0].all():
                    weights = weights.otherwise(self._skinned(obj, data, step, armature))
            if hooks := [modifier for modifier, _ in deformers if modifier.type == "HOOK"]:
                weights = weights.otherwise(self._hooked(obj, _local_points(data)[::step], hooks))
            for modifier, cage in deformers:
                if modifier.type in CAGES and not weights.values[:, 0].all():
                    points = transformed(_local_points(data)[::step], np.array(obj.matrix_world))
                    weights = weights.otherwise(self._caged(points, cage))
        return weights.otherwise(Weights.rigid(count, self.carrier(obj)))

    @contextmanager
    def _once(self, obj: bpy.types.Object, part: str) -> Iterator[bool]:
        """Whether something is not being traced already, as it is in a cycle of dependencies."""
        is_first = (obj, part) not in self._tracing
        self._tracing.add((obj, part))
        yield is_first
        if is_first:
            self._tracing.remove((obj, part))

    def _held_by(self, owner: Any, kinds: tuple[str, ...]) -> int:
        for constraint, target in constraint_targets(owner, kinds):
            axes = "use_location_" if constraint.type == "CHILD_OF" else "use_"
            is_whole = all(getattr(constraint, axes + axis, True) for axis in "xyz")
            if is_whole and constraint.influence >= FIRM_HOLD and (bone := self._bone_of(*target)) >= 0:
                return bone
        return -1

    def _bone_of(self, obj: bpy.types.Object, part: str) -> int:
        """The rig's bone that a bone or a vertex group of some object goes with."""
        if obj == self.armature:
            return obj.data.bones.find(part)
        if obj.pose and part in obj.pose.bones:
            with self._once(obj, part) as is_first:
                own = obj.pose.bones[part]
                found = self._held_by(own, (*CARRYING, "COPY_ROTATION")) if is_first else -1
                if found >= 0 or not is_first:
                    return found
                return self._bone_of(obj, own.parent.name if own.parent else "")
        if obj.type in ("MESH", "LATTICE") and part in obj.vertex_groups:
            return self._bone_of_points(obj, _members(obj, part))
        return self.carrier(obj)

    def _bone_of_points(self, obj: bpy.types.Object, indices: list[int]) -> int:
        weights = self.weights(obj, obj.data)
        indices = [index for index in indices if index < len(weights.bones)]
        totals = np.bincount(weights.bones[indices].ravel(), weights.values[indices].ravel(), 1)
        return int(totals.argmax()) if totals.any() else -1

    def _skinned(self, obj: bpy.types.Object, data: Any, step: int, armature: bpy.types.Object) -> Weights:
        """Blender has no bulk call for the weights of vertex groups."""
        deforming = {bone.name for bone in armature.data.bones if bone.use_deform}
        names = [group.name for group in obj.vertex_groups]
        bones = np.array(
            [*(self._bone_of(armature, name) if name in deforming else -1 for name in names), -1]
        )
        points = _points_of(data)[:][::step]
        rows = [(row, g.group, g.weight) for row, point in enumerate(points) for g in point.groups]
        row, group, weight = np.array(rows, float).reshape(-1, 3).T
        return Weights.summed(
            len(points), row.astype(int), bones[np.minimum(group.astype(int), len(names))], weight
        )

    def _hooked(self, obj: bpy.types.Object, points: Floats, hooks: list[Any]) -> Weights:
        """A hook names points from before the modifiers; of a curve, its centre stands for them."""
        is_indexed = obj.type in ("MESH", "LATTICE")
        hooked = _local_points(obj.data) if is_indexed else np.array([hook.center for hook in hooks])
        bones = np.full(len(hooked), -1)
        for at, hook in enumerate(hooks):
            indices = [at]
            if is_indexed:
                indices = [index for index in hook.vertex_indices if index < len(bones)]
                indices = indices or _members(obj, hook.vertex_group)
            if hook.strength >= FIRM_HOLD:
                bones[indices] = self._bone_of(hook.object, hook.subtarget)
        weights = Weights.summed(len(bones), np.arange(len(bones)), bones, np.ones(len(bones)))
        return weights.blended(*_nearest(hooked, points, 1))

    def _caged(self, points: Floats, cage: bpy.types.Object) -> Weights:
        """Inverse-distance weighting of the cage's nearest points. `points` are in the world."""
        evaluated = cage.evaluated_get(bpy.context.evaluated_depsgraph_get())
        if cage.type == "CURVE":
            hooks = [modifier for modifier, _ in deformers_of(cage) if modifier.type == "HOOK"]
            carried = Weights.rigid(len(points), self.carrier(cage))
            local = transformed(points, np.array(evaluated.matrix_world.inverted_safe()))
            return self._hooked(cage, local, hooks).otherwise(carried) if hooks else carried
        data = evaluated.data if cage.type == "MESH" else cage.data
        if not len(corners := transformed(_local_points(data), np.array(evaluated.matrix_world))):
            return Weights.rigid(len(points), -1)
        return self.weights(cage, data).blended(*_nearest(corners, points, CAGE_NEIGHBOURS))


def _points_of(data: Any) -> Any:
    return data.points if isinstance(data, bpy.types.Lattice) else data.vertices


def _local_points(data: Any) -> Floats:
    if isinstance(data, bpy.types.Lattice):
        return np.array([point.co_deform for point in data.points])
    return vertices_of(data)


def _members(obj: bpy.types.Object, name: str) -> list[int]:
    """The points in a vertex group."""
    group, points = obj.vertex_groups.find(name), enumerate(_points_of(obj.data))
    return [at for at, point in points if any(g.group == group and g.weight for g in point.groups)]


def _nearest(known: Floats, points: Floats, count: int) -> tuple[Ints, Floats]:
    """For each point, (points, count): the nearest of the known ones, and their inverse square distances."""
    from scipy.spatial import KDTree

    distances, nearest = KDTree(known).query(points, k=list(range(1, min(count, len(known)) + 1)))
    return nearest, 1 / np.maximum(distances, 1e-9) ** 2
