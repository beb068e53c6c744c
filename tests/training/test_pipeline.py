"""Training as a user runs it, at toy size."""

import json
import shutil
import subprocess
import sys
import time
from pathlib import Path

import cv2
import numpy as np
import pytest
from threadpoolctl import threadpool_limits

from peg_ddpg_her.options import PolicyOptions
from peg_ddpg_her.policy import DdpgHerPolicy
from peg_mujoco.environment.staging import Stage
from peg_mujoco.vision.backend import find_backend
from peg_sdk import InputError
from peg_sdk.cli.main import main
from peg_sdk.records import Dataset, load_weights
from peg_sdk.training.pipeline import Pipeline
from peg_servo.policy import ServoPolicy
from tests.benchmarks.bench_reach import reach

TINY = ["trainer.random_steps=10", "trainer.hidden_size=16", "trainer.buffer_size=500"]
TINY += ["environment.max_steps=5", "checkpoint_interval_s=0"]
BLIND = [*TINY, "trainer.modality=position"]


class Interrupted(Exception):  # noqa: N818
    pass


@pytest.fixture(autouse=True)
def one_thread():
    import torch  # noqa: F401  # Only libraries that are loaded can be limited.

    with threadpool_limits(1):
        yield


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    if find_backend().context is None:
        pytest.skip("there is no OpenGL")
    folder = tmp_path_factory.mktemp("toy") / "data"
    assert command("collect", "--out", folder, "--frames", 96, "--workers", 1) == 0
    return folder


@pytest.fixture(scope="module")
def encoder(data):
    return Pipeline("default", data.parent / "encoder", ["pretrainer.passes=0.1"], data).pretrain()


def command(*words, sets=()):
    with pytest.raises(SystemExit) as stop:
        main([*map(str, words), *(f"--set={override}" for override in sets)])
    return stop.value.code


def interrupt_at(last_step):
    def progress(name, step, total, scalars):
        if step >= last_step:
            raise Interrupted

    return progress


def assert_same_arrays(path, other):
    expected = load_weights(other).arrays
    for name, array in load_weights(path).arrays.items():
        np.testing.assert_array_equal(array, expected[name], err_msg=name)


def test_a_killed_run_resumes_to_the_same_weights(tmp_path):
    overrides = [*BLIND, "trainer.steps=200"]
    words = ["train", "--out", str(tmp_path / "killed"), *(f"--set={o}" for o in overrides)]
    checkpoint = tmp_path / "killed/train/checkpoint.safetensors"
    with subprocess.Popen([sys.executable, "-m", "peg_sdk.cli", *words]) as process:
        while not checkpoint.exists() or load_weights(checkpoint).spec["step"] < 40:
            assert process.poll() is None
            time.sleep(0.01)
        process.kill()
    saved_step, steps = load_weights(checkpoint).spec["step"], []
    resumed = Pipeline("default", tmp_path / "killed", overrides)
    resumed.progress = lambda name, step, *_: steps.append(step)
    assert_same_arrays(resumed.train(), Pipeline("default", tmp_path / "whole", overrides).train())
    assert saved_step < steps[0] <= saved_step + 5
    assert not checkpoint.exists()


def test_the_first_release_s_checkpoint_ends_in_the_weights_that_it_would_have(tmp_path):
    samples = Path(__file__).parent
    (tmp_path / "train").mkdir()
    shutil.copy(samples / "checkpoint-v1.safetensors", tmp_path / "train/checkpoint.safetensors")
    overrides = [*BLIND, "trainer.steps=40", "trainer.hidden_size=4"]
    resumed = load_weights(Pipeline("default", tmp_path, overrides).train()).arrays
    for name, array in load_weights(samples / "checkpoint-v1-finished.safetensors").arrays.items():
        np.testing.assert_allclose(resumed[name], array, rtol=2e-3, atol=1e-5, err_msg=name)


def test_pretraining_resumes_to_the_same_weights(tmp_path, data):
    overrides = ["checkpoint_interval_s=0", "pretrainer.batch_size=2", "pretrainer.passes=0.25"]
    with pytest.raises(Interrupted):
        Pipeline("default", tmp_path / "a", overrides, data, progress=interrupt_at(11)).pretrain()
    assert load_weights(tmp_path / "a/pretrain/checkpoint.safetensors").spec["step"] == 10
    assert_same_arrays(
        *(Pipeline("default", tmp_path / x, overrides, data).pretrain() for x in "ab")
    )


@pytest.mark.parametrize(("modality", "mode"), [("full", "fine_tuned"), ("vision", "frozen")])
def test_image_policies_resume_and_only_a_fine_tuned_encoder_changes(
    tmp_path, encoder, modality, mode
):
    overrides = [*TINY, "trainer.steps=20", "trainer.batch_size=2"]
    overrides += [f"trainer.modality={modality}", f"trainer.encoder={mode}"]
    first, second = (Pipeline("default", tmp_path / x, overrides, pretrained=encoder) for x in "ab")
    first.progress = interrupt_at(20)
    with pytest.raises(Interrupted):
        first.train()
    first.progress = None
    assert_same_arrays(first.train(), second.train())
    before = load_weights(encoder).arrays["patches.weight"]
    after = load_weights(tmp_path / "a/train/weights.safetensors").arrays["encoder.patches.weight"]
    assert (before != after).any() == (mode == "fine_tuned")


def test_earlier_work_is_replaced_only_when_asked(tmp_path, capsys):
    overrides, weights = [*BLIND, "trainer.steps=20"], tmp_path / "train/weights.safetensors"
    assert command("train", "--out", tmp_path, sets=overrides) == 0
    first = weights.read_bytes()
    assert command("train", "--out", tmp_path, "--seed", 1, sets=overrides) == 2
    assert "give --overwrite" in capsys.readouterr().err
    with pytest.raises(Interrupted):
        Pipeline("default", tmp_path, overrides, overwrite=True, progress=interrupt_at(10)).train()
    assert command("train", "--out", tmp_path, "--seed", 1, sets=overrides) == 2
    assert "made with another seed" in capsys.readouterr().err
    assert weights.read_bytes() == first
    assert command("train", "--out", tmp_path, "--seed", 1, "--overwrite", sets=overrides) == 0
    assert load_weights(weights).seed == 1


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({}, "needs --data"),
        ({"device": "gpu"}, "device 'gpu' cannot be used"),
        ({"overrides": ["pretrainer=null"]}, "no pretrainer section"),
        ({"overrides": [*BLIND, "environment=null"]}, "needs an environment section"),
    ],
)
def test_what_is_missing_is_named(tmp_path, changes, message):
    with pytest.raises(InputError, match=message):
        Pipeline("default", tmp_path, **changes).train()


def test_collect_pretrain_train_and_run_learn_something(tmp_path, data, monkeypatch, capsys):
    overrides = ["pretrainer.passes=2", "pretrainer.batch_size=4", "pretrainer.precision=float32"]
    overrides += ["trainer.random_steps=60", "trainer.hidden_size=64"]
    overrides += ["trainer.actor_rate=3e-3", "trainer.critic_rate=3e-3"]
    overrides += ["environment.near_start_share=1", "environment.max_steps=15"]
    losses = []
    pretraining = Pipeline("default", tmp_path, overrides, data)
    pretraining.progress = lambda *report: losses.append(report[-1]["reconstruction"])
    pretraining.pretrain()
    assert losses[-1] < 0.4 * losses[0]
    assert cv2.imread(tmp_path / "pretrain/reconstructions.png").shape == (480, 1920, 3)

    # Rendering would take most of the time, and the tests above train on rendered images.
    frames = [sample.image(half=True) for sample in Dataset(data)]
    monkeypatch.setattr(Stage, "image", lambda stage, position, number: frames[number])
    weights = tmp_path / "train/weights.safetensors"
    delays = []
    for steps in 61, 900:
        words = "train", "--data", data, "--out", tmp_path, "--overwrite"
        assert command(*words, sets=[*overrides, f"trainer.steps={steps}"]) == 0
        policies = DdpgHerPolicy(PolicyOptions(weights=weights)), ServoPolicy()
        delays.append(np.subtract(*(reach(policy, 2)[0].mean() for policy in policies)))
    # Seating proves little: with relative scaling, an untrained actor may creep to the goal too.
    assert delays[1] < 0.7 < delays[0]
    assert str(tmp_path.parent).encode() not in weights.read_bytes()
    assert any(path.stat().st_size for path in (tmp_path / "train/curves").iterdir())

    capsys.readouterr()
    cell = [f"policy.weights={weights}", "world.hole_offset_mm=[0, 0, 0]"]
    assert command("run", "paper", "--json", sets=cell) == 0
    assert json.loads(capsys.readouterr().out)["truth"]["seated"]
