"""The stored settings of a whole shot."""

import bpy
from bpy.props import CollectionProperty, PointerProperty, StringProperty
from bpy.types import PropertyGroup

from ...core.model.options import ShotOptions
from ...core.model.things import DoorOptions
from .character import CharacterSettings, is_state_machine
from .crowd import CrowdSettings
from .declared import storing
from .fields import amount, choice, pointer, seconds, switch, whole
from .times import with_times


@with_times(moments=("time",))
class MeetingSettings(PropertyGroup):
    """Two characters greet each other at a marker."""

    first: pointer("First", "One of the two who meet", "ARMATURE")
    second: pointer("Second", "The other of the two who meet", "ARMATURE")
    marker: pointer("At", "Where they meet")
    action: choice(
        "Action",
        "What they do",
        ("handshake", "Handshake", "Stop and shake hands", 0),
        ("wave", "Wave", "Wave to each other", 1),
    )
    time: seconds("Time", "When they meet, from the first frame. 0 is as soon as both can")


class CastChoice(PropertyGroup):
    """A character in a list of some of the cast."""

    armature: pointer("Character", "A member of the cast", "ARMATURE")


class ResourceSettings(PropertyGroup):
    """A place for one character at a time. Its name and its radius are its marker's."""

    marker: pointer("Place", "An empty whose size is the radius of the place", "EMPTY")
    only: CollectionProperty(type=CastChoice)
    active_only: whole("Active Character", "The selected character")


@storing(DoorOptions)
class MarkSettings(PropertyGroup):
    """An object, with its children, that is read differently from the rest of the set."""

    object: pointer("Object", "The mark also holds for its children")
    kind: choice(
        "Mark",
        "How to read the object",
        ("IGNORE", "Ignore", "No obstacle at all, such as a curtain", 0),
        ("NO_FLOOR", "No Floor", "An obstacle that nobody may stand on", 1),
        ("DOOR", "Door", "A door that characters open", 2),
    )


class ProblemSettings(PropertyGroup):
    """A problem of the last Fuse."""

    message: StringProperty(name="Problem")
    armature: pointer("Character", "Whose problem it is", "ARMATURE")
    has_frame: switch("Has a Frame", "Whether it happens at one moment")
    frame: whole("Frame", "The scene frame at which it happens")


@storing(ShotOptions)
class ShotSettings(PropertyGroup):
    """Everything that the sidebar holds."""

    format: whole("Format", "The version of these settings", 1)
    use_scene_range: switch(
        "Only the Scene's Range",
        "End the shot on the scene's last frame, wherever everyone has got to by then",
    )
    tree: PointerProperty(
        type=bpy.types.NodeTree,
        name="State Machine",
        description="For characters that have none of their own. Without one, the default",
        poll=is_state_machine,
    )
    reduce_keys: switch("Reduce Keys", "Keep only the keys needed to stay within the tolerance")
    key_tolerance: amount("Tolerance", "How far a joint may stray where keys are left out", "LENGTH", 0.005)

    set_file: StringProperty(
        name="Set File", description="The file that the set came from, for saving the shot as text"
    )
    set_digest: StringProperty(name="Set Digest", description="Tells whether the set still matches its file")
    fitted_end: whole("Fitted End", "While the scene still ends on this frame, Fuse may also shorten it", -1)
    stamp: StringProperty(name="Stamp", description="Names the last Fuse; undo brings back the one before")
    notes: StringProperty(name="Notes", description="The [notes] of the shot file, kept for saving it")

    marks: CollectionProperty(type=MarkSettings)
    active_mark: whole("Active Mark", "The selected object")
    cast: CollectionProperty(type=CharacterSettings)
    active_character: whole("Active Character", "The character shown below")
    crowds: CollectionProperty(type=CrowdSettings)
    active_crowd: whole("Active Crowd", "The crowd shown below")
    meetings: CollectionProperty(type=MeetingSettings)
    active_meeting: whole("Active Meeting", "The meeting shown below")
    resources: CollectionProperty(type=ResourceSettings)
    active_resource: whole("Active Resource", "The resource shown below")
    problems: CollectionProperty(type=ProblemSettings)
    active_problem: whole("Active Problem", "The selected problem")
