"""Over the rim, under a policy that acts in contact."""

from peg_sdk.coordinates import ANGULAR, LATERAL, LINEAR, YAW, Z
from peg_sdk.geometry.rotation import Array, clip_norm, norm
from peg_sdk.interfaces.events import Phase
from peg_sdk.skill import aiming, proof
from peg_sdk.skill.asking import Asker
from peg_sdk.skill.estimators.depth import REPEATABILITY
from peg_sdk.skill.step import Ending, Moves
from peg_sdk.skill.steps.contact import FRICTION, ContactStep

CROSSINGS, SPARE_S = 3, 1.0
"""In an attempt, a policy has time to cross all places for the hole so often, and this more."""


class Steer(ContactStep):
    """Presses on the rim while the policy slides and turns the peg, until it sinks or time is up.

    The policy only chooses where to go. Whether the peg is caught is for the skill to feel.
    """

    phase = Phase.SEARCH

    def moves(self) -> Moves[Ending]:
        job, findings, aim = self.job, self.job.findings, self.job.findings.aim
        if not job.policy_acts_in_contact:
            return Ending.MISSED
        brief = aiming.brief(job, self.state, aim)
        patience_s = SPARE_S + CROSSINGS * 2 * aim.lateral / brief.speed
        if findings.steered_s >= patience_s:
            return Ending.MISSED
        findings.is_searching, findings.entry, findings.has_walls = True, None, False
        asker, shallowest, has_landed = Asker(job, self.state), self.depth, False
        while findings.steered_s < patience_s:
            shallowest = min(shallowest, depth := self.depth)
            # One that has come back from a chamfer starts low, and has to sink further.
            if depth > max(proof.rim_depth(job), shallowest + REPEATABILITY):
                return Ending.CAUGHT
            has_landed |= self.is_resisted  # A rim whose height is stated has not been touched.
            if has_landed:
                self.question = asker.ask(self.state, aim.pose[LINEAR], aim, depth)
            self.looks = self.question is not None
            target = self.state.setpoint.copy()
            target[LATERAL] = asker.position[LATERAL]
            if asker.yaw is not None:
                target[YAW] = asker.yaw
            twist = self.toward(aiming.within_reach(job, target), brief.speed)
            twist[ANGULAR] = clip_norm(twist[ANGULAR], brief.yaw_speed)
            yield self.advance(job.touch_speed, brief.force, (), self._unopposed(twist))
            findings.steered_s += self.period
        findings.is_searching = False  # The cell's search has yet to begin.
        return Ending.MISSED

    def _unopposed(self, twist: Array) -> Array:
        """Return a twist without what would drive the peg on into a wall that it has met."""
        wrench, thresholds = self.state.wrench, self.state.thresholds
        rubbing = FRICTION * min(max(wrench[Z], 0.0), thresholds.press) + thresholds.contact
        if norm(wrench[LATERAL]) > rubbing and twist[LATERAL].dot(wrench[LATERAL]) < 0:
            twist[LATERAL] = 0.0
        most_torque = rubbing * self.job.task.part.mating.radius + 3 * thresholds.noise.yaw_torque
        if abs(wrench[YAW]) > most_torque and twist[YAW] * wrench[YAW] < 0:
            twist[ANGULAR] = 0.0
        return twist
