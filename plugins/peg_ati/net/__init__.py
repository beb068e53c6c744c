"""The Net F/T box: its driver and its emulator."""

from peg_ati.emulation import SettableLoad
from peg_ati.net.driver import NetSensor
from peg_ati.net.emulator import NetEmulator
from peg_ati.options import NetEmulatorOptions, NetOptions

__all__ = ["NetEmulator", "NetEmulatorOptions", "NetOptions", "NetSensor", "SettableLoad"]
