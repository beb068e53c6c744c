import math

import numpy as np
import pytest

from peg_mujoco.arms import named_arm
from peg_sdk import InputError, Pose, load_cell
from tests.skill.twin import blind, near, run

LINKS = zip("zyzyzyz", (0.16, 0.2, 0.2, 0.22, 0.18, 0.22, 0.08), strict=True)
URDF = "".join(
    f"""<link name="link{n + 1}"><visual><geometry><mesh filename="gone.stl"/></geometry></visual>
    <collision><geometry><mesh filename="package://gone/gone.stl"/></geometry></collision></link>
    <joint name="joint{n + 1}" type="revolute"><parent link="link{n}"/><child link="link{n + 1}"/>
    <origin xyz="0 0 {length}"/><axis xyz="0 {int(axis == "y")} {int(axis == "z")}"/>
    <limit lower="-2.9" upper="2.9" effort="100" velocity="2"/></joint>"""
    for n, (axis, length) in enumerate(LINKS)
)
URDF = f"""<robot name="seven"><link name="link0"/>{URDF}<link name="tool0"/>
    <joint name="end" type="fixed"><parent link="link7"/><child link="tool0"/>
    <origin xyz="0 0 0.045"/></joint></robot>"""


@pytest.fixture
def model(tmp_path):
    (tmp_path / "seven.urdf").write_text(URDF)
    return f"world.arm_model.file={tmp_path / 'seven.urdf'}"


def test_a_ur5e_at_zero_lies_as_its_published_dimensions_say():
    flange = named_arm("ur5e").kinematics.forward((0,) * 6)
    assert 1e3 * flange.position == pytest.approx((-425 - 392.2, -133.3 - 99.6, 162.5 - 99.7))


@pytest.mark.parametrize("name", ["ec66", "ur3e", "ur5e", "ur10e"])
def test_the_closed_form_and_the_chain_agree_both_ways(name):
    arm, rng = named_arm(name), np.random.default_rng(0)
    for joints in filter(arm.is_nimble, rng.uniform(-math.pi, math.pi, (40, 6))):
        flange = arm.chain.forward(joints)
        error = flange.inverse() @ arm.kinematics.forward(joints)
        assert error.position == pytest.approx(0, abs=1e-12)
        assert error.rotation == pytest.approx(np.eye(3), abs=1e-12)
        for solver in (arm.kinematics, arm.chain):
            assert solver.inverse(flange, joints + 0.02) == pytest.approx(joints, abs=1e-5)


@pytest.mark.parametrize(("name", "x_mm"), [("ur3e", 300), ("ur5e", 550), ("ur10e", 900)])
def test_a_named_arm_seats_a_peg(name, x_mm):
    assert run(near(f"world.arm={name}", f"hole.position_mm=[{x_mm}, 100, 40]"))[1].seated


def test_a_seven_joint_model_with_its_own_period_seats_a_peg_though_its_meshes_are_missing(model):
    _, truth, ticks = run(near(model, "world.period_ms=12"))
    assert truth.seated
    assert not truth.stray_contact
    assert len(ticks[0].joints) == 7
    assert ticks[1].time_s - ticks[0].time_s == pytest.approx(0.012)


def test_the_flange_is_where_the_model_puts_it(model):
    upright = blind(model).arm.kinematics.forward((0,) * 7)
    assert repr(upright) == repr(Pose((0, 0, 1.305)))


@pytest.mark.parametrize(
    ("override", "words"),
    [
        ("world.arm_model.flange=hand", "it has link6, link7, tool0"),
        ("world.arm_model.flange=link3", "has 3 joints"),
        ("world.arm_model.file=gone.xml", "there is no file"),
        (f"world.arm_model.file={__file__}", "is no MJCF"),
        ("world.joint_stiffness_nm_rad=[9000, 9000]", "has 7 joints"),
        ("world.period_ms=10", "nearest multiple"),
        ("world.arm=ur5e", "state one"),
        ("hole.position_mm=[1400, 0, 40]", "out of reach"),
    ],
)
def test_a_model_that_cannot_be_used_is_refused_at_load(model, override, words):
    with pytest.raises(InputError, match=words):
        load_cell("blind", [model, override])
