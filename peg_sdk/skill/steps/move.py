"""Moves on which nothing should be touched."""

from typing import Any

import numpy as np

from peg_sdk.geometry.rotation import Array, norm
from peg_sdk.interfaces.events import Outcome
from peg_sdk.skill.step import Ended, Moves, Step

HEADROOM = 0.002


class FreeStep(Step):
    def expect_no_contact(self, threshold: float) -> None:
        inertia = 2 * self.job.task.tool.mass * self.job.rig.safety.max_acceleration
        if (force := norm(self.state.wrench.force)) > threshold + inertia:
            raise Ended(
                Outcome.SAFETY_STOP,
                f"{force:.1f} N where nothing should be touched; clear the path, or check the "
                "hole's position and the tool's mass",
            )

    def move_freely(self, target: Array, threshold: float, pressed: float = 0.0) -> Moves[None]:
        while not self.is_at(target):
            yield self.toward(target)
            pressed = min(pressed, norm(self.state.wrench.force))
            self.expect_no_contact(threshold + pressed)


class Move(FreeStep):
    def __init__(self, job: Any, target: Array, threshold: float, pressed: float = 0.0) -> None:
        super().__init__(job)
        self._arguments = target, threshold, pressed

    def moves(self) -> Moves[None]:
        yield from self.move_freely(*self._arguments)


class Brake(Step):
    def moves(self) -> Moves[None]:
        yield from self.hold(0)


class Settle(Step):
    def moves(self) -> Moves[None]:
        yield from self.settle()


def lifted(control: Any, setpoint: Array) -> Array:
    raised = np.array(setpoint)
    raised[2] = max(raised[2], control.zones.approach_height + HEADROOM)
    return raised
