"""The Geometry Nodes that put an instance of a figure on each person's path."""

from collections import Counter
from typing import Any

import bpy

from .tinting import TINT, TINTS

HEADING, FIGURE, PERSON = "heading", "figure", "person"
"""Attributes of the points of the paths: radians from +X, the index of a figure, and a person's id."""
SPACING = 200, -220
"""Between the columns of nodes, and between the rows."""


def path_tree(
    name: str, figures: bpy.types.Collection, people: int, samples: int, first_frame: int, step: int
) -> bpy.types.NodeTree:
    """For a mesh with everyone's first sample, then everyone's second, and so on.

    The figures are the collection's children, in the order of their names.
    """
    tree = bpy.data.node_groups.new(name, "GeometryNodeTree")
    tree.is_modifier = True
    for side in ("INPUT", "OUTPUT"):
        tree.interface.new_socket("Geometry", in_out=side, socket_type="NodeSocketGeometry")
    add = _Builder(tree).add
    paths, person = add("NodeGroupInput")[0], add("GeometryNodeInputIndex")[0]

    def math(operation: str, *values: Any) -> Any:
        return add("ShaderNodeMath", dict(enumerate(values)), operation=operation)[0]

    def read(attribute: str, kind: str, row: Any) -> Any:
        value = add("GeometryNodeInputNamedAttribute", {"Name": attribute}, data_type=kind)["Attribute"]
        inputs = {"Geometry": paths, "Value": value, "Index": row}
        return add("GeometryNodeSampleIndex", inputs, data_type=kind, clamp=True)["Value"]

    time = math("DIVIDE", math("SUBTRACT", add("GeometryNodeInputSceneTime")["Frame"], first_frame), step)
    time = math("MINIMUM", math("MAXIMUM", time, 0), samples - 1)
    rows = [math("MULTIPLY_ADD", math(whole, time), people, person) for whole in ("FLOOR", "CEIL")]
    share = math("FRACT", time)

    def now(attribute: str, kind: str, mixed_as: str) -> Any:
        before, after = (read(attribute, kind, row) for row in rows)
        return add("ShaderNodeMix", {0: share, "A": before, "B": after}, data_type=mixed_as)["Result"]

    points = add(
        "GeometryNodePoints", {"Count": people, "Position": now("position", "FLOAT_VECTOR", "VECTOR")}
    )
    points = add("GeometryNodeSetID", {"Geometry": points[0], "ID": read(PERSON, "INT", person)})
    placing = {
        "Points": points[0],
        "Instance": add("GeometryNodeCollectionInfo", {"Collection": figures, "Separate Children": True})[0],
        "Pick Instance": True,
        "Instance Index": read(FIGURE, "INT", person),
        "Rotation": add("ShaderNodeCombineXYZ", {"Z": now(HEADING, "FLOAT", "FLOAT")})[0],
    }
    tint = add("FunctionNodeRandomValue", {"Min": TINTS[0], "Max": TINTS[1]}, data_type="FLOAT_VECTOR")
    storing = {
        "Geometry": add("GeometryNodeInstanceOnPoints", placing)[0],
        "Name": TINT,
        "Value": tint["Value"],
    }
    shown = add("GeometryNodeStoreNamedAttribute", storing, data_type="FLOAT_VECTOR", domain="INSTANCE")
    add("NodeGroupOutput", {0: shown[0]})
    return tree


class _Builder:
    """Adds nodes to a tree, each in the column after those that feed it."""

    def __init__(self, tree: bpy.types.NodeTree) -> None:
        self.tree, self.filled = tree, Counter[int]()

    def add(self, kind: str, inputs: dict[Any, Any] | None = None, **settings: Any) -> Any:
        """A node's outputs. `inputs` are sockets or values, by name or index."""
        node, column = self.tree.nodes.new(kind), 0
        for name, value in settings.items():
            setattr(node, name, value)
        for key, value in (inputs or {}).items():
            if isinstance(value, bpy.types.NodeSocket):
                self.tree.links.new(value, node.inputs[key])
                column = max(column, round(value.node.location.x / SPACING[0]) + 1)
            else:
                node.inputs[key].default_value = value
        node.location = column * SPACING[0], self.filled[column] * SPACING[1]
        self.filled[column] += 1
        return node.outputs
