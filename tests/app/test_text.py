"""Bytes become the text that was saved."""

import pytest

from motion_fusion_addon.core.errors import MotionFusionError
from motion_fusion_addon.core.io.text import read_text

NUMBERS = "matrix = [[1.0,0.0,-3.2],[0.0,1.0,2.0]]\n"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("rows", [0, 2, 900])
def test_one_odd_word_among_numbers_is_read_as_it_was_saved(tmp_path, encoding, rows):
    for word in ("tête", "€5", "Œuvre…", "ÀÉÎÕÜ", "Šárka", "\xa0"):
        text = f"{NUMBERS * rows}{word}\n{NUMBERS * rows}"
        (tmp_path / "a.txt").write_text(text, encoding, newline="\r\n")
        assert read_text(tmp_path / "a.txt", 10**6, "") == text


def test_a_file_whose_accents_matter_is_refused_at_its_first_line_that_is_not_unicode(tmp_path):
    (tmp_path / "a.txt").write_bytes("Zoë\n\n".encode() + "Zoë\n".encode("cp1252"))
    with pytest.raises(MotionFusionError, match="line 3, is not UTF-8"):
        read_text(tmp_path / "a.txt", 99, "", fallback=False)
