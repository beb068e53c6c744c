"""Reading `getAlarmNum`, which lists the last five alarms whether or not they are still active."""

import re

HISTORY_LENGTH = 5
ESTOP_ALARMS = ("0-1030-45", "0-1030-46", "0-1030-47")
"""The button, the controller's own logic and the external input. They outlast the stop."""
POWER_ON_ALARM = "0-1800-c9"
"""Servo alarm 201, "joint not ready", which the service manual calls normal after power-on."""


def parse_history(reply: str) -> list[str]:
    """Return the codes in "[0-1030-45],[],[],[],[]"."""
    return re.findall(r"\[([^\]]+)\]", reply)


def raised_between(before: list[str], after: list[str]) -> set[str]:
    """Return the fewest new alarms, at least one, that turn one history into the other.

    No source says at which end the newest is, so both are tried. With no fit, all count as new.
    """
    for count in range(1, len(after) + 1):
        raised: set[str] = set()
        for old, new in ((before, after), (before[::-1], after[::-1])):
            if new[count:] == old[: HISTORY_LENGTH - count]:
                raised.update(new[:count])
        if raised:
            return raised
    return set(after)


def is_power_on_only(before: list[str], after: list[str]) -> bool:
    """Whether the normal power-on alarm, and no other, was raised between two histories."""
    return {code.lower() for code in raised_between(before, after)} == {POWER_ON_ALARM}
