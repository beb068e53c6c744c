"""A fit's, seal's and latch's forces, against hand calculations."""

import math

import numpy as np
import pytest

from peg_mujoco.model import DAMPING_RATIO
from peg_mujoco.resistance_options import ResistanceOptions
from peg_sdk import SettingError
from tests.peg_mujoco.rig import STIFFNESS, WORKSHOP, Rig, make_task

PRESS_FIT = ResistanceOptions(depths=(0.001, 0.011), drag=(0, 30))
"""3 N for each mm that is engaged."""
LATCH = ResistanceOptions(depths=(0.001,), drag=(4,), click=12, click_depth=0.003, latch=20)


def over_hole(resistance, task=None, **options):
    rig = Rig(task, resistance=resistance, **options)
    rig.place((0, 0, 0.0005))
    return rig


@pytest.mark.parametrize("rpy", [(0, 0, 0), (0, -math.pi / 2, 0)], ids=["upright", "sideways"])
def test_a_press_fit_is_a_spring_in_series_with_the_tool(rpy):
    rig = over_hole(PRESS_FIT, make_task(position=(0.55, 0.1, 0.2), rpy=rpy))
    force = rig.move((0, 0, -0.006))[-1]
    expected = 0.005 / (1 / 3e3 + 1 / STIFFNESS)
    assert force[2] == pytest.approx(expected, abs=0.3)
    assert force[[0, 1, 3, 4, 5]] == pytest.approx(0, abs=0.02)
    assert -rig.tip[2] == pytest.approx(0.006 - expected / STIFFNESS, abs=3e-5)
    assert rig.world.truth().peak_force_n == pytest.approx(expected, abs=0.3)


def test_a_pressed_part_stays_put_until_it_is_pulled_as_hard_as_it_was_pushed():
    rig = over_hole(PRESS_FIT)
    rig.move((0, 0, -0.006))
    rig.wait(20)
    depth = -rig.tip[2]
    holding = 3e3 * (depth - 0.001)
    rig.move((0, 0, -depth + 0.8 * holding / STIFFNESS), speed=0.005)
    rig.wait(100)
    assert -rig.tip[2] == pytest.approx(depth, abs=2e-6)
    assert rig.contact()[2] == pytest.approx(-0.8 * holding, abs=0.1)
    assert rig.move((0, 0, 0), speed=0.005)[:, 2].min() == pytest.approx(-holding, abs=0.4)


def test_a_fit_that_is_tighter_than_the_grip_pushes_the_part_back_into_it():
    rig = over_hole(PRESS_FIT, **WORKSHOP, grip_force=9)
    assert rig.move((0, 0, -0.008))[-1, 2] == pytest.approx(9, abs=0.3)
    assert -rig.tip[2] == pytest.approx(0.001 + 9 / 3e3, abs=1e-4)


def test_nothing_resists_beside_the_block():
    rig = Rig(resistance=PRESS_FIT)
    rig.place((rig.world.scene.block_bounds[2] + 0.03, 0, 0))
    assert abs(rig.move(rig.at - (0, 0, 0.004))[-1, 2]) < 0.05


def test_a_click_lets_go_of_the_energy_in_the_bent_tool():
    """A spring that loses a load overshoots its new rest by exp(-pi z / sqrt(1 - z²)) of the way.

    The tool is soft, so that the swing takes many steps. The integrator adds h w / 2 to z.
    """
    rig = over_hole(LATCH, stiffness=2e3)
    rig.move((0, 0, -0.0105), speed=0.02)
    assert rig.move((0, 0, -0.01105), speed=0.002)[:, 2].max() == pytest.approx(16, abs=0.3)
    rig.wait(40)
    ratio = DAMPING_RATIO + 0.004 * math.sqrt(2e3 / 0.3) / 2
    overshoot = math.exp(-math.pi * ratio / math.sqrt(1 - ratio**2))
    assert -rig.tip[2] - 0.003 == pytest.approx(12 / 2e3 * (1 + overshoot), rel=0.05)


def test_a_click_near_the_bottom_throws_the_part_onto_it():
    """Undamped, the tool would gain dF / sqrt(k m), and be stopped in a step: 12 N gives 37 N."""
    rig = over_hole(LATCH, make_task(depth=0.008), stiffness=2e3)
    rig.move((0, 0, -0.0105), speed=0.02)
    while rig.tip[2] > -0.0035:
        rig.step_to(rig.at - (0, 0, 2e-5))
    rig.world.physics.peak_force = 0.0
    rig.wait(20)
    assert rig.contact()[2] < 7
    assert 37 / 2 < rig.world.truth().peak_force_n < 37 + 6


@pytest.mark.parametrize(("depth", "pull"), [(0.003, 4), (0.005, 24)], ids=["half", "latched"])
def test_a_latch_holds_only_once_it_has_clicked(depth, pull):
    rig = over_hole(LATCH)
    rig.move((0, 0, -depth), speed=0.005)
    assert rig.move((0, 0, 0.001), speed=0.004)[:, 2].min() == pytest.approx(-pull, abs=0.7)
    assert rig.tip[2] > 0


def test_a_released_part_holds_nothing_back():
    rig = over_hole(LATCH, **WORKSHOP)
    rig.move((0, 0, -0.005))
    rig.world.release()
    assert abs(rig.move((0, 0, 0))[20:, 2]).max() < 0.1


def test_parts_scatter_within_the_share_and_change_no_other_draw():
    varied = ResistanceOptions(depths=(0.001,), drag=(10,), scatter=0.2)
    drags = [varied.drawn(np.random.default_rng(seed)).drag[0] for seed in range(100)]
    assert 8 <= min(drags) < 8.5 < 11.5 < max(drags) <= 12
    plain, resisted = Rig().world.scene, Rig(resistance=varied).world.scene
    assert (plain.friction, plain.start_joints) == (resisted.friction, resisted.start_joints)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"depths": (0.001,), "drag": (1, 2)}, "one force for each"),
        ({"depths": (0.002, 0.001), "drag": (1, 2)}, "deeper than the one before"),
        ({"latch": 5}, "needs its depth"),
    ],
)
def test_a_resistance_that_makes_no_sense_is_refused(options, words):
    with pytest.raises(SettingError, match=words):
        ResistanceOptions(**options)
