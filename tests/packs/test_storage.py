"""A pack's file: what is written is read back, and whatever else is refused with the cause."""

import io

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from performers import made_pack

from motion_fusion_addon.core.clips.packs import storage
from motion_fusion_addon.core.clips.packs.database import database_of
from motion_fusion_addon.core.clips.packs.storage import pack_bytes, pack_from
from motion_fusion_addon.core.errors import MotionFusionError


def changed(**arrays):
    buffer, own = io.BytesIO(), dict(np.load(io.BytesIO(pack_bytes(made_pack()))))
    np.savez(buffer, **{key: value for key, value in (own | arrays).items() if value is not None})
    return buffer.getvalue()


def test_a_pack_is_read_back_to_a_millimetre():
    pack = made_pack()
    read = pack_from(pack_bytes(pack), "Again", "again.npz")
    assert (read.name, read.recordings, read.seconds) == ("Again", pack.recordings, pack.seconds)
    for name, values in vars(pack.poses).items():
        assert np.abs(getattr(read.poses, name) - 1.0 * values).max() < 1e-3, name


@pytest.mark.parametrize(
    ("arrays", "words"),
    [
        ({"pack_format": np.array(2)}, "newer Motion Fusion"),
        ({"pack_format": None}, "is no pack"),
        ({"pack_format": np.array("one")}, "damaged"),
        ({"recordings": np.array([print], object)}, "damaged"),
        ({"lengths": np.array([10**12])}, "damaged"),
        ({"lengths": np.zeros(0, int)}, "damaged"),
        ({"knees": None}, "damaged"),
        ({"upper": np.zeros((3, 14, 4), np.int16)}, "damaged"),
    ],
)
def test_a_file_of_other_arrays_is_refused_and_no_pickle_is_loaded(arrays, words):
    with pytest.raises(MotionFusionError, match=f"^odd.npz .*{words}"):
        pack_from(changed(**arrays), "Odd", "odd.npz")


def test_arrays_that_would_inflate_past_the_limit_are_not_read(monkeypatch):
    monkeypatch.setattr(storage, "MAX_PACK_BYTES", 1_000_000)
    buffer = io.BytesIO()
    np.savez_compressed(buffer, pack_format=np.array(1), travel=np.zeros(10**6))
    assert len(buffer.getvalue()) < 100_000
    with pytest.raises(MotionFusionError, match="over 1 MB"):
        pack_from(buffer.getvalue(), "Large", "large.npz")


@settings(max_examples=150)
@given(st.one_of(st.integers(-900, 400), st.integers()), st.integers(1, 255), st.booleans())
def test_a_cut_or_a_changed_byte_is_refused_or_changes_nothing(place, flip, cut):
    content = bytearray(pack_bytes(made_pack()))
    place %= len(content)
    content[place] ^= flip
    try:
        read = pack_from(bytes(content[:place] if cut else content), "Hurt", "hurt.npz")
    except MotionFusionError as error:
        assert str(error).startswith("hurt.npz ")
    else:
        whole = pack_from(pack_bytes(made_pack()), "Whole", "whole.npz")
        assert np.array_equal(database_of((read,)).pose, database_of((whole,)).pose)
