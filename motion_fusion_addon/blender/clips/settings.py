"""What a scene stores about its clips, at `scene.motion_fusion_library`.

A clip keeps its take as it was read, so that any setting can be changed without the file.
"""

import math

import bpy
from bpy.props import (
    BoolProperty,
    CollectionProperty,
    FloatProperty,
    IntProperty,
    IntVectorProperty,
    StringProperty,
)
from bpy.types import PropertyGroup

from ...core.clips.overrides import UP_NAMES, Overrides
from ...core.model.modes import Mode
from ...core.model.settings import Name, declared
from ...core.model.task import Task
from ...core.tasks import kinds
from ..scene.texts import free_name
from ..scene.units import as_typed
from ..settings.fields import amount, choice, mode_items, pointer, switch, whole

AUTO = ("AUTO", "Auto", "Found from the motion", 0)
ANSWERS = {"AUTO": None, "YES": True, "NO": False}
_YES_OR_NO = (AUTO, ("YES", "Yes", "", 1), ("NO", "No", "", 2))
_UP_NUMBERS = {"X": 1, "Y": 2, "Z": 3, "-X": 4, "-Y": 5, "-Z": 6}


def _renamed(clip: "ClipSettings", _context: bpy.types.Context) -> None:
    """Keep names unique, and let the characters, tasks and states that name a clip follow it."""
    scene, old = clip.id_data, clip.known_as
    taken = {other.name for other in scene.motion_fusion_library.clips if other != clip}
    name = free_name(clip.name.strip() or old or "Clip", taken)
    if name != clip.name:
        clip.name = name  # This comes back here.
        return
    clip.known_as = name
    if not old:
        return
    for preferred in (each for member in scene.motion_fusion.cast for each in member.clips):
        if preferred.name == old:
            preferred.name = name
    for task in (task for member in scene.motion_fusion.cast for task in member.tasks):
        for each in declared(kinds().get(task.do, Task)).values():
            if each.kind == Name("clip") and getattr(task, each.name) == old:
                setattr(task, each.name, name)
    for node in (node for tree in bpy.data.node_groups if not tree.library for node in tree.nodes):
        if node.bl_idname == "MotionFusionState" and node.clip == old:
            node.clip = name


class ClipSettings(PropertyGroup):
    """One take, and the settings that the user gave for it. A number of 0 is found unaided."""

    name: StringProperty(name="Name", description="What characters and states call the clip", update=_renamed)
    known_as: StringProperty(name="Known As", description="The name before a change", options={"HIDDEN"})
    take: StringProperty(name="Take", description="The motion, packed", options={"HIDDEN"})
    digest: StringProperty(name="Digest", description="Tells takes apart", options={"HIDDEN"})
    length: whole("Length", "The frames in the take")
    file: StringProperty(name="File", description="Where the clip came from. It is no longer needed")
    action: StringProperty(name="Action", description="Which of the file's actions this is")
    use: BoolProperty(name="Use", description="Let Fuse choose this clip", default=True, options=set())

    mode: choice("Mode", "What the clip is used for", AUTO, *mode_items(1))
    first: IntProperty(name="First Frame", description="Counted from 1. 0 finds it", min=0, options=set())
    last: IntProperty(name="Last Frame", description="Counted from 1. 0 finds it", min=0, options=set())
    fps: amount("Frame Rate", "Frames a second, where the file's own is wrong. 0 uses the file's", "NONE")
    unit: FloatProperty(
        name="Unit", description="Metres per unit of the file. 0 finds it", min=0, precision=4, options=set()
    )
    up: choice(
        "Up",
        "The file's axis that points up",
        AUTO,
        *((name, name, "", _UP_NUMBERS[name]) for name in UP_NAMES),
    )
    has_heading: switch("Set Heading", "Give the direction of travel, instead of finding it")
    heading: FloatProperty(
        name="Heading", description="The way the take sets off, from +X", subtype="ANGLE", options=set()
    )
    has_floor: switch("Set Floor", "Give the height of the floor, instead of finding it")
    floor: FloatProperty(name="Floor", description="Its height in the take, in metres", options=set())
    drift: choice("Remove Drift", "Level a slow rise or fall of the whole take", *_YES_OR_NO)
    in_place: choice("In Place", "The take steps on the spot, and needs its travel put back", *_YES_OR_NO)
    contact_speed: amount("Contact Speed", "A foot slower than this, in m/s, is planted. 0 finds it", "NONE")

    def overrides(self) -> Overrides:
        """The settings as plain data. A range with one end left at 0 runs to that end of the take."""
        return Overrides(
            mode=None if self.mode == "AUTO" else Mode(self.mode),
            frames=(self.first or 1, self.last or self.length) if self.first or self.last else None,
            fps=as_typed(self.fps) or None,
            unit=as_typed(self.unit) or None,
            up=None if self.up == "AUTO" else self.up,
            heading=as_typed(math.degrees(self.heading)) if self.has_heading else None,
            floor=as_typed(self.floor) if self.has_floor else None,
            drift=ANSWERS[self.drift],
            in_place=ANSWERS[self.in_place],
            contact_speed=as_typed(self.contact_speed) or None,
        )

    def override(self, given: Overrides) -> None:
        """The inverse of `overrides`."""
        answers = {value: key for key, value in ANSWERS.items()}
        self.mode, self.up = str(given.mode or "AUTO"), given.up or "AUTO"
        self.first, self.last = given.frames or (0, 0)
        self.fps, self.unit, self.contact_speed = given.fps or 0, given.unit or 0, given.contact_speed or 0
        self.has_heading, self.heading = given.heading is not None, math.radians(given.heading or 0)
        self.has_floor, self.floor = given.floor is not None, given.floor or 0
        self.drift, self.in_place = answers[given.drift], answers[given.in_place]


def _pack_renamed(pack: "PackSettings", _context: bpy.types.Context) -> None:
    """Keep names unique, and let the characters that name a pack follow it."""
    scene, old = pack.id_data, pack.known_as
    taken = {other.name for other in scene.motion_fusion_library.packs if other != pack}
    name = free_name(pack.name.strip() or old or "Pack", taken)
    if name != pack.name:
        pack.name = name  # This comes back here.
        return
    pack.known_as = name
    for member in scene.motion_fusion.cast:
        if old and member.pack == old:
            member.pack = name


class PackSettings(PropertyGroup):
    """One pack."""

    name: StringProperty(name="Name", description="What characters call the pack", update=_pack_renamed)
    known_as: StringProperty(name="Known As", description="The name before a change", options={"HIDDEN"})
    content: StringProperty(name="Content", description="The pack's file, in Base64", options={"HIDDEN"})
    digest: StringProperty(name="Digest", description="Tells packs apart", options={"HIDDEN"})
    seconds: amount("Seconds", "How long it is", "NONE")
    file: StringProperty(name="File", description="Where the pack came from. It is no longer needed")
    overridden: BoolProperty(
        name="Overridden", description="Its files were read with overrides", options={"HIDDEN"}
    )
    use: BoolProperty(
        name="Use",
        description="Match all who name no pack of their own from this one",
        default=True,
        options=set(),
    )


class LibrarySettings(PropertyGroup):
    """The user's clips and packs."""

    clips: CollectionProperty(type=ClipSettings)
    active_clip: whole("Active Clip", "The clip shown below")
    packs: CollectionProperty(type=PackSettings)
    active_pack: whole("Active Pack", "The pack shown below")
    player: pointer("Player", "The mannequin that plays a clip", "ARMATURE")
    own_preview: IntVectorProperty(
        name="Own Preview", description="The preview range before playing: on, start, end", options={"HIDDEN"}
    )


def register() -> None:
    """Add the library to every scene."""
    bpy.utils.register_class(ClipSettings)
    bpy.utils.register_class(PackSettings)
    bpy.utils.register_class(LibrarySettings)
    bpy.types.Scene.motion_fusion_library = bpy.props.PointerProperty(type=LibrarySettings)


def unregister() -> None:
    """The stored clips stay in the file."""
    del bpy.types.Scene.motion_fusion_library
    bpy.utils.unregister_class(LibrarySettings)
    bpy.utils.unregister_class(PackSettings)
    bpy.utils.unregister_class(ClipSettings)
