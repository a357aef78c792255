"""Which bones of a rig take keys, and how the rest of its hierarchy moves between them."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from ...digest import DigestedOnce
from ...math import rotations as rot
from ...math.arrays import Bools, Floats, Ints
from ...skeleton.joints import ELBOWS, HIPS, SHOULDERS, WRISTS, Joint
from ..armature import Armature
from ..humanoid import Humanoid
from ..mapping.joint_assignment import is_underfoot
from ..mapping.name_hints import role_of

ON_AXIS = 0.03  # of the forearm's length: a bone this near to its line is a twist bone
NEAREST_TWIST = 0.1  # of the forearm's length from the elbow: a nearer bone takes no twist


@dataclass(frozen=True)
class Follow:
    """A bone that moves as if fixed to a joint's segment.

    Attributes:
        twist: For a forearm, the share of the hand's twist that it takes as well.
        aimed: It turns with the line from that joint to the end of the limb instead, as a pole does.
    """

    joint: int
    twist: float = 0.0
    aimed: bool = False


@dataclass(frozen=True, eq=False)
class Mechanism:
    """A rig's own bone hierarchy, and those of its constraints that decide the space of a control.

    Attributes:
        axes: (3, 3), the armature object's own, which are mirrored if it is.
        spaces: (bones,), the bone that carries each: its parent, or what a constraint puts in its place.
        connected: (bones,), true where a location key would do nothing.
        local_location: (bones,), false where a location is given along the parent's axes.
        hinges: Bones that take a share of their turn from another bone, or from none (-1).
        tracks: Bones that swing to keep pointing at another.
        scales: (bones, 3), the scale that each bone keeps, and with which `armature` rests. None is 1.
        location_axes: (bones, 3, 3), each bone's axes at its parent's scale. None is as in `armature`.
        copies: Bones that carry the eyes' targets, and take a share of the whole move of another.
    """

    armature: Armature
    axes: Floats
    spaces: Ints
    connected: Bools
    local_location: Bools
    hinges: dict[int, tuple[int, float]] = field(default_factory=dict)
    tracks: dict[int, int] = field(default_factory=dict)
    scales: Floats | None = None
    location_axes: Floats | None = None
    copies: dict[int, tuple[int, float]] = field(default_factory=dict)

    @cached_property
    def bone_axes(self) -> Floats:
        """(bones, 3, 3), each bone's unit axes at rest, which may be mirrored."""
        u, _, vt = np.linalg.svd(self.armature.rest[:, :3, :3])
        return u @ vt

    @cached_property
    def quaternion_axes(self) -> Floats:
        """(bones, 4, 4). A quaternion in the armature's space times this is one about a bone's own axes."""
        turns = np.tile(np.eye(4), (len(self.armature), 1, 1))
        turns[:, 1:, 1:] = self.bone_axes * np.linalg.det(self.bone_axes)[:, None, None]
        return turns

    def axes_of_location(self, bone: int) -> Floats:
        """(3, 3), from a bone's location channel to its shift in the armature's space at rest."""
        owner = bone if self.local_location[bone] else self.armature.parents[bone]
        if owner == bone and self.location_axes is not None:
            return self.location_axes[bone]
        return self.armature.rest[owner, :3, :3] if owner >= 0 else self.axes

    def carriers(self, bone: int) -> list[int]:
        """The bones that carry a bone, from the nearest up."""
        found: list[int] = []
        while (bone := self.spaces.item(bone)) >= 0 and bone not in found:
            found.append(bone)
        return found


@dataclass(frozen=True, eq=False)
class Controls(DigestedOnce):
    """How to key a rig. Bones are indices into `mechanism.armature`.

    Attributes:
        keyed: The bones that take the motion.
        slaved: Bones that the rig's own constraints make follow a joint.
        fingers: The bone that takes the keys of each finger bone of the humanoid.
        root: The bone that carries the travel; -1 leaves it on the hips.
        held: Bones that would disturb the body if they were posed. They are keyed once, at rest.
        sizes: For an IK control at the top of a limb, (2, n): bends of the limb, and the scale of the
            control at which the limb then keeps its length.
        shares: For a bone whose constraints add another's pose to its own, the shares of the turn and
            of the shift that are left for its keys.
        adjusters: Bones that add to the pose of a joint's segment or fingers, each with that joint: twist
            bones, and Rigify's tweaks and finger masters. They are left alone, but put at rest where a
            recorded pose would otherwise count twice.
        eyes: The bones that take a motion's eyes, if it has any: the eyes themselves, or what they track.
            Each is given with the one eye that it turns about, or with both.
    """

    mechanism: Mechanism
    keyed: dict[int, Follow]
    fingers: dict[int, int]
    root: int
    held: frozenset[int]
    slaved: dict[int, Follow] = field(default_factory=dict)
    sizes: dict[int, Floats] = field(default_factory=dict)
    shares: dict[int, tuple[float, float]] = field(default_factory=dict)
    adjusters: dict[int, int] = field(default_factory=dict)
    eyes: dict[int, tuple[int, ...]] = field(default_factory=dict)


def plain_controls(humanoid: Humanoid, mechanism: Mechanism) -> Controls:
    """Key the body's own bones."""
    body, bones, real = humanoid.armature, humanoid.mapping.bones, mechanism.armature
    index = np.r_[body.indices_in(real), -1]
    joints = np.flatnonzero((bones >= 0) & ~body.is_stand_in[bones])
    keyed = {int(index[bones[joint]]): Follow(int(joint)) for joint in joints}
    # Bones that the rig hangs from a control, and not from the bone before them, must be carried along.
    for bone in np.flatnonzero((body.parents >= 0) & (mechanism.spaces[index[:-1]] != index[body.parents])):
        keyed.setdefault(int(index[bone]), Follow(int(humanoid.owners[bone])))
    keyed |= {int(index[bone]): follow for bone, follow in _twist_bones(humanoid).items()}

    trunk = int(index[body.common_ancestor(*bones[HIPS], *bones[SHOULDERS])])
    while trunk >= 0 and mechanism.connected[trunk]:
        trunk = int(real.parents[trunk])
    above = [trunk, *mechanism.carriers(trunk)] if trunk >= 0 else []
    # A bone that moves the body's skin is no root, however high it is: it goes with the pelvis.
    for at in reversed(range(len(above))):
        is_flesh = (not is_underfoot(body, bone, bones) for bone in np.flatnonzero(index[:-1] == above[at]))
        if at == 0 or above[at] in keyed or any(is_flesh):
            for bone in above[: at + 1]:
                keyed.setdefault(bone, Follow(Joint.PELVIS))
            above = above[at + 1 :]
            break
    fingers = {bone: int(index[bone]) for bone in humanoid.fingers if index[bone] not in keyed}
    held = frozenset(carrier for bone in (*keyed, *fingers.values()) for carrier in mechanism.carriers(bone))
    twisting = (bone for bone, name in enumerate(body.names) if role_of(name) == "twist")
    adjusters = {int(index[bone]): int(humanoid.owners[bone]) for bone in twisting}
    return Controls(mechanism, keyed, fingers, above[-1] if above else -1, held, adjusters=adjusters)


def _twist_bones(humanoid: Humanoid) -> dict[int, Follow]:
    """The bones along each forearm, which share out the twist of the hand."""
    body, found = humanoid.armature, {}
    for elbow, wrist in zip(ELBOWS, WRISTS, strict=True):
        start, span = humanoid.joints[elbow], humanoid.joints[wrist] - humanoid.joints[elbow]
        for bone in np.flatnonzero((humanoid.owners == elbow) & body.skinned & ~body.is_stand_in):
            share = (body.heads[bone] - start) @ span / (span @ span)
            off_axis = rot.norm(body.heads[bone] - start - share * span)
            if NEAREST_TWIST < share < 1 and off_axis < ON_AXIS * rot.norm(span):
                found[int(bone)] = Follow(int(elbow), twist=float(share))
    return found
