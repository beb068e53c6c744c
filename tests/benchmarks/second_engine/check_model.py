"""Scripted motions against hand calculations. Pytest collects this file only when it is named."""

import math
from contextlib import closing

import numpy as np
import pytest
from attrs import evolve
from scipy.optimize import brentq

pytest.importorskip("pybullet")

from peg_sdk import GRAVITY, OffsetWristKinematics, Part, Pose, rotation_from_vector
from peg_sdk.testing import check_arm, check_force_sensor, check_world
from tests.benchmarks.second_engine.conditions import DEGREE, SHAPES, TOOL, draw
from tests.benchmarks.second_engine.mechanism import JOINT_STIFFNESS_NM_RAD, Mechanism
from tests.benchmarks.second_engine.physics import STEP_S, Physics
from tests.benchmarks.second_engine.solids import peg_corners
from tests.benchmarks.second_engine.world import BulletWorld

MM, UM = 1e-3, 1e-6
HOLE, FRICTION, CLEARANCE, DEPTH = Pose((0.55, 0, 0.05)), 0.3, 0.1 * MM, 20 * MM
YIELD_M_S_N = 1 * MM


class Hand:
    """Carries a nominal tip about in the hole frame."""

    def __init__(self, shape, size, position, turn=(0, 0, 0), **chamfers):
        self.part = Part(shape=shape, size=size, clearance=CLEARANCE, depth=DEPTH, **chamfers)
        self.mechanism = Mechanism(
            part=self.part,
            hole_in_base=HOLE,
            tip_in_flange=TOOL.tip_in_flange,
            bare_length=30 * MM,
            friction=FRICTION,
            joint_stiffness=JOINT_STIFFNESS_NM_RAD,
            grip_stiffness=100,
        )
        self.tip = Pose(position, rotation_from_vector(np.array(turn, dtype=float)))
        self.physics = Physics(self.mechanism, HOLE @ self.tip @ TOOL.tip_in_flange.inverse())
        self.close = self.physics.close

    def move(self, seconds, velocity=(0, 0, 0), press=(None, None, None)):
        """Move, yielding on each axis that has a force to press with; return every step's force."""
        forces, yields = [], np.array([each is not None for each in press])
        wanted = np.array([each or 0 for each in press])
        for _ in range(round(seconds / STEP_S)):
            excess = yields * (self.physics.contact_force + wanted)
            self.tip.position += (velocity + YIELD_M_S_N * excess) * STEP_S
            self.load = self.physics.step(HOLE @ self.tip @ TOOL.tip_in_flange.inverse())
            forces.append(self.physics.contact_force)
        return np.array(forces)

    def corners(self):
        return self.physics.tip_in_hole.apply(peg_corners(self.part, 30 * MM))


def down(force):
    return None, None, -force


@pytest.mark.parametrize("size", [8 * MM, 40 * MM])
@pytest.mark.parametrize(
    ("shape", "bearing"),
    [
        *[("circle", bearing) for bearing in (0, 37, 200)],
        *[("square", bearing) for bearing in (0, 90, 180)],
        *[(shape, bearing) for shape in ("triangle", "hexagon") for bearing in (30, 150, 270)],
        *[("semicircle", bearing) for bearing in (20, 90, 270)],
    ],
)
def test_the_wall_is_half_the_clearance_away(shape, size, bearing):
    way = np.array((math.cos(bearing * DEGREE), math.sin(bearing * DEGREE), 0))
    with closing(Hand(shape, size, (0, 0, -10 * MM))) as hand:
        while np.linalg.norm(hand.move(STEP_S, 0.5 * MM * way)) < 0.05:
            assert hand.tip.position @ way < CLEARANCE
        assert hand.physics.tip_in_hole.position @ way == pytest.approx(CLEARANCE / 2, abs=4 * UM)


@pytest.mark.parametrize("tilt", [0, 8 * DEGREE])
@pytest.mark.parametrize("shape", SHAPES)
def test_sliding_on_the_rim_meets_coulomb_friction_and_no_seam(shape, tilt):
    """The peg passes beside the opening, over the seams that run out from its corners."""
    start, turn = (-15 * MM, 13 * MM, 1.2 * MM), (0.3 * tilt, 0.95 * tilt, 0)
    with closing(Hand(shape, 10 * MM, start, turn)) as hand:
        hand.move(0.4, press=down(10))
        hand.move(0.2, (20 * MM, 0, 0), down(10))
        forces = hand.move(1.3, (20 * MM, 0, 0), down(10))
    assert forces.mean(axis=0) == pytest.approx((-10 * FRICTION, 0, 10), abs=0.1)
    assert np.abs(forces - forces.mean(axis=0)).max() < 2


@pytest.mark.parametrize("chamfers", [(0, 1), (1, 0), (0.5, 1)])
@pytest.mark.parametrize("shape", ["circle", "square"])
def test_a_chamfer_pushes_sideways_as_a_45_degree_wedge_does(shape, chamfers):
    widths = {"chamfer": chamfers[0] * MM, "hole_chamfer": chamfers[1] * MM}
    with closing(Hand(shape, 20 * MM, (-0.9 * MM, 0, 0), **widths)) as hand:
        forces = hand.move(0.4 + chamfers[0] * chamfers[1] / 2, (0, 0, -2 * MM))
    sideways, _, upward = forces[-40:].mean(axis=0)
    assert upward > 3
    assert sideways / upward == pytest.approx((1 - FRICTION) / (1 + FRICTION), rel=0.03)


@pytest.mark.parametrize("tilt", [0.5 * DEGREE, 1 * DEGREE, 2 * DEGREE])
@pytest.mark.parametrize("shape", ["circle", "square"])
def test_a_tilted_peg_stops_at_the_depth_of_two_point_contact(shape, tilt):
    """With its high edge h deep on one wall and its side on the rim, D cos θ - h sin θ = d."""
    size = 10 * MM
    with closing(Hand(shape, size, (0, 0, -0.5 * MM), (0, tilt, 0))) as hand:
        while hand.move(5 * STEP_S, (0, 0, -3 * MM), (0, 0, None))[:, 2].mean() < 1:
            assert hand.tip.position[2] > -DEPTH
        tip = hand.physics.tip_in_hole
    angle, edge_depth = tip.rpy[1], -tip.apply(np.array((-size / 2, 0, 0)))[2]
    width = (size + CLEARANCE) * math.cos(angle) - edge_depth * math.sin(angle)
    assert width == pytest.approx(size, abs=6 * UM)


@pytest.mark.parametrize("size", [8 * MM, 40 * MM])
def test_a_tilted_round_peg_dips_until_its_edge_rests_on_two_points_of_the_rim(size):
    radius, tilt = size / 2, 8 * DEGREE

    def height_by_hand(tip):
        def on_edge(angle):
            return tip.apply(radius * np.array((math.cos(angle), math.sin(angle), 0)))

        def beyond_rim(angle):
            return np.hypot(*on_edge(angle)[:2]) - radius - CLEARANCE / 2

        return [on_edge(brentq(beyond_rim, 0, end))[2] for end in (-math.pi, math.pi)]

    with closing(Hand("circle", size, (-2.5 * MM, 0, 0.3 * MM), (0, tilt, 0))) as hand:
        hand.move(0.4, press=(None, 0, -8))
        for _ in range(4):
            forces = hand.move(0.1, (5 * MM, 0, 0), (None, 0, -8))
            assert height_by_hand(hand.physics.tip_in_hole) == pytest.approx([0, 0], abs=15 * UM)
            assert np.linalg.norm(forces, axis=1).max() < 11
        assert hand.corners()[:, 2].min() < -0.9 * radius * math.sin(tilt)


@pytest.mark.parametrize(
    ("shape", "bearing"), list(zip(SHAPES, (0, 45, 90, 0, 90), strict=True)), ids=SHAPES
)
def test_a_peg_that_is_dipped_slid_to_the_wall_and_straightened_goes_in(shape, bearing):
    way = np.array((math.cos(bearing * DEGREE), math.sin(bearing * DEGREE), 0))
    axis = np.cross((0, 0, 1), way)
    with closing(Hand(shape, 16 * MM, (0, 0, 0.6 * MM) - 2 * MM * way, 8 * DEGREE * axis)) as hand:
        forces = [hand.move(0.4, press=down(6)), hand.move(1.3, press=6 * way - (0, 0, 6))]
        for tilt in np.linspace(8 * DEGREE, 0, 500):
            hand.tip.rotation = rotation_from_vector(tilt * axis)
            forces.append(hand.move(STEP_S, press=4 * way - (0, 0, 6)))
        forces.append(hand.move(2.5, press=(0, 0, -10)))
        assert hand.physics.tip_in_hole.position[2] == pytest.approx(-DEPTH, abs=10 * UM)
    assert np.linalg.norm(np.vstack(forces), axis=1).max() < 12


@pytest.mark.parametrize("shape", SHAPES)
def test_a_corner_pressed_with_50_newtons_does_not_sink(shape, monkeypatch):
    monkeypatch.setattr(f"{Physics.__module__}.GRIP_FORCE_N", math.inf)
    with closing(Hand(shape, 8 * MM, (15 * MM, 0, 0.8 * MM), (0.1, 0.1, 0))) as hand:
        assert hand.move(1.0, press=down(50))[-1, 2] == pytest.approx(50, abs=0.5)
        assert abs(hand.corners()[:, 2].min()) < 5 * UM


def test_the_peg_slides_in_the_fingers_at_40_newtons_and_the_wrist_feels_it():
    with closing(Hand("square", 20 * MM, (25 * MM, 0, 0.1 * MM))) as hand:
        hand.move(0.6, press=(0, 0, -35))
        assert hand.physics.slip == 0
        hand.move(0.3, (0, 0, -5 * MM), (0, 0, None))
        before = hand.physics.slip
        forces = hand.move(0.2, (0, 0, -5 * MM), (0, 0, None))
        assert hand.physics.slip - before == pytest.approx(1 * MM, rel=0.03)
    assert forces[:, 2] == pytest.approx(40, abs=1)
    assert hand.load.force[2] == pytest.approx(-40, abs=1)  # The flange's z points down.


def test_the_tip_yields_as_the_joints_and_the_grip_do():
    ec66, force = OffsetWristKinematics.ec66(), np.array((-2, 1, 20))
    joints = np.array(ec66.inverse(HOLE @ TOOL.tip_in_flange.inverse(), (0, -1, 2, -2, 1, 0)))
    nudged = [(ec66.forward(joints + 1e-6 * row) @ TOOL.tip_in_flange) for row in np.eye(6)]
    jacobian = np.array([(tip.position - HOLE.position) / 1e-6 for tip in nudged]).T
    with closing(Hand("circle", 8 * MM, (15 * MM, 0, 0.1 * MM))) as hand:
        hand.move(1.0, press=-force)
        shift = hand.physics.tip_in_hole.position - hand.tip.position
    in_grip = (30 * MM) ** 2 / 100 * force * (1, 1, 0)
    by_hand = jacobian @ (force @ jacobian / JOINT_STIFFNESS_NM_RAD) + in_grip
    assert shift == pytest.approx(by_hand, abs=0.06 * np.linalg.norm(by_hand))


@pytest.mark.parametrize("seed", range(20))
def test_the_arm_trails_a_ramp_by_its_stated_delay_and_the_tool_comes_to_rest(seed):
    conditions = draw(seed)
    with BulletWorld(conditions) as world, world.arm as arm:
        start, speed, (period_s, delay_s) = arm.read().flange_in_base, 0.25, arm.timing
        arm.start()
        for tick in range(1, 51):
            arm.command(Pose((speed * tick * period_s, 0, 0)) @ start)
            world.sleep_until(tick * period_s)
        gone = arm.read().flange_in_base.position[0] - start.position[0]
        assert gone == pytest.approx(speed * (world.now() - delay_s), abs=0.05 * MM)
        world.sleep_until(1.0)
        mechanism = conditions.mechanism
        tip = mechanism.hole_in_base @ world.truth().tip_in_hole
        reported = arm.read().flange_in_base @ mechanism.tip_in_flange
        assert math.dist(tip.position, reported.position) == pytest.approx(
            conditions.backlash / 2, abs=0.1 * UM
        )


@pytest.mark.parametrize("cobot", [False, True])
def test_the_sensor_reads_the_weight_unless_it_is_a_cobots(cobot):
    conditions = evolve(draw(0, cobot=cobot), bias=np.zeros(6), noise=np.zeros(6))
    with BulletWorld(conditions) as world, world.force_sensor as sensor:
        world.sleep_until(0.1)
        weight = 0 if cobot else 0.9 * GRAVITY
        assert sensor.read().wrench.force == pytest.approx((0, 0, weight), abs=0.1)


def test_the_devices_conform():
    world = BulletWorld(draw(1))
    check_world(world)
    with world:
        check_force_sensor(world.force_sensor, clock=world)
        check_arm(world.arm, clock=world, allow_motion=True)
