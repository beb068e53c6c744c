"""A task and a view of it, for checks that are given none."""

import math

import numpy as np

from peg_sdk.geometry.intrinsics import Intrinsics
from peg_sdk.geometry.pose import Pose
from peg_sdk.interfaces.camera import Frame
from peg_sdk.interfaces.search import SearchBrief
from peg_sdk.settings.mounts import CameraMount
from peg_sdk.settings.part import Part
from peg_sdk.settings.task import Hole, Task, Tool, Uncertainty

TASK = Task(
    part=Part(shape="square", size=0.03, clearance=0.001, depth=0.02),
    hole=Hole(position=(0.55, 0.1, 0.04), uncertainty=Uncertainty(lateral=0.01, yaw=0.05)),
    tool=Tool(tip=(0, 0, 0.18), mass=0.5, center_of_mass=(0, 0, 0.08), stiffness=(1e4, 4e4)),
)
BRIEF = SearchBrief(
    part=TASK.part,
    aim=np.array((0.001, -0.0005, 0, 0, 0, 0)),
    lateral=0.002,
    yaw=0.01,
    most_yaw=0.025,
    tilt=0.005,
    attempt=1,
    force=3.5,
    speed=0.009,
    yaw_speed=0.3,
    turn_braking=5.0,
    lever_error=0.002,
    twist_noise=0.002,
    period_s=0.008,
    lag_s=0.032,
)
MOUNT = CameraMount(position=(0, -0.09, 0.07), rpy=(math.radians(-33), 0, 0))
LENS = Intrinsics(640, 480, 382.0, 382.0, 319.5, 239.5)
FLANGE_IN_BASE = TASK.hole.pose_in_base @ Pose((0, 0, 0.03)) @ TASK.tool.tip_in_flange.inverse()
"""With the tip 30 mm above the hole."""


def drawn_view(time_s: float = 0.0) -> Frame:
    """Return a flat drawing of the task's peg and opening, as seen from `FLANGE_IN_BASE`."""
    import cv2  # Here, so that pytest starts without it.

    hole_in_camera = (FLANGE_IN_BASE @ MOUNT.pose_in_flange).inverse() @ TASK.hole.pose_in_base
    image = np.full((LENS.height, LENS.width, 3), 170, np.uint8)
    for outline, heights, colour in (
        (TASK.part.opening, (0.0,), (30, 30, 30)),
        (TASK.part.outline, (0.03, 0.09), (200, 120, 40)),
    ):
        corners = np.array([(x, y, z) for x, y in outline.points for z in heights])
        pixels = LENS.project(hole_in_camera.apply(corners)).round().astype(np.int32)
        cv2.fillConvexPoly(image, cv2.convexHull(pixels), colour)
    return Frame(time_s, image, LENS)
