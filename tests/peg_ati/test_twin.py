"""The twin's sensor, seen through each emulator and driver."""

import math

import numpy as np
import pytest

from peg_sdk import Cell, Pose
from tests.peg_ati.rig import RESOLUTION, eventually, reads, rig

EXACT = "force_sensor={type: mujoco, force_noise_n: 0, torque_noise_nm: 0, bias_n: 0, drift_n: 0}"


@pytest.mark.parametrize("kind", ["net", "serial"])
def test_a_hanging_kilogram_reads_downward_at_any_tilt_as_on_the_twin(kind):
    with Cell.from_file("blind", [EXACT, "tool.mass_kg=1"]) as cell:
        upright = cell.arm.read().flange_in_base
        with rig(kind, source=cell.force_sensor) as r, r.sensor:
            for rpy in ((0, 0, 0), (math.radians(30), math.radians(-20), 0)):
                flange = upright @ Pose.from_rpy((0, 0, 0), rpy)
                cell.world.place(cell.arm.kinematics.inverse(flange, cell.world.joints()))
                force = np.array((0, 0, -9.81)) @ flange.rotation
                by_hand = np.concatenate((force, np.cross((0, 0, 0.045), force)))

                def agrees(by_hand=by_hand):
                    cell.clock.sleep_until(cell.clock.now() + 0.008)
                    of_twin = np.concatenate(cell.force_sensor.read().wrench)
                    return reads(r.sensor, of_twin) and reads(r.sensor, by_hand, 2 * RESOLUTION)

                eventually(agrees)
