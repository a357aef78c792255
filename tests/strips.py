"""Strips of poses, close up, for looking at motion; and the manual's picture of the starter motion.

python tests/strips.py docs/images/strips.jpg
"""

import os
import sys
from dataclasses import dataclass
from pathlib import Path

import bpy
import numpy as np
from manoeuvres import manoeuvres

from motion_fusion_addon.core.math import rotations as rot
from motion_fusion_addon.core.skeleton.mannequin.bones import BONES, STATURE
from motion_fusion_addon.core.skeleton.mannequin.figure import Material, mannequin_skin
from motion_fusion_addon.core.skeleton.mannequin.measures import JOINT_OF_BONE

ROW, TILT = 2.15, np.radians(12)
"""Metres from one strip to the next, and how far the view looks down."""
COLOURS = {
    Material.SHIRT: (0.75, 0.3, 0.12),
    Material.TROUSERS: (0.2, 0.26, 0.4),
    Material.SHOES: (0.1, 0.1, 0.1),
    Material.HAIR: (0.15, 0.1, 0.06),
}
SKIN, INK = (0.7, 0.62, 0.55), (0.02, 0.02, 0.02)


@dataclass
class Strip:
    """Frames of a motion on the mannequin, seen from `view` degrees round from +X.

    `props` gives the triangles to show on a frame, and `others` are motions to show with it.
    """

    title: str
    motion: object
    frames: object
    view: float = -90.0
    props: object = None
    others: tuple = ()


def skin_at(motion, frame):
    """The mannequin's mesh in a motion's pose, with its fingers straight."""
    skin, body = mannequin_skin(), motion.body
    heads = np.array([bone.head for bone in BONES])[JOINT_OF_BONE]
    local = (skin.points[:, None] - heads) * body.height / STATURE
    posed = (
        rot.rotate(motion.rotations[frame, JOINT_OF_BONE], local) + motion.positions()[frame, JOINT_OF_BONE]
    )
    return (posed * skin.weights[..., None]).sum(1)


def render_strips(strips, path, pixels_a_metre=130, column=1.0):
    """Each strip as a row of poses, each pose over its own column. This replaces the open file."""
    bpy.ops.wm.read_factory_settings(use_empty=True)
    skin, materials = mannequin_skin(), [_material(COLOURS.get(each, SKIN)) for each in Material]
    ink, grey = _material(INK), _material((0.5, 0.5, 0.5))
    for row, strip in enumerate(strips):
        turn = rot.multiply(rot.about(rot.X, TILT), rot.about(rot.Z, np.radians(-90 - strip.view)))
        for count, frame in enumerate(strip.frames):
            cast = (strip.motion, *strip.others)
            under = np.mean([each.root[frame] for each in cast], axis=0) * (1, 1, 0)
            place = np.array([(count + 0.5) * column, 0, -(row + 1) * ROW + 0.12])
            for motion in cast:
                points = rot.rotate(turn, skin_at(motion, frame) - under) + place
                _mesh(points, skin.quads, materials).polygons.foreach_set("material_index", skin.materials)
            if strip.props:
                points = rot.rotate(turn, strip.props(frame).reshape(-1, 3) - under) + place
                _mesh(points, np.arange(len(points)).reshape(-1, 3), [grey]).shade_flat()
        _label(strip.title, (0.08, -2, -row * ROW - 0.2), ink)
    _shoot(max(len(strip.frames) for strip in strips) * column, len(strips) * ROW, pixels_a_metre, path)


def _material(colour):
    material = bpy.data.materials.new("")
    material.diffuse_color = (*colour, 1)
    return material


def _placed(data):
    obj = bpy.data.objects.new("", data)
    bpy.context.scene.collection.objects.link(obj)
    return obj


def _mesh(points, faces, materials):
    mesh = bpy.data.meshes.new("")
    mesh.from_pydata(points.tolist(), [], faces.tolist(), shade_flat=False)
    for material in materials:
        mesh.materials.append(material)
    return _placed(mesh).data


def _label(text, place, material):
    label = _placed(bpy.data.curves.new("", "FONT"))
    label.data.body, label.data.size = text, 0.17
    label.data.materials.append(material)
    label.location, label.rotation_euler.x = place, np.pi / 2


def _shoot(width, height, pixels_a_metre, path):
    scene = bpy.context.scene
    camera = scene.camera = _placed(bpy.data.cameras.new(""))
    camera.data.type, camera.data.ortho_scale = "ORTHO", max(width, height)
    camera.location, camera.rotation_euler.x = (width / 2, -10, -height / 2), np.pi / 2
    scene.world = bpy.data.worlds.new("")
    scene.world.color = (1, 1, 1)
    scene.view_settings.view_transform = "Standard"
    scene.render.engine, scene.render.dither_intensity = "BLENDER_WORKBENCH", 0
    scene.render.resolution_x, scene.render.resolution_y = (
        round(each * pixels_a_metre) for each in (width, height)
    )
    scene.render.image_settings.file_format = "JPEG" if Path(path).suffix == ".jpg" else "PNG"
    scene.render.image_settings.color_mode, scene.render.image_settings.compression = "RGB", 100
    scene.render.filepath = str(Path(path).resolve())
    bpy.ops.render.render(write_still=True)


def starter_strips(take, count=12):
    """The start, the stop, three turns, a side step and a long wait of `manoeuvres`."""
    tracks, fps = take.schedule.tracks, 30

    def strip(title, name, first, seconds, view):
        frames = np.round(first + np.arange(count) * seconds * fps).astype(int)
        return Strip(f"{title}, every {seconds:g} s", take.performances[name].motion, frames, view)

    def moving(name):
        return np.flatnonzero(rot.norm(np.diff(tracks[name].position, axis=0)))

    def turn(title, name):
        facing = tracks[name].facing
        return strip(
            title, name, np.abs(facing - (facing[0] + facing[-1]) / 2).argmin() - 0.1 * count * fps, 0.2, -60
        )

    return [
        strip("Start", "straight", moving("straight")[0] - 0.4 * fps, 0.2, -90),
        strip("Stop", "straight", moving("straight")[-1] - 1.6 * fps, 0.2, -90),
        turn("Turn of 90 degrees", "turn90"),
        turn("Turn of 135 degrees", "turn135"),
        turn("About-turn", "turn180"),
        strip("Side step", "sidestep", moving("sidestep")[0] - 0.2 * fps, 0.2, 0),
        strip("Wait", "wait", 2 * fps, 3, -25),
    ]


if __name__ == "__main__":
    render_strips(starter_strips(manoeuvres(1)), sys.argv[1], 100)
    os._exit(0)  # bpy 4.5 can hang in a normal exit.
