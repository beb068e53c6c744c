"""A step: given the state, it answers a twist or how it ended."""

import math
from abc import ABC, abstractmethod
from collections.abc import Generator
from enum import StrEnum
from typing import Literal, TypeAlias, TypeVar

import numpy as np

from peg_sdk.coordinates import ANGULAR, LINEAR, offset_between
from peg_sdk.geometry.braking import BRAKING_SHARE, velocity_toward
from peg_sdk.geometry.rotation import Array, norm
from peg_sdk.interfaces.events import Outcome, Phase
from peg_sdk.interfaces.policy import Observation
from peg_sdk.skill.job import Job
from peg_sdk.skill.state import State

Value = TypeVar("Value")
Moves: TypeAlias = Generator[Array, None, Value]
"""Yields a twist for each period, then returns a value."""

STILL = np.zeros(6)

ARRIVED = 1e-5
"""In m and rad. It is judged on the set-point: no real servo is this exact."""


class Ending(StrEnum):
    """How a step ended."""

    DONE = "done"
    AIMED = "aimed"
    UNSURE = "unsure"
    CAUGHT = "caught"
    MISSED = "missed"
    MIDWAY = "midway"
    UNMEASURED = "unmeasured"
    ON_RIM = "on rim"
    JAMMED = "jammed"
    ON_LEDGE = "on ledge"
    ON_KEY = "on key"
    LIFTED = "lifted"
    GAVE_WAY = "gave way"
    AT_DEPTH = "at depth"
    ENGAGED = "engaged"
    UNTESTED = "untested"
    FAILED = "failed"
    SEATED = "seated"


class Ended(Exception):  # noqa: N818
    """Ends a call early with an outcome. It never leaves the skill."""

    def __init__(self, outcome: Outcome, reason: str) -> None:
        super().__init__(reason)
        self.outcome = outcome


class Step(ABC):
    """Written as a script, `moves`, which reads `state` afresh after each twist that it yields.

    The executor reads the attributes below in every period, so a script may change them.

    Attributes:
        phase: What listeners are told.
        keeps_to_corridor: Whether the guard holds the tip over the hole when it is low.
        expects_contact: Whether the guard keeps to contact speed wherever the tip is.
        is_in_the_clear: Whether nothing can be touched here, if it knows better than the zones.
        fingers: For the gripper, in the period in which it is told.
        follows_zero: Whether slow changes of force are taken for a cable's, and zeroed.
        looks: Whether frames go to the locator.
        question: For a policy that uses images, in the period in which it is asked.
    """

    phase: Phase
    keeps_to_corridor = True
    expects_contact = False
    is_in_the_clear: bool | None = None
    fingers: Literal["grasp", "release"] | None = None
    follows_zero = False
    looks = False
    question: Observation | None = None
    state: State

    def __init__(self, job: Job) -> None:
        self.job = job
        self.period, self.lag = job.timing.period_s, job.timing.lag_s
        self._script = self.moves()

    def act(self, state: State) -> Array | Ending:
        """Return the twist for this period, or how the step ended."""
        self.state = state
        try:
            return next(self._script)
        except StopIteration as end:
            return end.value or Ending.DONE

    @abstractmethod
    def moves(self) -> Moves[Ending | None]:
        """The script. Returning nothing is `Ending.DONE`."""

    def toward(self, target: Array, top_speed: float = math.inf) -> Array:
        """Return the twist that takes the set-point to a pose, and stops there."""
        limits, offset = self.job.limits, offset_between(self.state.setpoint, target)
        braking = BRAKING_SHARE * limits.acceleration
        turn_braking = BRAKING_SHARE * limits.turn_acceleration
        linear = velocity_toward(offset[LINEAR], top_speed, braking, self.period)
        angular = velocity_toward(offset[ANGULAR], limits.turn_speed, turn_braking, self.period)
        return np.concatenate((linear, angular))

    def is_at(self, target: Array) -> bool:
        """Whether the set-point has come to a pose."""
        return norm(offset_between(self.state.setpoint, target)) < ARRIVED

    def periods(self, duration_s: float) -> range:
        """Return a range with one item for each period of a duration."""
        return range(math.ceil(duration_s / self.period - 1e-9))

    def hold(self, duration_s: float) -> Moves[None]:
        """Brake, and stand still."""
        while self.state.velocity.any():
            yield STILL
        for _ in self.periods(duration_s):
            yield STILL

    def settle(self) -> Moves[None]:
        """Brake, and wait until the arm has run out its queue."""
        yield from self.hold(self.lag)
