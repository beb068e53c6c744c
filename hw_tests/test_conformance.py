"""Everything that the cell names keeps its interface's promises."""

from contextlib import nullcontext

import pytest

from peg_sdk import ContactModel, testing

ROOM_M = 0.02


@pytest.fixture
def bare_cell(unopened_cell):
    """The cell with its devices closed and its world, if it has one, open."""
    with unopened_cell.world or nullcontext():
        yield unopened_cell


def present(plugin, kind):
    if plugin is None:
        pytest.skip(f"the cell has no {kind}")
    return plugin


def test_arm_at_rest(bare_cell, measure):
    measure(testing.check_arm(bare_cell.arm, clock=bare_cell.clock))


@pytest.mark.moves_arm
def test_arm_follows_and_stops(bare_cell, measure):
    settings = bare_cell.settings
    with bare_cell.arm as arm:
        tip_in_base = arm.read().flange_in_base @ settings.tool.tip_in_flange
    height_m = (settings.hole.pose_in_base.inverse() @ tip_in_base).position[2]
    assert height_m > settings.hole.uncertainty.height + ROOM_M, (
        "this test moves with no force guard; first lift the tip 20 mm clear of the hole's rim"
    )
    measure(testing.check_arm(bare_cell.arm, clock=bare_cell.clock, allow_motion=True))


def test_force_sensor(bare_cell, measure):
    measure(testing.check_force_sensor(bare_cell.force_sensor, clock=bare_cell.clock))


def test_camera(bare_cell, measure):
    measure(testing.check_camera(present(bare_cell.camera, "camera"), clock=bare_cell.clock))


def test_gripper_at_rest(bare_cell, measure):
    measure(testing.check_gripper(present(bare_cell.gripper, "gripper"), clock=bare_cell.clock))


@pytest.mark.moves_arm
def test_empty_gripper_opens_and_closes(bare_cell, measure):
    gripper = present(bare_cell.gripper, "gripper")
    measure(testing.check_gripper(gripper, clock=bare_cell.clock, allow_motion=True))


def test_world(unopened_cell, measure):
    world = present(unopened_cell.world, "world")
    measure(testing.check_world(world, task=unopened_cell.settings.task))


def test_policy(unopened_cell, measure):
    measure(testing.check_policy(unopened_cell.policy))


def test_locator(unopened_cell, measure):
    measure(testing.check_locator(present(unopened_cell.locator, "locator")))


def test_compliance_suits_this_arm_and_tool(cell, measure):
    settings = cell.settings
    contact = ContactModel(
        cell.arm.timing,
        present(settings.tool, "tool section").stiffness,
        settings.safety.max_speed,
        settings.tool.rotational_stiffness,
    )
    controller = present(cell.compliance, "compliance controller")
    measure(testing.check_compliance(controller, contact=contact))
