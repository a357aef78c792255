"""The stored settings of one crowd, and the record of what a Fuse has made for it."""

import bpy
from bpy.props import CollectionProperty, PointerProperty, StringProperty
from bpy.types import PropertyGroup

from ...core.model.crowd import CrowdOptions
from .declared import storing
from .fields import pointer, whole

MAX_NAME_BYTES = 48
"""Of a crowd's name, which leaves room for a number within the 63 bytes of an object's in Blender 4."""


class ObjectChoice(PropertyGroup):
    """An object in a list."""

    object: pointer("Object", "An object of the scene")


class RigChoice(PropertyGroup):
    """A character that extras are copies of."""

    object: pointer("Character", "An armature with its meshes", "ARMATURE")
    file: StringProperty(
        name="Rig File", description="The file that it came from, for saving the shot as text"
    )


class NumberChoice(PropertyGroup):
    """An extra in a list."""

    number: whole("Number", "The extra's number in its crowd")
    promoted: pointer("Promoted", "Its armature, if it has joined the cast", "ARMATURE")


class ExtraRecord(PropertyGroup):
    """An extra that has been given an armature. `parts` are that and all that was made with it."""

    number: whole("Number", "The extra's number in its crowd")
    armature: pointer("Armature", "The rig that receives the keys", "ARMATURE")
    parts: CollectionProperty(type=ObjectChoice)
    drawn_as: StringProperty(
        name="Drawn As", description="Changes when somebody else is drawn for this number"
    )
    appearance: StringProperty(name="Appearance", description="A mannequin's looks and finish, as JSON")
    blocking: StringProperty(name="Blocking", description="What it does, as JSON, for promoting it")


@storing(CrowdOptions)
class CrowdSettings(PropertyGroup):
    """People who fill an area."""

    name: StringProperty(
        name="Name", description="Its extras are named after it, with their numbers", maxlen=MAX_NAME_BYTES
    )
    uid: whole("Id", "With the seed, decides who is drawn, whatever the crowd is renamed to")
    area: pointer("Area", "The object whose floor they use. Without one, all that can be reached")
    seats: CollectionProperty(type=ObjectChoice)
    active_seat: whole("Active Seat", "The selected seat")
    entrances: CollectionProperty(type=ObjectChoice)
    active_entrance: whole("Active Entrance", "The selected entrance")
    rigs: CollectionProperty(type=RigChoice)
    active_crowd_rig: whole("Active Character", "The selected character")

    removed: CollectionProperty(type=NumberChoice)
    redrawn: CollectionProperty(type=NumberChoice)
    in_full: CollectionProperty(type=NumberChoice)

    extras: CollectionProperty(type=ExtraRecord)
    collection: PointerProperty(type=bpy.types.Collection, name="Collection", description="Holds its extras")
    sources: PointerProperty(
        type=bpy.types.Collection, name="Sources", description="Keeps the rigs from files, outside the scene"
    )
    instancer: pointer("Instancer", "The object that shows those who are instanced")
    instanced_from: StringProperty(
        name="Instanced From", description="A digest of all that the instancer shows"
    )

    def made_objects(self) -> list[bpy.types.Object]:
        """All that Fuse has put in the scene for this crowd."""
        parts = (part.object for extra in self.extras for part in extra.parts)
        return [obj for obj in (*parts, self.instancer) if obj]
