"""A UR controller's ports, in front of any arm and force sensor."""

from peg_ur.emulator.server import UrEmulator

__all__ = ["UrEmulator"]
