"""Every start and goal pair in the test data's notes: the Fuse's peak memory, and the referee's figures.

`python -m benchmarks.real_sets dungeon undulating` takes only the sets with those names.
"""

import json
import re
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from ._judged import judged
from .common import data_folder, row

PAIR = re.compile(r"\(([-\d., ]+)\) -> \(([-\d., ]+)\)")
DOORS_LEFT_OUT = "With the doors left out"
SHOWN = ("skate_cm_s", "penetration_cm", "lurch_m_s2", "goal_miss_cm")


def listed_shots() -> Iterator[tuple[str, str]]:
    """A name and the text of a shot file for each pair."""
    for line in (data_folder() / "MOTION.md").read_text(encoding="utf-8").splitlines():
        for number, pair in enumerate(PAIR.finditer(line), 1):
            stage = data_folder() / "sets" / line.split("|")[1].strip()
            ignore = ["IFCDOOR*"] * (DOORS_LEFT_OUT in line[: pair.start()])
            lines = [f"set = {json.dumps(str(stage))}", f"ignore = {json.dumps(ignore)}", "[[character]]"]
            lines += ['name = "Ada"', f"start = [{pair[1]}]", f"goal = [{pair[2]}]"]
            yield f"{stage.stem}-{number}", "\n".join(lines)


def main(wanted: list[str]) -> None:
    """Print each pair's figures, and then the rows."""
    results = []
    with tempfile.TemporaryDirectory() as scratch:
        for name, text in listed_shots():
            if wanted and not name.startswith(tuple(wanted)):
                continue
            (shot := Path(scratch) / f"{name}.toml").write_text(text, encoding="utf-8")
            results.append(found := judged(shot))
            figures = found.get("characters", {}).get("Ada", {})
            shown = [f"{key} {figures[key]:.1f}" for key in SHOWN if key in figures]
            remarks = [found["message"]] * bool(found["status"]) + found.get("faults", [])
            print(name, f"{found['peak'] / 1e9:.2f} GB", *shown, *remarks or ["clean"], sep="; ", flush=True)
    clean = sum(not found["status"] and not found["faults"] for found in results)
    row(
        "Listed pairs in real sets that fuse",
        sum("faults" in each for each in results),
        len(results),
        at_least=1,
    )
    row("Listed pairs in real sets that are clean", clean, len(results))
    row("Their highest peak of memory", max(found["peak"] for found in results) / 1e9, 2, "GB", at_most=1)


if __name__ == "__main__":
    main(sys.argv[1:])
