"""The twins' sections of a cell file."""

import math
from typing import Literal

from attrs import frozen

from peg_sdk import ArmTiming, setting

PERIOD_S = 0.008
"""The arm takes one set-point in each period."""


@frozen(kw_only=True)
class WorldOptions:
    """The truth that the skill is not told. What is left out is drawn from the seed."""

    hole_offset: tuple[float, float, float] | None = setting(
        None,
        unit="mm",
        between=(-500, 500),
        help="True minus believed position, in the hole frame. Drawn within the uncertainty.",
    )
    hole_yaw: float | None = setting(
        None,
        unit="deg",
        between=(-180, 180),
        help="True minus believed yaw. Drawn within the uncertainty.",
    )
    hole_tilt: tuple[float, float] | None = setting(
        None,
        unit="deg",
        between=(-20, 20),
        help="The true axis's turn about the hole frame's x and y. Drawn within the uncertainty.",
    )
    hole_depth: float | None = setting(
        None, unit="mm", between=(0, 300), help="The true depth; 0 is no hole. As in part."
    )
    clearance: float | None = setting(
        None,
        unit="mm",
        between=(-10, 10),
        help="The true clearance; below 0 the hole is too small. As in part.",
    )
    obstruction: float = setting(
        0.0, unit="mm", between=(0, 200), help="The thickness of something lying on the bottom."
    )
    peg_offset: tuple[float, float, float] | None = setting(
        None,
        unit="mm",
        between=(-10, 10),
        help="The peg's place in the nominal tip frame. Drawn within tool.grip_error_mm.",
    )
    peg_skew: tuple[float, float, float] | None = setting(
        None,
        unit="deg",
        between=(-10, 10),
        help="The peg's turn about that frame's x, y and z. Drawn within tool.grip_angle_deg.",
    )
    chamfer: float | None = setting(
        None, unit="mm", between=(0, 10), help="The true chamfer on the peg's end. As in part."
    )
    hole_chamfer: float | None = setting(
        None, unit="mm", between=(0, 10), help="The true chamfer on the opening. As in part."
    )
    gripper: bool = setting(False, help="Two fingers hold the peg, in place of a round holder.")
    bare_length: float | None = setting(
        None,
        unit="mm",
        between=(1, 300),
        help="From the peg's end to the fingers. Drawn 5 to 15 mm longer than the insertion.",
    )
    friction: float | None = setting(
        None, between=(0.01, 1.5), help="Between peg and block. Drawn from 0.2 to 0.5."
    )
    stiffness: float | None = setting(
        None,
        unit="n_mm",
        between=(0.5, 2000),
        help="Of the tip, in every direction. Drawn within tool.stiffness_n_mm.",
    )
    delay: float = setting(
        0.016, unit="ms", between=(0, 1000), help="From sending a set-point until the arm acts."
    )
    start_in_view: bool | None = setting(
        None, help="Whether the camera has the hole in view at the start. Either, if left out."
    )
    start_joints: tuple[float, float, float, float, float, float] | None = setting(
        None,
        unit="deg",
        between=(-360, 360),
        help="The arm's joints at the start. Drawn with the tip 200 to 400 mm from the hole.",
    )
    start_tip: tuple[float, float, float] | None = setting(
        None,
        unit="mm",
        between=(-1000, 1000),
        help="Start upright with the tip here in the true hole's frame, as if jogged there.",
    )
    renderer: Literal["auto", "opengl", "raycast"] = setting(
        "auto", help="How the camera draws; auto ray-casts where there is no OpenGL."
    )
    look: Literal["training", "shifted"] = setting(
        "training", help="The scene's appearance; shifted is for testing and never trained on."
    )
    real_time: bool = setting(
        False, help="Run on the wall clock in a background thread, as an emulator needs."
    )

    @property
    def delay_periods(self) -> int:
        """The delay, rounded up to whole periods."""
        return math.ceil(self.delay / PERIOD_S - 1e-9)

    @property
    def arm_timing(self) -> ArmTiming:
        """How the twin arm follows set-points in this world."""
        return ArmTiming(PERIOD_S, self.delay_periods * PERIOD_S)


@frozen(kw_only=True)
class ForceSensorOptions:
    """The twin force sensor's flaws. Set all to 0 for exact readings."""

    force_noise: float = setting(
        0.06, unit="n", between=(0, 10), help="Standard deviation on each axis."
    )
    torque_noise: float = setting(
        0.002, unit="nm", between=(0, 1), help="Standard deviation on each axis."
    )
    bias: float = setting(
        5.0,
        unit="n",
        between=(0, 100),
        help="Each axis's bias is drawn within this; for torques, at a lever of 20 mm.",
    )
    drift: float = setting(
        0.3,
        unit="n",
        between=(0, 100),
        help="Each axis's drift in a minute is drawn within this; torques as for bias.",
    )


@frozen(kw_only=True)
class CameraOptions:
    """Faults of the twin camera, for testing what a cell does when it cannot see."""

    lens_covered: bool = setting(False, help="The images are black, but for noise.")
    lights_off: bool = setting(False, help="The images are nearly black.")
    stamp_error: float = setting(
        0.0,
        unit="ms",
        between=(-50, 50),
        help="Frames claim to be this much newer than they are.",
    )
