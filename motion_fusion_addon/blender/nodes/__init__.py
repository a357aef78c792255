"""The state machine as a custom node tree: its types, and the way to and from `core.machine`."""

import bpy

from . import conditions, states, tree

_CLASSES = (*tree.CLASSES, *states.CLASSES, *conditions.CLASSES)


@bpy.app.handlers.persistent
def _keep_unused_trees(*_: object) -> None:
    """Copying or appending a tree clears its fake user, and Blender would then leave it out of the file."""
    for group in bpy.data.node_groups:
        if group.bl_idname == tree.TREE_TYPE and not group.users and not group.library:
            group.use_fake_user = True


def register() -> None:
    """Make the tree and its nodes known to Blender."""
    for cls in _CLASSES:
        bpy.utils.register_class(cls)
    bpy.app.handlers.save_pre.append(_keep_unused_trees)


def unregister() -> None:
    """Undo `register`; trees stay in the file."""
    bpy.app.handlers.save_pre.remove(_keep_unused_trees)
    for cls in reversed(_CLASSES):
        bpy.utils.unregister_class(cls)
