import gc
import math
import threading
import time
import weakref

import numpy as np
import pytest

from peg_mujoco.arm import MujocoArm
from peg_mujoco.clock import SimulatedClock
from peg_mujoco.options import PERIOD_S, ForceSensorOptions
from peg_sdk import Context, InputError, NoOptions, StateError
from tests.peg_mujoco.rig import Rig, make_task

SEATED = (0, 0, -0.02)


@pytest.mark.parametrize(
    ("tip", "seated"),
    [
        (SEATED, True),
        ((0.0004, 0, -0.0196), True),
        ((0, 0, -0.0194), False),
        ((0, 0, -0.0206), False),
        ((0.004, 0, 0), False),
        ((0.004, 0, -0.02), False),
        ((0.12, 0, -0.02), False),
    ],
    ids=["bottom", "near it", "short", "through it", "on the rim", "in a wall", "beside the block"],
)
def test_only_a_peg_at_the_bottom_of_the_hole_is_seated(tip, seated):
    rig = Rig()
    rig.place(tip)
    assert rig.world.truth().seated is seated


def test_a_peg_on_an_obstruction_is_not_seated():
    rig = Rig(obstruction=0.001)
    rig.place((0, 0, -0.018))
    rig.move(SEATED)
    assert rig.tip[2] == pytest.approx(-0.019, abs=2e-5)
    assert not rig.world.truth().seated


def test_a_through_hole_has_no_bottom_and_seats_at_its_depth():
    rig = Rig(make_task(position=(0.55, 0.1, 0.06), through=True))
    rig.place(SEATED)
    assert rig.world.truth().seated
    rig.move((0, 0, -0.04), speed=0.1)
    assert rig.world.truth()[:3] == (False, 0, False)


def test_a_stop_depth_is_where_the_peg_is_seated():
    rig = Rig(make_task(stop_depth=0.012))
    for depth, seated in ((0.012, True), (0.02, False)):
        rig.place((0, 0, -depth))
        assert rig.world.truth().seated is seated


def test_a_seed_gives_one_result_whether_or_not_the_truth_is_watched():
    def readings(seed, watch):
        rig = Rig(sensor=ForceSensorOptions(), seed=seed)
        rig.place((0.00055, 0, 0.001))
        rows = []
        for tip in np.linspace(rig.at, (0, 0, -0.002), 60):
            rows.append(rig.step_to(tip))
            if watch:
                rig.world.truth()
        return np.array(rows)

    assert (readings(1, False) == readings(1, True)).all()
    assert (readings(1, False) != readings(2, False)).any()


def test_staging_the_same_task_only_clears_the_record():
    rig = Rig()
    model = rig.world.model
    rig.place((0.004, 0, 0.0001))
    rig.move((0.004, 0, -0.0003))
    assert rig.world.truth().peak_force_n > 5
    rig.world.stage(make_task())
    assert rig.world.model is model
    assert rig.world.truth().peak_force_n == 0


def test_a_tray_is_filled_hole_by_hole_in_bounded_memory():
    rig, old_physics = Rig(), []
    rig.place((0, 0, 0.03))
    for index in range(3):
        joints = rig.arm.read().joints
        rig.world.stage(make_task("hexagon", position=(0.55, 0.04 - 0.06 * index, 0.04)))
        assert rig.arm.read().joints == joints
        rig.at = rig.tip
        rig.move((0, 0, 0.03), speed=0.2)
        rig.move(SEATED, speed=0.1)
        rig.wait(5)
        old_physics.append(weakref.ref(rig.world.physics))
        rig.world.release()
        rig.move((0, 0, 0.03), speed=0.2)
        truth = rig.world.truth()
        assert truth.seated, "a released peg stays behind"
        assert not truth.stray_contact
    gc.collect()
    assert [physics() for physics in old_physics] == [None] * 3


def test_the_same_task_after_a_release_grips_a_new_peg():
    rig = Rig()
    rig.place(SEATED)
    rig.world.release()
    rig.move((0, 0, 0.03), speed=0.2)
    rig.world.stage(make_task())
    assert rig.tip[2] > 0.02


def test_an_arranged_change_comes_with_the_next_stage():
    world = Rig().world
    world.arrange(obstruction=0.005)
    assert world.scene.floor_depth == 0.02
    world.stage(make_task())
    assert world.scene.floor_depth == pytest.approx(0.015)
    with pytest.raises(InputError, match="delay belongs to the whole cell"):
        world.arrange(delay=0.2)


def test_past_joints_are_interpolated():
    rig = Rig()
    rig.place((0, 0, 0.1))
    states = []
    for height in (0.101, 0.102, 0.103):
        rig.step_to((0, 0, height))
        states.append(rig.arm.read())
    between = rig.world.qpos_at(states[0].time_s + PERIOD_S / 4)[:6]
    assert between == pytest.approx(np.dot((0.75, 0.25), (states[0].joints, states[1].joints)))
    assert rig.world.qpos_at(math.inf)[:6] == pytest.approx(states[-1].joints)


def test_in_real_time_the_arm_moves_by_itself_and_closing_ends_the_thread():
    before = set(threading.enumerate())
    rig = Rig(real_time=True)
    try:
        rig.place((0, 0, 0.1))
        rig.arm.command(rig.flange_for((0, 0, 0.101)))
        deadline = time.monotonic() + 10
        while abs(rig.tip[2] - 0.101) > 1e-5 and time.monotonic() < deadline:
            time.sleep(0.005)
        assert rig.tip[2] == pytest.approx(0.101, abs=2e-4)
        assert not rig.world.clock.simulated
        assert rig.sensor.read().time_s <= rig.world.clock.now()
    finally:
        rig.world.close()
    assert set(threading.enumerate()) <= before


def test_a_closed_world_says_so():
    rig = Rig()
    rig.world.close()
    with pytest.raises(StateError, match="world is not open"):
        rig.world.truth()


def test_a_twin_without_a_world_names_the_missing_section():
    with pytest.raises(InputError, match=r"arm needs the section `world: \{type: mujoco\}`"):
        MujocoArm(NoOptions(), Context())


def test_the_simulated_clock_keeps_to_whole_periods_for_an_hour():
    clock = SimulatedClock(lambda _: None)
    for _ in range(450_000):
        clock.sleep_until(clock.now() + PERIOD_S)
    assert clock.now() == pytest.approx(3600, abs=1e-10, rel=0)
