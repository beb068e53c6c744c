"""The conformance check for arms."""

import math

import numpy as np

from peg_sdk.geometry.rotation import norm
from peg_sdk.interfaces.arm import Arm, ArmState, ArmTiming
from peg_sdk.interfaces.clock import Clock, RealClock
from peg_sdk.settings.safety import Safety
from peg_sdk.testing.device import opened, watch
from peg_sdk.testing.motion import check_motion
from peg_sdk.testing.requirements import (
    Measurements,
    require,
    require_harmless,
    require_instance,
    require_pose,
    require_refusal,
)


def check_arm(arm: Arm, *, clock: Clock | None = None, allow_motion: bool = False) -> Measurements:
    """Check an arm's lifecycle, stamps and units, and if it may move, its delay and its stop.

    Args:
        arm: Unopened, at rest. It is left closed, where it began.
        clock: The one that it was built with; the real clock by default.
        allow_motion: Let a real arm be started and moved by 4 mm and half a degree, with no force
            guard. Give the tool 20 mm of room all round. A twin is always moved.
    """
    require_instance(arm, Arm, "the arm")
    clock = clock or RealClock()
    with opened(arm):
        require_instance(arm.timing, ArmTiming, "timing")
        period_s, delay_s = arm.timing
        require(
            0 < period_s <= 0.1 and 0 <= delay_s <= 2,
            f"timing has a period of {period_s:g} s and a delay of {delay_s:g} s; give seconds, "
            "not milliseconds or hertz",
        )
        states, measured = watch(
            arm.read,
            _validate,
            lambda state: state.flange_in_base.position,
            clock,
            Safety().max_reading_age,
        )
        _check_kinematics(arm, states[-1])
        require_refusal(lambda: arm.command(arm.read().flange_in_base), "command() before start()")
        require_harmless(arm.stop, "stop() before start()")
        if allow_motion or arm.simulated:
            measured |= check_motion(arm, clock)
    return measured


def _validate(state: ArmState) -> None:
    require_instance(state, ArmState, "what read() returns")
    require_pose(state.flange_in_base, "flange_in_base")
    require(
        np.all(np.abs(state.joints) < 4 * math.pi),
        f"the joints are {np.round(state.joints, 1)}; give radians, not degrees",
    )


def _check_kinematics(arm: Arm, state: ArmState) -> None:
    if arm.kinematics is None:
        return
    require(len(state.joints), "an arm with kinematics must report its joints")
    error = state.flange_in_base.inverse() @ arm.kinematics.forward(state.joints)
    require(
        norm(error.position) < 0.002 and np.allclose(error.rotation, np.eye(3), atol=0.01),
        f"the joints put the flange at {error} from the pose reported; report the flange itself "
        "in the base frame, not a tool centre point or a user frame",
    )
