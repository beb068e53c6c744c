"""Run one episode and score it."""

import time
from typing import NamedTuple

from peg_sdk import Cell, Event, InsertionSkill, Mounts, PhaseChanged, Result, Safety, Tick, Truth
from tests.benchmarks.second_engine.conditions import DEGREE, Conditions
from tests.benchmarks.second_engine.world import BulletWorld

SAFETY = Safety(max_speed=0.25, max_turn_speed=60 * DEGREE, time_limit=30)
MAX_FORCE_N = 50.0
TICKS_A_LINE = 5


class Episode(NamedTuple):
    """What was drawn, what the skill said, and what happened."""

    conditions: Conditions
    result: Result
    truth: Truth
    cpu_s: float

    @property
    def time_s(self) -> float:
        """The duration, less the checks that are made once for each opened cell."""
        return self.result.duration_s - self.result.check_s

    @property
    def is_false_success(self) -> bool:
        return self.result.success and not self.truth.seated

    @property
    def failure(self) -> str | None:
        """Everything that keeps it from being a success, or None."""
        faults = {
            f"{self.result.outcome}: {self.result.reason}": not self.result.success,
            "FALSE SUCCESS": self.is_false_success,
            f"over {MAX_FORCE_N:g} N": self.truth.peak_force_n > MAX_FORCE_N,
            "a finger met the rim": self.truth.stray_contact,
            "too slow": self.time_s > SAFETY.time_limit,
        }
        return "; ".join(fault for fault, applies in faults.items() if applies) or None


def run(conditions: Conditions, *, trace: bool = False) -> Episode:
    """Insert once. With `trace`, print the phases, the measured forces and the tip's true pose."""
    started_s, task, ticks = time.process_time(), conditions.task, 0

    def show(event: Event) -> None:
        nonlocal ticks
        if isinstance(event, PhaseChanged):
            print(f"{event.time_s:7.3f} s  {event.phase.upper()}")
        elif isinstance(event, Tick) and (ticks := ticks + 1) % TICKS_A_LINE == 0:
            tip = world.truth().tip_in_hole
            print(
                f"{event.time_s:7.3f} s ",
                "tip {:7.3f} {:7.3f} {:8.3f} mm".format(*1e3 * tip.position),
                "{:6.2f} {:6.2f} {:6.2f} deg ".format(*(angle / DEGREE for angle in tip.rpy)),
                "force {:6.2f} {:6.2f} {:6.2f} N".format(*event.wrench.force),
                "{:7.3f} {:7.3f} {:7.3f} Nm".format(*event.wrench.torque),
            )

    with BulletWorld(conditions) as world, world.arm, world.force_sensor:
        with Cell.from_devices(
            arm=world.arm,
            force_sensor=world.force_sensor,
            world=world,
            part=task.part,
            hole=task.hole,
            tool=task.tool,
            mounts=Mounts(force_sensor=conditions.mount),
            safety=SAFETY,
            seed=conditions.seed,
        ) as cell:
            result = InsertionSkill(cell, [show] if trace else []).run()
        return Episode(conditions, result, world.truth(), time.process_time() - started_s)
