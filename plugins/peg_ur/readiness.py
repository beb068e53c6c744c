"""Whether the arm can follow set-points, in words for whoever stands at its pendant."""

from peg_sdk import DeviceError
from peg_ur.protocol import SafetyMode
from peg_ur.rtde import State

FULL_PACE = 0.98


def require_no_stop(state: State) -> None:
    """Raise unless the safety system lets the arm move. Only a person ever clears a stop."""
    if (mode := state["safety_mode"]) in (SafetyMode.NORMAL, SafetyMode.REDUCED):
        return
    name = SafetyMode(mode).name.lower().replace("_", " ") if mode in list(SafetyMode) else mode
    raise DeviceError(
        "arm", f"its safety mode is {name}; find the cause, and clear it at the pendant"
    )


def require_full_slider(state: State) -> None:
    """Raise if the speed slider would make the arm later than it says."""
    if (share := state["target_speed_fraction"]) < FULL_PACE:
        raise DeviceError(
            "arm",
            f"its speed slider is at {share:.0%}; set it to 100%, and lower safety.max_speed_mm_s",
        )
