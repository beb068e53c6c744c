"""A made-up insertion, whose every number is known."""

import math

import numpy as np

import peg_sdk as peg
from peg_sdk.records import Recorder
from peg_sdk.testing.specimens import FLANGE_IN_BASE, LENS, MOUNT, TASK, drawn_view

PERIOD_S = 0.008
HOLE = TASK.hole.pose_in_base
SEATED = peg.Result(
    outcome=peg.Outcome.SEATED,
    reason="the bottom pushed back",
    duration_s=2.0,
    peak_force_n=7.0,
    depth_m=0.02,
    attempts=1,
)
OPENING_PX = LENS.project(
    ((FLANGE_IN_BASE @ MOUNT.pose_in_flange).inverse() @ HOLE).apply(
        np.pad(TASK.part.opening.points, ((0, 0), (0, 1)))
    )
)
FOUND = peg.Estimate(HOLE @ peg.Pose((0.003, -0.004, 0)), 1e-8 * np.eye(4), (OPENING_PX,))


def tick(time_s, share=0.0):
    """The tip falls from 80 mm above the rim to 20 mm below it, where it meets 7 N."""
    tip = HOLE @ peg.Pose.from_rpy((0.05 * (1 - share), 0, 0.08 - 0.1 * share), (0, 0, share))
    phase = peg.Phase.APPROACH if share < 0.8 else peg.Phase.INSERT
    wrench = peg.Wrench(np.array((0, 0, 7.0 * (share >= 0.8))), np.array((0, 0.1 * share, 0)))
    return peg.Tick(time_s, phase, tip, tip, wrench, (math.pi / 4,) * 6, 0.0005, 0.001)


def insertion(start_s=10.0, ticks=50, result=SEATED, findings=(FOUND,)):
    yield peg.Started(start_s, TASK)
    yield peg.PhaseChanged(start_s, peg.Phase.APPROACH)
    for count in range(ticks):
        time_s = start_s + count * PERIOD_S
        yield tick(time_s, count / (ticks - 1))
        if count < len(findings):
            yield peg.Sighting(time_s, drawn_view(time_s - 0.05), findings[count])
    if result:
        yield result


def record(destination, *calls):
    with Recorder(destination) as recorder:
        for call in calls:
            for event in call:
                recorder(event)
    assert recorder.problem is None
    return recorder.path
