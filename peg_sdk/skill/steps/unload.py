"""Finding the force sensor's true zero when the tool may be pressing on something."""

import numpy as np

from peg_sdk.coordinates import LINEAR, Z, pose_at
from peg_sdk.errors import SafetyStop
from peg_sdk.geometry.rotation import Array, norm
from peg_sdk.interfaces.events import Phase
from peg_sdk.skill.step import Moves, Step
from peg_sdk.skill.steps.tare import tare

MOST_CHANGE = 0.75
"""The share of the force limit by which the reading may change before the peg counts as stuck."""

LOST_MOTION = 0.0001
"""In m: backlash, through which the force need not change."""


class Unload(Step):
    """Backs away along the peg until the force stops changing, and tares there.

    A first tare cannot tell a standing force from the sensor's bias. Letting go of one reads as a
    pull, but one that levels off; the pull of a stuck peg keeps growing.
    """

    phase = Phase.CHECK
    keeps_to_corridor = False
    expects_contact = True

    def moves(self) -> Moves[None]:
        job = self.job
        if job.memory.was_free:
            return
        start, speed = self.state.setpoint, job.touch_speed
        back = np.concatenate((pose_at(start).rotation[:, Z], np.zeros(3)))
        telling = self.state.thresholds.contact
        level_for = telling / job.task.tool.stiffness[0] + LOST_MOTION
        anchor, anchored_at = np.zeros(3), 0.0
        while (felt := self._felt_travel(start)) < anchored_at + level_for:
            yield speed * back
            force = self.state.wrench[LINEAR]
            if norm(force) > MOST_CHANGE * job.safety.max_force:
                raise SafetyStop(
                    f"the force changed by {norm(force):.0f} N as the tool backed away: the peg "
                    "is stuck, or was pressed very hard; jog it clear by hand"
                )
            if norm(force - anchor) > 0.7 * telling:
                anchor, anchored_at = force, felt
        yield from self.settle()
        yield from tare(self)

    def _felt_travel(self, start: Array) -> float:
        return norm((self.state.setpoint - self.state.under_way - start)[LINEAR])
