"""The shipped policy against `servo`, with the true goal: `python -m tests.benchmarks.bench_reach`.

Both start 200 to 400 mm away in the goal environment. The time is until the arm, which trails the
set-point by its delay, has come within 1 mm for good. The rest error is half a second later.
"""

import time
from pathlib import Path

import numpy as np
import typer

from peg_ddpg_her.options import PolicyOptions
from peg_ddpg_her.policy import DdpgHerPolicy
from peg_mujoco.environment.reach import STEP_S, ReachEnvironment
from peg_sdk import Observation, norm
from peg_servo.policy import ServoPolicy

FIRST_SEED = 900_000
MOST_STEPS, RESTING_STEPS = 60, 8


def reach(policy, starts, delay_s=0.016):
    """Return each start's time to 1 mm (infinite if never) and its error at rest, in SI."""
    options = {"near_start_share": 0, "goal_noise": 0, "relative_action_noise": 0}
    options |= {"dynamics_noise": 0, "delay": (delay_s, delay_s), "images": policy.uses_image}
    times, errors = [], []
    with ReachEnvironment(**options) as environment:
        for seed in range(FIRST_SEED, FIRST_SEED + starts):
            seen, step, last_outside = environment.reset(seed=seed)[0], 0, 0
            while step < MOST_STEPS and step <= last_outside + RESTING_STEPS:
                state, goal = seen["observation"].reshape(2, 3), seen["desired_goal"]
                seen = environment.step(policy.act(Observation(*state, goal, seen.get("image"))))[0]
                step, error = step + 1, norm(seen["achieved_goal"] - goal)
                last_outside = step if error > 0.001 else last_outside
            rested = step > last_outside + RESTING_STEPS
            times.append((last_outside + 1) * STEP_S + delay_s if rested else np.inf)
            errors.append(error)
    return np.array(times), np.array(errors)


def main(starts: int = 500, weights: Path | None = None):
    policy = DdpgHerPolicy(PolicyOptions(weights=weights))
    image = np.random.default_rng(0).integers(256, size=(480, 640, 3), dtype=np.uint8)
    seen, began = Observation(np.full(3, 0.1), np.zeros(3), np.zeros(3), image), time.process_time()
    for _ in range(500):
        policy.act(seen)
    print(f"one action from a 640 x 480 image: {2 * (time.process_time() - began):.2f} ms of CPU")
    for delay_s in (0.016, 0.2):
        (ours, errors), (servo, _) = (reach(p, starts, delay_s) for p in (policy, ServoPolicy()))
        reached = np.isfinite(ours)
        print(
            f"delay {1e3 * delay_s:.0f} ms: {reached.sum()} of {starts} within 1 mm, in "
            f"{ours[reached].mean():.3f} s against {servo[reached].mean():.3f} s for servo "
            f"(worst ratio {(ours / servo).max():.2f}); at rest within {1e3 * errors.max():.4f} mm",
            flush=True,
        )


if __name__ == "__main__":
    typer.run(main)
