"""What a step is told in each control period."""

from typing import NamedTuple

from peg_sdk.geometry.rotation import Array
from peg_sdk.interfaces.arm import ArmState
from peg_sdk.interfaces.gripper import GripperState
from peg_sdk.skill.estimators.hole import HoleEstimate
from peg_sdk.skill.estimators.zero import Thresholds


class State(NamedTuple):
    """One period's knowledge. Poses, twists and wrenches are 6-vectors in the believed hole frame.

    Attributes:
        time_s: When the period began.
        arm: As it reports itself.
        pose: Of the tip, by that report.
        setpoint: The last one sent.
        velocity: The set-point's twist.
        under_way: How far the set-point has gone that the force sensor has yet to feel.
        reading: The force sensor's raw values.
        load: What the surroundings do to the peg, in the tip frame.
        wrench: The same, smoothed, in the hole's axes.
        inertia_doubt: In N: how much of its force may be the tool's own inertia.
        thresholds: As the last tare set them.
        hole: As last seen, or else as stated.
        seen_until: When the newest frame that has been answered was exposed.
        wish: Where a policy that uses images wants the tip, in the period when it answers.
        can_look: Whether no frame is in flight, so that such a policy can be asked.
        grip: The gripper's state, if the cell has one.
    """

    time_s: float
    arm: ArmState
    pose: Array
    setpoint: Array
    velocity: Array
    under_way: Array
    reading: Array
    load: Array
    wrench: Array
    inertia_doubt: float
    thresholds: Thresholds
    hole: HoleEstimate
    seen_until: float = -float("inf")
    wish: Array | None = None
    can_look: bool = True
    grip: GripperState | None = None
