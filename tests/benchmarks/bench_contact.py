"""The contact environment's cost, and what simple actors score in it.

`python -m tests.benchmarks.bench_contact [--episodes N] [--flaws TIMES] [--images]`
"""

import time

import typer

from tests.peg_mujoco.test_contact_environment import constant, informed, make, to_the_told_goal


def main(episodes: int = 500, flaws: float = 0.0, images: bool = False):
    resets_s = steps_s = steps = 0
    with make(flaws=flaws, images=images) as environment:
        environment.reset(seed=0)  # It imports what draws.
        for actor in (informed, to_the_told_goal, constant):
            successes = 0
            for seed in range(episodes):
                began_s, is_over = time.process_time(), False
                seen, info = environment.reset(seed=seed)
                reset_s = time.process_time()
                while not is_over:
                    seen, _, ended, gave_up, info = environment.step(actor(seen, info))
                    steps, is_over = steps + 1, ended or gave_up
                successes += ended
                resets_s += reset_s - began_s
                steps_s += time.process_time() - reset_s
            print(f"{actor.__name__}: {successes} of {episodes}", flush=True)
    reset_ms = 1e3 * resets_s / (3 * episodes)
    print(f"{steps / steps_s:.0f} steps a CPU second; a reset takes {reset_ms:.0f} ms")


if __name__ == "__main__":
    typer.run(main)
