"""`motion-fusion board`, `calibrate` and `capture`."""

import argparse

from ..core.capture.requests import TRACKERS, USUAL_HEIGHT, Boxes, CalibrationRequest, CaptureRequest, Sources
from ..core.errors import MotionFusionError
from ..core.io.files import as_path, expand_wildcards
from ..core.progress import drain
from .arguments import Commands, add_command, add_report
from .terminal import finish, run_writing

BOARDS = "chess:9x6:0.025 (inner corners, metres a square) or charuco:5x7:0.038 (squares)"


def add_commands(commands: Commands) -> None:
    """Add the three commands, in the order in which they are used."""
    about = "write a calibration board to print"
    parser = add_command(commands, "board", about, run_board)
    parser.add_argument("board", nargs="?", default="charuco:5x7:0.038", metavar="BOARD", help=BOARDS)
    parser.add_argument("-o", "--output", type=as_path, required=True, metavar="BOARD.svg")

    parser = add_command(commands, "calibrate", "find two cameras' lenses and places", run_calibrate)
    _add_footage(parser, "CAMERAS.toml")
    target = parser.add_mutually_exclusive_group(required=True)
    target.add_argument("--board", help=BOARDS)
    target.add_argument(
        "--known-points", type=as_path, metavar="FILE.csv", help="columns x,y,z,a_x,a_y,b_x,b_y"
    )
    parser.add_argument(
        "--lenses",
        type=as_path,
        action="append",
        default=[],
        metavar="FILE",
        help="known lenses: once, or once each",
    )
    parser.set_defaults(fps=None, more=[])

    parser = add_command(commands, "capture", "turn one to eight videos into an action", run_capture)
    _add_footage(parser, "OUT.blend|OUT.bvh")
    parser.add_argument(
        "more", type=as_path, nargs="*", default=[], metavar="C", help="and from each further one"
    )
    parser.add_argument(
        "--height",
        type=float,
        action="append",
        default=[],
        metavar="METRES",
        help=f"the performer's; gives the scale if there is no calibration (default: {USUAL_HEIGHT})",
    )
    parser.add_argument(
        "--cameras",
        type=as_path,
        metavar="CAMERAS.toml",
        help="a calibration (default: found from the performer)",
    )
    parser.add_argument(
        "--names",
        dest="use",
        type=names,
        default=(),
        metavar="NAME,...",
        help="--use for any number of cameras",
    )
    parser.add_argument(
        "--save-cameras", type=as_path, metavar="OUT.toml", help="write the cameras as a calibration"
    )
    parser.add_argument("--tracker", choices=TRACKERS, help="(default: markerless)")
    parser.add_argument(
        "--box",
        type=boxes,
        action="append",
        default=[],
        metavar="X,Y,W,H",
        help="the performer in A's first frame, then in B's and so on, then any second performer; "
        "add +X,Y,W,H@FRAME for a new box later",
    )
    parser.add_argument(
        "--model", type=as_path, metavar="FILE", help="the pose model, or the wheel that holds it"
    )
    parser.add_argument("--suit", type=as_path, metavar="SUIT.toml", help="the colours of your own suit")
    parser.add_argument("--fps", type=float, help="the rate of pictures or OpenPose files (default: 30)")
    parser.add_argument("--points", type=as_path, metavar="OUT.csv", help="write the joints' places")
    parser.add_argument(
        "--overlay", type=as_path, metavar="OUT.mp4", help="write the skeleton drawn on the videos"
    )


def _add_footage(parser: argparse.ArgumentParser, output: str) -> None:
    parser.add_argument(
        "first", type=as_path, metavar="A", help="a video, a folder of pictures, or a quoted glob"
    )
    parser.add_argument("second", type=as_path, nargs="?", metavar="B", help="the same from a second camera")
    parser.add_argument("-o", "--output", type=as_path, required=True, metavar=output)
    add_report(parser, "measures and timings")
    parser.add_argument(
        "--side-by-side", action="store_true", help="A holds both cameras' pictures; give no B"
    )
    parser.add_argument(
        "--offset",
        type=float,
        action="append",
        metavar="FRAMES",
        help="by which B started after A; again for each further camera (default: found)",
    )
    parser.add_argument("--use", nargs=2, default=(), metavar="NAME", help="which two of a file's cameras")
    parser.add_argument("--rescale", action="store_true", help="scale a file's cameras to resized pictures")


def boxes(text: str) -> Boxes:
    """Boxes with + between them: each is four numbers with commas between them, and may end in @FRAME."""
    found = {}
    for box in text.split("+"):
        numbers, _, frame = box.partition("@")
        left, top, width, height = map(float, numbers.split(","))
        found[int(frame or 0)] = left, top, width, height
    return found


def names(text: str) -> list[str]:
    """Names with commas between them."""
    return [name.strip() for name in text.split(",")]


def run_board(args: argparse.Namespace) -> int:
    """Write a board."""
    from ..api.calibrating import save_board

    save_board(args.board, args.output)
    return finish(f"Wrote {args.output}: print it at 100%, measure a square, and use --board {args.board}")


def run_calibrate(args: argparse.Namespace) -> int:
    """Calibrate two cameras."""
    from ..api.calibrating import calibrate_job

    if args.second is None and not args.side_by_side:
        raise MotionFusionError("Give both cameras' footage, A and B; or A alone, with --side-by-side.")
    lenses = tuple(expand_wildcards(args.lenses))
    request = CalibrationRequest(_sources(args), args.board, args.known_points, lenses)
    return run_writing(args, request.files(), lambda watch: drain(calibrate_job(request, args.output), watch))


def run_capture(args: argparse.Namespace) -> int:
    """Capture a take into a new file."""
    from ..api.capturing import capture_file

    tracker = args.tracker or ("suit" if args.suit else "markerless")
    request = CaptureRequest(
        _sources(args), args.cameras, tracker, tuple(args.box), args.model, args.suit, tuple(args.height)
    )
    extras = {"points": args.points, "overlay": args.overlay, "save_cameras": args.save_cameras}
    return run_writing(
        args, request.files(), lambda watch: capture_file(request, args.output, watch=watch, **extras)
    )


def _sources(args: argparse.Namespace) -> Sources:
    """The footage that the arguments name."""
    if args.side_by_side and args.second:
        raise MotionFusionError("With --side-by-side, give A alone: it holds both cameras' pictures.")
    paths = tuple(filter(None, (args.first, args.second, *args.more)))
    return Sources(
        paths, args.side_by_side, tuple(args.offset or ()), args.fps, tuple(args.use), args.rescale
    )
