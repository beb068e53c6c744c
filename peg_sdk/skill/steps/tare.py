"""Zeroing the force sensor, and checking it against its stated mounting."""

import math
from typing import Any

import numpy as np

from peg_sdk.errors import SafetyStop
from peg_sdk.geometry.rotation import Array, norm
from peg_sdk.interfaces.events import Phase
from peg_sdk.skill.step import STILL, Moves, Step
from peg_sdk.skill.steps.move import FreeStep

TARE_S = 0.096
TARE_TRIES = 8
STEADY_FORCE, STEADY_POSITION = 0.4, 0.0001
TEST_TILT = math.radians(8)
LEAST_TELLING_FORCE = 0.15


class Tare(Step):
    def moves(self) -> Moves[None]:
        control = self.job
        """Take the present load as zero.

        Raises:
            SafetyStop: The arm keeps moving or the readings stay unsteady.
        """
        control.enter(Phase.TARE)
        control.meter.bias = control.meter.bias + (yield from _steady_load(self))
        control.is_tared = True
        yield STILL


class KeepTare(Step):
    def __init__(self, job: Any, bias: Array) -> None:
        super().__init__(job)
        self._given = bias

    def moves(self) -> Moves[None]:
        control = self.job
        """Use an earlier tare, as the tool may be touching something; return the force felt."""
        control.meter.bias, control.is_tared = self._given, True
        yield STILL


class CheckMounting(FreeStep):
    def __init__(self, job: Any, threshold: float) -> None:
        super().__init__(job)
        self._given = threshold

    def moves(self) -> Moves[None]:
        control = self.job
        """Tilt the tool two ways, and see that the sensor feels its weight shift as it should.

        A wrong sign or rotation is hidden by the tare, and would turn yielding into pushing.

        Raises:
            SafetyStop: The sensor plainly disagrees with `mounts.force_sensor`.
        """
        home = self.state.setpoint
        upright_weight = control.meter.weight(control.tip_in_base.rotation)[:3]
        for axis in (3, 4):
            yield from self.move_freely(home + TEST_TILT * np.eye(6)[axis], self._given)
            yield from self.settle()
            unexplained = (yield from _steady_load(self))[:3]
            expected = control.meter.weight(control.tip_in_base.rotation)[:3] - upright_weight
            if norm(unexplained) > max(0.7 * norm(expected), LEAST_TELLING_FORCE):
                raise SafetyStop(
                    "force_sensor: it disagrees with mounts.force_sensor or tool.mass_kg: a tilt "
                    f"should have shifted the weight by {expected.round(2).tolist()} N, and it read "
                    f"{(expected + unexplained).round(2).tolist()}; run `peg-skill calibrate`"
                )
        yield from self.move_freely(home, self._given)


def _steady_load(self: Step) -> Moves[Array]:
    control = self.job
    """Stand still, and return the mean load over the first window in which it is steady."""
    for _ in range(TARE_TRIES):
        start, loads = self.state.tip.position, []
        for _ in range(max(round(TARE_S / control.period), 4)):
            yield STILL
            loads.append(self.state.load)
        moved, spread = norm(self.state.tip.position - start), norm(np.std(loads, axis=0)[:3])
        if moved < STEADY_POSITION and spread < STEADY_FORCE:
            mean: Array = np.mean(loads, axis=0)
            return mean
    if moved >= STEADY_POSITION:
        raise SafetyStop("arm: it is moving, so the force sensor cannot be tared; let it stop")
    raise SafetyStop(
        f"force_sensor: its readings swing by {spread:.1f} N at rest, so it cannot be tared; "
        "check that nothing touches or shakes the tool"
    )


class Refresh(Step):
    def moves(self) -> Moves[None]:
        yield STILL
