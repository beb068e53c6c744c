"""A job and states made by hand, so that a step runs with no devices."""

from collections import deque

import numpy as np

from peg_impedance.controller import AdaptiveImpedance
from peg_sdk import (
    ArmState,
    ArmTiming,
    ForceSensorMount,
    Hole,
    Mounts,
    Part,
    Pose,
    Safety,
    Task,
    Tool,
    Uncertainty,
)
from peg_sdk.skill.estimators.hole import HoleEstimate
from peg_sdk.skill.estimators.zero import Noise, Thresholds
from peg_sdk.skill.job import Job
from peg_sdk.skill.state import State
from peg_sdk.skill.step import Ending

PERIOD, STIFFNESS = 0.008, 20e3
TASK = Task(
    part=Part(shape="square", size=0.03, clearance=0.001, depth=0.02),
    hole=Hole(position=(0.55, 0.1, 0.04), uncertainty=Uncertainty(tilt=0)),
    tool=Tool(
        tip=(0, 0, 0.15),
        mass=0.4,
        center_of_mass=(0, 0, 0.07),
        stiffness=(14e3, 26e3),
        grip_angle=0,
    ),
)


def six(x=0, y=0, z=0, roll=0, pitch=0, yaw=0):
    return np.array((x, y, z, roll, pitch, yaw), float)


def job_with(**changes):
    usual = {
        "task": TASK,
        "mounts": Mounts(force_sensor=ForceSensorMount(position=(0, 0, 0.025))),
        "safety": Safety(max_speed=0.25),
        "timing": ArmTiming(PERIOD, 2 * PERIOD),
        "compliance": AdaptiveImpedance(),
    }
    return Job(**usual | changes)


def floor_at(height):
    return lambda pose: six(z=STIFFNESS * max(height - pose[2], 0))


def nothing(_):
    return six()


def play(step, start, load_at=nothing):
    """Run a step on an ideal, delayed arm that feels `load_at(pose)`; return how it ended."""
    job, twist = step.job, six()
    thresholds = Thresholds.of(job.skill, Noise(), 0)
    queue = deque([start] * 4, maxlen=4)
    step.states = []
    for period in range(4000):
        pose, setpoint = queue[0], queue[-1]
        load = load_at(pose) - job.memory.zero.bias
        state = State(
            time_s=period * PERIOD,
            arm=ArmState(period * PERIOD, Pose((0, 0, 0))),
            pose=pose,
            setpoint=setpoint,
            velocity=twist,
            under_way=setpoint - pose,
            reading=load,
            load=load,
            wrench=load,
            inertia_doubt=0.0,
            thresholds=thresholds,
            hole=HoleEstimate.stated(job.task),
        )
        step.states.append(state)
        if isinstance(twist := step.act(state), Ending):
            return twist
        queue.append(setpoint + PERIOD * twist)
    raise AssertionError("the step never ended")
