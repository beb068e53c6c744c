"""Run one episode and score it."""

import shlex
from collections import defaultdict
from typing import Any, TypeAlias

import numpy as np

from peg_mujoco.bench.outlines import width_of
from peg_mujoco.bench.suites import TIME_LIMIT_S, Episode
from peg_mujoco.start import hole_in_view
from peg_mujoco.world import MujocoWorld
from peg_sdk import Cell, Event, InputError, InsertionSkill, Phase, PhaseChanged, Result, Truth

MAX_FORCE_N = 50.0

Row: TypeAlias = dict[str, Any]
"""One episode, as `--out` stores it."""


def run_episode(episode: Episode) -> Row:
    """Build the cell, insert once, and return the episode's row."""
    (cell, world), log = twin_of(episode), PhaseLog()
    with cell:
        in_view = hole_in_view(world.scene, world.joints())
        result = InsertionSkill(cell, [log]).run()
        row = row_of(episode, cell, world, result, world.truth())
        return row | {"in_view": in_view, "phase_s": log.take(cell.clock.now())}


def twin_of(episode: Episode) -> tuple[Cell, MujocoWorld]:
    """Build an episode's cell, unopened.

    Raises:
        InputError: The cell is wrong, or an override has taken it off the simulated twin.
    """
    cell = Cell.from_file(episode.cell, episode.overrides, episode.seed)
    devices = (cell.arm, cell.force_sensor, cell.camera, cell.gripper, cell.clock)
    if not isinstance(cell.world, MujocoWorld) or not all(it.simulated for it in devices if it):
        raise InputError(
            "bench runs only on the twins and their simulated clock; "
            "remove the --set that picks a real device or real time"
        )
    return cell, cell.world


def row_of(episode: Episode, cell: Cell, world: MujocoWorld, result: Result, truth: Truth) -> Row:
    """Score a result, while the cell is still open. The caller adds `in_view` and `phase_s`."""
    part, failure = cell.settings.part, cause_of_failure(result, truth)
    settings = [word for override in episode.overrides for word in ("--set", override)]
    return result.to_json() | {
        "duration_s": round(result.duration_s - result.check_s, 3),
        "seed": episode.seed,
        "shape": episode.part_name or part.shape,
        "size_mm": round(1e3 * float(np.max(part.size or width_of(part.outline.points))), 1),
        "renderer": cell.camera.describe().get("renderer") if cell.camera else None,
        "fault": episode.fault,
        "obstruction_mm": round(1e3 * world.scene.obstruction, 2),
        "success": failure is None,
        "reported_success": result.success,
        "false_success": result.success and not truth.seated,
        "failure": failure,
        "truth": {
            "seated": truth.seated,
            "peak_force_n": round(truth.peak_force_n, 2),
            "stray_contact": truth.stray_contact,
            "tip_in_hole_mm": (1e3 * truth.tip_in_hole.position).round(2).tolist(),
        },
        "command": shlex.join(
            ["peg-skill", "run", episode.cell, "--seed", str(episode.seed), *settings]
        ),
    }


def cause_of_failure(result: Result, truth: Truth) -> str | None:
    """Return why an episode does not count as a success, or None if it does."""
    faults = {
        result.outcome.value: not result.success,
        "false_success": not truth.seated,
        "over_force": truth.peak_force_n > MAX_FORCE_N,
        "stray_contact": truth.stray_contact,
        "too_slow": result.duration_s - result.check_s > TIME_LIMIT_S,
    }
    return next((cause for cause, applies in faults.items() if applies), None)


class PhaseLog:
    """A listener that times the phases."""

    def __init__(self) -> None:
        self._changes: list[PhaseChanged] = []

    def __call__(self, event: Event) -> None:
        if isinstance(event, PhaseChanged):
            self._changes.append(event)

    def take(self, ended_s: float) -> dict[str, float]:
        """Return the seconds spent in each but the checks, and start afresh."""
        changes, self._changes = self._changes, []
        seconds: dict[str, float] = defaultdict(float)
        ends = [change.time_s for change in changes[1:]] + [ended_s]
        for change, end_s in zip(changes, ends, strict=False):
            seconds[change.phase.value] += end_s - change.time_s
        seconds.pop(Phase.CHECK.value, None)
        return {phase: round(total, 3) for phase, total in seconds.items()}
