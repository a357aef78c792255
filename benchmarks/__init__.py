"""Speed and quality measures, each beside its peer or limit: `python -m benchmarks [TOPIC ...]`."""

import sys
from pathlib import Path

sys.path.append(str(Path(__file__).parents[1] / "tests"))  # for the sets and the footage that the tests build
