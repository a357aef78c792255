"""The objects that a shot file's names and patterns stand for."""

import glob
import logging
import re
from bisect import bisect_left
from collections.abc import Collection, Iterable
from fnmatch import fnmatchcase

from ...wording import listed, nearest

MOST_HINTS = 5
"""Patterns that match nothing and are told the nearest name, which takes a look at every name."""
_WILDCARD = re.compile(r"[*?[]")


def matching(patterns: Iterable[str], names: Collection[str]) -> list[str]:
    """The names that any pattern spells or matches. A note is logged for those that match nothing.

    A saved shot lists thousands of names, so each is looked up, and a pattern is tried only on the names
    that begin as it does.
    """
    ordered, escaped = sorted(names), {glob.escape(name): name for name in names}
    found, unmatched = [], []
    for pattern in patterns:
        matches = [pattern] if pattern in names else []
        if pattern in escaped:
            matches.append(escaped[pattern])
        elif wildcard := _WILDCARD.search(pattern):
            prefix = pattern[: wildcard.start()]
            begun = ordered[bisect_left(ordered, prefix) : bisect_left(ordered, prefix + "\U0010ffff")]
            matches += [name for name in begun if fnmatchcase(name, pattern)]
        found += matches
        unmatched += [] if matches else [pattern]
    log = logging.getLogger(__name__)
    hinted = MOST_HINTS if names else 0
    for pattern in unmatched[:hinted]:
        log.warning(
            "note: '%s' matches nothing in the set. The nearest name is '%s'.",
            pattern,
            nearest(pattern, names),
        )
    if others := [f"'{pattern}'" for pattern in unmatched[hinted:]]:
        log.warning("note: nothing in the set is matched by %s either.", listed(others, MOST_HINTS))
    return list(dict.fromkeys(found))
