"""Opening the fingers, bringing them down around a part, and closing them."""

from collections.abc import Callable
from typing import Literal

import numpy as np

from peg_sdk.coordinates import LINEAR, Z
from peg_sdk.errors import DeviceError
from peg_sdk.geometry.rotation import Array, norm
from peg_sdk.interfaces.events import Outcome, Phase
from peg_sdk.interfaces.gripper import LONGEST_STROKE_S
from peg_sdk.skill.job import Job
from peg_sdk.skill.step import STILL, Ended, Moves, Step
from peg_sdk.skill.steps.contact import ContactStep


def stroke(step: Step, way: Literal["grasp", "release"], twist: Callable[[], Array]) -> Moves[bool]:
    """Move the fingers until they stop, and return whether they hold something."""
    step.fingers, step.job.holds_part, step.job.memory.fingers_are_open = way, False, False
    for _ in step.periods(LONGEST_STROKE_S):
        yield twist()
        step.fingers, grip = None, step.state.grip
        if grip and not grip.is_moving:
            return grip.is_holding
    raise DeviceError("gripper", f"its fingers still move after {LONGEST_STROKE_S:g} s")


class Open(Step):
    """Lets go, with the arm still."""

    phase = Phase.GRIP
    keeps_to_corridor = False

    def moves(self) -> Moves[None]:
        if (yield from stroke(self, "release", lambda: STILL)):
            raise DeviceError("gripper", "its fingers met something as they opened; make room")
        self.job.memory.fingers_are_open = True


class Reach(Step):
    """Comes down the axis, at contact speed, until the tip frame is where the peg's end is."""

    phase = Phase.DESCEND
    is_in_the_clear = False

    def __init__(self, job: Job, depth: float) -> None:
        super().__init__(job)
        self._target = np.array((0, 0, -depth, 0, 0, 0))

    def moves(self) -> Moves[None]:
        while not self.is_at(self._target):
            self._expect_nothing()
            yield self.toward(self._target)
        for twist in self.settle():
            self._expect_nothing()
            yield twist

    def _expect_nothing(self) -> None:
        state = self.state
        if norm(state.wrench[LINEAR]) > state.thresholds.contact + state.inertia_doubt:
            raise Ended(
                Outcome.MISSED,
                f"the fingers met something {1e3 * (state.pose - self._target)[Z]:.1f} mm above "
                "their place; check that the part stands where stated, and that they clear it",
            )


class Close(ContactStep):
    """Grasps, and follows the fingers sideways as they centre on a part that cannot move."""

    phase = Phase.GRIP

    def moves(self) -> Moves[None]:
        if not (yield from stroke(self, "grasp", self._following)):
            raise Ended(
                Outcome.MISSED, "the fingers closed on nothing; check that a part is waiting there"
            )
        self.job.holds_part = True

    def _following(self) -> Array:
        twist = self.yielding.twist(self.state, float(self.state.wrench[Z]), self.across)
        twist[Z] = 0.0
        return twist
