"""The `gripper` section of a cell with a Robotiq gripper, and its emulator's switches."""

from typing import Literal, TypeAlias

from attrs import frozen

from peg_sdk import SettingError, setting

Model: TypeAlias = Literal["2f85", "2f140", "hand_e"]
STROKES: dict[Model, float] = {"2f85": 0.085, "2f140": 0.14, "hand_e": 0.05}
"""In m."""


@frozen(kw_only=True)
class RobotiqOptions:
    """How to reach the gripper, and how it grips."""

    model: Model = setting(help="Which gripper it is. The protocol does not say.")
    port: str | None = setting(None, help="The RS-485 adapter's device, for Modbus RTU.")
    host: str | None = setting(None, help="In its place: a UR arm that has Robotiq's URCap.")
    text_port: int = setting(63352, between=(1, 65535), help="The URCap's TCP port.")
    slave: int = setting(9, between=(1, 247), help="The Modbus address.")
    opening: float | None = setting(
        None, unit="mm", between=(1, 140), help="How wide to open; fully, if left out."
    )
    force: float = setting(0.5, between=(0, 1), help="From its least force to its greatest.")
    speed: float = setting(0.5, between=(0, 1), help="From its least speed to its greatest.")
    timeout: float = setting(2.0, unit="s", between=(0.1, 60), help="For connecting, and a reply.")

    def __attrs_post_init__(self) -> None:
        if bool(self.port) == bool(self.host):
            raise SettingError("port", "state either this, for a serial line, or a UR arm's host")
        if self.opening and self.opening > self.stroke + 1e-9:
            raise SettingError("opening", f"a {self.model} opens to {1e3 * self.stroke:g} mm")

    @property
    def stroke(self) -> float:
        """Its widest opening."""
        return STROKES[self.model]


@frozen(kw_only=True)
class Switches:
    """Each thing that differs between grippers, or that no source confirms."""

    link: Literal["modbus", "text"] = setting("modbus", help="A pseudo-terminal, or a TCP port.")
    activated: bool = setting(True, help="Whether it has been activated since it was powered on.")
    echo_delay: float = setting(
        0.03, unit="ms", between=(0, 400), help="Until a command shows in the status."
    )
    ack_newline: bool = setting(False, help="Whether the text port ends `ack` with a newline.")
