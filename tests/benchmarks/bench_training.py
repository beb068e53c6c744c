"""Training speed and memory: `python -m tests.benchmarks.bench_training [--data DIR]`.

With --data it measures pretraining's memory, and otherwise DDPG. It needs an idle machine.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import torch
import typer
from stable_baselines3 import DDPG, HerReplayBuffer

from peg_ddpg_her.options import PolicyOptions
from peg_ddpg_her.policy import DdpgHerPolicy
from peg_mujoco.environment.reach import ReachEnvironment
from peg_sdk.records import Dataset
from peg_sdk.training.pipeline import Pipeline
from tests.benchmarks.bench_reach import reach

STEPS, WARM_UP = 2000, 500


def train_position_only(out, steps, seed=0, progress=None):
    overrides = ["trainer.modality=position", f"trainer.steps={steps}"]
    return Pipeline("default", out, overrides, seed=seed, progress=progress).train()


def our_steps_per_second(out):
    marks = []

    def mark(name, step, total, scalars):
        marks.extend([(step, time.perf_counter())] * (step > WARM_UP))

    train_position_only(out, WARM_UP + STEPS, progress=mark)
    steps, seconds = np.subtract(marks[-1], marks[0])
    return steps / seconds


def sb3_steps_per_second():
    """The same environment, 2 x 256 networks, a batch of 64, and one update a step."""
    model = DDPG(
        "MultiInputPolicy",
        ReachEnvironment(images=False),
        replay_buffer_class=HerReplayBuffer,
        buffer_size=30_000,
        learning_starts=WARM_UP,
        batch_size=64,
        policy_kwargs={"net_arch": [256, 256]},
        seed=0,
        device="cpu",
    ).learn(WARM_UP + 10)
    began = time.perf_counter()
    model.learn(STEPS, reset_num_timesteps=False)
    return STEPS / (time.perf_counter() - began)


def pretraining_peak_mb(data, shards, out):
    """Pretrain one pass over the first shards of a dataset, in a process of its own."""
    part = out / "data"
    part.mkdir(parents=True)
    for path in [data / "dataset.json", *sorted(data.glob("shard-*"))[:shards]]:
        (part / path.name).symlink_to(path.resolve())
    command = [sys.executable, "-m", "peg_sdk.cli", "pretrain", "--data", part, "--out", out]
    with subprocess.Popen(command, env=os.environ | {"OMP_NUM_THREADS": "1"}) as process:
        usage = os.wait4(process.pid, 0)[2]
    cpu_s = round(usage.ru_utime + usage.ru_stime, 1)
    return {"frames": len(Dataset(part)), "peak_mb": usage.ru_maxrss // 1024, "cpu_s": cpu_s}


def main(data: Path | None = None, learning_steps: int = 10_000):
    with tempfile.TemporaryDirectory() as folder:
        out = Path(folder)
        if data is not None:
            for shards in (4, 40):
                print(json.dumps(pretraining_peak_mb(data, shards, out / f"pretrain{shards}")))
            return
        for threads in (1, 2):
            torch.set_num_threads(threads)
            rates = [
                (our_steps_per_second(out / f"{threads}-{turn}"), sb3_steps_per_second())
                for turn in range(5)
            ]
            ours, theirs = np.median(rates, axis=0)
            ratios = np.sort(np.divide(*np.transpose(rates))).round(2)
            print(
                f"{threads} threads: {ours:.0f} steps/s, Stable-Baselines3 {theirs:.0f}; {ratios}"
            )
        for seed in range(3):
            began = time.perf_counter()
            weights = train_position_only(out / f"seed{seed}", learning_steps, seed)
            seconds = time.perf_counter() - began
            times, _ = reach(DdpgHerPolicy(PolicyOptions(weights=weights)), 200)
            reached = np.isfinite(times).mean()
            print(
                f"seed {seed}: {learning_steps} steps in {seconds:.0f} s; {reached:.1%} within 1 mm"
            )


if __name__ == "__main__":
    typer.run(main)
