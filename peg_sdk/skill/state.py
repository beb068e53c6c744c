"""What a step is told in each control period."""

from typing import NamedTuple

from peg_sdk.geometry.pose import Pose
from peg_sdk.geometry.rotation import Array
from peg_sdk.geometry.wrench import Wrench
from peg_sdk.interfaces.arm import ArmState


class State(NamedTuple):
    """One period's knowledge, in the believed hole frame. Nothing in it is ever changed."""

    time_s: float
    arm: ArmState
    tip: Pose
    setpoint: Array
    velocity: Array
    load: Array
    wrench: Wrench
