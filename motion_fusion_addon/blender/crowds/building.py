"""The armatures of a crowd's extras and figures. New ones stay outside the scene until a Fuse writes."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field

import bpy

from ...core.crowds.casting import Model, members_of
from ...core.crowds.discs import BEFORE
from ...core.crowds.staging import StagedCrowd
from ...core.errors import MotionFusionError
from ...core.math.arrays import point_of
from ...core.progress import Job, Progress
from ...core.skeleton.mannequin.appearance import Appearance
from ..mannequin import new_mannequin
from ..rigs import Rig, fused_action, has_polish_layer, place_rig, read_rig, rig_objects
from ..rigs.copying import copy_rig
from ..rigs.keying.ownership import is_edited
from ..scene.removing import remove_with_own_data
from ..scene.scenes import in_context
from ..scene.units import metres_per_unit
from ..settings import CrowdSettings
from .records import is_present, sources_of


@dataclass(frozen=True, eq=False)
class BuiltExtra:
    """An extra's rig; the `Model` that it really is; what it was drawn as; and whether it is new."""

    rig: Rig
    model: Model
    drawn_as: str
    is_new: bool


@dataclass(eq=False)
class Workshop:
    """Builds rigs, and remembers them so that a failure leaves none."""

    scene: bpy.types.Scene
    made: list[bpy.types.Object] = field(default_factory=list)

    def build(self, name: str, model: Model, crowd: CrowdSettings) -> bpy.types.Object:
        """The armature of a mannequin or of a copy, in no collection."""
        with in_context(self.scene, update=False):
            if model.appearance:
                armature = new_mannequin(name, model.appearance, metres_per_unit(self.scene), crowd.finish)
            else:
                source = sources_of(crowd)[model.rig or 0]
                armature = copy_rig(source, name, model.height / read_rig(source).body.height)
        self.made.append(armature)
        return armature

    def read(self, armature: bpy.types.Object) -> Rig:
        """As `read_rig`."""
        with in_context(self.scene, update=False):
            return read_rig(armature)


@contextmanager
def workshop(scene: bpy.types.Scene) -> Iterator[Workshop]:
    """If the block fails or is cancelled, all that was built is removed."""
    shop = Workshop(scene)
    try:
        yield shop
    except BaseException:
        remove_with_own_data(rig_objects(*shop.made) if shop.made else ())
        raise


def extras_for(settings: CrowdSettings, staged: StagedCrowd, shop: Workshop) -> Job[dict[int, BuiltExtra]]:
    """By number, for those at full detail. One who is in the scene already keeps its objects."""
    crowd, floor, built = staged.crowd, staged.plan.venue.floor, dict[int, BuiltExtra]()
    present = {each.number: each for each in settings.extras if is_present(each)}
    sources = sources_of(settings)
    draws = {number: crowd.redrawn.count(number) for number in crowd.redrawn}
    for extra, blocking, index in members_of(staged.plan):
        if (number := extra.number) not in staged.models:
            continue
        yield Progress(f"Making {crowd.name_of(number)}", len(built) / len(staged.models))
        model, record = staged.models[number], present.get(number)
        source = "" if model.rig is None else sources[model.rig].data.name
        drawn_as = json.dumps([draws.get(number, 0), crowd.seed, model.height, source])
        if record and record.drawn_as == drawn_as:
            built[number] = BuiltExtra(
                shop.read(record.armature), recorded_model(record.appearance, model), drawn_as, False
            )
            continue
        armature = shop.build(crowd.name_of(number), model, settings)
        start = blocking.paths[min(BEFORE, len(blocking.paths) - 1), index]
        with in_context(shop.scene, update=False):
            place_rig(armature, point_of(floor.under(start[:2])), float(start[2]))
        built[number] = BuiltExtra(shop.read(armature), model, drawn_as, True)
    for number, record in present.items():
        is_kept = number in built and not built[number].is_new
        if not (is_kept or number in crowd.removed or json.loads(record.drawn_as)[0] != draws.get(number, 0)):
            _spare_edits(record.armature)
    return built


def _spare_edits(armature: bpy.types.Object) -> None:
    if has_polish_layer(armature) or ((action := fused_action(armature)) and is_edited(action)):
        raise MotionFusionError(
            f"{armature.name} has keys of yours, and this Fuse would replace it by somebody else, or by an "
            "instance: promote it to the cast, or delete it."
        )


def recorded_model(text: str, otherwise: Model) -> Model:
    """The mannequin that a record describes, if it does."""
    return Model(otherwise.height, Appearance.from_dict(json.loads(text))) if text else otherwise


def appearance_text(model: Model, finish: str) -> str:
    """The reverse of `recorded_model`."""
    return json.dumps(asdict(model.appearance) | {"finish": finish}) if model.appearance else ""
