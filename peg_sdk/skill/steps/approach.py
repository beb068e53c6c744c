"""From anywhere to just above the rim, under the policy."""

import math
from typing import Any

import numpy as np

from peg_sdk.errors import SafetyStop
from peg_sdk.geometry.rotation import Array, clip_norm, norm
from peg_sdk.interfaces.events import Phase
from peg_sdk.interfaces.policy import Observation, Policy
from peg_sdk.skill.belief import Belief
from peg_sdk.skill.sight import Sight
from peg_sdk.skill.step import Moves
from peg_sdk.skill.steps.move import HEADROOM, FreeStep

STANDOFF = 0.0005
"""The policy is kept this far above the highest place where the rim may be."""

ALIGNED = math.radians(5)
NEAR = 0.0015
SETTLING_S = 0.6
"""How long a policy that has come down to the rim gets to close in on it."""


class Approach(FreeStep):
    def __init__(
        self, job: Any, policy: Policy, sight: Sight | None, belief: Belief, threshold: float
    ) -> None:
        super().__init__(job)
        self._given = policy, sight, belief, threshold

    def moves(self) -> Moves[None]:
        control = self.job
        """Follow the policy until the tip is over the hole, turning the peg to the hole on the way."""
        control.enter(Phase.APPROACH)
        zones, (policy, sight, belief, threshold) = control.zones, self._given
        lowest = zones.contact_height + STANDOFF
        wish = self.state.setpoint[:3]
        due, came_down, goal_height = self.state.time_s, math.inf, math.inf

        while True:
            position = self.state.setpoint[:3]
            may_descend = (
                norm(position[:2]) <= zones.corridor and norm(self.state.setpoint[3:5]) <= ALIGNED
            )
            floor = lowest if may_descend else zones.approach_height + HEADROOM
            goal_height = min(
                goal_height, floor
            )  # Never back up, or a narrow corridor would chatter.
            goal = np.array((belief.pose[0], belief.pose[1], goal_height))

            if sight and (answer := sight.collect()) is not None:
                wish = _checked(answer)
            asked = None
            if self.state.time_s >= due - control.period and not (
                policy.uses_image and sight and sight.is_busy
            ):
                due = self.state.time_s + 1 / policy.rate_hz
                asked = Observation(position, self.state.velocity[:3], goal)
                if not policy.uses_image:
                    wish, asked = _checked(position + policy.act(asked)), None
            if sight:
                sight.look(asked)

            if may_descend and position[2] < lowest + NEAR:
                came_down = min(came_down, self.state.time_s)
                # With the hole in sight, the descent itself closes the last millimetre.
                close_enough = NEAR if belief.is_seen else control.task.part.clearance / 20
                is_there = norm(position[:2] - goal[:2]) < close_enough
                if is_there or self.state.time_s > came_down + SETTLING_S:
                    return

            target = np.concatenate((wish, belief.pose[3:]))
            target[2] = max(target[2], floor)
            if goal_height == lowest:
                target[:2] = clip_norm(target[:2], zones.lateral)
            yield self.toward(target)
            self.expect_no_contact(threshold)


def _checked(wish: Array) -> Array:
    if wish.shape != (3,) or not math.isfinite(norm(wish)):
        raise SafetyStop(f"the policy must answer three finite numbers, and led to {wish.tolist()}")
    return wish
