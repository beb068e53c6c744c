"""Putting questions to the policy at its own rate, and keeping its newest answer."""

import math

import numpy as np

from peg_sdk.coordinates import LINEAR, YAW
from peg_sdk.errors import SafetyStop
from peg_sdk.geometry.rotation import Array, norm
from peg_sdk.interfaces.policy import Observation, Policy
from peg_sdk.skill.aiming import most_turn
from peg_sdk.skill.estimators.hole import HoleEstimate
from peg_sdk.skill.job import Job
from peg_sdk.skill.state import State


def wish_of(policy: Policy, observation: Observation) -> Array:
    """Return where a policy wants the tip, and then its yaw if the policy turns the peg."""
    here = observation.position
    if policy.turns_peg:
        here = np.append(here, observation.yaw)
    answer = policy.act(observation)
    if np.shape(answer) != here.shape:
        raise SafetyStop(f"{_demand(policy)}, not {answer!r}")
    wish: Array = here + answer
    return wish


class Asker:
    """One step's dealings with the policy.

    Attributes:
        position: Where the policy last wanted the tip; at first, where it is.
        yaw: The same for the yaw, within its bound. None unless the policy turns the peg.
    """

    def __init__(self, job: Job, state: State) -> None:
        assert job.policy is not None
        self._job, self._policy, self._due_s = job, job.policy, state.time_s
        self._most_yaw = most_turn(job.task.hole.uncertainty.yaw + job.task.tool.grip_angle)
        self._has_asked = False
        self._wrench_sum: Array = np.zeros(6)
        self._periods = 0
        self.position: Array = state.setpoint[LINEAR]
        self.yaw = float(state.setpoint[YAW]) if job.policy.turns_peg else None

    def ask(
        self, state: State, goal: Array, hole: HoleEstimate, depth: float | None = None
    ) -> Observation | None:
        """Take in a period, with the peg's depth if it is on the rim.

        Returns:
            A question that is due, if it has to go off with a frame. The answer comes in a state.

        Raises:
            SafetyStop: The policy's answer is malformed.
        """
        policy, part = self._policy, self._job.task.part.entry
        if state.wish is not None and self._has_asked:
            self._take(state.wish)
        self._wrench_sum += state.wrench
        self._periods += 1
        is_due = state.time_s >= self._due_s - self._job.timing.period_s
        if not is_due or (policy.uses_image and not state.can_look):
            return None
        self._due_s, self._has_asked = state.time_s + 1 / policy.rate_hz, True
        observation = Observation(
            position=state.setpoint[LINEAR].copy(),
            velocity=state.velocity[LINEAR].copy(),
            goal=goal.copy(),
            wrench=self._wrench_sum / self._periods,
            yaw=float(state.setpoint[YAW]),
            goal_yaw=float(hole.pose[YAW]),
            goal_error=hole.lateral,
            on_rim=depth is not None,
            depth=depth or 0.0,
            radius=part.outline.radius,
            clearance=part.clearance,
        )
        self._wrench_sum[:], self._periods = 0.0, 0
        if policy.uses_image:
            return observation
        self._take(wish_of(policy, observation))
        return None

    def _take(self, wish: Array) -> None:
        if not math.isfinite(norm(wish)):
            raise SafetyStop(f"{_demand(self._policy)}, and led to {wish.tolist()}")
        self.position = wish[LINEAR]
        if self._policy.turns_peg:
            self.yaw = min(max(float(wish[-1]), -self._most_yaw), self._most_yaw)


def _demand(policy: Policy) -> str:
    if policy.turns_peg:
        return "the policy must answer four finite numbers, as it turns the peg"
    return "the policy must answer three finite numbers"
