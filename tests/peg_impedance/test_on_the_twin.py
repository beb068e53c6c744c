"""Pressing through the executor and its guard, on the twin's arm and sensor."""

import numpy as np
import pytest

from peg_sdk import ContactModel, Phase, Wrench
from peg_sdk.skill.executor import Executor
from peg_sdk.skill.job import Job
from peg_sdk.skill.sensing import Rig
from peg_sdk.skill.step import Step
from peg_sdk.skill.steps.tare import Tare
from tests.skill.by_hand import six
from tests.skill.twin import EXACT, blind

PRESS_N = 10


class Press(Step):
    """Comes down to a touch, then leaves the axis to the controller while it slides."""

    phase = Phase.SEARCH
    expects_contact = True
    keeps_to_corridor = False

    def __init__(self, job, slide_speed):
        super().__init__(job)
        self.slide_speed, self.forces = slide_speed, []

    def moves(self):
        job = self.job
        while self.state.wrench[2] < self.state.thresholds.contact:
            yield six(z=-job.touch_speed)
        contact = ContactModel(job.timing, job.task.tool.stiffness, job.limits.contact_speed)
        job.compliance.reset(contact)
        for _ in self.periods(1 + 25 * job.timing.delay_s):
            twist = job.compliance.step(Wrench(*self.state.wrench.reshape(2, 3)), six(), PRESS_N)
            yield six(x=self.slide_speed, z=twist[2])
            self.forces.append(self.state.wrench[2])


def settled_force(stiffness, delay_ms, *overrides, slide_mm_s=0.0):
    """Press on a bare block, and return the force's mean and swing at the end."""
    stated = [f"tool.stiffness_n_mm=[{stiffness},{stiffness}]", f"world.delay_ms={delay_ms}"]
    block = ["world.hole_depth_mm=0", "world.start_tip_mm=[0,0,2]"]
    with blind(*EXACT, *block, *stated, *overrides) as cell:
        settings = cell.settings
        job = Job(
            task=settings.task,
            mounts=settings.mounts,
            safety=settings.safety,
            timing=cell.arm.timing,
            compliance=cell.compliance,
        )
        cell.arm.start()
        executor = Executor(Rig(cell.arm, cell.force_sensor, cell.clock), job)
        executor.run(Tare(job))
        executor.run(press := Press(job, slide_mm_s / 1e3))
    return np.mean(press.forces[-25:]), np.ptp(press.forces[-25:])


@pytest.mark.parametrize("delay_ms", [16, 200])
@pytest.mark.parametrize("stiffness", [5, 100])
def test_pressing_settles_within_five_percent(stiffness, delay_ms):
    mean, swing = settled_force(stiffness, delay_ms)
    assert abs(mean - PRESS_N) + swing / 2 < 0.05 * PRESS_N


def test_on_a_slope_adaptation_removes_the_error():
    slope = (20, 16, "world.hole_tilt_deg=[0,-5]", "world.friction=0.2")
    assert settled_force(*slope, "compliance.eta=0", slide_mm_s=12)[0] > 11
    assert settled_force(*slope, slide_mm_s=12)[0] == pytest.approx(PRESS_N, abs=0.2)
