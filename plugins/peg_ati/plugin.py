"""What this plugin offers."""

from peg_ati.options import NetEmulatorOptions, NetOptions, SerialEmulatorOptions, SerialOptions
from peg_sdk import Component, hookimpl


@hookimpl
def peg_components() -> list[Component]:
    """Return both drivers and their emulators."""
    return [
        Component(
            kind="force_sensor",
            name="ati_net",
            factory="peg_ati.net.driver:NetSensor",
            summary="An ATI sensor on a Net F/T box, over UDP.",
            options=NetOptions,
        ),
        Component(
            kind="force_sensor",
            name="ati_serial",
            factory="peg_ati.digital.driver:SerialSensor",
            summary="An ATI Digital F/T sensor, over RS-485.",
            options=SerialOptions,
        ),
        Component(
            kind="emulator",
            name="ati_net",
            factory="peg_ati.net.emulator:NetEmulator",
            summary="A Net F/T box on loopback.",
            options=NetEmulatorOptions,
        ),
        Component(
            kind="emulator",
            name="ati_serial",
            factory="peg_ati.digital.emulator:SerialEmulator",
            summary="A Digital F/T sensor on a pseudo-terminal.",
            options=SerialEmulatorOptions,
        ),
    ]
