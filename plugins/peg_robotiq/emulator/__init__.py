"""A Robotiq gripper's two protocols, in front of any gripper."""

from peg_robotiq.emulator.server import RobotiqEmulator

__all__ = ["RobotiqEmulator"]
