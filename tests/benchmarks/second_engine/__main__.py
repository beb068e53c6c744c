"""Score the skill under the `shop-touch` conditions on PyBullet, to tell it from the twin's quirks.

The model shares no contact or geometry code with the twin. From the repository's root:

    pip install --constraint constraints.txt --editable ".[second-engine]"
    python -m tests.benchmarks.second_engine --episodes 500
    pytest tests/benchmarks/second_engine/check_model.py
"""

from functools import partial
from statistics import fmean
from typing import Annotated

import typer
from scipy.stats import binomtest

from peg_sdk import parallel_map
from tests.benchmarks.second_engine.conditions import SHAPES, draw
from tests.benchmarks.second_engine.episode import Episode, run


def main(
    episodes: Annotated[int, typer.Option(min=1)] = 30,
    seed: Annotated[int, typer.Option(min=0, help="The first episode's; the rest count on.")] = 0,
    workers: Annotated[int | None, typer.Option(min=1, help="One a core by default.")] = None,
    delay_ms: Annotated[float, typer.Option(min=0, max=500, help="Before the servo's lag.")] = 16,
    cobot: Annotated[bool, typer.Option(help="A noisy sensor that takes off the weight.")] = False,
    obstruction: Annotated[bool, typer.Option(help="Put 1 to 10 mm on each bottom.")] = False,
    trace: Annotated[bool, typer.Option(help="Run one episode; print phases and forces.")] = False,
) -> None:
    """Score simulated insertions by touch, on PyBullet."""
    drawn = (
        draw(each, delay_s=delay_ms / 1e3, cobot=cobot, obstructed=obstruction)
        for each in range(seed, seed + (1 if trace else episodes))
    )
    scored = []
    for episode in parallel_map(partial(run, trace=trace), drawn, 1 if trace else workers):
        scored.append(episode)
        if episode.failure or trace:
            print(describe(episode), flush=True)

    groups = {"all": scored} | {name: [] for name in (*SHAPES, "chamfered", "sharp")}
    for episode in scored:
        part = episode.conditions.mechanism.part
        groups[part.shape].append(episode)
        groups["chamfered" if part.hole_chamfer else "sharp"].append(episode)
    print(f"\n{'simulated':<11}{'success':>16}{'95% Wilson':>16}  false  time s  peak N  worst N")
    for name, group in groups.items():
        if group:
            print(f"{name:<11}{summarise(group)}")
    print(f"{fmean(episode.cpu_s for episode in scored):.2f} CPU seconds an episode")


def describe(episode: Episode) -> str:
    mechanism, truth = episode.conditions.mechanism, episode.truth
    part = mechanism.part
    return (
        f"seed {episode.conditions.seed}: {part.shape} {1e3 * part.size:.1f} mm, "
        f"clearance {1e3 * part.clearance:.2f}, chamfer {1e3 * part.hole_chamfer:.2f}, "
        f"friction {mechanism.friction:.2f}; reached {1e3 * episode.result.depth_m:.1f} of "
        f"{1e3 * part.depth:.1f} mm by its own reckoning; {episode.time_s:.1f} s, "
        f"peak {truth.peak_force_n:.0f} N: {episode.failure or 'success'}"
    )


def summarise(episodes: list[Episode]) -> str:
    """Return a row of the table. The mean time is over successes; the forces are over all."""
    times = [episode.time_s for episode in episodes if not episode.failure]
    peaks = [episode.truth.peak_force_n for episode in episodes]
    low, high = binomtest(len(times), len(episodes)).proportion_ci(method="wilson")
    success = f"{len(times)}/{len(episodes)} {len(times) / len(episodes):6.1%}"
    false_successes = sum(episode.is_false_success for episode in episodes)
    mean_time = f"{fmean(times):.2f}" if times else "-"
    return (
        f"{success:>16}{f'{low:.1%}-{high:.1%}':>16}{false_successes:7}{mean_time:>8}"
        f"{fmean(peaks):8.1f}{max(peaks):9.1f}"
    )


if __name__ == "__main__":
    typer.run(main)
