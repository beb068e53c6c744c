"""The driver for Elite Robots EC arms."""

import contextlib
import threading
from typing import NamedTuple

from peg_elite.identity import Identity, identify
from peg_elite.monitor import Monitor
from peg_elite.options import EliteOptions
from peg_elite.power import PowerUp, halt, require_ready
from peg_elite.protocol import FRAME_PERIOD_S, ArmError, radians
from peg_elite.rpc import CommandPort
from peg_elite.stream import Stream
from peg_sdk import (
    Arm,
    ArmState,
    ArmTiming,
    Context,
    InputError,
    Joints,
    Pose,
    StateError,
    UnreachableError,
    is_loopback,
)

_FRESH_FRAME_WAIT_S = 1.0


class _Connection(NamedTuple):
    port: CommandPort
    monitor: Monitor
    identity: Identity


class EliteArm(Arm):
    """Streams joints to the command port and reads the state port.

    While the arm is not started, `read` works in any mode and under any alarm, so that it can be
    checked and taught.
    """

    def __init__(self, options: EliteOptions, context: Context | None = None) -> None:
        self.emulated = is_loopback(options.host)
        self._options = options
        self._clock = (context or Context()).clock
        self._connection: _Connection | None = None
        self._stream: Stream | None = None
        self._target: Joints = ()
        self._stopped = threading.Event()
        self._lifecycle = threading.RLock()
        self._may_move = False

    @property
    def timing(self) -> ArmTiming:
        timing = self._options.timing
        if timing is None:
            raise InputError("the arm's delay is not stated; set arm.lookahead_ms, at first to 200")
        return timing

    def open(self) -> None:
        if self._connection is not None:
            return
        options = self._options
        port = CommandPort(options.host, options.command_port, options.timeout)
        try:
            identity = identify(port)
            self._connection = _Connection(port, Monitor(options, self._clock), identity)
        except BaseException:
            port.close()
            raise
        self.kinematics = identity.kinematics

    def close(self) -> None:
        if self._connection is None:
            return
        port, monitor, _ = self._connection
        # A stop that has already been reported as failed is tried again, but not reported again.
        reported = (ArmError,) if self._stopped.is_set() else ()
        try:
            with contextlib.suppress(*reported):
                self.stop()
        finally:
            self._connection, self._may_move = None, False
            monitor.close()
            port.close()

    def describe(self) -> dict[str, str]:
        port, monitor, identity = self._require_open()
        _, status = monitor.newest()
        return {
            "model": f"Elite {identity.model}",
            "firmware": identity.firmware,
            "address": f"{self._options.host}:{self._options.command_port}",
            "mode": status.mode.name.lower(),
            "state": status.state.name.lower(),
            "servos": "on" if port.ask("getServoStatus") else "off",
        }

    def read(self) -> ArmState:
        _, monitor, identity = self._require_open()
        if stream := self._stream:
            self._require_following(monitor, stream)
        time_s, status = monitor.newest()
        return ArmState(time_s, identity.kinematics.forward(status.joints), status.joints)

    def start(self) -> None:
        port, monitor, identity = self._require_open()
        timing = self.timing
        with self._lifecycle:
            self.stop()
            self._stopped.clear()
        PowerUp(port, self._stopped).run()
        self._await_ready_frame(monitor)
        with self._lifecycle:
            if self._stopped.is_set():
                raise ArmError("it was stopped while powering up")
            self._target = radians(port.ask("get_joint_pos"))
            self._may_move = True
            self._stream = Stream(
                port,
                monitor,
                self._clock,
                options=self._options,
                timing=timing,
                first=self._target,
                joint_count=identity.joint_count,
            )

    def command(self, flange_in_base: Pose) -> None:
        _, monitor, identity = self._require_open()
        stream = self._stream
        if stream is None:
            raise StateError("the arm is not started; call start() before command()")
        self._require_following(monitor, stream)
        self._target = self._next_joints(flange_in_base, identity)
        stream.put(self._target)

    def stop(self) -> None:
        with self._lifecycle:
            self._stopped.set()
            stream, self._stream = self._stream, None
            if stream is not None:
                stream.end()
            try:
                if self._may_move:
                    halt(self._require_open().port)
                    self._may_move = False
            finally:
                if stream is not None:
                    stream.join()

    def _require_open(self) -> _Connection:
        connection = self._connection
        if connection is None:
            raise StateError("the arm is not open; call open() first")
        return connection

    def _require_following(self, monitor: Monitor, stream: Stream) -> None:
        _, status = monitor.newest()
        require_ready(status.state, status.mode)
        if stream.problem is not None:
            raise ArmError(stream.problem)

    def _await_ready_frame(self, monitor: Monitor) -> None:
        """Let frames from before the power-up pass, as they may show its alarm."""
        began_s = self._clock.now()
        while monitor.newest()[0] < began_s + FRAME_PERIOD_S:
            if self._clock.now() > began_s + _FRESH_FRAME_WAIT_S:
                raise ArmError("its state frames have stopped; check the cable")
            self._clock.sleep_until(self._clock.now() + 0.002)

    def _next_joints(self, flange_in_base: Pose, identity: Identity) -> Joints:
        kinematics = identity.kinematics
        try:
            joints = kinematics.inverse(flange_in_base, self._target)
        except UnreachableError as error:
            raise ArmError(str(error)) from None
        if problem := kinematics.why_not_step(self._target, joints, self._options.period):
            raise ArmError(problem)
        return joints
