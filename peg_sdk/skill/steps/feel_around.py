"""Making sure that the peg is in no hole, when nothing is known of how it came to be here."""

import numpy as np

from peg_sdk.coordinates import LATERAL, LINEAR, pose_at
from peg_sdk.errors import SafetyStop
from peg_sdk.geometry.rotation import norm
from peg_sdk.interfaces.events import Phase
from peg_sdk.skill.step import Moves, Step
from peg_sdk.skill.steps.feel_walls import wall_travel


class FeelAround(Step):
    """Edges sideways, further than the wall of any hole that the peg fits, and returns."""

    phase = Phase.CHECK
    keeps_to_corridor = False
    expects_contact = True

    def moves(self) -> Moves[None]:
        job, home = self.job, self.state.setpoint
        if job.memory.was_free:
            return
        across = pose_at(home).rotation[:, LATERAL] @ job.task.part.outline.flat_normal
        distance = wall_travel(job, self.state)
        aside = np.concatenate((distance * across, np.zeros(3)))
        if not job.safety.holds(job.task.hole.pose_in_base.apply((home + 2 * aside)[LINEAR])):
            aside = -aside
        # Bounded by time, since the guard may hold the tip back in a narrow workspace.
        braking_s = 2 * job.touch_speed / job.limits.acceleration
        for _ in self.periods(distance / job.touch_speed + braking_s + self.lag):
            yield self.toward(home + aside, job.touch_speed)
            felt = norm(self.state.wrench[LINEAR])
            if is_touching := felt > self.state.thresholds.contact + self.state.inertia_doubt:
                break
        gone = norm((self.state.setpoint - home)[LINEAR])
        while not self.is_at(home):
            yield self.toward(home, job.limits.contact_speed)
        yield from self.settle()
        if not is_touching and gone < 0.8 * distance:
            raise SafetyStop(
                f"the tool has no room to feel whether it is free: that takes {distance * 1e3:.1f} "
                "mm sideways; jog it further inside safety.workspace_mm, or widen that"
            )
        if is_touching:
            raise SafetyStop(
                f"the tool is not free: it met {felt:.1f} N just beside it, as in a hole; release "
                "the part and call retract() or `peg-skill retract`, or jog the tool clear"
            )
        job.memory.was_free = True
