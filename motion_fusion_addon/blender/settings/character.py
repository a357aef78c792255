"""The stored settings of one character."""

from contextlib import suppress

import bpy
from bpy.props import CollectionProperty, FloatProperty, PointerProperty, StringProperty
from bpy.types import PropertyGroup

from ...core.errors import MotionFusionError
from ...core.model.limits import HEIGHTS
from ...core.model.options import CharacterOptions
from ..scene.scenes import in_context
from ..scene.units import metres_per_unit
from .declared import storing
from .fields import amount, choice, file_path, frames_in_last_fuse, pointer, seconds, switch, whole
from .task import TaskSettings
from .times import DERIVED, with_times

TREE_TYPE = "MotionFusionTree"


def is_state_machine(_settings: PropertyGroup, tree: bpy.types.NodeTree) -> bool:
    """Whether a node tree is one of our state machines."""
    return tree.bl_idname == TREE_TYPE


def _height(member: "CharacterSettings") -> float:
    from ..rigs.stature import height_of

    with suppress(MotionFusionError):
        return height_of(member.armature) if member.armature else 0.0
    return 0.0


def _set_height(member: "CharacterSettings", height: float) -> None:
    from ..rigs.stature import set_height

    least, most = (each / metres_per_unit(member.id_data) for each in HEIGHTS)
    with in_context(member.id_data):
        start = member.start and member.start.matrix_world.copy()
        set_height(member.armature, min(max(height, least), most))
        if member.start and member.start.parent == member.armature:
            member.start.matrix_world = start


@with_times(moments=("time",), durations=("wait",))
class WaypointSettings(PropertyGroup):
    """A place on the way. With a time or a wait, it is a stop."""

    marker: pointer("Waypoint", "A place to pass on the way to the goal")
    time: seconds("Be There At", "When to be here, from the first frame. 0 leaves it open")
    wait: seconds("Wait", "How long to stand here")


@with_times(frames=("frame_start", "frame_end"))
class PinSettings(PropertyGroup):
    """A hand or a foot held on an object."""

    limb: choice(
        "Limb",
        "What to hold on the target",
        ("right_hand", "Right Hand", "The right palm", 0),
        ("left_hand", "Left Hand", "The left palm", 1),
        ("right_foot", "Right Foot", "The right sole", 2),
        ("left_foot", "Left Foot", "The left sole", 3),
    )
    target: pointer("Target", "The object whose origin the limb is held on. It may be animated")
    frame_start: whole("Start", "The first frame of the hold", 1)
    frame_end: whole("End", "The last frame of the hold", 30)


@with_times(frames=("frame_start", "frame_end"))
class LookSettings(PropertyGroup):
    """A look at an object."""

    target: pointer("Target", "A character, or an object whose origin to look at. It may move")
    frame_start: whole("Start", "The first frame of the look", 1)
    frame_end: whole("End", "The last frame of the look", 30)


class ClipChoice(PropertyGroup):
    """A clip that a character prefers."""

    name: StringProperty(name="Clip", description="A clip of the library to prefer for its mode")


@storing(CharacterOptions)
@with_times(moments=("arrive",))
class CharacterSettings(PropertyGroup):
    """A member of the cast. Its name is that of its armature."""

    armature: pointer("Armature", "The rig that receives the keys", "ARMATURE")
    uid: whole("Id", "Seeds this character's variation, whatever it is renamed to")
    ready_made: switch("Ready-Made", "Whether the rig is the mannequin, or came from the rig file")
    rig_file: StringProperty(
        name="Rig File", description="The file that the rig came from, for saving the shot as text"
    )
    locked: switch("Lock", "Keep this character's keys as they are, while the others avoid it")
    height: FloatProperty(
        name="Height",
        description="Scales the armature about its feet. Fuse again afterwards",
        unit="LENGTH",
        min=0.0,
        step=1,
        precision=3,
        get=_height,
        set=_set_height,
        options=DERIVED,
    )

    start: pointer("Start", "Where it stands on the first frame. Without one, the armature's origin")
    use_heading: switch("Face the Arrow", "Start facing along the start marker's arrow, not along the route")
    goal: pointer("Goal", "Where it ends up standing, after its tasks")
    face: pointer("Face", "What it turns to face at the goal")
    curve: pointer("Curve", "A curve to follow instead of a planned route", "CURVE")
    waypoints: CollectionProperty(type=WaypointSettings)
    active_waypoint: whole("Active Waypoint", "The waypoint shown below")

    arrive: seconds("Arrive At", "When it reaches the goal, from the first frame. 0 is as soon as is natural")
    fused_frames: frames_in_last_fuse("The first and last frame of its way to the goal in the last Fuse")
    tasks: CollectionProperty(type=TaskSettings)
    active_task: whole("Active Task", "The task shown below")

    tree: PointerProperty(
        type=bpy.types.NodeTree,
        name="State Machine",
        description="What picks its modes. Without one, the scene's",
        poll=is_state_machine,
    )
    clips: CollectionProperty(type=ClipChoice)
    active_clip: whole("Active Clip", "The selected clip")
    pins: CollectionProperty(type=PinSettings)
    active_pin: whole("Active Pin", "The pin shown below")
    looks: CollectionProperty(type=LookSettings)
    active_look: whole("Active Look", "The look shown below")

    carry: pointer("Carry", "A prop to carry in both hands. Fuse keys its location and rotation", "MESH")
    carry_shape: choice(
        "Shape",
        "The shape that is simulated, at the prop's dimensions",
        ("sphere", "Ball", "A sphere", 0),
        ("box", "Box", "A cuboid", 1),
    )
    carry_mass: amount("Mass", "The prop's mass, in kilograms", "NONE", 1.0)
    carry_policy: file_path("Policy", "A policy that you trained. Empty uses the shipped one")
