"""Score the policy and its rivals on the same seeds: `python -m peg_contact_policy.compare`.

The conditions are the `standard` suite's with no camera, 3 mm of lateral error and none in yaw.
Each gets one attempt. The suite's hexagons and semicircles were never trained on.
"""

import json
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import typer
from attrs import evolve

from peg_contact_policy.features import OF_THE_WRENCH
from peg_contact_policy.policy import KIND, SHIPPED_WEIGHTS
from peg_sdk.records import Weights, load_weights, save_weights

CONDITIONS = ("hole.uncertainty.lateral_mm=3", "hole.uncertainty.yaw_deg=0", "skill.retries=0")


def without_wrench(weights: Weights) -> Weights:
    """Return the same network, cut off from the force sensor."""
    first = weights.arrays["0.weight"].copy()
    first[:, OF_THE_WRENCH] = 0
    return evolve(weights, arrays={**weights.arrays, "0.weight": first})


def constant(weights: Weights) -> Weights:
    """Return a network that slides along the diagonal, whatever it is shown."""
    arrays = {name: np.zeros_like(array) for name, array in weights.arrays.items()}
    arrays["2.bias"][:] = 1
    return evolve(weights, arrays=arrays)


def compare(
    weights: Path = SHIPPED_WEIGHTS, episodes: int = 500, seed: int = 200_000, workers: int = 2
) -> None:
    """Print a row for each way of finding the hole."""
    trained = load_weights(weights, KIND)
    networks = {
        "learned": trained,
        "no wrench": without_wrench(trained),
        "constant": constant(trained),
    }
    with TemporaryDirectory() as folder:
        rivals = {}
        for name, network in networks.items():
            save_weights(path := Path(folder, f"{name}.safetensors"), network)
            rivals[name] = "policy=by_touch", f"policy.weights={path}", "skill.search=none"
        rivals |= {f"{name} search": (f"skill.search={name}",) for name in ("torque", "spiral")}
        for name, overrides in rivals.items():
            words = [sys.executable, "-m", "peg_sdk.cli", "bench", "standard", "--cell=blind"]
            words += [f"--episodes={episodes}", f"--seed={seed}", f"--workers={workers}", "--json"]
            words += [f"--set={override}" for override in (*CONDITIONS, *overrides)]
            report = json.loads(subprocess.run(words, stdout=subprocess.PIPE, check=True).stdout)
            print(
                f"{name:14} {report['successes']} of {episodes} seated in "
                f"{report['mean_duration_s']} s; peak {report['max_peak_force_n']} N; "
                f"{report['false_successes']} false successes",
                flush=True,
            )


if __name__ == "__main__":
    typer.run(compare)
