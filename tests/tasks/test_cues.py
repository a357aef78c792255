"""Labels, `after`, `until`, `time` and `delay`, in the report and on the baked armatures."""

import numpy as np
import pytest
import yard
from baked import path_of
from played import sets_off, tasks_in

from motion_fusion_addon import api

TWO_FRAMES = 2


def cast(*names, **options):
    """Three metres apart, facing +X, with nowhere to go yet."""
    return [api.add_character(n, start=(0, 3 * at, 0), heading=0, **options) for at, n in enumerate(names)]


def arrives(name):
    """The frame from which a character's hips stay where they end."""
    hips = path_of(name, "hips")[:, 0, :2]
    return 2 + int(np.flatnonzero(np.linalg.norm(np.diff(hips, axis=0), axis=1) * 30 > 0.06)[-1])


@pytest.fixture
def chain():
    """Ada goes; Bo waits until she has arrived; Cy goes a second after Bo has."""
    ada, _, _ = cast("Ada", "Bo", "Cy")
    api.add_task("Cy", "go", to=(3, 6, 0), after="his", delay=1.0)
    api.add_task("Ada", "go", to=(3, 0, 0), label="hers")
    api.add_task("Bo", "wait", until="hers")
    api.add_task("Bo", "go", to=(3, 3, 0), label="his")
    return ada


def test_after_until_and_delay_are_kept_to_two_frames(chain):
    result = api.fuse()
    (hers,), (wait, his), (last,) = (tasks_in(result, name) for name in ("Ada", "Bo", "Cy"))
    assert not result.problems
    assert [(each["do"], each["label"]) for each in (hers, wait, his)] == [
        ("go", "hers"),
        ("wait", None),
        ("go", "his"),
    ]
    assert (wait["start"], wait["end"], his["start"]) == (1, hers["end"], hers["end"] + 1)
    assert last["start"] == his["end"] + 31
    for name, row in (("Ada", hers), ("Bo", his), ("Cy", last)):
        assert sets_off(name) == pytest.approx(row["start"], abs=TWO_FRAMES)
    assert arrives("Ada") == pytest.approx(his["start"], abs=TWO_FRAMES)


@pytest.mark.parametrize("later", ["character", "task"])
def test_all_that_hangs_on_one_who_is_a_second_later_moves(chain, later):
    before = api.fuse()
    was = {name: sets_off(name) for name in ("Ada", "Bo", "Cy")}
    (chain if later == "character" else chain.tasks[0]).delay = 1.0
    after = api.fuse()
    for name, frame in was.items():
        assert tasks_in(after, name)[-1]["start"] - tasks_in(before, name)[-1]["start"] == 30
        assert sets_off(name) - frame == pytest.approx(30, abs=TWO_FRAMES)


def test_a_time_starts_a_walk_and_a_wait_lasts_its_seconds(stage):
    stage.frame_start = 101
    cast("Ada", "Bo")
    api.add_task("Ada", "go", to=(3, 0, 0), time=2.5)
    api.add_task("Bo", "wait", seconds=1.5)
    api.add_task("Bo", "go", to=(3, 3, 0), delay=0.5)
    result = api.fuse()
    assert [tasks_in(result, "Bo")[0][key] for key in ("start", "end")] == [101, 145]
    assert (tasks_in(result, "Ada")[0]["start"], tasks_in(result, "Bo")[1]["start"]) == (176, 161)
    assert (sets_off("Ada", 101), sets_off("Bo", 101)) == pytest.approx((176 + 1, 161 + 1), abs=TWO_FRAMES)


def test_a_walk_hurries_for_a_time_that_comes_after_it():
    cast("Ada")
    api.add_task("Ada", "go", to=(8, 0, 0))
    api.add_task("Ada", "wait", seconds=1)
    api.add_task("Ada", "go", to=(10, 0, 0), time=7.0)
    result = api.fuse()
    assert not result.problems
    assert tasks_in(result, "Ada")[2]["start"] == pytest.approx(211, abs=TWO_FRAMES)


def test_a_go_keeps_its_own_speed_and_arrival_and_passes_its_via():
    cast("Ada", "Bo")
    api.add_task("Ada", "go", to=(9, 0, 0), via=[(4, -2, 0)], speed=0.8)
    api.add_task("Bo", "go", to=(6, 3, 0), arrive=5.5, face=(6, 9, 0))
    result = api.fuse()
    hips = path_of("Ada", "hips")[:, 0]
    assert np.linalg.norm(hips[:, :2] - (4, -2), axis=1).min() < 0.3
    assert np.linalg.norm(hips[100, :2] - hips[70, :2]) == pytest.approx(0.8, abs=0.06)
    assert 166 <= tasks_in(result, "Bo")[0]["end"] + 1 < 190
    left, right = path_of("Bo", "thigh.L", "thigh.R", frames=[220])[0]
    assert (right - left)[0] / np.linalg.norm(right - left) > 0.97


def test_one_who_waits_turns_to_face_and_to_watch_another():
    cast("Ada", "Bo", "Cy")
    api.add_task("Ada", "go", to=(-4, 4, 0), label="away")
    api.add_task("Bo", "wait", after="away", face="Ada", seconds=3)
    api.add_task("Cy", "wait", look="Ada")
    result = api.fuse()
    assert not result.problems
    assert tasks_in(result, "Cy")[0]["end"] == result.report["frame_end"]
    last = [result.report["frame_end"]]
    ada = path_of("Ada", "hips", frames=last)[0, 0, :2]
    for name, within in (("Bo", 10), ("Cy", 60)):
        left, right = path_of(name, "thigh.L", "thigh.R", frames=last)[0, :, :2]
        ahead, line = np.array([left[1] - right[1], right[0] - left[0]]), ada - (left + right) / 2
        assert np.degrees(np.arccos(ahead @ line / np.linalg.norm(ahead) / np.linalg.norm(line))) < within


@pytest.mark.parametrize(("do", "at"), [("handshake", (3, 1.5, 0)), ("handshake", None), ("wave", None)])
def test_two_share_a_task_and_go_on_together(do, at):
    cast("Ada", "Bo")
    api.add_task("Ada", do, at=at, label="hello", time=6.0)
    api.add_task("Ada", "go", to=(6, -2, 0))
    api.add_task("Bo", "wait", seconds=1)
    api.add_task("Bo", "join", task="hello")
    api.add_task("Bo", "go", to=(6, 5, 0))
    result = api.fuse()
    (hers, on), (_, his, off), (met,) = (
        tasks_in(result, "Ada"),
        tasks_in(result, "Bo"),
        result.report["meetings"],
    )
    assert not result.problems
    assert hers["start"] == his["start"] == met["start"] == pytest.approx(181, abs=TWO_FRAMES)
    assert min(on["start"], off["start"]) == hers["end"] + 1 == his["end"] + 1
    hands = [path_of(name, "hand.R", frames=[met["start"] + 45])[0, 0] for name in ("Ada", "Bo")]
    assert (
        np.linalg.norm(hands[0] - hands[1]) < 0.25
        if do == "handshake"
        else min(hands[0][2], hands[1][2]) > 1.3
    )


@pytest.mark.parametrize("apart", [1, 3.5])
def test_one_who_holds_a_prop_does_not_greet(apart):
    yard.add_box("Stand", (-7.2, -6.8), (-1.0, -0.6), (0, 0.9))
    yard.add_box("Cup", (-7.03, -6.96), (-0.75, -0.68), (0.9, 1.02))
    api.add_character("Ada", start=(-7, 0, 0), greets=True)
    api.add_task("Ada", "pick_up", object="Cup", label="cup")
    api.add_task("Ada", "go", to=(7, 0, 0))
    api.add_character("Bo", start=(7, apart, 0), greets=True)
    api.add_task("Bo", "go", to=(-5, apart, 0), after="cup")
    assert not api.fuse().report["meetings"]


def test_a_meeting_and_a_greeting_fit_in_among_listed_tasks():
    for name, y, way in (("Ada", 0, 1), ("Bo", 1, -1)):
        api.add_character(name, start=(-7 * way, y, 0), greets=True)
        api.add_task(name, "go", to=(7 * way, y, 0), label=name, delay=1)
    api.add_character("Cy", start=(7, -6, 0), goal=(12, -6, 0))
    api.add_task("Cy", "wait", until="Ada")
    api.add_character("Di", start=(12, -9, 0), goal=(7, -9, 0))
    api.add_meeting("Cy", "Di", at=(10, -7, 0))
    result = api.fuse()
    (go,), (wait,) = tasks_in(result, "Ada"), tasks_in(result, "Cy")
    decided, scripted = result.report["meetings"]
    assert (decided["action"], decided["scripted"], scripted["scripted"]) == ("handshake", False, True)
    assert go["start"] == 31 < decided["start"] < go["end"] == wait["end"] < scripted["start"]


def test_one_who_waits_for_a_cue_is_walked_round_and_stays_put():
    api.add_character("Ada", start=(0, 0, 0), goal=(0, 4, 0))
    api.add_task("Ada", "wait", until="past")
    api.add_character("Bo", start=(-4, 0, 0), priority=5)
    api.add_task("Bo", "go", to=(4, 0, 0), label="past")
    result = api.fuse()
    frames = range(1, tasks_in(result, "Bo")[0]["end"])
    ada, bo = (path_of(name, "hips", frames=frames)[:, 0, :2] for name in ("Ada", "Bo"))
    assert not result.problems
    assert (np.abs(ada).max() < 0.1, np.linalg.norm(ada - bo, axis=1).min() > 0.5) == (True, True)


GO = {"do": "go", "to": (9, 9, 0)}


@pytest.mark.parametrize(
    ("hers", "his", "words"),
    [
        (
            [{"do": "wait", "until": "b", "label": "a"}],
            [GO | {"after": "a", "label": "b"}],
            "circle: (?=.*Ada's wait 'a' waits for Bo's go 'b')(?=.*Bo's go 'b' waits for Ada's wait 'a')",
        ),
        (
            [GO | {"after": "b"}, {"do": "wait", "label": "b"}],
            [],
            r"Ada's go \(task 1\) waits for Ada's wait 'b'",
        ),
        (
            [{"do": "handshake", "label": "a"}, {"do": "join", "task": "b"}],
            [{"do": "wave", "label": "b"}, {"do": "join", "task": "a"}],
            "(?=.*Ada waits for Bo)(?=.*Bo waits for Ada)",
        ),
        (
            [GO | {"after": "speach"}],
            [{"do": "wait", "label": "speech"}],
            "Ada's go .* 'speach'.*nearest is 'speech'",
        ),
        (
            [{"do": "wait", "label": "a"}],
            [{"do": "wait", "label": "a"}],
            "Ada's task 1 and Bo's task 1 are both",
        ),
        (
            [{"do": "wait", "seconds": 5}, GO | {"time": 2}],
            [],
            r"Ada can't start .* at 2.0 s: it is at its wait .* 5.0 s",
        ),
        (
            [{"do": "wait", "until": "b"}, GO | {"time": 2}],
            [{"do": "wait", "seconds": 4, "label": "b"}],
            "Ada can't start .* it waits for Bo's wait 'b', which ends at 4.0 s",
        ),
        (
            [GO | {"after": "b", "time": 1}],
            [{"do": "wait", "seconds": 4, "label": "b"}],
            "Ada .* waits for Bo's wait 'b'",
        ),
        ([GO, {"do": "wait", "time": 1}], [], "Ada can't start its wait .* it is at its go"),
        (
            [{"do": "handshake", "label": "a"}],
            [],
            "Ada's handshake 'a' needs 1 other to join it, and nobody does",
        ),
        (
            [{"do": "wait", "label": "a"}],
            [{"do": "join", "task": "a"}],
            "Bo joins Ada's wait 'a', which nobody can join",
        ),
        (
            [{"do": "wait", "seconds": 1, "until": "b"}],
            [GO | {"label": "b"}],
            "'seconds' or 'until', not both",
        ),
    ],
)
def test_cues_that_cannot_be_kept_are_refused_with_who_waits_for_whom(hers, his, words):
    cast("Ada", "Bo")
    for name, tasks in (("Ada", hers), ("Bo", his)):
        for task in tasks:
            api.add_task(name, **task)
    with pytest.raises(api.MotionFusionError, match=words):
        api.fuse()


def test_a_cue_on_a_locked_character_is_refused(chain):
    chain.locked = True
    with pytest.raises(api.MotionFusionError, match="Bo waits for 'hers' of Ada, who is locked"):
        api.fuse()
