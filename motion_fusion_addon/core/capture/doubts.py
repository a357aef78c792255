"""What an animator should know about a capture: the frames that were guessed, and what seems amiss."""

from collections.abc import Iterator, Sequence
from itertools import combinations

import numpy as np

from ..math import rotations as rot
from ..math.arrays import Bools
from ..math.curves import runs, widened, without_short
from .fitting.fit import OUTLIER, trust_in
from .fitting.layout import ANATOMY
from .matching.causes import hides_legs
from .session import Fit, Reconstruction, Session, View
from .tracking.sync import UNSURE
from .tracking.tracks import FEWEST_LANDMARKS, Tracks

_LIMBS = ("shoulder", "elbow", "wrist", "hip", "knee", "ankle")
_BELIEVED = 2 * OUTLIER  # standard deviations within which a ray counts as having seen its landmark
_LOOSE = 0.12  # metres: the standard deviation, in its worst direction, from which a joint's place is a guess
_FLICKER = 0.2  # seconds for which two views may agree by chance
_BRIDGED = 0.06  # seconds for which a loose joint is carried by its neighbours in time
_SPREAD = 0.04  # seconds to either side in which its error is still felt
_ASTRAY = 3.0  # standard deviations by which a view's usual ray misses, in a frame that it has wrong
_LONG_GAP = 0.5  # seconds
_MOST_LISTED = 8  # long gaps that are reported one by one
_POOR_FIT = 2.0  # standard deviations by which the usual ray misses its landmark
_TIPPED = np.radians(0.75)  # a larger correction to a camera is reported
_TURNED = np.radians(0.75)  # and so is a larger turn of one in mid-take
_HEIGHT_TOLERANCE = 0.07  # share by which a measured height may differ from the given one
_PLAUSIBLE = (1.2, 2.0)  # metres, of a height that was not given
_USEFUL_ANGLES = np.radians([20, 135])  # between two cameras that are to be placed by the performer


def guesses(fit: Fit) -> dict[str, Bools]:
    """For each kind of guess, the frames that needed it."""
    layout, points = fit.figure.layout, fit.figure.landmarks
    misses = fit.rays.misses(points)
    believed, count = misses < _BELIEVED, len(misses)
    out_of_view = (believed.sum(0) >= min(2, count)).sum(1) < FEWEST_LANDMARKS
    found = {f"The performer was not seen{' by two cameras' * (count > 1)}": out_of_view}
    for landmark in np.concatenate([layout.pair(name) for name in _LIMBS]):
        hidden = ~believed[:, :, landmark].any(0) & ~out_of_view
        found[f"No camera saw the {layout.names[landmark].replace('_', ' ')}"] = hidden
    return found


def loose_guesses(fit: Fit, fps: float) -> dict[str, Bools]:
    """The same for joints that the views do not pin down: one alone saw them well, or two disagree."""
    layout, points = fit.figure.layout, fit.figure.landmarks
    if layout is not ANATOMY or len(fit.rays.origins) == 1:  # a suit's band gives its depth by its bone
        return {}
    precision = fit.rays.triangulate(points, trust_in(fit.rays, points))[1]
    is_loose = np.linalg.eigvalsh(precision)[..., 0] < _LOOSE**-2
    in_view = (fit.rays.seen.sum(2) >= FEWEST_LANDMARKS).sum(0) > 1
    flags = {"The cameras disagree about the performer": in_view & (_agreeing(fit).sum(0) < 2)}
    for landmark in np.concatenate([layout.pair(name) for name in _LIMBS]):
        flags[f"No two cameras agree on the {layout.names[landmark].replace('_', ' ')}"] = is_loose[
            :, landmark
        ]
    return {what: _lasting(frames, fps) for what, frames in flags.items()}


def _lasting(flags: Bools, fps: float) -> Bools:
    """Flags (frames,) with their flicker joined up, brief ones dropped, and the rest a little wider."""
    joined = ~without_short(~flags, _FLICKER * fps)
    return widened(without_short(joined, _BRIDGED * fps), _SPREAD * fps)


def astray(fit: Fit, tracks: Sequence[Tracks], fps: float) -> Bools:
    """(cameras, frames), where each view's tracks, as they came, follow something that is not the figure."""
    in_view = [view.at(fit.frames / fps).in_view for view in tracks]
    return np.array(in_view) & ~_agreeing(fit)


def _agreeing(fit: Fit) -> Bools:
    near = (fit.rays.misses(fit.figure.landmarks) < _ASTRAY).sum(2)
    return 2 * near > fit.rays.seen.sum(2)


def long_gaps(found: dict[str, Bools], first: int, fps: float) -> list[str]:
    """A line for each long guess that no earlier kind of guess accounts for."""
    lines, told = [], np.zeros_like(next(iter(found.values())))
    for what, frames in found.items():
        for start, end in runs(frames):
            if end - start > _LONG_GAP * fps and (~told[start:end]).sum() > _LONG_GAP * fps / 2:
                lines.append(
                    f"{what} in frames {first + start} to {first + end - 1}: the motion there is a guess."
                )
                told[start:end] = True
    more = len(lines) - _MOST_LISTED
    return lines[:_MOST_LISTED] + [f"And {more} more long gaps: see the action's markers."] * (more > 0)


def warnings(session: Session, found: Reconstruction) -> Iterator[str]:
    """What seems amiss with the footage or the cameras."""
    views, fit = found.views, found.fits[0]
    for view in views[1:]:
        yield from _about_sync(view, session.fps)
    for view in views:
        yield from _about_shake(view)
    hiding = [view for view in views if hides_legs(view.tracks, fit.figure.layout)]
    if len(views) - len(hiding) < min(2, len(views)):
        yield from (
            f"The legs are hidden in {view.name}, so they are a guess. Film the whole body."
            for view in hiding
        )
    if np.nanmedian(fit.rays.misses(fit.figure.landmarks)) > _POOR_FIT:
        yield "The skeleton fits the views poorly. " + (
            "Check that the videos are not swapped and, if a camera moved or zoomed, calibrate again."
            if session.is_calibrated
            else "Check in the overlay that each follows the performer."
        )
    if len(views) > 1 and not session.is_calibrated:
        yield from _about_angles(fit)


def about_height(height: float, given: float | None) -> Iterator[str]:
    """What a height that calibrated cameras measured says about them."""
    cause = "The footage may be cropped, as by stabilisation, or the board's squares have another size."
    if given and abs(height / given - 1) > _HEIGHT_TOLERANCE:
        yield f"The performer measures {height:.2f} m, not {given:.2f} m. {cause}"
    elif not given and not _PLAUSIBLE[0] < height < _PLAUSIBLE[1]:
        yield f"The performer measures {height:.2f} m. {cause} If it is right, give it as the height."


def _about_sync(view: View, fps: float) -> Iterator[str]:
    if (sync := view.sync) is None:
        return
    offset = f"{view.name}'s offset of {sync.offset * fps:.1f} frames"
    if sync.sigma > UNSURE:
        yield (
            f"{offset} may be {sync.sigma * fps:.0f} off. "
            "Set it yourself, or film a take with a clap, a jump or a wide swing of the arms."
        )
    elif sync.is_brief:
        yield (
            f"At {offset} the videos overlap too briefly to be sure of it. "
            "Check that they show one take, and set the offset yourself."
        )
    if sync.misheard is not None:
        yield f"{offset} is the motion's. The sound gives {sync.misheard * fps:.1f}: was it edited?"
    if abs(sync.nudge) > _TIPPED:
        yield (
            f"A camera has tipped by about {np.degrees(abs(sync.nudge)):.1f} degrees since the "
            "calibration. That was allowed for, but calibrating again is more exact."
        )


def _about_shake(view: View) -> Iterator[str]:
    if view.shake and (angles := view.shake.shifts() / view.camera.focal).max() > _TURNED:
        yield (
            f"The camera of {view.name} moved from its frame {(angles > _TURNED / 3).argmax()} on, by up to "
            f"{np.degrees(angles.max()):.1f} degrees. A turn was allowed for, but a step aside can't be."
        )


def _about_angles(fit: Fit) -> Iterator[str]:
    sights = rot.unit(fit.figure.pose[:, :3].mean(0) - fit.rays.origins)
    angles = np.arccos(np.clip([a @ b for a, b in combinations(sights, 2)], -1, 1))
    if not ((angles > _USEFUL_ANGLES[0]) & (angles < _USEFUL_ANGLES[1])).any():
        best = np.degrees(angles[np.abs(angles - np.pi / 2).argmin()])
        yield (
            f"The cameras stand {best:.0f} degrees apart, nearly in line with the performer, so depths are "
            "unsure. Place two of them 45 to 120 degrees apart."
        )
