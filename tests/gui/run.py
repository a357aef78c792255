"""Install the zip in a real Blender, and run a script that works its window under Xvfb.

    python tests/gui/run.py BLENDER ZIP [SCRIPT] [--pictures]

    job            every panel and button, in one long job (the default)
    house          the tutorial of a family that comes home
    dialogue       the tutorials of a dialogue, and of a plaza behind it
    screenshots    the first shot, and the manual's other pictures

The referee judges the job.blend that a script saves. `--pictures` copies its pictures into the manual.

Needs xvfb-run, xwd and netpbm.
"""

import argparse
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

HERE = Path(__file__).resolve().parent
IMAGES = HERE.parents[1] / "docs" / "images"
WIDTH, HEIGHT = 1280, 960
TIME_LIMIT = 900
COMPLAINTS = re.compile(r"Traceback|Python: |rna_ui|ui[A-Z]\w+: |RNA_\w+: |Policy violation|unknown operator")


def photograph(request: Path) -> None:
    """Blender's sandbox has none of X's tools, so its script asks for pictures through files."""
    picture = subprocess.run(["xwd", "-root", "-silent"], capture_output=True, check=True).stdout
    for tool in (
        ["xwdtopnm"],
        ["pamdepth", "255"],
        ["pamcut", *request.read_text().split()],
        ["pnmquant", "255"],
        ["pnmtopng", "-compression=9"],
    ):
        picture = subprocess.run(tool, input=picture, capture_output=True, check=True).stdout
    request.with_suffix(".png").write_bytes(picture)
    request.unlink()


def work_window(blender: str, script: str, folder: Path) -> bool:
    """Run a script in Blender's window, and say whether it ended well with no complaint in the log."""
    start = (
        f"import sys; sys.path += {[str(HERE), str(HERE.parent)]!r}; import driver; driver.run({script!r})"
    )
    size = ["-p", "0", "0", str(WIDTH), str(HEIGHT)]
    command = [blender, "-noaudio", *size, "--enable-event-simulate", "--python-expr", start, "--", folder]
    log, deadline = folder / "blender.log", time.monotonic() + TIME_LIMIT
    with log.open("w") as output, subprocess.Popen(command, stdout=output, stderr=output) as process:
        while process.poll() is None:
            for request in folder.glob("*.wanted"):
                photograph(request)
            if time.monotonic() > deadline:
                process.kill()
            time.sleep(0.1)
    text = log.read_text(errors="replace")
    print(text)
    return process.returncode == 0 and not COMPLAINTS.search(text)


def judge(folder: Path) -> bool:
    """The referee opens the saved file without the add-on, as a render farm would."""
    sys.path.append(str(HERE.parent))
    from refereeing import TOOLS, verdict_on

    if not TOOLS.is_dir():
        print("Not judged: set MOTION_FUSION_DATA to the test data, beside which the referee lies.")
        return True
    verdict = verdict_on(folder / "job.blend", folder / "job.toml")
    print(*verdict["faults"] or [f"clean, {verdict['seconds']:.1f} s"], sep="\n")
    return not verdict["faults"]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("blender")
    parser.add_argument("zip", type=Path)
    parser.add_argument(
        "script", nargs="?", default="job", choices=("job", "house", "dialogue", "screenshots")
    )
    parser.add_argument("--pictures", action="store_true")
    parser.add_argument("--keep", type=Path, metavar="DIR", help="where to leave the log, pictures and files")
    args = parser.parse_args()
    if not os.environ.get("MOTION_FUSION_XVFB"):
        xvfb = ["xvfb-run", "-a", "-s", f"-screen 0 {WIDTH}x{HEIGHT}x24", sys.executable, *sys.argv]
        return subprocess.run(xvfb, env={**os.environ, "MOTION_FUSION_XVFB": "1"}, check=False).returncode
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["BLENDER_USER_RESOURCES"] = scratch
        os.environ.pop("PYTHONPATH", None)
        install = ["--command", "extension", "install-file", "-r", "user_default", "-e", args.zip.resolve()]
        subprocess.run([args.blender, *install], check=True, timeout=TIME_LIMIT)
        folder = (args.keep or Path(scratch) / "out").resolve()
        folder.mkdir(parents=True, exist_ok=True)
        if not work_window(args.blender, args.script, folder):
            return 1
        for picture in folder.glob("ui-*.png") if args.pictures else ():
            shutil.copy(picture, IMAGES)
        return 0 if args.script == "screenshots" or judge(folder) else 1


if __name__ == "__main__":
    sys.exit(main())
