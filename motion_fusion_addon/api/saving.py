"""Write a scene's shot as a shot file."""

import glob
import math
import tomllib
import zlib
from pathlib import Path
from typing import Any

import bpy
import numpy as np

from ..blender import markers
from ..blender.crowds.records import removed_from, sources_of
from ..blender.nodes.library import tree_source
from ..blender.scene import paths
from ..blender.scene.changes import object_mode
from ..blender.scene.scenes import at_first_frame, in_context
from ..blender.scene.units import frame_rate, metres_per_unit
from ..blender.sets.files import set_digest
from ..blender.settings import CharacterSettings, CrowdSettings, TaskSettings, cast_of, in_scene, settings_of
from ..blender.settings.declared import range_fault, stored_value, stored_values
from ..blender.settings.task import camera_of
from ..blender.shots.inputs import output_path
from ..blender.shots.side_set import write_side_set
from ..core.errors import MotionFusionError
from ..core.io.files import AnyPath, together
from ..core.io.shotfile import schema
from ..core.io.shotfile.text import write_shot_file
from ..core.math.arrays import Point
from ..core.model.crowd import CrowdOptions
from ..core.model.options import CharacterOptions, ShotOptions
from ..core.model.settings import Aim, Item, Name, Place, Setting, Times, declared
from ..core.model.speech import stretches_in
from ..core.model.things import DoorOptions
from ..core.tasks import kinds

DIGITS = 4


def save_shot(path: AnyPath, *, scene: bpy.types.Scene | None = None) -> list[str]:
    """Write a shot file, and return a line for each thing that the text alone can't express.

    A set, a rig or a tree that no file holds as it is now is saved beside the shot, in
    `<name>_set.blend`, which the shot then names as its set.
    """
    scene, path = scene or bpy.context.scene, output_path(path, ".toml")
    with object_mode(), in_context(scene), at_first_frame(scene):
        writer = _Writer(scene, path.with_name(f"{path.stem}_set.blend"))
        shot = writer.shot()
    with together():
        if writer.in_blend:
            write_side_set(scene, shot.set, path)
        write_shot_file(shot, path)
    return [f"{what} is kept in {shot.set.name}, not as text." for what in writer.in_blend] + writer.left_out


def stage_digest(scene: bpy.types.Scene) -> str:
    """Changes with the set's shape, with its keys, and with the scene's unit."""
    from ..blender.rigs.keying.actions import digest
    from ..blender.shots.reading import not_set
    from ..blender.things.keyed import movers_of

    left_out = not_set(scene)
    animations = (obj.animation_data for obj in scene.objects if obj not in left_out and not movers_of(obj))
    keys = sorted(digest(data.action) for data in animations if data and data.action)
    return f"{set_digest(scene, left_out)} {zlib.crc32(repr(keys).encode()):08x} {metres_per_unit(scene):g}"


class _Writer:
    """Describes a scene, and notes what needs the .blend, what is lost, and the rigs that loading remakes."""

    def __init__(self, scene: bpy.types.Scene, blend: Path) -> None:
        self.scene, self.blend, self.unit = scene, blend, metres_per_unit(scene)
        self.in_blend: list[str] = []
        self.left_out: list[str] = []
        self.remade: list[bpy.types.Object] = []

    def shot(self) -> schema.ShotFile:
        scene, settings = self.scene, settings_of(self.scene)
        if not Path(settings.set_file).is_file() or settings.set_digest != stage_digest(scene):
            self.in_blend.append("The set")
        characters = tuple(self._character(member) for member in cast_of(scene))
        crowds = tuple(map(self._crowd, settings.crowds))
        tree, clips, packs = self._tree(settings.tree), self._clips(), self._packs()
        if crowds and in_scene(scene, scene.camera) and Path(settings.set_file).suffix.lower() != ".blend":
            self.in_blend.append("The camera, which the crowds go by,")
        self._note_the_rest()
        stage = self.blend if self.in_blend else Path(settings.set_file)
        return schema.ShotFile(
            set=stage,
            ignore=self._marked("IGNORE"),
            no_floor=self._marked("NO_FLOOR"),
            doors=self._marked("DOOR"),
            fps=round(frame_rate(scene), DIGITS),
            frame_start=None if scene.frame_start == 1 and stage.suffix != ".blend" else scene.frame_start,
            seconds=_tidy((scene.frame_end - scene.frame_start + 1) / frame_rate(scene))
            if settings.use_scene_range
            else None,
            key_tolerance=_tidy(settings.key_tolerance * self.unit * settings.reduce_keys),
            character=characters,
            crowd=crowds,
            meeting=self._meetings(),
            resource=self._resources(),
            door=self._doors(),
            clip=clips,
            pack=packs,
            notes=tomllib.loads(settings.notes) or None,
            **tree,
            **stored_values(settings, ShotOptions),
        )

    def _character(self, member: CharacterSettings) -> schema.CharacterEntry:
        from ..blender.rigs import corrections, standing_place
        from ..blender.shots.reading import faces_its_arrow

        scene, name = self.scene, member.armature.name
        curve = paths.curve_points(member.curve) if in_scene(scene, member.curve) else np.empty((0, 3))
        goal = self._place(member.goal) or (_point(curve[-1]) if len(curve) else None)
        if goal is None and not (member.tasks or member.acted_until):
            raise MotionFusionError(f"{name} has no goal: pick an object as its Goal, or give it a task.")
        stands, facing = standing_place(member.armature)
        facing = markers.heading_of(member.start) if in_scene(scene, member.start) else facing
        way = [(at, item) for item in member.waypoints if (at := self._place(item.marker))]
        return schema.CharacterEntry(
            name=name,
            id=None if member.uid == schema.default_id(name) else member.uid,
            bones=dict(corrections(member.armature)) or None,
            locked=member.locked,
            start=self._place(member.start) or _point(np.divide(stands, self.unit)),
            heading=_tidy(math.degrees(facing)) if faces_its_arrow(member) else None,
            via=tuple(at for at, _ in way),
            curve=tuple(map(_point, curve)),
            goal=goal,
            face=self._place(member.face),
            arrive=(goal and _tidy(member.arrive)) or None,
            task=tuple(filter(None, (self._task(name, *each) for each in enumerate(member.tasks, 1)))),
            clips=tuple(choice.name for choice in member.clips if choice.name),
            stop=tuple(
                schema.StopEntry(at=at, time=_tidy(item.time) or None, wait=_tidy(item.wait))
                for at, item in way
                if item.time or item.wait
            ),
            pin=tuple(schema.PinEntry(limb=p.limb, **aim) for p in member.pins if (aim := self._aim(p))),
            look=tuple(schema.LookEntry(**aim) for look in member.looks if (aim := self._aim(look))),
            **stored_values(member, CharacterOptions),
            **self._rig(member),
            **self._tree(member.tree),
            **self._prop(member),
        )

    def _crowd(self, crowd: CrowdSettings) -> schema.CrowdEntry:
        scene, rigs = self.scene, [each for each in crowd.rigs if each.object in sources_of(crowd)]
        files = tuple(Path(each.file) for each in rigs if each.file and Path(each.file).is_file())
        own = tuple(each.object.name for each in rigs if not each.file)
        self.in_blend += [f"The character '{name}'" for name in own]
        lost = (each.file for each in rigs if each.file and Path(each.file) not in files)
        self.left_out += [f"{crowd.name}'s rig {file} is left out: that file is gone." for file in lost]
        return schema.CrowdEntry(
            name=crowd.name,
            id=None if crowd.uid == schema.default_id(crowd.name) else crowd.uid,
            area=crowd.area.name if in_scene(scene, crowd.area) else None,
            seats=tuple(
                glob.escape(each.object.name) for each in crowd.seats if in_scene(scene, each.object)
            ),
            entrances=tuple(filter(None, (self._place(each.object) for each in crowd.entrances))),
            rigs=files,
            armatures=own,
            removed=tuple(sorted(removed_from(crowd))),
            redrawn=tuple(each.number for each in crowd.redrawn),
            in_full=tuple(each.number for each in crowd.in_full),
            **stored_values(crowd, CrowdOptions),
        )

    def _task(self, name: str, number: int, task: TaskSettings) -> dict[str, Any]:
        """The keys that differ from their defaults; none if the task could not be read again."""
        if task.do not in kinds():
            self.left_out.append(f"{name}'s task {number} is left out: '{task.do}' is no known kind.")
            return {}
        table = {"do": task.do}
        for key, each in declared(kinds()[task.do]).items():
            is_camera = key == "camera"
            value = self._camera(task) if is_camera else self._task_value(each, stored_value(task, each))
            if value is None and each.required:
                self.left_out.append(f"{name}'s task {number} is left out: its '{each.title}' is empty.")
                return {}
            table |= {} if value is None or value == each.default else {key: value}
        return table

    def _camera(self, task: TaskSettings) -> Point | str | None:
        """A still camera as a point, since the set's own file may not have it."""
        camera = camera_of(self.scene, task)
        is_still = camera and camera.type == "CAMERA" and not paths.may_move(camera)
        return self._place(camera) if is_still else self._target(camera)

    def _task_value(self, setting: Setting, value: Any) -> Any:
        if isinstance(setting.kind, Times) and value:
            return (
                value
                if range_fault(self.scene, setting, value)
                else stretches_in(value, frame_rate(self.scene))
            )
        if isinstance(value, tuple):
            return tuple(filter(None, map(self._target, value)))
        if isinstance(setting.kind, Place | Aim):
            return self._target(value)
        if isinstance(setting.kind, Item):
            return value.name if in_scene(self.scene, value) else None
        library = self.scene.motion_fusion_library.clips
        if setting.kind == Name("clip") and value and not (value in library and library[value].use):
            self.in_blend.append(f"The {'clip' if value in library else 'action'} '{value}'")
        return value

    def _target(self, obj: bpy.types.Object | None) -> Point | str | None:
        """A still empty as a point, and all else by name."""
        if obj is None or not in_scene(self.scene, obj):
            return None
        if obj.type == "EMPTY" and not paths.may_move(obj):
            return self._place(obj)
        if all(obj != member.armature for member in cast_of(self.scene)):
            self.in_blend.append(f"The target '{obj.name}'")
        return obj.name

    def _rig(self, member: CharacterSettings) -> dict[str, Any]:
        """A character with neither `rig` nor `height` is the set's armature of its name."""
        from ..blender.rigs import read_rig

        if (
            member.locked
            or member.acted_until
            or not member.ready_made
            or (member.rig_file and not Path(member.rig_file).is_file())
        ):
            self.in_blend.append(f"{member.armature.name}'s rig")
            return {}
        self.remade.append(member.armature)
        return {
            "rig": Path(member.rig_file) if member.rig_file else None,
            "height": _tidy(read_rig(member.armature).body.height),
        }

    def _tree(self, tree: bpy.types.NodeTree | None) -> dict[str, Any]:
        if tree is None:
            return {}
        if source := tree_source(tree):
            return {"tree": source[0], "tree_name": source[1]}
        self.in_blend.append(f"The tree '{tree.name}'")
        return {"tree_name": tree.name}

    def _prop(self, member: CharacterSettings) -> dict[str, Any]:
        from ..blender.props import OURS, prop_of

        if not (prop := prop_of(member)):
            return {}
        kind = "ball" if prop.shape == "sphere" else "box"
        keys = {"carry": kind, "carry_mass": _tidy(prop.mass), "policy": prop.policy and Path(prop.policy)}
        if OURS in member.carry and min(prop.size) == max(prop.size):
            return keys | {"carry_size": _tidy(max(prop.size))}
        self.in_blend.append(f"The prop '{prop.name}'")
        return keys | {"carry_object": prop.name}

    def _aim(self, aim: Any) -> dict[str, Any]:
        """The keys of a pin or a look."""
        target, frames = (
            self._target(aim.target),
            (max(0, aim.frame_start), max(0, aim.frame_start, aim.frame_end)),
        )
        return {"object" if isinstance(target, str) else "at": target, "frames": frames} if target else {}

    def _meetings(self) -> tuple[schema.MeetingEntry, ...]:
        cast, meetings = {member.armature for member in cast_of(self.scene)}, []
        for count, item in enumerate(settings_of(self.scene).meetings, 1):
            if len({item.first, item.second} & cast) == 2 and (at := self._place(item.marker)):
                names, time = (item.first.name, item.second.name), _tidy(item.time) or None
                meetings.append(schema.MeetingEntry(characters=names, at=at, action=item.action, time=time))
            else:
                self.left_out.append(f"Meeting {count} is left out: it needs two of the cast and a marker.")
        return tuple(meetings)

    def _resources(self) -> tuple[schema.ResourceEntry, ...]:
        cast = {member.armature for member in cast_of(self.scene)}
        return tuple(
            schema.ResourceEntry(
                name=item.marker.name,
                at=at,
                radius=_tidy(markers.radius_of(item.marker) * self.unit),
                only=tuple(choice.armature.name for choice in item.only if choice.armature in cast),
            )
            for item in settings_of(self.scene).resources
            if (at := self._place(item.marker))
        )

    def _doors(self) -> tuple[schema.DoorEntry, ...]:
        """Those that have been corrected."""
        doors, settings = [], declared(DoorOptions)
        for mark in settings_of(self.scene).marks:
            keys = {name: self._task_value(each, stored_value(mark, each)) for name, each in settings.items()}
            changed = any(value != settings[name].default for name, value in keys.items())
            if changed and mark.kind == "DOOR" and in_scene(self.scene, mark.object):
                doors.append(schema.DoorEntry(object=mark.object.name, **keys))
        return tuple(doors)

    def _clips(self) -> tuple[schema.ClipEntry, ...]:
        from ..blender.clips import clip_tables

        clips = []
        for table in clip_tables(self.scene):
            if "file" in table and Path(table["file"]).is_file():
                clips.append(schema.ClipEntry(file=Path(table.pop("file")), **table))
            else:
                self.in_blend.append(f"The clip '{table.get('name')}'")
        return tuple(clips)

    def _packs(self) -> tuple[schema.PackEntry, ...]:
        packs = []
        for pack in self.scene.motion_fusion_library.packs:
            if Path(pack.file).exists() and not pack.overridden:
                packs.append(schema.PackEntry(file=Path(pack.file), name=pack.name, use=pack.use))
            else:
                self.in_blend.append(f"The pack '{pack.name}'")
        return tuple(packs)

    def _note_the_rest(self) -> None:
        """What has no key, because it is no part of what is asked."""
        from ..blender.rigs import has_polish_layer, take_names

        polished = filter(has_polish_layer, self.remade)
        self.left_out += [f"{obj.name}'s polish layer is left out." for obj in polished]
        self.left_out += [f"The take '{name}' is left out." for name in take_names(self.remade)]
        if not self.in_blend:
            unused = (clip.name for clip in self.scene.motion_fusion_library.clips if not clip.use)
            self.left_out += [f"The clip '{name}' is not in use, and is left out." for name in unused]

    def _marked(self, kind: str) -> tuple[str, ...]:
        present = set(self.scene.objects)
        marks = (mark for mark in settings_of(self.scene).marks if mark.object in present)
        return tuple(glob.escape(mark.object.name) for mark in marks if mark.kind == kind)

    def _place(self, obj: bpy.types.Object | None) -> Point | None:
        return _point(obj.matrix_world.translation) if obj and in_scene(self.scene, obj) else None


def _tidy(value: float) -> float:
    return round(float(value), DIGITS) + 0.0


def _point(values: Any) -> Point:
    return _tidy(values[0]), _tidy(values[1]), _tidy(values[2])
