"""Pressing through the guard, the twin's arm and its sensor."""

import numpy as np
import pytest

from peg_sdk.skill.control import Control, Rig
from peg_sdk.skill.free_motion import move_freely
from peg_sdk.skill.tare import tare
from peg_sdk.skill.touch import Band, Touch
from tests.skill.twin import EXACT, blind


def settled_force(stiffness, delay_ms, *overrides, slide_mm_s=0.0):
    """Press on a bare block with 10 N, and return the mean force at the end."""
    stated = [f"tool.stiffness_n_mm=[{stiffness},{stiffness}]", f"world.delay_ms={delay_ms}"]
    with blind(*EXACT, "world.hole_depth_mm=0", *stated, *overrides) as cell:
        settings = cell.settings
        cell.arm.start()
        rig = Rig(cell.arm, cell.force_sensor, cell.clock, settings.mounts, settings.safety)
        control = Control(rig, settings.task, keep_to_corridor=False)
        tare(control)
        for height in (0.035, 0.003):
            move_freely(control, np.array((0, 0, height, 0, 0, 0)), 2)
        touch = Touch(control, cell.compliance, settings.skill)
        assert touch.lower(lambda: -0.005, lambda: [Band(-1, 1)])
        forces = []
        for _ in range(round((1 + 25 * delay_ms / 1e3) / control.period)):
            touch.line[0] += slide_mm_s / 1e3 * control.period
            touch.step(press=10)
            forces.append(control.wrench.force[2])
    return np.mean(forces[-25:]), np.ptp(forces[-25:])


@pytest.mark.parametrize("delay_ms", [16, 200])
@pytest.mark.parametrize("stiffness", [5, 100])
def test_pressing_settles_within_five_percent(stiffness, delay_ms):
    mean, swing = settled_force(stiffness, delay_ms)
    assert abs(mean - 10) + swing / 2 < 0.5


def test_on_a_slope_adaptation_removes_the_error():
    slope = (20, 16, "world.hole_tilt_deg=[0,-5]", "world.friction=0.2")
    assert settled_force(*slope, "compliance.eta=0", slide_mm_s=12)[0] > 11
    assert settled_force(*slope, slide_mm_s=12)[0] == pytest.approx(10, abs=0.2)
