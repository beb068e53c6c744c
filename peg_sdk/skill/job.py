"""What the steps of one call share."""

from functools import cached_property

from attrs import Factory, define

from peg_sdk.geometry.kinematics import Kinematics
from peg_sdk.interfaces.arm import ArmTiming
from peg_sdk.interfaces.compliance import ComplianceController
from peg_sdk.interfaces.policy import Policy
from peg_sdk.interfaces.search import Search
from peg_sdk.settings.limits import Limits, push_before_blow, spring_travel
from peg_sdk.settings.mounts import Mounts
from peg_sdk.settings.neighbours import Rival, rivals_of
from peg_sdk.settings.safety import Safety
from peg_sdk.settings.skill import SkillSettings
from peg_sdk.settings.task import Task
from peg_sdk.skill.findings import Findings
from peg_sdk.skill.memory import Memory
from peg_sdk.skill.zones import Zones

BRISK, HURRY = 0.005, 1.4
"""On a stiff or late arm, a touch under this many m/s is made quicker, by up to this factor."""

TOUCH_SHARE = 0.45
"""On a tool that has proved stiffer than stated, a touch keeps to this share of contact speed."""

LONGEST_TOUCH_S, MOST_HURRY = 0.7, 1.65
"""So is one that might take longer than this."""


@define(kw_only=True, slots=False)
class Job:
    """The task and its means. It holds no device, so a step can move the arm only by answering.

    Attributes:
        previous: The task of the last insertion or pick, if there was one.
        holds_part: Whether a gripper should hold one now.
        memory: What earlier calls on this cell have shown.
        findings: What this one has.
        rivals: The other places at which the peg could go in.
    """

    task: Task
    mounts: Mounts
    safety: Safety
    timing: ArmTiming
    kinematics: Kinematics | None = None
    skill: SkillSettings = SkillSettings()
    policy: Policy | None = None
    compliance: ComplianceController | None = None
    search: Search | None = None
    has_locator: bool = False
    previous: Task | None = None
    holds_part: bool = False
    memory: Memory = Factory(Memory)
    findings: Findings = Factory(lambda job: Findings.before(job.task, job.skill), takes_self=True)
    rivals: tuple[Rival, ...] = Factory(
        lambda job: tuple(rivals_of(job.task.part, job.task.hole.neighbours)), takes_self=True
    )

    @cached_property
    def zones(self) -> Zones:
        """Where contact is possible."""
        return Zones(self.task)

    @cached_property
    def limits(self) -> Limits:
        """Of speed and acceleration."""
        return Limits.of(self.task.tool, self.safety, self.timing.lag_s)

    @property
    def reaction_s(self) -> float:
        """The lag, less what the arm has shown that a reversing set-point overcomes."""
        timing = self.timing
        return timing.lag_s - max(timing.delay_s - self.findings.lateness_s, 0.0)

    @property
    def policy_acts_in_contact(self) -> bool:
        """Whether the policy stays in control on the rim."""
        return self.policy is not None and self.policy.acts_in_contact

    @property
    def can_search(self) -> bool:
        """Whether anything can find the hole from its rim."""
        return self.search is not None or self.policy_acts_in_contact

    @property
    def contact_speed(self) -> float:
        """The guard's, lowered as far as the tool has proved stiffer than stated."""
        limits, stiffness = self.limits, self.findings.stiffness
        if stiffness <= self.task.tool.stiffness[1]:
            return limits.contact_speed
        # The guard allows for braking and for a sensor that freezes. This need not: it recoils.
        reaction_s = self.reaction_s - self.timing.period_s / 2
        return min(limits.contact_speed, spring_travel(stiffness, self.safety) / reaction_s)

    @property
    def touch_speed(self) -> float:
        """The speed of an expected touch, which passes the threshold by the stated overshoot."""
        speed = self._touch_speed(BRISK, HURRY)
        if self.findings.stiffness > self.task.tool.stiffness[1]:
            return min(speed, TOUCH_SHARE * self.contact_speed)
        return speed

    def touch_speed_over(self, distance: float) -> float:
        """Return the same for a touch that may come anywhere in a long way."""
        return max(self._touch_speed(distance / LONGEST_TOUCH_S, MOST_HURRY), self.touch_speed)

    def _touch_speed(self, wanted: float, hurry: float) -> float:
        """Hurry toward a wanted speed by up to a factor, which the overshoot grows by as well."""
        skill, limits = self.skill, self.limits
        for_lag = skill.touch_overshoot / (self.task.tool.stiffness[1] * self.reaction_s)
        for_impact = (skill.contact_threshold + skill.touch_overshoot) / limits.impact_impedance
        gentle = min(for_lag, for_impact)
        least = min(skill.min_touch_speed, limits.contact_speed / 3.3)
        speed = max(gentle, min(wanted, hurry * gentle), least)
        return min(speed, limits.contact_speed)

    @cached_property
    def hardest_press(self) -> float:
        """The most to push or pull with on purpose, in N."""
        return min(self.safety.max_force / 2, self.task.tool.grip_force or float("inf"))

    @property
    def hardest_relief(self) -> float:
        """The most to push a jammed peg with, in N: a soft tool throws one that comes free."""
        return min(self.hardest_press, push_before_blow(self.findings.stiffness, self.safety))
