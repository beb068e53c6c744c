"""Training on a GPU, where there is one."""

import numpy as np
import pytest
import torch

from peg_ddpg_her.options import PolicyOptions
from peg_ddpg_her.policy import DdpgHerPolicy
from peg_sdk.records import load_weights
from peg_sdk.training.pipeline import Pipeline
from tests.benchmarks.bench_reach import reach
from tests.training.test_pipeline import TINY, Interrupted, data, interrupt_at  # noqa: F401

pytestmark = [
    pytest.mark.gpu,
    pytest.mark.skipif(not torch.cuda.is_available(), reason="there is no GPU"),
]


def test_a_policy_learned_on_a_gpu_reaches_on_a_cpu(tmp_path):
    overrides = ["trainer.modality=position", "trainer.steps=4000"]
    weights = Pipeline("default", tmp_path, overrides, device="cuda").train()
    times, _ = reach(DdpgHerPolicy(PolicyOptions(weights=weights)), 20)
    assert np.isfinite(times).all()


@pytest.mark.parametrize("devices", [("cuda", "cpu"), ("cpu", "cuda")])
@pytest.mark.parametrize(
    ("stage", "recipe", "overrides"),
    [
        (Pipeline.pretrain, "default", ["pretrainer.passes=5"]),
        (Pipeline.train, "default", [*TINY, "trainer.steps=30", "trainer.modality=vision"]),
        (Pipeline.train, "default", [*TINY, "trainer.steps=30", "trainer.encoder=fine_tuned"]),
        (Pipeline.train, "seam", ["trainer.steps=55", "trainer.batch_size=2"]),
    ],
)
def test_a_job_resumes_on_the_other_device(tmp_path, data, devices, stage, recipe, overrides):  # noqa: F811
    overrides = [*overrides, "checkpoint_interval_s=0"]
    first, second = (Pipeline(recipe, tmp_path, overrides, data, device=name) for name in devices)
    first.progress = interrupt_at(20)
    with pytest.raises(Interrupted):
        stage(first)
    steps = []
    second.progress = lambda name, step, *_: steps.append(step)
    weights = load_weights(stage(second))
    assert steps[0] >= 20
    assert all(np.isfinite(array).all() for array in weights.arrays.values())
