"""PPO, the policy's file, and the `train` command."""

import json
import sys

import numpy as np
import pytest
from app.public_surface import lost_report_keys

from motion_fusion_addon import cli
from motion_fusion_addon.core.errors import MotionFusionError
from motion_fusion_addon.core.learning import ppo
from motion_fusion_addon.core.learning.episodes import CarryTask, evaluate
from motion_fusion_addon.core.learning.policy import SHIPPED, load_policy, save_policy
from motion_fusion_addon.core.learning.training import ROUND, Trainer
from motion_fusion_addon.core.progress import drain

BALL_POLICY = SHIPPED["sphere"]


def test_advantages_are_discounted_surprises_that_stop_at_an_end():
    ended = np.array([[False], [True], [False]])
    found = ppo.advantages_of(np.ones((3, 1)), np.array([[0.0], [0.0], [5.0], [2.0]]), ended)
    assert found[:, 0] == pytest.approx([1 + ppo.GAMMA * ppo.LAMBDA, 1, 1 + 2 * ppo.GAMMA - 5])


def test_the_gradients_match_finite_differences():
    rng = np.random.default_rng(0)
    learner = ppo.Learner(4, 3, rng)
    learner.actor, learner.critic = (
        [a.astype(float) for a in net] for net in (learner.actor, learner.critic)
    )
    learner.log_spread = learner.log_spread.astype(float)
    seen = rng.normal(size=(40, 4))
    actions, likelihoods = learner.explore(seen)
    batch = ppo.Batch(seen, actions, likelihoods + rng.normal(0, 0.3, 40), *rng.normal(size=(2, 40)))
    before, gradients = learner.loss(batch)
    for array, gradient in zip(learner.arrays, gradients, strict=True):
        nudge = 1e-7 * rng.normal(size=array.shape)
        array += nudge
        assert learner.loss(batch)[0] - before == pytest.approx((gradient * nudge).sum(), rel=1e-3, abs=1e-12)
        array -= nudge


def test_the_reward_grows_with_training():
    trainer = Trainer(CarryTask(), 30 * ROUND, seed=1)
    drain(trainer.run())
    assert trainer.curve[-1][1] > 1.5 * trainer.curve[0][1]


def test_the_same_seed_gives_the_same_policy():
    first, again, other = (drain(Trainer(CarryTask(), ROUND, seed).run()).layers[-2] for seed in (4, 4, 5))
    assert np.array_equal(first, again)
    assert not np.allclose(first, other)


def test_the_shipped_policy_holds_the_ball_that_the_uniform_blend_drops():
    policy = load_policy(BALL_POLICY)
    score = drain(evaluate(policy.task, policy.act, seed=7))
    assert score.drop_rate <= 0.08, "it drops about 3%, and 200 episodes scatter by over a point"
    assert score.in_place >= 0.95
    assert score.at_limit <= 0.05
    assert drain(evaluate(policy.task, lambda seen: 0 * policy.act(seen), seed=7, count=40)).drop_rate >= 0.9


def test_a_saved_policy_acts_the_same(tmp_path):
    policy, seen = load_policy(BALL_POLICY), np.random.default_rng(0).normal(size=(5, 16))
    save_policy(policy, tmp_path / "bälle #1.NPZ")
    assert np.array_equal(load_policy(tmp_path / "bälle #1.NPZ").act(seen), policy.act(seen))


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"format": 2}, "update Motion Fusion"),
        ({"layer_2": np.zeros((3, 3))}, "no carry policy"),
        ({"mean": np.full(16, np.nan)}, "no carry policy"),
        ({"about": np.array([{"pickled": True}])}, "no carry policy"),
        ({"about": "[]"}, "no carry policy"),
        ({"padding": np.zeros(10**6)}, "no carry policy"),
    ],
)
def test_a_damaged_or_newer_policy_is_refused(tmp_path, changes, message):
    with np.load(BALL_POLICY) as stored:
        np.savez_compressed(tmp_path / "bad.npz", **{**stored, **changes})
    with pytest.raises(MotionFusionError, match=message):
        load_policy(tmp_path / "bad.npz")


@pytest.mark.parametrize("length", [0, 100, 20_000])
def test_a_policy_cut_short_is_refused(tmp_path, length):
    (tmp_path / "cut.npz").write_bytes(BALL_POLICY.read_bytes()[:length])
    with pytest.raises(MotionFusionError, match="no carry policy"):
        load_policy(tmp_path / "cut.npz")


def test_a_short_run_is_written_and_reported_as_not_ready(scene, tmp_path):
    output, report = tmp_path / "policy.npz", tmp_path / "report.json"
    assert cli.main(["train", "carry", "-o", str(output), "--steps", "100", "--report", str(report)]) == 1
    written = json.loads(report.read_text())
    assert written["format"] == 1
    assert written["drop_rate"] > 0.9
    assert "not ready" in written["problems"][0]
    assert written["timings"]["total"] > 0
    assert not lost_report_keys("train", written)
    assert load_policy(output).steps == ROUND


@pytest.mark.parametrize("options", ["--steps 0", "--mass -1", "--size nan", "--size 1 2", "--clip none.bvh"])
def test_bad_options_write_nothing(scene, tmp_path, options):
    assert cli.main(["train", "carry", "-o", str(tmp_path / "policy.npz"), *options.split()]) == 2
    assert not list(tmp_path.iterdir())


def test_cancelling_writes_nothing(scene, tmp_path):
    from motion_fusion_addon.api.training import carry_task, train_job

    job = train_job(carry_task(), tmp_path / "policy.npz")
    assert next(job).stage == "Training"
    job.close()
    assert not list(tmp_path.iterdir())


def test_without_mujoco_training_says_so(scene, tmp_path, monkeypatch, capsys):
    monkeypatch.setitem(sys.modules, "mujoco", None)
    assert cli.main(["train", "carry", "-o", str(tmp_path / "policy.npz")]) == 2
    assert "Intel Mac" in capsys.readouterr().err
