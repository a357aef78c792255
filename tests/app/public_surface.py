"""The add-on's public surface as lines of text, one fact to a line, so that an addition only adds lines.

It asks only for what is public, so it describes any version. To record a release, run it on a checkout:

    PYTHONPATH=CHECKOUT python tests/app/public_surface.py OUT.txt [COMMAND=REPORT.json ...]

The reports are those that its `batch`, `calibrate`, `capture` and `train` wrote. They are slow to make, so
the tests of those commands check their own with `lost_report_keys`.
"""

import argparse
import dataclasses
import inspect
import json
import os
import re
import sys
import tempfile
from pathlib import Path

import bpy

from motion_fusion_addon import api, cli, ui

RELEASED = Path(__file__).with_name("public_surface-0.1.0.txt")
OURS = ("motion_fusion", "MotionFusion")


def lost(first_words, lines):
    """The release's lines that start with these words, and are not among today's."""
    released = RELEASED.read_text(encoding="utf-8").splitlines()
    wanted = {line for line in released if line.startswith(first_words)}
    assert wanted, f"nothing is recorded under '{first_words}'"
    lines = set(lines)
    return sorted(old for old in wanted - lines if not any(_allows_more(new, old) for new in lines))


def _allows_more(new, old):
    """Whether today's line takes every call that the release's did, and differs only in taking more."""
    if found := re.fullmatch(r"(.* needs )\((.*)\)", old):
        needed = new.removeprefix(found[1]).strip("()").split(", ")
        return new.startswith(found[1]) and set(needed) <= {"", *found[2].split(", ")}
    if re.fullmatch(r"api \w+\(\w+\) [^=]*", old):
        return new.startswith(f"{old} = ")
    ranges = [re.fullmatch(r"(operator .* int from \S+ to )(\d+)( = .*)", line) for line in (old, new)]
    return (
        all(ranges)
        and ranges[0].group(1, 3) == ranges[1].group(1, 3)
        and int(ranges[1][2]) > int(ranges[0][2])
    )


def lost_report_keys(command, report):
    return lost(f"report {command}", report_keys(command, report))


def calls():
    """The signature of each function of the `api`, and the fields of each result."""
    for name in api.__all__:
        value = getattr(api, name, None)
        if inspect.isclass(value):
            yield f"api {name} is a class"
        elif value:
            result = inspect.signature(value).return_annotation
            result = getattr(api, result, None) if isinstance(result, str) else result
            if dataclasses.is_dataclass(result):
                members = [field.name for field in dataclasses.fields(result)]
                members += [key for key, member in vars(result).items() if isinstance(member, property)]
                yield from (f"api {name} gives {result.__name__}.{key}" for key in members)
            parameters = inspect.signature(value).parameters.values()
            needed = [p.name for p in parameters if p.default is p.empty and "VAR" not in p.kind.name]
            yield f"api {name} needs ({', '.join(needed)})"
            for place, each in enumerate(parameters):
                how = "keyword" if each.kind == each.KEYWORD_ONLY else f"{each.kind.name.lower()} {place}"
                default = "" if each.default is each.empty else f" = {each.default!r}"
                yield f"api {name}({each.name}) {how}{default}"


def operators():
    for name in dir(bpy.ops.motion_fusion):
        rna = getattr(bpy.ops.motion_fusion, name).get_rna_type()
        yield f"operator {name}"
        yield from _properties(f"operator {name}", rna, bpy.types.OperatorProperties.bl_rna)


def commands(parser=None, path="motion-fusion"):
    parser = parser or cli.build_parser()
    actions = parser._actions  # argparse has no public list of them.
    yield f"command {path} needs ({', '.join(a.dest for a in actions if a.required and a.option_strings)})"
    for place, action in enumerate(each for each in actions if not each.option_strings):
        if isinstance(action, argparse._SubParsersAction):
            for name, inner in action.choices.items():
                yield from commands(inner, f"{path} {name}")
        else:
            yield from _argument(f"command {path} argument {place}", action)
    for action in actions:
        for flag in action.option_strings:
            yield from _argument(f"command {path} {flag}", action)


def _argument(name, action):
    takes = 1 if action.nargs is None else action.nargs
    yield f"{name} takes {takes} = {json.dumps(action.default, default=str)}"
    yield from (f"{name} choice {choice}" for choice in action.choices or ())


def stored():
    """Every property that we add to Blender's data, and those of our node tree, its nodes and its sockets."""
    for owner in (bpy.types.Scene, bpy.types.Object, bpy.types.Armature, bpy.types.WindowManager):
        for each in owner.bl_rna.properties:
            if each.identifier.startswith(OURS):
                yield from _property(f"stored {owner.__name__}.{each.identifier}", each)
    for base in (bpy.types.NodeTree, bpy.types.Node, bpy.types.NodeSocket):
        for cls in _registered(base):
            yield f"stored {cls.bl_idname}"
            yield from _properties(f"stored {cls.bl_idname}", cls.bl_rna, base.bl_rna)


def sockets():
    """A link in a saved tree finds its sockets by these."""
    tree = bpy.data.node_groups.new("Surface", "MotionFusionTree")
    for cls in _registered(bpy.types.Node):
        node = tree.nodes.new(cls.bl_idname)
        for side in ("inputs", "outputs"):
            for each in getattr(node, side):
                yield f"socket {cls.bl_idname}.{side} {each.identifier} {each.bl_idname}"
    bpy.data.node_groups.remove(tree)


def _registered(base):
    for cls in base.__subclasses__():
        if getattr(cls, "bl_idname", "").startswith(OURS) and cls.is_registered:
            yield cls
        yield from _registered(cls)


def _properties(name, rna, base):
    for each in rna.properties:
        if each.identifier != "rna_type" and each.identifier not in base.properties:
            yield from _property(f"{name}.{each.identifier}", each)


def _property(name, prop):
    if prop.type in ("POINTER", "COLLECTION"):
        kind = prop.fixed_type
        if kind.base and kind.base.identifier == "PropertyGroup":
            yield f"{name} {prop.type.lower()}"
            yield from _properties(name, kind, kind.base)
        else:
            yield f"{name} {prop.type.lower()} {kind.identifier}"
    elif prop.type == "ENUM" and not prop.enum_items:
        yield f"{name} enum of what the file holds"
    elif prop.type == "ENUM":
        yield f"{name} enum = {sorted(prop.default_flag) if prop.is_enum_flag else prop.default}"
        yield from (f"{name} item {item.identifier} = {item.value}" for item in prop.enum_items)
    elif prop.type == "STRING":
        yield f"{name} string = {prop.default!r}"
    else:
        default = " ".join(f"{v:g}" for v in (prop.default_array if prop.array_length else [prop.default]))
        unit = "" if prop.unit == "NONE" else f" {prop.unit.lower()}"
        limits = "" if prop.type == "BOOLEAN" else f" from {prop.hard_min:g} to {prop.hard_max:g}"
        yield f"{name} {prop.type.lower()}{unit}{limits} = {default}"


def bones():
    """The mannequin's, each with its parent."""
    for bone in api.add_character("Mannequin").armature.data.bones:
        yield f"bone {bone.name} under {bone.parent and bone.parent.name}"


def report_keys(name, value, by_name=False):
    """The path of every key of a report."""
    if isinstance(value, dict):
        for key, inner in value.items():
            path = f"{name}.{'*' if by_name else key}"
            yield f"report {path}"
            yield from report_keys(path, inner, key == "characters")
    elif isinstance(value, list):
        for inner in value:
            yield from report_keys(f"{name}[]", inner)


def fuse_report():
    """Of a shot with a meeting, a conflict, a shared place and a problem, so that no list is empty."""
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        (folder / "floor.obj").write_text("v -9 0 -9\nv -9 0 9\nv 9 0 9\nv 9 0 -9\nf 1 2 3 4\n")
        (folder / "shot.toml").write_text(BUSY_SHOT)
        cli.main(["fuse", f"{folder}/shot.toml", "-o", f"{folder}/out.blend", "--report", f"{folder}/r.json"])
        yield from report_keys("fuse", json.loads((folder / "r.json").read_text()))


BUSY_SHOT = """
set = "floor.obj"
character = [
    { name = "Ada", start = [-2, 0, 0], goal = [2, 0, 0] },
    { name = "Bo", start = [0, -2, 0], goal = [0, 2, 0] },
    { name = "Cy", start = [4, 4, 0], goal = [4, 3, 0] },
    { name = "Di", start = [7, 4, 0], goal = [7, 3, 0], pin = [
        { limb = "left_hand", at = [7, 4, 4], frames = [5, 15] },
    ] },
    { name = "Ed", start = [-7, -5, 0], goal = [-3, -5, 0] },
    { name = "Flo", start = [-5, -7, 0], goal = [-5, -3, 0] },
]
meeting = [{ characters = ["Cy", "Di"], at = [5.5, 4, 0], action = "wave" }]
resource = [{ name = "Gate", at = [0, 0, 0], radius = 0.6 }]
"""

PARTS = {
    "api": calls,
    "operator": operators,
    "command": commands,
    "stored": stored,
    "socket": sockets,
    "bone": bones,
    "report fuse": fuse_report,
}
"""By the words that its lines start with. The interface has to be registered."""

if __name__ == "__main__":
    ui.register()
    lines = {line for part in PARTS.values() for line in part()}
    for command, _, report in (argument.partition("=") for argument in sys.argv[2:]):
        lines |= {*report_keys(command, json.loads(Path(report).read_text(encoding="utf-8")))}
    Path(sys.argv[1]).write_text("".join(f"{line}\n" for line in sorted(lines)), encoding="utf-8")
    os._exit(0)
