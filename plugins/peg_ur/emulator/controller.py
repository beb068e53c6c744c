"""The emulated controller's state: modes, the program, the arm and its sensor."""

import math
import time
from collections import Counter
from contextlib import suppress

import numpy as np

from peg_sdk import (
    Arm,
    Array,
    ChainKinematics,
    DeviceError,
    ForceSensor,
    InputError,
    Joints,
    UniversalKinematics,
    UnreachableError,
    dh_link,
    vector_from_rotation,
)
from peg_ur import protocol
from peg_ur.emulator.programs import Playing
from peg_ur.options import Switches
from peg_ur.protocol import Program, SafetyMode
from peg_ur.rtde import State

_COMPILING_S = 0.05
_CALIBRATION_ERROR = 0.0005
"""In m and rad. It puts the nominal model about a millimetre off, as real arms' calibrations do."""


class Controller:
    """Its joints are a UR's, whatever arm it moves: only the flange's pose passes between them.

    Attributes:
        dh_rows: Each link's d, a, alpha and theta.
        counts: Of programs, stops, unlocks and bites of the watchdog.
    """

    def __init__(self, arm: Arm, switches: Switches) -> None:
        self._arm, self._switches = arm, switches
        self.sensor: ForceSensor | None = None
        nominal = UniversalKinematics.named(switches.model)
        errors = np.random.default_rng(0).uniform(-1, 1, (6, 4)) * _CALIBRATION_ERROR
        self.dh_rows = np.insert(nominal.dh_rows, 3, 0, axis=1) + errors * switches.calibrated
        self._kinematics = ChainKinematics(
            links=[dh_link(*row) for row in self.dh_rows],
            joint_ranges=nominal.joint_ranges,
            joint_speeds=nominal.joint_speeds,
            nominal=nominal,
        )
        self._measured_s, self._flange, _ = arm.read()
        heading, quarter = math.atan2(*-self._flange.position[1::-1]), math.pi / 2
        try:
            elbow_up = (heading, -quarter, quarter, -quarter, -quarter, 0.0)
            self._joints = self._target = self._kinematics.inverse(self._flange, elbow_up)
        except UnreachableError:
            raise InputError(
                f"a {switches.model} cannot be where the twin is; name another"
            ) from None
        self.robot_mode = protocol.RUNNING if switches.powered else protocol.POWER_OFF
        self.safety_mode, self.is_remote = SafetyMode.NORMAL, True
        self.slider = self.scaling = 1.0
        self.inputs: State = {}
        self.counts = Counter[str](dict.fromkeys(("programs", "stops", "unlocks", "watchdog"), 0))
        self._program: Playing | None = None
        self._outputs: State = {}
        self._zero: Array = np.zeros(6)
        self._plays_s = self._zeroes_s = self._heard_s = math.inf
        self._booted_s = time.monotonic() - 100

    @property
    def runtime_state(self) -> Program:
        """A stop of the safety system only pauses the program."""
        if self._program is None or time.monotonic() < self._plays_s:
            return Program.STOPPED
        return Program.PLAYING if self.safety_mode == SafetyMode.NORMAL else Program.PAUSED

    def play(self, program: Playing) -> None:
        """Replace whatever runs, unless the controller would ignore a script."""
        is_ready = self.robot_mode == protocol.RUNNING and self.safety_mode == SafetyMode.NORMAL
        if is_ready and self.is_remote:
            self.stop()
            self._arm.start()
            self._program, self._heard_s = program, time.monotonic()
            self._plays_s = self._heard_s + _COMPILING_S
            self._zeroes_s = self._plays_s + self._switches.zeroes_after
            self.counts["programs"] += 1

    def stop(self) -> None:
        """End the program, and halt."""
        self.counts["stops"] += self._program is not None
        self._program = None
        self._arm.stop()

    def halt_for(self, mode: SafetyMode) -> None:
        """Enter a stop of the safety system."""
        self.safety_mode = mode
        self._arm.stop()

    def hear(self, values: State) -> None:
        """Take in some input registers."""
        self.inputs |= values
        self._heard_s = time.monotonic()
        if self._program and self.safety_mode == SafetyMode.NORMAL:
            self._program.hear(self.inputs)
            if self._program.zeroes_sensor:
                self._zeroes_s = self._heard_s

    def tick(self, *, is_on_time: bool) -> None:
        """Run the program for one period."""
        if (program := self._program) is None or self.runtime_state != Program.PLAYING:
            return
        is_starved = is_on_time and time.monotonic() > self._heard_s + program.watchdog_s
        self.counts["watchdog"] += is_starved
        if program.has_ended or is_starved:
            self.stop()
        elif target := program.target(is_on_time=is_on_time):
            self._follow(target)

    def state(self) -> State:
        """Return the outputs."""
        time_s, flange, _ = self._arm.read()
        if time_s > self._measured_s:
            self._measured_s, self._flange = time_s, flange
            with suppress(UnreachableError):
                self._joints = self._kinematics.inverse(flange, self._joints)
        runtime_state, flange = self.runtime_state, self._flange
        if self._program and runtime_state != Program.STOPPED:
            self._outputs |= self._program.outputs
        else:
            self._target = self._joints
        is_playing = runtime_state == Program.PLAYING
        return self._outputs | {
            "timestamp": time.monotonic() - self._booted_s,
            "actual_q": self._joints,
            "target_q": self._target,
            "actual_TCP_pose": (*flange.position, *vector_from_rotation(flange.rotation)),
            "actual_TCP_force": self._load().reshape(2, 3).dot(flange.rotation.T).ravel(),
            "speed_scaling": self.scaling * is_playing,
            "target_speed_fraction": self.slider,
            "robot_mode": self.robot_mode,
            "safety_mode": self.safety_mode,
            "safety_status_bits": 1 << (self.safety_mode - 1),
            "runtime_state": runtime_state,
            "robot_status_bits": (self.robot_mode > protocol.POWER_OFF) + 2 * is_playing,
        }

    def _follow(self, target: Joints) -> None:
        try:
            self._arm.command(self._kinematics.forward(target))
            self._target = target
        except DeviceError:
            self.halt_for(SafetyMode.PROTECTIVE_STOP)

    def _load(self) -> Array:
        load = np.concatenate(self.sensor.read().wrench) if self.sensor else np.zeros(6)
        if time.monotonic() >= self._zeroes_s:
            self._zero, self._zeroes_s = load, math.inf
        zeroed: Array = load - self._zero
        return zeroed
