"""Just above the rim: the tare that the touches are judged by, and the last look."""

from peg_sdk.coordinates import LATERAL, Z
from peg_sdk.interfaces.events import Outcome, Phase
from peg_sdk.skill.step import Ended, Moves
from peg_sdk.skill.steps.approach import STANDOFF
from peg_sdk.skill.steps.free import FreeStep
from peg_sdk.skill.steps.tare import tare

LAST_LOOK_S = 0.07
"""A locator that has not found the hole gets a frame taken this long after the arm has stopped."""


class Hover(FreeStep):
    """Tares again, as a cable pulls differently here, and decides whether to go on unseen."""

    phase = Phase.APPROACH
    looks = True

    def moves(self) -> Moves[None]:
        job, place = self.job, self.state.setpoint.copy()
        place[Z] = job.zones.slow_height + STANDOFF
        while self.state.setpoint[Z] > place[Z] + STANDOFF / 2:
            self.expect_no_contact()
            place[LATERAL] = self.state.setpoint[LATERAL]
            yield self.toward(place)
        yield from self.arrive()
        self.phase, wanted_s = Phase.TARE, self.state.time_s + LAST_LOOK_S
        yield from tare(self)
        job.findings.attempts = 1
        job.findings.servo_error = float((self.state.pose - self.state.setpoint)[Z])
        if not job.has_locator:
            return
        while not self.state.hole.is_seen and self.state.seen_until < wanted_s:
            if self.state.time_s > wanted_s + job.safety.max_frame_age:
                break
            yield from self.hold(self.period)
        hole, too_shallow = self.state.hole, job.task.why_too_shallow()
        if not hole.is_seen and (job.skill.when_unseen == "stop" or too_shallow):
            raise Ended(Outcome.HOLE_NOT_SEEN, f"the hole was not seen: {hole.why_unseen}")
        if too_shallow and job.task.part.target_depth < 2 * hole.height + 0.001:
            raise Ended(Outcome.HOLE_NOT_SEEN, too_shallow)
