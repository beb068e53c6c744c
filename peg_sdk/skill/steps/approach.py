"""From anywhere to just above the rim, under the policy."""

import math

import numpy as np

from peg_sdk.coordinates import ANGULAR, LATERAL, LINEAR, TILT, YAW, Z
from peg_sdk.geometry.rotation import Array, clip_norm, norm
from peg_sdk.interfaces.events import Phase
from peg_sdk.skill.aiming import touching_offset
from peg_sdk.skill.asking import Asker
from peg_sdk.skill.estimators.hole import HoleEstimate
from peg_sdk.skill.step import Moves
from peg_sdk.skill.steps.free import FreeStep

STANDOFF = 0.0001
"""In m: the policy is kept this far above the slow zone."""

ALIGNED = math.radians(5)
"""The peg comes down only once it leans less than this."""

NEARLY_TURNED = math.radians(30)
"""And only once it has less than this to turn."""

NEAR = 0.0015
"""In m: from this near, the skill itself closes the distance."""

SETTLING_S = 0.6
"""How long a policy that has come down to the rim gets to close in on it."""


class Approach(FreeStep):
    """Follows the policy until the tip is over the rim, turning the peg to the hole on the way."""

    phase = Phase.APPROACH
    looks = True
    _aimed_by: HoleEstimate | None = None

    def moves(self) -> Moves[None]:
        job, zones, policy = self.job, self.job.zones, self.job.policy
        assert policy is not None
        lowest = zones.slow_height + STANDOFF
        asker, came_down_s, goal_height = Asker(job, self.state), math.inf, math.inf
        while True:
            self.expect_no_contact()
            state = self.state
            position = state.setpoint[LINEAR]
            is_over = norm(position[LATERAL]) <= zones.corridor
            may_descend = is_over and norm(state.setpoint[TILT]) <= ALIGNED
            may_descend &= abs(state.setpoint[YAW]) <= NEARLY_TURNED
            floor = lowest if may_descend else zones.travel_height
            goal_height = min(goal_height, floor)  # Never back up: a narrow corridor would chatter.
            # With no locator, a policy that has eyes may know the hole better than its goal does.
            leads = policy.uses_image and not state.hole.is_seen
            goal = np.append(state.hole.pose[LATERAL] if leads else self._aim(), goal_height)

            self.question = asker.ask(state, goal, state.hole)

            if may_descend and position[Z] < lowest + NEAR:
                came_down_s = min(came_down_s, state.time_s)
                close_enough = job.task.part.clearance / 20 if leads else NEAR
                is_there = norm((position - goal)[LATERAL]) < close_enough
                if is_there or state.time_s > came_down_s + SETTLING_S:
                    if leads:
                        found = np.zeros(6)
                        found[LATERAL], found[YAW] = position[LATERAL], asker.yaw or 0.0
                        job.findings.aim = job.findings.aim._replace(pose=found)
                    return

            target = np.concatenate((asker.position, state.hole.pose[ANGULAR]))
            if asker.yaw is not None:
                target[YAW] = asker.yaw
            target[Z] = max(target[Z], floor)
            if goal_height == lowest:
                target[LATERAL] = clip_norm(target[LATERAL], zones.lateral)
            yield self.toward(target)

    def _aim(self) -> Array:
        """Over the place where the rim will be touched, as far as the corridor allows."""
        if (hole := self.state.hole) is not self._aimed_by:
            place = hole.pose[LATERAL] + touching_offset(self.job, self.state, hole)
            self._aimed_by, self._place = hole, clip_norm(place, self.job.zones.lateral)
        return self._place
