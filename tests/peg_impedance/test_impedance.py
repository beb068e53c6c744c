from collections import deque

import numpy as np
import pytest

from peg_impedance.controller import AdaptiveImpedance
from peg_impedance.options import ImpedanceOptions
from peg_sdk import ArmTiming, ContactModel, InputError, Wrench, load_cell

PERIOD = 0.008


def controller_for(stiffness=20e3, delay=0.016, **options):
    controller = AdaptiveImpedance(ImpedanceOptions(**options))
    controller.reset(ContactModel(ArmTiming(PERIOD, delay), (stiffness, stiffness), 0.03))
    return controller


def press(stiffness, delay, seconds, surface_speed=0.0, **options):
    """Return the forces of pressing with 10 N on a spring through a delayed arm."""
    controller = controller_for(stiffness, delay, **options)
    queue, height, forces = deque([0.0] * (round(delay / PERIOD) + 1)), 0.0, []
    for step in range(round(seconds / PERIOD)):
        force = max(stiffness * (surface_speed * step * PERIOD - queue.popleft()), 0.0)
        wrench = Wrench(np.array((0, 0, force)), np.zeros(3))
        height += controller.step(wrench, np.array((0, 0, height, 0, 0, 0)), 10.0)[2] * PERIOD
        queue.append(height)
        forces.append(force)
    return np.array(forces)


@pytest.mark.parametrize("delay", [0.016, 0.2])
@pytest.mark.parametrize("stiffness", [5e3, 20e3, 100e3])
def test_pressing_settles_on_the_reference_force(stiffness, delay):
    forces = press(stiffness, delay, 1 + 30 * delay)
    assert np.abs(forces[-50:] - 10).max() < 0.1
    assert forces.max() < 14


@pytest.mark.parametrize(("delay", "surface_speed"), [(0.016, 0.002), (0.2, 0.0003)])
def test_adaptation_removes_the_error_on_a_slope(delay, surface_speed):
    seconds = 2 + 40 * delay
    assert press(20e3, delay, seconds, surface_speed, eta=0)[-1] > 12
    assert press(20e3, delay, seconds, surface_speed)[-1] == pytest.approx(10, abs=0.1)


def test_pressing_too_hard_retreats():
    too_hard = Wrench(np.array((0, 0, 20.0)), np.zeros(3))
    assert controller_for().step(too_hard, np.zeros(6), 10.0)[2] > 0


@pytest.mark.parametrize("axis", [0, 1, 3, 4, 5])
def test_it_yields_across_the_hole_and_in_rotation_and_springs_back(axis):
    unit, at_reference = np.eye(6)[axis], np.array((0, 0, 10.0, 0, 0, 0))
    pushed = controller_for().step(Wrench(*(at_reference + unit).reshape(2, 3)), np.zeros(6), 10)
    assert np.array_equal(np.sign(pushed), unit)
    sprung = controller_for(lateral_stiffness=1e3, rotational_stiffness=20)
    freed = sprung.step(Wrench(*at_reference.reshape(2, 3)), 0.001 * unit, 10)
    assert np.array_equal(np.sign(freed), -unit)


def test_there_is_no_stiffness_along_the_hole():
    at_reference = Wrench(np.array((0, 0, 10.0)), np.zeros(3))
    assert not controller_for().step(at_reference, 0.01 * np.eye(6)[2], 10).any()


@pytest.mark.parametrize(
    ("override", "message"),
    [
        ("compliance.damping_n_s_m=20", r"unstable on 26 N/mm .* use \d+ or more"),
        ("compliance.eta=0.9", r"unstable on 26 N/mm .* use 0 to 0\.\d+"),
    ],
)
def test_unstable_gains_are_refused_at_load_with_the_permitted_range(override, message):
    with pytest.raises(InputError, match=message):
        load_cell("blind", [override])
