"""An arm that yields at its joints is far stiffer between walls than the cell can state."""

import math

import attrs
import numpy as np
import pytest

from peg_sdk import Cell, Kinematics, Outcome, Pose, rotation_from_vector
from peg_sdk.skill.estimators import coupling
from peg_sdk.skill.estimators.lateness import Lateness
from tests.skill.by_hand import TASK
from tests.skill.twin import run

RIGID = attrs.evolve(TASK, tool=attrs.evolve(TASK.tool, rotational_stiffness=1e6))
SOFTEST, STIFFEST = TASK.tool.stiffness


class Gantry(Kinematics):
    """Three slides, of which two lean by 45° either way, and a wrist that turns about the tip."""

    def forward(self, joints):
        one, side, other, *turn = joints
        place = np.array(((one - other) / math.sqrt(2), side, (one + other) / math.sqrt(2)))
        tip = Pose(place, rotation_from_vector(np.array(turn)))
        return TASK.hole.pose_in_base @ tip @ TASK.tool.tip_in_flange.inverse()

    def inverse(self, flange_in_base, near):
        raise NotImplementedError


def allowed(felt, kinematics=Gantry()):  # noqa: B008
    found = coupling.walled_stiffness(RIGID, kinematics, (0,) * 6, 1 / felt, np.array((0, 0, 1)))
    return found / coupling.WITH_PLAY


def test_the_walled_stiffness_is_as_by_hand():
    # With slides of k and k / 2, the axial stiffness is 2k / 3, and a clamped tip meets
    # 3k / 4 along the axis and k / 4 across it.
    assert allowed(STIFFEST) == pytest.approx(1.5 * STIFFEST * math.hypot(3, 1) / 4, rel=0.01)


def test_a_soft_touch_is_believed_down_to_the_middle_of_the_stated_range():
    assert allowed(SOFTEST / 5) / allowed(STIFFEST) == pytest.approx(
        (SOFTEST + STIFFEST) / 2 / STIFFEST, rel=0.01
    )


def test_an_arm_without_kinematics_is_taken_for_a_stiff_one():
    assert allowed(SOFTEST, None) > 2 * allowed(STIFFEST)


@pytest.mark.parametrize(("delay", "lag_s"), [(2, 0), (25, 0), (2, 0.035)])
def test_lateness_is_all_of_a_delay_and_under_half_of_a_lag(delay, lag_s):
    period, down = 0.008, np.array((0, 0, -1, 0, 0, 0))
    sent = np.concatenate((np.zeros(delay), (period * np.arange(40)) ** 2 / 2))
    lateness, reached = Lateness(0, 0 * down, 0 * down), 0.0
    for count, (acted_on, newest) in enumerate(zip(sent, sent[delay:], strict=False)):
        reached += (acted_on - reached) * period / (period + lag_s)
        lateness.add(count * period, newest * down, reached * down)
    assert -1e-9 <= lateness.seconds - delay * period <= lag_s / 2 + 1e-9


@pytest.mark.parametrize("delay_ms", [16, 200])
def test_an_obstruction_near_the_arms_base_is_met_within_the_force_limit(delay_ms):
    cell = Cell.from_file(
        "shop",
        [
            *("camera=null", "locator=null", "world.start_tip_mm=[0,0,36]", "skill.retries=0"),
            *("hole.position_mm=[380,50,60]", "hole.uncertainty={lateral_mm: 0.1, height_mm: 1}"),
            *("part.size_mm=12", "part.clearance_mm=0.1", "part.depth_mm=11"),
            *("tool.stiffness_n_mm=[22,40]", "tool.grip_error_mm=0.1", "tool.grip_force_n=200"),
            *("world.obstruction_mm=4", "world.friction=0.2", "world.lag_ms=0"),
            f"world.delay_ms={delay_ms}",
        ],
    )
    result, truth, _ = run(cell)
    assert result.outcome == Outcome.BLOCKED, result.reason
    assert 20 < truth.peak_force_n < 50
