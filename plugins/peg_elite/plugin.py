"""Registers the Elite driver and its emulator."""

from peg_elite.options import EliteOptions
from peg_elite.switches import Switches
from peg_sdk import Component, hookimpl


@hookimpl
def peg_components() -> list[Component]:
    """Return the `elite` arm and the emulator of the same name."""
    return [
        Component(
            kind="arm",
            name="elite",
            factory="peg_elite.arm:EliteArm",
            summary="An Elite Robots EC arm, over its command and state ports.",
            options=EliteOptions,
            timing=lambda options, _: options.timing,
        ),
        Component(
            kind="emulator",
            name="elite",
            factory="peg_elite.emulator:EliteEmulator",
            summary="Any arm behind an Elite EC controller's protocol, on loopback.",
            options=Switches,
        ),
    ]
