"""What the steps that seat a part by force have in common: the proof of its depth."""

import math

from peg_sdk.coordinates import TILT, Z, center_of_pressure, rise_of
from peg_sdk.geometry.rotation import norm
from peg_sdk.interfaces.curve import Verdict
from peg_sdk.settings.seating import Seating
from peg_sdk.skill import proof
from peg_sdk.skill.aiming import lever_error
from peg_sdk.skill.estimators.depth import REPEATABILITY
from peg_sdk.skill.estimators.press_log import PressLog
from peg_sdk.skill.estimators.stiffness import axial_compliance
from peg_sdk.skill.findings import Cause
from peg_sdk.skill.job import Job
from peg_sdk.skill.judging import Fault
from peg_sdk.skill.state import State
from peg_sdk.skill.step import Moves
from peg_sdk.skill.steps.forcing import ForcingStep


class SeatingStep(ForcingStep):
    """Ends a push on the bottom, and proves the depth without going by how the tool bends."""

    def __init__(self, job: Job) -> None:
        super().__init__(job)
        assert job.task.part.seating is not None
        self.seating: Seating = job.task.part.seating

    @property
    def log(self) -> PressLog:
        """Begun with what the peg has felt since it was last above the rim."""
        findings, state = self.job.findings, self.state
        if findings.press_log is None:
            datum = findings.datum
            findings.press_log = log = PressLog(datum.compliance, self._light_push)
            rim = datum.height - rise_of(state.pose[TILT], datum.point)
            for push, height in findings.slip.since_above(rim):
                log.add(rim - height, push)
            log.add(self.depth, self.push)
        return findings.press_log

    @property
    def doubt(self) -> float:
        """How far off `depth` may be under the present push."""
        softest, stiffest = self.job.task.tool.stiffness
        bend = (1 / softest - 1 / stiffest) * abs(self.push - self._light_push)
        return bend + self.side_load / stiffest

    @property
    def seating_push(self) -> float:
        """As stated, unless the sensor is too noisy to tell so light a one."""
        return max(self.seating.force, self._light_push)

    def overrun(self) -> Fault | None:
        """Return the fault of a part that is surely past the bottom's place."""
        deepest = self.job.task.part.depth + proof.window(self.job) + proof.OVERRUN
        return self._no_bottom() if self.depth - self.doubt > deepest else None

    def prove_home(self) -> Moves[Fault | None]:
        """Return why a part that has just held the seating force is not seated, if it is not.

        Its depth is measured under the push with which the rim was touched, so the bending cancels.
        """
        job, log, loaded = self.job, self.log, self.state
        yield from self.let_off(self._light_push)
        rise = float(self.state.pose[Z] - loaded.pose[Z])
        measured = axial_compliance(job.task.tool, rise, self.state.wrench, loaded.wrench)
        log.compliance = measured or log.compliance
        job.findings.depth = log.depth(self.depth, self.push)
        short, window = job.task.part.depth - job.findings.depth, proof.window(job)
        held = proof.HOLDING_SHARE * float(loaded.wrench[Z])
        is_crooked = max(short, 0.0) + self._gap_under_middle(loaded) > window + REPEATABILITY / 2
        if short < -window:
            return self._no_bottom()
        if short > window:
            why = "look for an obstruction or a half-closed latch, or check part.depth_mm"
        elif is_crooked or proof.is_turned_in(job, loaded.pose[TILT]):
            why = "it rests on one side, so it may be crooked or on a chip"
        elif proof.push_to_hold(job, held, short) > held:
            why = "it gave way under nearly that push, so it may have slid in the grip"
        else:
            return None
        return Fault(
            Verdict.SHORT,
            f"it is not home: {loaded.wrench[Z]:.0f} N left it {1e3 * job.findings.depth:.1f} mm "
            f"down, of {1e3 * job.task.part.depth:g} mm; {why}",
        )

    def give_up(self) -> Moves[None]:
        """Let off from a part that has not come home, and note where it is."""
        yield from self.let_off(0.0)
        self.job.findings.depth = self.log.depth(self.depth, self.push)

    def reject(self, fault: Fault) -> None:
        """Note the fault, which no further attempt may undo."""
        self.log.fault, self.job.findings.cause = fault, Cause.REJECTED

    @property
    def _light_push(self) -> float:
        return self.state.thresholds.press

    def _no_bottom(self) -> Fault:
        return Fault(
            Verdict.NO_BOTTOM,
            f"nothing held the seating force at {1e3 * self.job.task.part.depth:g} mm: the part "
            "slid in the grip, or the hole is deeper than part.depth_mm",
        )

    def _gap_under_middle(self, loaded: State) -> float:
        """A part that rests on a point off its middle may have that this far from the bottom."""
        job, noise = self.job, loaded.thresholds.noise.tilt_torque / loaded.wrench[Z]
        lever = min(norm(center_of_pressure(loaded.wrench)), job.task.part.mating.seat_radius)
        is_off_middle = lever > math.hypot(lever_error(job, loaded), 2 * noise)
        return proof.lean_on_bottom(job, loaded.pose[TILT]) * lever * is_off_middle
