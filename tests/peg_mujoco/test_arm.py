import math

import numpy as np
import pytest

from peg_mujoco.arms import named_arm
from peg_mujoco.options import PERIOD_S, WorldOptions
from peg_mujoco.servo import Servo
from peg_sdk import DeviceError, Pose, StateError
from tests.peg_mujoco.rig import Rig


def test_the_model_has_the_ec66s_kinematics():
    world = Rig().world
    for joints in np.random.default_rng(0).uniform(-2.5, 2.5, (10, 6)):
        world.place(tuple(joints))
        flange, expected = world.data.body("flange"), named_arm("ec66").kinematics.forward(joints)
        assert flange.xpos == pytest.approx(expected.position, abs=1e-9)
        assert flange.xmat == pytest.approx(expected.rotation.ravel(), abs=1e-9)


def test_the_tip_does_not_sag():
    rig = Rig()
    rig.place((0, 0, 0.2), (1.0, 0, 0))
    rig.wait(50)
    assert rig.tip == pytest.approx((0, 0, 0.2), abs=1e-8)


@pytest.mark.parametrize(("delay", "periods"), [(0, 0), (0.016, 2), (0.02, 3), (0.2, 25)])
def test_a_set_point_is_reached_in_the_period_after_the_declared_delay(delay, periods):
    rig = Rig(delay=delay)
    assert rig.arm.timing == pytest.approx((PERIOD_S, periods * PERIOD_S))
    rig.place((0, 0, 0.1))
    start, target = rig.arm.read().flange_in_base, rig.flange_for((0.001, 0, 0.1))
    rig.arm.command(target)
    rig.wait(periods)
    assert rig.arm.read().flange_in_base.position == pytest.approx(start.position, abs=1e-8)
    rig.wait()
    assert rig.arm.read().flange_in_base.position == pytest.approx(target.position, abs=2e-6)


def test_stop_drops_the_queue_and_refuses_further_set_points():
    rig = Rig(delay=0.2)
    rig.place((0, 0, 0.1))
    rig.move((0, 0, 0.09), speed=0.1)
    rig.arm.stop()
    rig.wait(50)
    assert rig.tip[2] == pytest.approx(0.1, abs=1e-6)
    with pytest.raises(StateError, match="not started"):
        rig.arm.command(rig.flange_for((0, 0, 0.1)))


def test_joints_turn_no_faster_than_an_ec66s():
    rig = Rig()
    rig.place((0, 0, 0.3))
    start = np.array(rig.arm.read().joints)
    rig.arm.command(named_arm("ec66").kinematics.forward(start + 0.2))
    rig.wait(4)
    speeds = (rig.arm.read().joints - start) / (4 * PERIOD_S)
    assert np.degrees(speeds) == pytest.approx((150, 150, 190, 260, 260, 260), rel=0.01)


def test_a_pose_that_the_arm_cannot_take_is_a_device_error():
    rig = Rig()
    with pytest.raises(DeviceError, match="out of the arm's reach"):
        rig.arm.command(Pose((2, 0, 0)))
    with pytest.raises(DeviceError, match=r"joint 3 cannot turn to 165\.0°"):
        rig.arm.command(
            named_arm("ec66").kinematics.forward((0, -1.2, math.radians(165), -2.5, math.pi / 2, 0))
        )


def test_a_closed_arm_cannot_be_read():
    arm = Rig().arm
    arm.close()
    with pytest.raises(StateError, match="arm is not open"):
        arm.read()


def test_in_real_time_a_burst_after_a_stall_is_played_evenly():
    servo, angles = Servo((0,) * 6, (3,) * 6, WorldOptions(delay=0.04, real_time=True)), [0]
    sent_in = [0, 1, 2, 6, 6, 6, 6, 7, 8]
    for period in range(14):
        for index in (index for index, when in enumerate(sent_in) if when == period):
            servo.send(*[(0.001 * (index + 1),) * 6] * 2, period)
        servo.move(period)
        angles.append(servo.angles[0, 0])
    assert np.diff(angles) == pytest.approx([0] * 5 + [0.001] * 9)
