"""Remove data-blocks together with what only they used."""

from collections import defaultdict
from collections.abc import Iterable, Mapping

import bpy


def remove_with_own_data(blocks: Iterable[bpy.types.ID]) -> None:
    """Remove some blocks, and all that only they used, however indirectly. What has a fake user stays."""
    if not (given := set(blocks)):
        return
    users, uses = bpy.data.user_map(), defaultdict(set)
    for block, its_users in users.items():
        if block not in given and not block.library and not isinstance(block, bpy.types.Scene):
            for user in its_users:
                uses[user].add(block)
    own = _with_all_used(given, uses)
    shared = (block for block in own - given if block.use_fake_user or not users[block] <= own)
    spare = own - _with_all_used(shared, uses)
    bpy.data.batch_remove([block for block in spare if not isinstance(block, bpy.types.Key)])


def _with_all_used(
    blocks: Iterable[bpy.types.ID], uses: Mapping[bpy.types.ID, set[bpy.types.ID]]
) -> set[bpy.types.ID]:
    found = newest = set(blocks)
    while newest := {used for block in newest for used in uses.get(block, ())} - found:
        found |= newest
    return found
