"""The colour camera of one RealSense D455 at 640x480, as its maker lists it."""

from attrs import evolve

from peg_sdk import Intrinsics

PINHOLE = Intrinsics(640, 480, fx=381.87, fy=381.37, cx=325.15, cy=239.29)
DISTORTED = evolve(PINHOLE, distortion=(-0.05698, 0.06602, 0.00021, 0.00069, -0.02085))

NEAR, FAR = 0.005, 8.0
"""Nothing is drawn outside these distances, in metres."""

CAMERA = "wrist"
"""The camera's name in the model."""

WRIST_GROUPS = (0, 1, 1, 0, 0, 0)
"""The geom groups that it sees: the scene (1) and the arm (2), but not its own case (4)."""

OUTSIDE_GROUPS = (0, 1, 1, 0, 1, 0)
