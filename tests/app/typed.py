"""What a user types: a character's table, and a command in a process of its own."""

import os
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[2]
ENVIRONMENT = os.environ | {"PYTHONPATH": str(ROOT)}


def character(name="Ada", start="-1, 0, 0", goal="1, 0, 0", more=""):
    return f'[[character]]\nname = "{name}"\nstart = [{start}]\ngoal = [{goal}]\n{more}\n'


def run(*arguments, path=()):
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(map(str, (*path, ROOT)))}
    command = [sys.executable, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, timeout=120, env=environment)
