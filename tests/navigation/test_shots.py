"""The modes and reasons in the reports of the shared shots."""

from motion_fusion_addon import api


def report_of(data, name, planner="shortest"):
    api.load_shot(data.parent / "shots" / f"{name}.toml").motion_fusion.planner = planner
    return api.fuse().report


def reasons(report, name):
    """Why it took each mode other than standing and walking, in order."""
    entries = report["characters"][name]["modes"]
    return {entry["mode"]: entry["reason"] for entry in entries if entry["mode"] not in ("idle", "walk")}


def test_the_course_takes_each_mode_in_turn_for_a_measured_reason(data, scene):
    found = reasons(report_of(data, "course"), "Ada")
    assert list(found) == ["stoop", "step_over", "stairs", "jump", "drop", "climb"]
    assert all(" m" in reason for reason in found.values())


def test_the_adult_stoops_and_the_child_does_not(data, scene):
    report = report_of(data, "tall_and_short")
    assert [list(reasons(report, name)) for name in ("Ada", "Bo")] == [[], ["stoop"]]
    assert "of headroom" in reasons(report, "Bo")["stoop"]


def test_on_the_hills_one_walks_and_one_runs(data, scene):
    report = report_of(data, "hills")
    assert sorted(list(reasons(report, name)) for name in ("Ada", "Bo")) == [[], ["run"]]


def test_the_thin_screen_that_the_wavefront_misses_in_the_yard_is_a_problem(data, scene):
    (problem,) = report_of(data, "yard", "wavefront")["problems"]
    assert "wavefront planner misses 'Screen" in str(problem)
