"""An Elite EC controller on loopback, in front of any arm."""

from peg_elite.emulator.faults import Fault
from peg_elite.emulator.ideal_arm import IdealArm
from peg_elite.emulator.server import EliteEmulator
from peg_elite.switches import Switches

__all__ = ["EliteEmulator", "Fault", "IdealArm", "Switches"]
