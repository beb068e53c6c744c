"""Each flaw of the arm and the grip, against a calculation by hand."""

import math

import numpy as np
import pytest

from peg_mujoco.arms import named_arm
from peg_mujoco.gripper import GRIPPED_LENGTH, PAD_STIFFNESS
from peg_mujoco.options import PERIOD_S, WorldOptions
from peg_sdk import SettingError, norm
from tests.peg_mujoco.rig import JOINTS, Rig, make_task

SOFT_JOINTS = {"stiffness": None, "joint_stiffness": JOINTS}


def pull(rig, force):
    """Apply a force in the base frame at the peg's end, and return how far that moves."""
    before, data = rig.world.physics.peg_in_base().position, rig.world.data
    body = data.body("grip" if rig.world.scene.gripper else "tool")
    body.xfrc_applied = (*force, *np.cross(before - body.xipos, force))
    rig.wait(60)
    return rig.world.physics.peg_in_base().position - before


@pytest.mark.parametrize("force", [(0, 0, 10), (6, -8, 0)])
def test_the_joints_yield_by_their_stiffness_and_the_reported_pose_does_not(force):
    rig = Rig(**SOFT_JOINTS)
    rig.place((0, 0, 0.1))
    joints, tip = np.array(rig.arm.read().joints), rig.world.scene.peg_in_flange

    def tip_at(angles):
        return (named_arm("ec66").kinematics.forward(angles) @ tip).position

    jacobian = np.array([tip_at(joints + 1e-6 * it) - tip_at(joints) for it in np.eye(6)]).T / 1e-6
    expected = jacobian @ (jacobian.T @ force / JOINTS)
    assert pull(rig, force) == pytest.approx(expected, abs=0.005 * norm(expected))
    assert rig.arm.read().joints == tuple(joints)
    if force[2]:
        axial = named_arm("ec66").stiffness_along(
            joints, named_arm("ec66").kinematics.forward(joints) @ tip, JOINTS
        )
        assert axial == pytest.approx(10 / expected[2], rel=1e-3)


def test_yielding_joints_do_not_sag():
    rig = Rig(**SOFT_JOINTS, gripper=True, link_mass=2)
    rig.place((0, 0, 0.2), (1.0, 0, 0))
    rig.wait(50)
    assert rig.tip == pytest.approx((0, 0, 0.2), abs=1e-8)


def test_heavy_links_strike_harder():
    def peak(link_mass):
        rig = Rig(**SOFT_JOINTS, link_mass=link_mass, hole_depth=0)
        rig.place((0, 0, 0.005))
        rig.move((0, 0, -0.00016), speed=0.02)
        return rig.world.truth().peak_force_n

    assert peak(2) > 2 * peak(0)


def test_the_arm_closes_on_a_step_as_a_first_order_lag_and_declares_it():
    lag, rig = 0.03, Rig(delay=0.016, lag=0.03)
    assert rig.arm.timing.delay_s == pytest.approx(0.046)
    rig.place((0, 0, 0.1))
    target = rig.flange_for((0, 0, 0.101))
    rig.arm.command(target)
    rig.wait(2 + 1 + 5)
    # The step is a ramp of one period, which ended five periods ago.
    left = lag / PERIOD_S * (1 - math.exp(-PERIOD_S / lag)) * math.exp(-5 * PERIOD_S / lag)
    reported = rig.arm.read().flange_in_base.position
    assert (target.position - reported)[2] == pytest.approx(0.001 * left, rel=0.002)


def test_at_a_steady_speed_the_arm_trails_by_its_declared_delay():
    rig = Rig(delay=0.016, lag=0.02)
    rig.place((0, 0, 0.1))
    rig.move((0, 0, 0.116), speed=0.05)
    assert 0.116 - rig.tip[2] == pytest.approx(0.05 * rig.arm.timing.delay_s, rel=0.01)


def test_the_reported_pose_settles_at_the_standing_error():
    error = (3e-5, 0, -4e-5)
    rig = Rig(standing_error=error, hole_yaw=0)
    rig.place((0, 0, 0.1))
    rig.move((0, 0, 0.099))
    rig.wait(10)
    reported = rig.arm.read().flange_in_base.position
    assert reported - rig.flange_for(rig.at).position == pytest.approx(error, abs=1e-9)
    assert rig.tip - rig.at == pytest.approx(error, abs=1e-7)


def test_a_reversal_loses_the_backlash_and_the_reported_pose_hides_it():
    rig = Rig(backlash=5e-5)
    rig.place((0, 0, 0.1))
    for target, true in ((0.001, 0.000975), (0.00096, 0.000975), (0, 0.000025)):
        rig.move((target, 0, 0.1))
        rig.wait(10)
        assert rig.tip == pytest.approx((true, 0, 0.1), abs=1e-7)
        reported = rig.arm.read().flange_in_base.position
        assert reported == pytest.approx(rig.flange_for(rig.at).position, abs=1e-9)


def test_the_peg_turns_about_the_middle_of_the_pads():
    rig = Rig(stiffness=1e6, gripper=True, grip_stiffness=80, bare_length=0.03)
    rig.place((0, 0, 0.1))
    lever = 0.03 + GRIPPED_LENGTH / 2
    assert pull(rig, (0, 5, 0))[1] == pytest.approx(5 * lever**2 / 80 + 5 / 1e6, rel=0.005)


@pytest.mark.parametrize("holds", [8, 40])
def test_the_peg_slides_above_the_grips_force_and_stays_where_it_slid(holds):
    rig = Rig(gripper=True, grip_force=holds, hole_depth=0)
    give = holds / rig.world.scene.stiffness + holds / PAD_STIFFNESS
    rig.place((0, 0, 0))
    rig.move((0, 0, -0.9 * give))
    rig.wait(100)
    assert rig.contact()[2] == pytest.approx(0.9 * holds, rel=0.01)
    forces = rig.move((0, 0, -give - 0.002))[-10:, 2]
    assert forces == pytest.approx(holds, rel=0.01)
    rig.move((0, 0, 0.001), speed=0.05)
    rig.wait(10)
    assert rig.tip[2] == pytest.approx(0.003, abs=4e-5)
    rig.world.release()
    rig.world.stage(rig.world.scene.task)
    assert rig.world.data.qpos[-1] == 0, "the next peg is gripped afresh"


def test_the_fingers_strike_the_block_once_the_bare_length_is_in():
    rig = Rig(gripper=True, bare_length=0.025, hole_depth=0.03)
    rig.place((0, 0, -0.024))
    rig.move((0, 0, -0.0249))
    assert not rig.world.truth().stray_contact
    rig.move((0, 0, -0.0255))
    rig.wait(10)
    assert rig.world.truth()[1:3] == (0, True)
    assert rig.contact()[2] == pytest.approx(10, rel=0.03)


def test_a_skewed_peg_leans_and_turns_from_the_nominal_tip():
    skew = np.radians((1, 0, 0)), np.radians((0, 0, 1))
    for turn in skew:
        rig = Rig(peg_skew=turn, peg_offset=(0, 0, 0.001))
        nominal = rig.arm.read().flange_in_base @ rig.world.scene.task.tool.tip_in_flange
        true = nominal.inverse() @ rig.world.physics.peg_in_base()
        assert (*true.position, *true.rpy) == pytest.approx((0, 0, 0.001, *turn), abs=1e-9)


def test_a_gripper_can_be_arranged_for_the_next_peg():
    rig = Rig()
    rig.world.arrange(gripper=True)
    rig.world.stage(make_task())
    rig.wait(2)
    assert rig.world.qpos_at(rig.world.time_s - 1).shape == (16,)


@pytest.mark.parametrize(
    ("options", "message"),
    [({"grip_force": 8}, "gripper: true"), ({"stiffness": 2e4, "joint_stiffness": JOINTS}, "one")],
)
def test_an_option_that_would_do_nothing_is_refused(options, message):
    with pytest.raises(SettingError, match=message):
        WorldOptions(**options)
