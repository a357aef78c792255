"""The memo's bounds, and the digests that its keys are made of."""

from dataclasses import dataclass, replace

import numpy as np
import pytest

from motion_fusion_addon.core.clips.starter import starter_clip
from motion_fusion_addon.core.digest import content_digest
from motion_fusion_addon.core.memo import Memo
from motion_fusion_addon.core.model.modes import Mode


def test_the_least_recently_used_entry_goes_first():
    memo = Memo(2)
    assert [memo.recall(key, iter([turn]).__next__) for turn, key in enumerate("abacab")] == [
        0,
        1,
        0,
        3,
        0,
        5,
    ]
    assert memo.count() == 2


def test_an_entry_expires_once_it_has_gone_unused_for_some_rounds():
    memo = Memo()
    memo.put("idle", 1)
    kept = []
    for _ in range(3):
        memo.recall("busy", lambda: 2)
        memo.expire(2)
        kept.append((memo.get("idle"), memo.get("busy")))
    assert kept == [(1, 2), (1, 2), (None, 2)]


def test_a_cancelled_job_leaves_nothing():
    memo = Memo()
    job = memo.recalling("route", lambda: (step for step in range(2)))
    next(job)
    job.close()
    assert memo.count() == 0


@dataclass
class Sit:
    seconds: float


@dataclass
class Wait:
    seconds: float


@pytest.mark.parametrize(
    ("one", "other"),
    [
        (Sit(1.0), Wait(1.0)),
        (np.zeros(2, np.int64), np.zeros(2)),
        (((1, 2), 3), (1, (2, 3))),
        ({"a": Mode.WALK}, {"a": Mode.RUN}),
    ],
)
def test_different_contents_have_different_digests(one, other):
    assert content_digest(one) != content_digest(other)


def test_a_changed_copy_of_a_clip_does_not_inherit_its_digest():
    clip = starter_clip(Mode.WALK)
    assert content_digest(clip) == content_digest(replace(clip))
    assert content_digest(clip) != content_digest(replace(clip, contacts=~clip.contacts))
