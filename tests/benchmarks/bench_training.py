"""Training time and memory: `python -m tests.benchmarks.bench_training [--data DIR]`.

With --data it measures pretraining's memory, and otherwise DDPG's time and result.
It needs an idle machine.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import typer

from peg_ddpg_her.options import PolicyOptions
from peg_ddpg_her.policy import DdpgHerPolicy
from peg_sdk.records import Dataset
from peg_sdk.training.pipeline import Pipeline
from tests.benchmarks.bench_reach import reach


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
        for seed in range(3):
            began = time.perf_counter()
            overrides = ["trainer.modality=position", f"trainer.steps={learning_steps}"]
            weights = Pipeline("default", out / f"seed{seed}", overrides, seed=seed).train()
            seconds = time.perf_counter() - began
            times, _ = reach(DdpgHerPolicy(PolicyOptions(weights=weights)), 200)
            reached = np.isfinite(times).mean()
            print(
                f"seed {seed}: {learning_steps} steps in {seconds:.0f} s; {reached:.1%} within 1 mm"
            )


if __name__ == "__main__":
    typer.run(main)
