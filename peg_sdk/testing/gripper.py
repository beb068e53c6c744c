"""The conformance check for grippers."""

from collections.abc import Callable

from peg_sdk.interfaces.clock import Clock, RealClock
from peg_sdk.interfaces.gripper import LONGEST_STROKE_S, MAX_GRIP_AGE_S, Gripper, GripperState
from peg_sdk.testing.device import opened, watch
from peg_sdk.testing.requirements import Measurements, require, require_instance, require_refusal

POLL_S = 0.008
STILL_M = 0.001


def check_gripper(
    gripper: Gripper, *, clock: Clock | None = None, allow_motion: bool = False
) -> Measurements:
    """Check a gripper's lifecycle and stamps, that connecting moves nothing, and its strokes.

    Args:
        gripper: Unopened. It is left closed, which is to say disconnected.
        clock: The one that it was built with; the real clock by default.
        allow_motion: Let fingers that hold nothing open, close on nothing, and open again. A
            twin's always do.
    """
    require_instance(gripper, Gripper, "the gripper")
    clock = clock or RealClock()
    may_move = allow_motion or gripper.simulated
    if may_move:  # A driver that fails this one would close its fingers.
        require_refusal(gripper.grasp, "grasp() before open()")
    with opened(gripper):
        states, measured = watch(gripper.read, _validate, lambda it: it[1:], clock, MAX_GRIP_AGE_S)
        _require_still(states, "open() must not move the fingers")
        if may_move and not states[-1].is_holding:
            measured |= _check_strokes(gripper, clock)
        last = gripper.read()
    with gripper:
        _require_still([last, gripper.read()], "close() and open() must leave the fingers be")
    return measured


def _validate(state: GripperState) -> None:
    require_instance(state, GripperState, "what read() returns")
    require(0 <= state.opening < 1, f"the opening is {state.opening:g} m; give metres, not counts")


def _require_still(states: list[GripperState], mend: str) -> None:
    first = states[0]
    for state in states:
        is_as_before = abs(state.opening - first.opening) < STILL_M
        is_as_before &= state.is_holding == first.is_holding and not state.is_moving
        require(is_as_before, f"it went from {first} to {state} unasked; {mend}")


def _check_strokes(gripper: Gripper, clock: Clock) -> Measurements:
    gripper.start()
    _stroke(gripper, gripper.release, clock)
    closed, closing_s = _stroke(gripper, gripper.grasp, clock)
    apart, opening_s = _stroke(gripper, gripper.release, clock)
    require(not closed.is_holding, "closed on nothing, it says that it holds; a miss would pass")
    require(not apart.is_holding, "with its fingers open, it says that it holds")
    require(
        apart.opening > closed.opening + STILL_M,
        "the opening is no wider after release() than after grasp(); the two may be swapped",
    )
    return {"closing_s": closing_s, "opening_s": opening_s, "opening_mm": 1e3 * apart.opening}


def _stroke(
    gripper: Gripper, begin: Callable[[], None], clock: Clock
) -> tuple[GripperState, float]:
    began_s = clock.now()
    begin()
    require(
        gripper.read().is_moving,
        f"straight after {begin.__name__}() it is not moving; return at once, and say is_moving "
        "until the gripper has taken the command and stopped",
    )
    while (state := gripper.read()).is_moving:
        require(clock.now() < began_s + LONGEST_STROKE_S, "its fingers never stop moving")
        clock.sleep_until(clock.now() + POLL_S)
    return state, clock.now() - began_s
