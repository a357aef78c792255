"""The Carry panel: train a policy for a prop, and watch its reward grow."""

from pathlib import Path
from typing import Any, ClassVar

import bpy
from bpy.props import BoolProperty, IntProperty, PointerProperty

from ..api import add_prop
from ..api.training import MAX_STEPS, STEPS, Curve, TrainResult, carry_task, train_job
from ..blender.clips import scene_clips
from ..blender.settings import cast_of, in_scene
from ..blender.settings.fields import file_path
from ..core.errors import MotionFusionError
from ..core.model.modes import Mode
from ..core.progress import Job
from .common.base import Button, CharacterButton, FoldedPanel, active_character, paragraph
from .common.chart import Chart
from .common.jobs import JobButton, draw_job

BEST_REWARD = 300
"""One for each frame of an episode."""

_chart = Chart()


class TrainingSettings(bpy.types.PropertyGroup):
    """The options of the next training run."""

    steps: IntProperty(
        name="Steps", description="How many frames to simulate", default=STEPS, min=10_000, max=MAX_STEPS
    )
    seed: IntProperty(name="Seed", description="Another seed gives another run", default=1)
    use_clips: BoolProperty(
        name="My Carry Clips",
        description="Blend the arm poses of the library's carry clips instead of the built-in ones",
    )
    output: file_path("Save As", "The policy's file. Empty saves it beside the .blend, named after the prop")


class AddBall(CharacterButton):
    """Give the character a new ball to carry"""

    bl_idname = "motion_fusion.add_ball"
    bl_label = "Add Ball"

    def run(self, context: Any) -> None:
        add_prop(active_character(context), kind="ball")


class Train(JobButton):
    """Train a policy for the character's prop, and have the character use it. You can go on working"""

    bl_idname = "motion_fusion.train"
    bl_label = "Train"

    slice_seconds: ClassVar[float] = 0.03
    holds_data: ClassVar[bool] = False
    curve: ClassVar[Curve] = []
    total = STEPS
    verdict = ""
    stop = False

    @classmethod
    def why_not(cls, context: Any) -> str | None:
        return None if _carrier(context) else "Give the character a prop to carry"

    def start(self, context: Any) -> Job[TrainResult]:
        member, options = _carrier(context), context.scene.motion_fusion_training
        clips = _carry_clips(context.scene) if options.use_clips else []
        task = carry_task(prop=member.carry, shape=member.carry_shape, mass=member.carry_mass, clips=clips)
        # Undo replaces every data-block, so the run keeps plain values only.
        self.carrier, self.output = member.uid, options.output or _default_output(member.carry)
        Train.curve, Train.total, Train.verdict, Train.stop = [], options.steps, "", False
        path = bpy.path.abspath(self.output)
        return train_job(task, path, steps=options.steps, seed=options.seed, curve=Train.curve)

    def modal(self, context: Any, event: Any) -> set[str]:
        if Train.stop:
            self.cancel(context)
            return {"CANCELLED"}
        return super().modal(context, event) if event.type in ("TIMER", "ESC") else {"PASS_THROUGH"}

    def finish(self, context: Any, result: TrainResult) -> None:
        Train.verdict = result.problems[0] if result.problems else f"Ready: {result.summary}."
        self.report({"WARNING" if result.problems else "INFO"}, Train.verdict)
        for member in cast_of(context.scene):
            if member.uid == self.carrier and not result.problems:
                member.carry_policy = self.output


class CancelTraining(Button):
    """Stop training. Nothing is written"""

    bl_idname = "motion_fusion.cancel_training"
    bl_label = "Cancel"
    bl_options: ClassVar[set[str]] = {"INTERNAL"}

    def run(self, context: Any) -> None:
        Train.stop = True


class CarryPanel(FoldedPanel):
    bl_idname = "MOTIONFUSION_PT_carry"
    bl_label = "Carry"

    def fill(self, layout: Any, context: Any) -> None:
        member = active_character(context)
        if member is None:
            paragraph(layout, context, "Pick a character in the cast to give it something to carry.", "INFO")
            return
        row = layout.row(align=True)
        row.prop(member, "carry", text=f"{member.armature.name} Carries", translate=False)
        if _carrier(context):
            layout.prop(member, "carry_shape")
            body = member.carry.rigid_body
            layout.prop(*((body, "mass") if body else (member, "carry_mass")), text="Mass (kg)")
            layout.prop(member, "carry_policy", placeholder="Shipped")
        else:
            row.operator(AddBall.bl_idname, text="", icon="ADD")


class TrainingPanel(FoldedPanel):
    bl_idname = "MOTIONFUSION_PT_training"
    bl_parent_id = CarryPanel.bl_idname
    bl_label = "Training"

    def fill(self, layout: Any, context: Any) -> None:
        training, options = isinstance(JobButton.running, Train), context.scene.motion_fusion_training
        column = layout.column()
        column.enabled = not training
        for name in ("steps", "seed", "use_clips"):
            column.prop(options, name)
        column.prop(options, "output", placeholder="Beside the .blend")
        row = layout.row(align=True)
        draw_job(row, Train, icon="PLAY")
        if training:
            row.operator(CancelTraining.bl_idname, text="", icon="X")
        if Train.curve:
            steps, reward = Train.curve[-1]
            layout.label(text=f"Reward {reward:.0f} of {BEST_REWARD} at step {steps:,}")
            _chart.draw(layout, Train.curve, (Train.total, BEST_REWARD))
        if Train.verdict:
            paragraph(layout, context, Train.verdict)


def _carrier(context: Any) -> Any:
    member = active_character(context)
    return member if member and in_scene(context.scene, member.carry) else None


def _carry_clips(scene: bpy.types.Scene) -> list[str]:
    names = [clip.name for clip in scene_clips(scene) if clip.mode is Mode.CARRY]
    if not names:
        raise MotionFusionError(
            "The library has no clip in the mode Carry: add one, or untick My Carry Clips."
        )
    return names


def _default_output(prop: bpy.types.Object) -> str:
    """A file that does not exist yet: beside the .blend, or in the user's data folder until that is saved."""
    folder = "//" if bpy.data.filepath else f"{bpy.utils.user_resource('DATAFILES', path='motion_fusion')}/"
    name, number = bpy.path.clean_name(prop.name), 1
    while Path(bpy.path.abspath(path := f"{folder}{name}_{number}.npz")).exists():
        number += 1
    return path


CLASSES = (TrainingSettings, AddBall, Train, CancelTraining, CarryPanel, TrainingPanel)


def register() -> None:
    """Add the training options to every scene."""
    bpy.types.Scene.motion_fusion_training = PointerProperty(type=TrainingSettings)


def unregister() -> None:
    """Free the chart's picture too."""
    del bpy.types.Scene.motion_fusion_training
    _chart.close()
