"""A step: given the state, it answers a twist or how it ended."""

import math
from abc import ABC, abstractmethod
from collections.abc import Generator
from enum import StrEnum, auto
from typing import Any, TypeAlias, TypeVar

import numpy as np

from peg_sdk.geometry.rotation import Array, norm
from peg_sdk.interfaces.events import Outcome
from peg_sdk.skill.braking import velocity_toward
from peg_sdk.skill.guard import BRAKING_SHARE, TURN_RAMP_S
from peg_sdk.skill.state import State

Value = TypeVar("Value")
Moves: TypeAlias = Generator[Array, None, Value]
STILL = np.zeros(6)


class Ending(StrEnum):
    DONE = auto()
    MET = auto()
    MIDWAY = auto()
    GAVE_WAY = auto()
    ON_RIM = auto()
    JAMMED = auto()
    FAILED = auto()
    SEATED = auto()


class Ended(Exception):  # noqa: N818
    """Ends a call early with an outcome. It never leaves the skill."""

    def __init__(self, outcome: Outcome, reason: str) -> None:
        super().__init__(reason)
        self.outcome = outcome


class Step(ABC):
    state: State

    def __init__(self, job: Any) -> None:
        self.job = job
        self._script = self.moves()

    def act(self, state: State) -> Array | Ending:
        self.state = state
        try:
            return next(self._script)
        except StopIteration as end:
            return end.value or Ending.DONE

    @abstractmethod
    def moves(self) -> Moves[Ending | None]: ...

    def toward(self, target: Array, top_speed: float = math.inf) -> Array:
        safety, offset, period = self.job.rig.safety, target - self.state.setpoint, self.job.period
        linear = velocity_toward(
            offset[:3], top_speed, BRAKING_SHARE * safety.max_acceleration, period
        )
        turn_braking = BRAKING_SHARE * safety.max_turn_speed / TURN_RAMP_S
        angular = velocity_toward(offset[3:], safety.max_turn_speed, turn_braking, period)
        return np.concatenate((linear, angular))

    def is_at(self, target: Array) -> bool:
        return norm(target - self.state.setpoint) < 1e-5

    def hold(self, duration: float) -> Moves[None]:
        while self.state.velocity.any():
            yield STILL
        for _ in range(math.ceil(duration / self.job.period)):
            yield STILL

    def settle(self) -> Moves[None]:
        yield from self.hold(self.job.lag + self.job.period)
