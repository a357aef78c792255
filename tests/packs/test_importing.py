"""A folder, a zip or a pack's file comes into the library, is saved with it, and is given to characters."""

import json
import shutil
import tempfile
import zipfile

import bpy
import pytest
import yard
from app.typed import character
from baked import keys_of, state_of_file
from boxes import obj_text
from clips.recordings import bvh_text, gait, write_bvh
from performers import made_motions

from motion_fusion_addon import api
from motion_fusion_addon.api.clips import import_job
from motion_fusion_addon.blender.clips.packs import pack_of
from motion_fusion_addon.blender.scene.blendfile import new_file, open_file, save_copy
from motion_fusion_addon.cli import main
from motion_fusion_addon.core.errors import MotionFusionError
from motion_fusion_addon.core.io import archives

TAKES = ("corner", "straight", "wait")


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("takes") / "Zoë 1"
    for name, motion in made_motions().items():
        write_bvh(folder / f"{name}.bvh", motion)
    return folder


@pytest.fixture
def pack_file(scene, folder, tmp_path):
    api.write_pack(folder, tmp_path / "zoe.npz")
    return tmp_path / "zoe.npz"


def packs():
    return bpy.context.scene.motion_fusion_library.packs


def zipped(path, files):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(zipfile.ZipInfo(name), content)
    return path


def shot_with(folder, text):
    (folder / "floor.obj").write_text(obj_text([("Floor", (-9, -9, -0.2), (9, 9, 0))]))
    (folder / "shot.toml").write_text(f'set = "floor.obj"\n{text}', encoding="utf-8")
    return folder / "shot.toml"


def walker(name, y, more=""):
    return character(name, f"-3, {y}, 0", f"3, {y}, 0", more)


def test_a_folder_its_zip_and_its_pack_give_the_same_pack(scene, folder, pack_file, tmp_path):
    files = {f"Zoë\\BVH\\{file.name.upper()}": file.read_bytes() for file in folder.iterdir()}
    lower = {f"x/{file.name}": file.read_text().replace("\n", "\r\n") for file in folder.iterdir()}
    junk = {"__MACOSX/x/._wait.bvh": b"\0\5\26\7", "x/read me.txt": "hello", "x/empty/": ""}
    results = [api.add_clip(each) for each in (folder, pack_file, zipped(tmp_path / "Mac.ZIP", lower | junk))]
    assert [(each.packs, len(each.names), each.problems) for each in results] == [
        (("Zoë 1",), 3, ()),
        (("zoe",), 0, ()),
        (("Mac",), 3, ()),
    ]
    assert len({each.digest for each in packs()}) == 1
    api.add_pack(zipped(tmp_path / "windows.zip", files))
    assert pack_of(packs()["windows"]).recordings == tuple(map(str.upper, pack_of(packs()["zoe"]).recordings))


def test_single_files_and_a_folder_with_a_mode_give_no_pack(scene, folder):
    api.add_clip(folder / "straight.bvh")
    api.add_clip(folder, mode="walk")
    assert len(packs()) == 0


def test_importing_again_replaces_the_pack(scene, folder):
    api.add_clip(folder)
    packs()[0].name = "Zoe"
    assert api.add_clip(folder).packs == ("Zoe",)
    assert len(packs()) == 1


def test_bad_files_are_skipped_and_listed(scene, folder, tmp_path, capsys):
    mixed = shutil.copytree(folder, tmp_path / "mixed")
    (mixed / "cut.bvh").write_text((folder / "wait.bvh").read_text()[:-900])
    (mixed / "empty.fbx").touch()
    assert main(["pack", str(mixed), "-o", str(tmp_path / "mixed.npz")]) == 1
    said = capsys.readouterr()
    assert "from 3 recordings" in said.out
    assert [line.split()[1].rstrip(":,") for line in said.err.splitlines()] == ["cut.bvh", "empty.fbx"]
    assert set(pack_of(packs()[api.add_pack(tmp_path / "mixed.npz").name]).recordings) == set(TAKES)


def test_a_damaged_file_in_a_zip_is_skipped(scene, tmp_path):
    files = {"a.bvh": bvh_text(gait()), "b.bvh": bvh_text(gait(strides=4)), "c" * 300 + ".bvh": "long"}
    path = zipped(tmp_path / "takes.zip", files)
    path.write_bytes(path.read_bytes().replace(b"OFFSET 0.0", b"OFFSET 0.1", 1))
    result = api.add_clip(path)
    assert result.names == ("b",)
    assert [line[:5] for line in result.problems] == ["a.bvh", "ccccc"]


def test_a_zip_writes_nothing_outside_its_scratch_folder_and_leaves_nothing(scene, tmp_path, monkeypatch):
    temporary = tmp_path / "deep" / "er" / "temporary"
    temporary.mkdir(parents=True)
    monkeypatch.setattr(tempfile, "tempdir", str(temporary))
    names = ("../../up.bvh", "..\\..\\..\\back.bvh", f"{tmp_path}/absolute.bvh", "link/through.bvh")
    path, link = tmp_path / "odd.zip", zipfile.ZipInfo("link")
    link.external_attr = 0o120777 << 16
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr(link, str(tmp_path))
        for name in names:
            archive.writestr(zipfile.ZipInfo(name), bvh_text(gait()))
    assert set(api.add_clip(path).names) == {"up", "back", "absolute"}
    assert [each for each in tmp_path.rglob("*") if not each.is_dir()] == [path]


@pytest.mark.parametrize("limit", ["MAX_UNPACKED_BYTES", "MAX_MEMBERS"])
def test_a_zip_past_a_limit_is_refused_before_it_is_unpacked(tmp_path, monkeypatch, limit):
    monkeypatch.setattr(archives, limit, 2)
    job = archives.unzip(zipped(tmp_path / "large.zip", dict.fromkeys("abc", "0")), tmp_path / "out")
    with pytest.raises(MotionFusionError, match=r"large\.zip unpacks to over"):
        next(job)
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    ("name", "content", "words"),
    [
        ("cut.zip", b"PK\3\4", "truncated, or is no zip"),
        ("empty.zip", b"PK\5\6" + bytes(18), "holds no clip files"),
        ("cut.npz", b"PK\3\4", "truncated or damaged"),
        ("one.bvh", b"", "no folder, zip or pack"),
        ("missing", None, "does not exist"),
    ],
)
def test_a_refusal_names_the_cause_and_keeps_the_old_pack(scene, tmp_path, capsys, name, content, words):
    if content is not None:
        (tmp_path / name).write_bytes(content)
    (tmp_path / "old.npz").write_text("old")
    assert main(["pack", str(tmp_path / name), "-o", str(tmp_path / "old.npz")]) == 2
    assert words in capsys.readouterr().err
    assert (tmp_path / "old.npz").read_text() == "old"


def test_a_pack_is_not_written_over_its_source(pack_file):
    with pytest.raises(MotionFusionError, match=r"zoe\.npz"):
        api.write_pack(pack_file, pack_file)


def test_a_cancelled_import_adds_nothing(scene, folder):
    job, before = import_job([folder], scene=scene), state_of_file()
    next(step for step in job if "analysing" in step.stage)
    job.close()
    assert (state_of_file(), len(packs()), len(scene.motion_fusion_library.clips)) == (before, 0, 0)


def test_a_pack_is_kept_in_the_blend_in_format_3(scene, pack_file, tmp_path):
    yard.add_floor()
    api.add_character("Ada", start=(-2, 0, 0), goal=(2, 0, 0))
    scene.motion_fusion.format = 1
    assert open_file(save_copy(tmp_path / "without.blend")).motion_fusion.format == 1
    api.add_clip(pack_file)
    pack_file.unlink()
    saved = save_copy(tmp_path / "with.blend")
    first, keys = api.fuse(), keys_of("Ada")
    assert "% of travel matched" in first.summary
    assert open_file(saved).motion_fusion.format == 3
    api.fuse()
    assert keys_of("Ada") == keys


def test_each_character_can_have_its_own_pack_and_the_report_says_what_came_of_it(folder, tmp_path):
    write_bvh(tmp_path / "cycle" / "stride.bvh", gait(strides=1))
    cast = walker("Ada", 0) + walker("Bo", 3, 'pack = "One"\ndelay = 6')
    library = f'[[clip]]\nfile = "{folder}"\n[[pack]]\nfile = "cycle"\nname = "One"\nuse = false'
    shot, report = shot_with(tmp_path, cast + library), tmp_path / "out.json"
    assert main(["fuse", str(shot), "-o", str(tmp_path / "out.blend"), "--report", str(report)]) == 0
    ada, bo = (each["matching"] for each in json.loads(report.read_text())["characters"].values())
    assert (ada["packs"], bo["packs"]) == (["Zoë 1"], ["One"])
    assert (set(ada["recordings"]) <= set(TAKES), set(bo["recordings"])) == (True, {"stride"})
    assert ada["travel_share"] > 0.9 > bo["share"] > 0.1
    assert {"no start from a stand", "no wait"} <= set(bo["lacks"])
    assert (bo["fallbacks"][0]["start"], bo["fallbacks"][0]["reason"]) == (
        1,
        "the pack has nothing near enough",
    )


def test_a_character_follows_its_pack_when_it_is_renamed_or_removed(scene, pack_file):
    yard.add_floor()
    api.add_pack(pack_file, use=False)
    ada = api.add_character("Ada", goal=(2, 0, 0), pack="zoe")
    packs()["zoe"].name = "Zoë"
    assert api.fuse().report["characters"]["Ada"]["matching"]["packs"] == ["Zoë"]
    api.remove_pack("Zoë")
    assert "matching" not in api.fuse().report["characters"]["Ada"]
    ada.pack = "Zed"
    with pytest.raises(MotionFusionError, match="no pack 'Zed'"):
        api.fuse()


@pytest.mark.parametrize("more", ["", "fps = 36"])
def test_a_saved_shot_brings_back_the_same_pack(scene, folder, tmp_path, more):
    api.load_shot(shot_with(tmp_path, f'{walker("Ada", 0)}[[clip]]\nfile = "{folder}"\n{more}'))
    before = [(each.name, each.digest) for each in packs()]
    api.save_shot(tmp_path / "saved.toml")
    new_file()
    loaded = api.load_shot(tmp_path / "saved.toml").motion_fusion_library.packs
    assert [(each.name, each.digest) for each in loaded] == before


def test_the_default_pack_comes_with_a_scenes_first_character(interface, pack_file):
    add_ons = bpy.context.preferences.addons
    add_on = add_ons.new()
    try:
        add_on.module = "motion_fusion_addon"
        add_on.preferences.default_pack = str(pack_file)
        bpy.ops.motion_fusion.add_mannequin()
        assert packs().keys() == ["zoe"]
        bpy.ops.motion_fusion.remove_pack()
        bpy.ops.motion_fusion.add_mannequin()
        assert packs().keys() == []
    finally:
        add_ons.remove(add_on)
