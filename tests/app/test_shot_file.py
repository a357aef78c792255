"""The shot file as text: what is accepted, what is refused and with which words."""

import unicodedata
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from motion_fusion_addon.core.errors import MotionFusionError
from motion_fusion_addon.core.io.shotfile.text import MAX_BYTES, read_shot_file, write_shot_file
from motion_fusion_addon.core.io.toml import table_text
from motion_fusion_addon.core.model.limits import MAX_CHARACTERS

ADA = '[[character]]\nname = "Zoë"\nstart = [0, 0, 0]\ngoal = [4.5, 0, 0]\n'
PLAIN = f'set = "Sets/café.obj"\n{ADA}'


@pytest.fixture
def read(tmp_path):
    (tmp_path / "Sets").mkdir()
    (tmp_path / "Sets" / "café.obj").touch()

    def read(text):
        (tmp_path / "shot.toml").write_bytes(text if isinstance(text, bytes) else text.encode())
        return read_shot_file(tmp_path / "shot.toml")

    return read


def test_only_the_set_and_a_name_start_and_goal_are_required(read, tmp_path):
    shot = read(PLAIN)
    assert shot.set == tmp_path / "Sets" / "café.obj"
    assert (shot.character[0].name, shot.character[0].goal, shot.seed) == ("Zoë", (4.5, 0, 0), 1)


@pytest.mark.parametrize(
    "saved",
    [
        PLAIN.encode("utf-8-sig"),
        PLAIN.encode("utf-16"),
        PLAIN.replace("\n", "\r\n"),
        PLAIN.replace("\n", "\r"),
        PLAIN.replace('"Sets/café.obj"', r"'Sets\café.obj'"),
        PLAIN.replace("Sets/café.obj", "./sets/CAFÉ.OBJ"),
        PLAIN.replace("café", unicodedata.normalize("NFD", "café")),
        'planner = "Shortest"\nseed = 1.0\n' + PLAIN,
    ],
    ids=["bom", "utf-16", "crlf", "cr", "backslash", "case", "mac-accents", "loose-values"],
)
def test_a_file_as_people_save_it_reads_like_the_clean_one(read, saved):
    assert read(saved) == read(PLAIN)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (PLAIN + "sped = 1", "character 'Zoë': unknown key 'sped'. The nearest known one is 'speed'"),
        (PLAIN.replace("[[character]]", "[[characters]]"), "nearest known one is 'character'"),
        (PLAIN.replace("[[character]]", "[character]"), "double brackets"),
        (PLAIN.replace("start", "#"), "the key 'start' is missing"),
        (ADA, "the key 'set' is missing"),
        (PLAIN.replace("café", "bar"), "bar.obj, and there is no such file"),
        (PLAIN.replace("Sets/café", r"Sets\table"), "forward slashes"),
        (PLAIN.replace("Sets/café", r"Sets\café"), "line 1.*forward slashes"),
        (PLAIN.replace('"Zoë"', "\u201cZoë\u201d"), "line 3.*straight quotes"),
        (PLAIN.encode("cp1252"), "line 1, is not UTF-8"),
        (PLAIN + ADA, "two characters are named 'Zoë'"),
        (PLAIN + "speed = 1,3", "decimal point"),
        (PLAIN + "speed = nan", "'speed' must be a number"),
        (PLAIN + "delay = -1", "'delay' must be a number from 0"),
        (PLAIN + "height = 175", r"'height' must be a number from 0.2 to 20 \(metres\)"),
        (PLAIN + "face = [1, 2]", r"'face' must be a point \[x, y, z\]"),
        (PLAIN + 'greets = "yes"', "true or false"),
        (PLAIN + 'carry = "piano"', "one of ball, box"),
        (PLAIN + 'pin = [{ limb = "left_hand", frames = [1, 9] }]', "either 'at' or 'object'"),
        (PLAIN + '[[meeting]]\ncharacters = ["Zoë", "Zoe"]\nat = [0, 0, 0]', "nearest name is 'Zoë'"),
        (PLAIN + '[[meeting]]\ncharacters = ["Zoë", "Zoë"]\nat = [0, 0, 0]', "two different names"),
        ("format = 2\nnew_key = 1\n" + PLAIN, "reads format 1, not format 2"),
        (PLAIN + ADA * MAX_CHARACTERS, "1,001 characters, and the limit is 1,000"),
        (PLAIN + "#" * MAX_BYTES, "over 4 MB"),
        ("a = " + "[" * 5000, "not valid TOML"),
    ],
    ids=lambda value: "" if len(value) > 70 or "\n" in str(value) else None,
)
def test_a_mistake_is_named_in_one_line(read, text, words):
    with pytest.raises(MotionFusionError, match=words) as caught:
        read(text)
    assert "\n" not in str(caught.value)


def test_notes_are_not_read(read):
    assert read(PLAIN + "[notes]\nsped = [1, { a = 2 }]").notes == {"sped": [1, {"a": 2}]}


VALUES = st.recursive(
    st.text(max_size=8) | st.integers() | st.floats(allow_nan=False) | st.booleans() | st.dates(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=4), inner, max_size=3),
    max_leaves=5,
)


@settings(max_examples=60)
@given(notes=st.dictionaries(st.text(max_size=8), VALUES, min_size=1, max_size=3))
def test_any_text_survives_writing_and_reading(read, tmp_path, notes):
    shot = replace(read(PLAIN), notes=notes)
    write_shot_file(shot, tmp_path / "elsewhere" / "copy.toml")
    assert read_shot_file(tmp_path / "elsewhere" / "copy.toml") == shot


@settings(max_examples=150)
@given(
    name=st.sampled_from(["name", "rig", "via", "bones", "pin", "priority", "clips", "height"]), value=VALUES
)
def test_any_value_is_read_or_refused_in_words(read, tmp_path, name, value):
    text = PLAIN.replace("name =", "#" if name == "name" else "name =") + table_text({name: value})
    try:
        assert len(read(text).character) == 1
    except MotionFusionError as error:
        assert str(error).startswith("shot.toml")
