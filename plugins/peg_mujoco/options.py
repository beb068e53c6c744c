"""The twins' sections of a cell file."""

import math
from pathlib import Path
from typing import Literal, TypeAlias

from attrs import frozen

from peg_mujoco.resistance_options import ResistanceOptions
from peg_sdk import ArmTiming, Part, SettingError, setting

PERIOD_S = 0.008
"""The arm takes one set-point in each period, which is this long unless it states another."""

STEP_S = 0.004
"""Of the physics."""

ArmName: TypeAlias = Literal["ec66", "ur3e", "ur5e", "ur10e"]


@frozen(kw_only=True)
class ArmModel:
    """An arm of the user's own."""

    file: Path = setting(help="An MJCF or URDF model of six or seven turning joints.")
    flange: str | None = setting(
        None, help="Its body or site whose z points out of the flange: attachment_site or tool0."
    )
    joint_speed: float = setting(
        math.radians(150), unit="deg_s", between=(10, 1000), help="The top speed of each joint."
    )


@frozen(kw_only=True)
class WorldOptions:
    """The truth that the skill is not told. What is left out is drawn from the seed."""

    arm: ArmName = setting("ec66", help="Which arm the twin is.")
    arm_model: ArmModel | None = setting(None, help="In its place, an arm from a file.")
    period: float = setting(
        PERIOD_S, unit="ms", between=(4, 20), help="Between set-points: a multiple of 4 ms."
    )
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
    made_for: Part | None = setting(
        None, help="The fixed part is the one that fits this other part. As in part."
    )
    obstruction: float = setting(
        0.0, unit="mm", between=(0, 200), help="The thickness of something lying on the bottom."
    )
    resistance: ResistanceOptions | None = setting(
        None, help="The true drag, click and latch. In the middle of part.seating's windows."
    )
    blocked_holes: tuple[int, ...] = setting(
        (), between=(1, 1000), help="The numbers of a pallet's holes that have 3 mm of swarf."
    )
    oversize_parts: tuple[int, ...] = setting(
        (), between=(1, 1e6), help="The numbers of the picks that fetch a part 0.5 mm too large."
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
    grip_stiffness: float | None = setting(
        None,
        unit="nm_rad",
        between=(1, 1e6),
        help="Of the peg's turning in the fingers. Drawn from 60 to 150, within what tool states.",
    )
    grip_force: float | None = setting(
        None,
        unit="n",
        between=(1, 5000),
        help="The peg slides in the fingers above this. As in tool, or else 40 N.",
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
    joint_stiffness: tuple[float, ...] | None = setting(
        None,
        unit="nm_rad",
        between=(100, 1e7),
        help="The arm yields at its joints, and not at the tip.",
    )
    link_mass: float = setting(
        0.0, unit="kg", between=(0, 20), help="Of each link, which rides on yielding joints."
    )
    delay: float = setting(
        0.016, unit="ms", between=(0, 1000), help="From sending a set-point until the arm acts."
    )
    lag: float = setting(
        0.0, unit="ms", between=(0, 500), help="The time constant with which the arm then follows."
    )
    standing_error: tuple[float, float, float] = setting(
        (0.0, 0.0, 0.0),
        unit="mm",
        between=(-2, 2),
        help="Where the reported pose settles, from the set-point, in the base frame.",
    )
    backlash: float = setting(
        0.0, unit="mm", between=(0, 2), help="The motion lost on a reversal, which is not reported."
    )
    start_in_view: bool | None = setting(
        None, help="Whether the camera has the hole in view at the start. Either, if left out."
    )
    start_joints: tuple[float, ...] | None = setting(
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

    def __attrs_post_init__(self) -> None:
        if abs(math.remainder(self.period, STEP_S)) > 1e-9:
            raise SettingError("period", "the physics steps by 4 ms; give the nearest multiple")
        if self.arm_model and self.arm != "ec66":
            raise SettingError("arm", "arm_model says which arm it is; state one of the two")
        if self.stiffness and self.joint_stiffness:
            raise SettingError("stiffness", "the arm yields at its tip or its joints; state one")
        for name in ("bare_length", "grip_stiffness", "grip_force"):
            if getattr(self, name) and not self.gripper:
                raise SettingError(name, "needs `gripper: true`")

    def require_joint_count(self, count: int) -> None:
        """Raise `SettingError` unless each option for the joints has so many."""
        for name in ("joint_stiffness", "start_joints"):
            if (values := getattr(self, name)) is not None and len(values) != count:
                raise SettingError(name, f"the arm has {count} joints; give a number for each")

    @property
    def delay_periods(self) -> int:
        """The delay, rounded up to whole periods."""
        return math.ceil(self.delay / self.period - 1e-9)

    @property
    def arm_timing(self) -> ArmTiming:
        """How the twin arm follows set-points: its delay with its lag."""
        return ArmTiming(self.period, self.delay_periods * self.period + self.lag)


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
    cross_talk: float = setting(
        0.0,
        between=(0, 0.2),
        help="Each axis reads a share of each other, drawn within this; torques at 40 mm.",
    )
    filter: float = setting(
        0.0, unit="ms", between=(0, 50), help="The time constant of its low-pass filter."
    )
    cable_pull: float = setting(
        0.0,
        unit="n",
        between=(0, 50),
        help="How much a cable's pull changes between the start and the hole.",
    )
    freeze_after: float | None = setting(
        None,
        unit="s",
        between=(0, 1e6),
        help="From this long after opening, it repeats one value under fresh stamps.",
    )
    freeze_below: float | None = setting(
        None,
        unit="mm",
        between=(-200, 1000),
        help="The same, once the peg's end has been this low in the true hole's frame.",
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


@frozen(kw_only=True)
class GripperOptions:
    """The twin gripper's speed and mishaps. Picks from the feeder count from 1."""

    stroke: float = setting(0.3, unit="ms", between=(0, 5000), help="To open or to close.")
    misses: tuple[int, ...] = setting((), between=(1, 1e6), help="Picks that find no part.")
    drops: tuple[int, ...] = setting(
        (), between=(1, 1e6), help="Picks whose part falls out a second after it is grasped."
    )
