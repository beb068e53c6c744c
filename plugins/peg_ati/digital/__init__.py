"""The Digital F/T sensor: its driver and its emulator."""

from peg_ati.digital.driver import SerialSensor
from peg_ati.digital.emulator import SerialEmulator
from peg_ati.emulation import SettableLoad
from peg_ati.options import SerialEmulatorOptions, SerialOptions

__all__ = [
    "SerialEmulator",
    "SerialEmulatorOptions",
    "SerialOptions",
    "SerialSensor",
    "SettableLoad",
]
