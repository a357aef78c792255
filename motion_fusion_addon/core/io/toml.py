"""Write TOML, which the standard library only reads.

Blender bundles no writer. Of those that could be added, one puts each coordinate of a point on a line of
its own, and the other takes time with the square of a table's keys.
"""

import json
import re
from collections.abc import Mapping
from datetime import date, time
from pathlib import PurePath
from typing import Any


def table_text(table: Mapping[str, Any]) -> str:
    """A table's keys, one to a line, with no header. Tables inside it are written inline."""
    return "\n".join(_pair(name, value) for name, value in table.items())


def _pair(name: str, value: Any) -> str:
    return f"{name if re.fullmatch(r'[A-Za-z0-9_-]+', name) else _value(name)} = {_value(value)}"


def _value(value: Any) -> str:
    match value:
        case bool():
            return str(value).lower()
        case str():
            return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")
        case PurePath():
            return _value(value.as_posix())
        case list() | tuple():
            return f"[{', '.join(map(_value, value))}]"
        case dict():
            return f"{{ {', '.join(_pair(name, item) for name, item in value.items())} }}"
        case date() | time():
            return value.isoformat()
    return str(value)
