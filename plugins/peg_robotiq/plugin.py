"""Registers the Robotiq driver and its emulator."""

from peg_robotiq.options import RobotiqOptions, Switches
from peg_sdk import Component, hookimpl


@hookimpl
def peg_components() -> list[Component]:
    """Return the `robotiq` gripper and the emulator of the same name."""
    return [
        Component(
            kind="gripper",
            name="robotiq",
            factory="peg_robotiq.gripper:RobotiqGripper",
            summary="A Robotiq 2F or Hand-E gripper, over Modbus RTU or a UR arm's text port.",
            options=RobotiqOptions,
        ),
        Component(
            kind="emulator",
            name="robotiq",
            factory="peg_robotiq.emulator:RobotiqEmulator",
            summary="Any gripper behind Robotiq's registers, on a pseudo-terminal or loopback.",
            options=Switches,
        ),
    ]
