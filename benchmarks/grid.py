"""The grid of a million triangles beside Blender's BVH tree, a walk on a huge plane, and a dragged marker.

Every figure is CPU time in this process.
"""

from collections.abc import Callable

import bpy
import numpy as np
from mathutils.bvhtree import BVHTree

from motion_fusion_addon import api
from motion_fusion_addon.blender.scene.blendfile import new_file
from motion_fusion_addon.blender.scene.meshes import triangles_of, vertices_of
from motion_fusion_addon.blender.shots import previews
from motion_fusion_addon.core.fuse import fuse
from motion_fusion_addon.core.model.machine.default import default_machine
from motion_fusion_addon.core.model.shot import Character, Shot
from motion_fusion_addon.core.navigation.build.world import World
from motion_fusion_addon.core.navigation.query.router import Router
from motion_fusion_addon.core.progress import drain
from motion_fusion_addon.core.skeleton.mannequin import mannequin_body
from motion_fusion_addon.core.tasks.compiling import compile_tasks

from .common import best_of, data_folder, leave, row

WALKER = Character(
    "Ada", 1, mannequin_body(1.75), default_machine(), (-5, 3, 0), compile_tasks(goal=(5, 3, 0))
)


def primitive(add: Callable[..., object], **options: float) -> np.ndarray:
    """The (n, 3, 3) triangles of one of Blender's primitives."""
    add(**options)
    vertices, triangles = vertices_of(bpy.context.object.data), triangles_of(bpy.context.object.data)
    return vertices[triangles].astype(float)


def hills(side: float, cuts: int) -> np.ndarray:
    """Rolling ground of twice `cuts` squared triangles."""
    ground = primitive(bpy.ops.mesh.primitive_grid_add, x_subdivisions=cuts, y_subdivisions=cuts, size=side)
    ground[..., 2] = np.sin(ground[..., 0] / 4) * np.cos(ground[..., 1] / 5)
    return ground


def boulders(side: float) -> np.ndarray:
    """750 round boulders of 1,280 triangles each on coarser hills, so that most triangles are steep."""
    random = np.random.default_rng(1)
    ball = primitive(bpy.ops.mesh.primitive_ico_sphere_add, subdivisions=4)
    places = random.uniform(-side / 2, side / 2, (750, 1, 1, 3)) * (1, 1, 0.01)
    stones = ball * random.uniform(0.2, 1.0, (750, 1, 1, 1)) + places
    return np.concatenate([hills(side, 142), stones.reshape(-1, 3, 3)])


def whole_grid(triangles: np.ndarray) -> None:
    """Every tile, with its crossings and the graph for one body. A Fuse builds only those on its routes."""
    query = Router(World(triangles), WALKER).query
    drain(query.loading(query.squares_along(triangles[::50, 0], 0.0), to_search=True))


def beside_bvh_tree(what: str, triangles: np.ndarray) -> None:
    """The tree is given lists of shared vertices, which are made beforehand."""
    corners = triangles.reshape(-1, 3)
    _, first, faces = np.unique(corners @ (1, np.pi, np.e), return_index=True, return_inverse=True)
    lists = corners[first].tolist(), faces.reshape(-1, 3).tolist()
    tree = best_of(lambda: BVHTree.FromPolygons(*lists, all_triangles=True), 2)
    ours = best_of(lambda: whole_grid(triangles), 2)
    row(f"Whole grid of a million triangles, {what}, beside a `BVHTree`", ours, tree, "s", at_most=5)


def walk_on_plane(side: float) -> float:
    """Seconds to build the grid, route and solve."""
    plane = primitive(bpy.ops.mesh.primitive_plane_add, size=side)
    return best_of(lambda: drain(fuse(Shot((WALKER,)), World(plane))), 5)


def dragging() -> float:
    """Seconds from moving a goal to having its route, with the scene read again; the worst of five moves."""
    new_file()
    scene = api.load_shot(data_folder().parent / "shots" / "real_house.toml")

    def follow() -> None:
        scene.motion_fusion.cast[0].goal.location.y -= 0.1
        bpy.context.view_layer.update()
        requests, _ = previews.read_requests(scene)
        assert drain(previews.preview(next(each for each in requests if each.character.name == "Ada"))).route

    follow()
    return max(best_of(follow, 1) for _ in range(5))


def main() -> None:
    """Print the rows."""
    new_file()
    beside_bvh_tree("100 m of hills", hills(100, 708))
    beside_bvh_tree("60 m of boulders", boulders(60))
    row(
        "A 10 m walk on a 2 km plane, beside a 20 m one",
        walk_on_plane(2000),
        walk_on_plane(20),
        "s",
        at_most=2,
    )
    row("A new route for a moved goal in real_house", dragging(), 0.5, "s", at_most=1)


if __name__ == "__main__":
    main()
    leave()
