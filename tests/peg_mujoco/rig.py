"""A world with its arm and force sensor, driven by hand in the true hole frame."""

import math

import numpy as np

from peg_mujoco.arm import MujocoArm
from peg_mujoco.force_sensor import MujocoForceSensor
from peg_mujoco.options import PERIOD_S, ForceSensorOptions, WorldOptions
from peg_mujoco.world import MujocoWorld
from peg_sdk import (
    CameraMount,
    CellSettings,
    Context,
    ForceSensorMount,
    Hole,
    Mounts,
    NoOptions,
    Part,
    Pose,
    Task,
    Tool,
    Uncertainty,
    Wrench,
)

SHAPES = ("circle", "square", "triangle", "hexagon", "semicircle")
ELL = tuple((x / 1e3, y / 1e3) for x, y in ((0, 0), (30, 0), (30, 10), (10, 10), (10, 30), (0, 30)))
STIFFNESS = 20e3
TOOL = Tool(
    tip=(0, 0, 0.15), mass=0.3, center_of_mass=(0, 0, 0.07), stiffness=(14e3, 26e3), grip_angle=0
)
MOUNTS = Mounts(
    force_sensor=ForceSensorMount(position=(0, 0, 0.025)),
    camera=CameraMount(position=(0, -0.075, 0.055), rpy=(math.radians(-35.5), 0, 0)),
)
JOINTS = (16e3, 20e3, 10e3, 3e3, 2.5e3, 1.5e3)
WORKSHOP = {"stiffness": None, "joint_stiffness": JOINTS, "gripper": True}
EXACT = ForceSensorOptions(force_noise=0, torque_noise=0, bias=0, drift=0)


def make_task(shape="square", position=(0.55, 0.1, 0.04), rpy=(0, 0, 0), **part):
    """Return a 30 mm peg for a hole 20 mm deep; the shape "ell" is not convex."""
    outline = {"shape": shape, "size": 0.03}
    if shape == "ell":
        outline = {"shape": "polygon", "points": ELL}
    uncertainty = Uncertainty(lateral=0.01, height=0.002, yaw=math.radians(3), tilt=0)
    return Task(
        part=Part(**{"clearance": 0.001, "depth": 0.02} | outline | part),
        hole=Hole(position=position, rpy=rpy, uncertainty=uncertainty),
        tool=TOOL,
    )


class Rig:
    def __init__(self, task=None, *, mounts=MOUNTS, sensor=EXACT, seed=0, **options):
        task = task or make_task()
        settings = CellSettings(part=task.part, hole=task.hole, tool=task.tool, mounts=mounts)
        world_options = WorldOptions(**{"stiffness": STIFFNESS, "delay": 0} | options)
        self.world = MujocoWorld(world_options, Context(seed=seed, settings=settings))
        context = Context(clock=self.world.clock, seed=seed, settings=settings, world=self.world)
        self.arm = MujocoArm(NoOptions(), context)
        self.sensor = MujocoForceSensor(sensor, context)
        for device in (self.world, self.arm, self.sensor):
            device.open()
        self.arm.start()

    def flange_for(self, position, rpy=(0, 0, 0)):
        """Return the flange pose that puts the unloaded peg at a pose in the true hole frame."""
        scene = self.world.scene
        return scene.hole_in_base @ Pose.from_rpy(position, rpy) @ scene.peg_in_flange.inverse()

    def place(self, position, rpy=(0, 0, 0)):
        self.at, self.rpy = np.array(position, dtype=float), rpy
        flange = self.flange_for(position, rpy)
        self.world.place(self.arm.kinematics.inverse(flange, self.world.joints()))
        self.tare = self.sensor.read().wrench

    def wait(self, periods=1):
        self.world.clock.sleep_until(self.world.clock.now() + periods * PERIOD_S)

    def step_to(self, position):
        self.at = np.array(position, dtype=float)
        self.arm.command(self.flange_for(position, self.rpy))
        self.wait()
        return self.contact()

    def move(self, position, speed=0.01):
        """Go there in a straight line; return each period's contact wrench, shape (n, 6)."""
        periods = math.ceil(math.dist(position, self.at) / (speed * PERIOD_S))
        return np.array(
            [self.step_to(at) for at in np.linspace(self.at, position, periods + 1)[1:]]
        )

    def contact(self):
        """Return the sensed change in force and torque since `place`, in the true tip frame."""
        scene, raw = self.world.scene, self.sensor.read().wrench
        sensor_in_tip = scene.peg_in_flange.inverse() @ scene.mounts.force_sensor.pose_in_flange
        change = Wrench(raw.force - self.tare.force, raw.torque - self.tare.torque)
        return np.concatenate(change.moved(sensor_in_tip))

    @property
    def tip(self):
        return self.world.truth().tip_in_hole.position
