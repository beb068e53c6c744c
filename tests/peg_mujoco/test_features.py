"""Pins, steps, keys, hubs and neighbours in the twin, moved by hand."""

import math

import attrs
import numpy as np
import pytest

from peg_mujoco.arms import named_arm
from peg_sdk import Hub, Keys, Neighbour, Shoulder, Step
from tests.peg_mujoco.rig import STIFFNESS, Rig, make_task
from tests.peg_mujoco.vision.scenes import RENDERERS, twin

PIN = {"shape": "circle", "size": 0.008, "clearance": 0.0002}
STEPPED = {"steps": [Step(shape="circle", size=0.012, clearance=0.0002, height=0.015, depth=0.005)]}
KEYED = {"keys": Keys(width=0.003, protrusion=0.001, height=0.004)}
PINS = {"pins": [(-0.01, 0), (0.01, 0)]}
HUB = {"hub": Hub(shape="circle", size=0.022, length=0.02)}
HEADED = {"shoulder": Shoulder(shape="square", size=0.014)}
PRESS = 0.0003


@pytest.mark.parametrize(
    ("features", "x_mm", "yaw_deg", "stops_mm", "seated"),
    [
        (HEADED, 0, 0, 20, True),
        (STEPPED, 0, 0, 20, True),
        (STEPPED, 1, 0, 5, False),
        (STEPPED, 3, 0, 0, False),
        (KEYED, 0, 0, 20, True),
        (KEYED, 0, 10, 4, False),
        (PINS, 0, 180, 20, True),
        (PINS, 0, 2, 0, False),
        (PINS, 20, 0, 0, False),
        (HUB, 0, 0, 20, True),
        (HUB, 0.3, 0, 0, False),
        (HUB, 14, 0, 0, False),
        (HUB, 16, 0, 20, False),
    ],
)
def test_a_part_stops_where_its_drawing_says(features, x_mm, yaw_deg, stops_mm, seated):
    rig, x, stop = Rig(make_task(**PIN, **features)), x_mm / 1e3, -stops_mm / 1e3
    rig.place((x, 0, stop + 0.001), (0, 0, math.radians(yaw_deg)))
    assert abs(rig.move((x, 0, stop + 0.0001))[:, 2]).max() < 1
    rig.move((x, 0, stop - PRESS))
    rig.wait(10)
    assert rig.contact()[2] == pytest.approx(STIFFNESS * PRESS, rel=0.1)
    assert rig.tip[2] == pytest.approx(stop, abs=5e-5)
    assert rig.world.truth().seated == seated


def test_a_hub_feels_the_wall_of_its_bore_after_half_the_clearance():
    rig = Rig(make_task(**PIN, **HUB))
    rig.place((0, 0, -0.01))
    rig.move((0.0001 + PRESS, 0, -0.01))
    rig.wait(10)
    assert rig.contact()[0] == pytest.approx(-STIFFNESS * PRESS, rel=0.1)


def test_a_peg_goes_into_a_neighbour_and_is_not_seated_there():
    task = make_task(**PIN)
    hole = attrs.evolve(task.hole, neighbours=[Neighbour(offset=(0.03, 0))])
    rig = Rig(attrs.evolve(task, hole=hole))
    rig.place((0.03, 0, 0.001))
    assert abs(rig.move((0.03, 0, -0.0199), speed=0.05)[-3:, 2]).max() < 3
    rig.wait(10)
    assert rig.tip[2] == pytest.approx(-0.0199, abs=5e-5)
    assert not rig.world.truth().seated


@pytest.mark.parametrize("renderer", RENDERERS)
def test_both_renderers_draw_a_neighbour_where_it_is(renderer):
    cell = [f"world.renderer={renderer}", "world.start_tip_mm=[0,-25,30]", "part.size_mm=8"]
    cell += ["hole.uncertainty.lateral_mm=2"]
    with twin(*cell, "hole.neighbours=[{offset_mm: [18, 0]}]") as (world, camera):
        frame, scene = camera.read(), world.scene
    flange_in_base = named_arm("ec66").kinematics.forward(scene.start_joints)
    hole_in_camera = (flange_in_base @ scene.camera_in_flange).inverse() @ scene.hole_in_base
    points = hole_in_camera.apply(np.array([(x, 0, 0) for x in (0, 0.009, 0.018)]))
    columns, rows = frame.intrinsics.project(points).round().astype(int).T
    own, between, neighbour = frame.image[rows, columns].astype(float)
    assert abs(neighbour - own).sum() < abs(neighbour - between).sum() / 2
