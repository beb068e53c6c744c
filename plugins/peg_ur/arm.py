"""The driver for Universal Robots' e-Series arms."""

import math
import secrets
import threading
import time
from collections.abc import Callable
from contextlib import ExitStack, suppress

from peg_sdk import (
    Arm,
    ArmState,
    ArmTiming,
    ChainKinematics,
    Context,
    DeviceError,
    Joints,
    Pose,
    StateError,
    UniversalKinematics,
    UnreachableError,
    is_loopback,
    norm,
)
from peg_ur import dashboard, protocol, script
from peg_ur.force_sensor import QUIET_S
from peg_ur.options import PERIOD_S, SLOTS, ArmOptions
from peg_ur.protocol import Program, flange_of
from peg_ur.readiness import FULL_PACE, require_full_slider, require_no_stop
from peg_ur.rtde import Rtde, State

OUTPUTS = (
    *("timestamp", "actual_q", "target_q", "actual_TCP_pose", "tcp_offset", "speed_scaling"),
    *("target_speed_fraction", "robot_mode", "safety_mode", "runtime_state", script.ECHO),
)

AGREEMENT = 0.0005
"""In m: between the calibration's pose and the controller's own."""

KEEP_ALIVE_S = 0.02
LONGEST_SCALING_S = 0.03
POWER_UP_S, STOP_S, POLL_S = 30.0, 1.0, 0.002


class UrArm(Arm):
    """Each `start` sends a new program and each `stop` ends it, so no old target is resumed."""

    kinematics: ChainKinematics

    def __init__(self, options: ArmOptions, context: Context | None = None) -> None:
        self.emulated = is_loopback(options.host)
        self._options, self._clock = options, (context or Context()).clock
        self._rtde: Rtde | None = None
        self._lock = threading.Lock()
        self._registers: State = {script.KEY: 0}
        self._is_started = self._may_play = self._is_halted = False
        self._sent_s = self._full_pace_s = -math.inf
        self._stopped_s = math.inf

    @property
    def timing(self) -> ArmTiming:
        return self._options.timing

    def open(self) -> None:
        if self._rtde is not None:
            return
        inputs = (script.KEY, script.NEWEST, *script.RING)
        with ExitStack() as undo:
            rtde = Rtde("arm", self._options, self._clock, OUTPUTS, inputs, self._keep_alive)
            undo.callback(rtde.close)
            model, serial = dashboard.ask(self._options, "get robot model", "get serial number")
            self._identity = {
                "model": model.lower().removesuffix("e").upper() + "e",
                "serial": serial,
            }
            self.kinematics = self._calibrated(self._identity["model"].lower(), rtde.newest()[1])
            undo.pop_all()
        self._rtde = rtde

    def close(self) -> None:
        if (rtde := self._rtde) is None:
            return
        # A stop that has already been reported as failed is tried again, but not reported again.
        reported = (DeviceError,) if self._is_halted else ()
        try:
            with suppress(*reported):
                self.stop()
        finally:
            self._rtde, self._may_play = None, False
            rtde.close()

    def describe(self) -> dict[str, str]:
        software = ".".join(map(str, self._opened().version[:3]))
        return self._identity | {"software": software, "address": self._options.host}

    def read(self) -> ArmState:
        time_s, state = self._opened().newest()
        if self._is_started:
            self._require_following(time_s, state)
        return ArmState(time_s, self.kinematics.forward(state["actual_q"]), state["actual_q"])

    def start(self) -> None:
        self.stop()
        self._is_halted = False
        self._get_ready()
        self._keep_still_from(min(self._stopped_s, time.monotonic()))
        key, self._target = 1 + secrets.randbelow(2**30), self._opened().newest()[1]["target_q"]
        with self._lock:
            ring = dict(zip(script.RING, SLOTS * self._target, strict=True))
            self._registers, self._may_play = {script.KEY: key, script.NEWEST: 0, **ring}, True
            self._send()
        dashboard.run_script(self._options, script.script_for(key))
        self._await(
            lambda state: state[script.ECHO] == key and state["runtime_state"] == Program.PLAYING,
            self._options.timeout,
            "its program did not start; look at the pendant's log",
        )
        self._keep_still_from(time.monotonic())
        self.kinematics.inverse(self.read().flange_in_base, self._target)  # The first is slow.
        with self._lock:
            self._is_started = not self._is_halted

    def command(self, flange_in_base: Pose) -> None:
        rtde = self._opened()
        if not self._is_started:
            raise StateError("the arm is not started; call start() before command()")
        self._require_following(*rtde.newest())
        self._target = self._next_joints(flange_in_base)
        with self._lock:
            if self._is_started:
                # The first set-point joins the ring some way on, which leaves room for jitter.
                newest = self._registers[script.NEWEST] + 1 if self._registers[script.NEWEST] else 3
                slot = script.RING[6 * (newest % SLOTS) :]
                self._registers |= {
                    script.NEWEST: newest,
                    **dict(zip(slot, self._target, strict=False)),
                }
                self._send()

    def stop(self) -> None:
        with self._lock:
            self._is_started, self._is_halted, self._registers[script.KEY] = False, True, 0
            if not self._may_play:
                return
            with suppress(DeviceError):
                self._send()
        if not self._has_stopped():
            # A program that a protective stop has paused would go on when that is cleared.
            with suppress(DeviceError):
                dashboard.ask(self._options, "stop")
            if not self._has_stopped():
                raise DeviceError("arm", "it did not confirm the stop; its watchdog should act")
        self._may_play, self._stopped_s = False, time.monotonic()

    def _opened(self) -> Rtde:
        if (rtde := self._rtde) is None:
            raise StateError("the arm is not open; call open() first")
        return rtde

    def _calibrated(self, model: str, state: State) -> ChainKinematics:
        if model not in UniversalKinematics.MODELS:
            known = ", ".join(UniversalKinematics.MODELS)
            raise DeviceError("arm", f"it is a {model}, and this driver knows {known}")
        nominal = UniversalKinematics.named(model)
        kinematics = ChainKinematics(
            links=dashboard.calibrated_links(self._options),
            joint_ranges=nominal.joint_ranges,
            joint_speeds=nominal.joint_speeds,
            nominal=nominal,
        )
        error = kinematics.forward(state["actual_q"]).inverse() @ flange_of(state)
        if state["robot_mode"] >= protocol.IDLE and not norm(error.position) < AGREEMENT:
            raise DeviceError(
                "arm",
                f"its calibration puts the flange {1e3 * norm(error.position):.1f} mm from where "
                "it says it is; let it stand still, or have its kinematics calibrated",
            )
        return kinematics

    def _get_ready(self) -> None:
        _, state = self._opened().newest()
        require_no_stop(state)
        require_full_slider(state)
        if dashboard.ask(self._options, "is in remote control") != ["true"]:
            raise DeviceError("arm", "it is in local control; switch the pendant to Remote Control")
        if state["runtime_state"] == Program.PLAYING:
            raise DeviceError("arm", "another program is playing on it; stop that first")
        self._bring_to(protocol.IDLE, "power on")
        self._bring_to(protocol.RUNNING, "brake release")

    def _bring_to(self, mode: int, command: str) -> None:
        if self._opened().newest()[1]["robot_mode"] not in (mode, protocol.RUNNING):
            dashboard.ask(self._options, command)
            problem = f"it did not follow `{command}`; look at the pendant"
            self._await(lambda state: state["robot_mode"] == mode, POWER_UP_S, problem)

    def _keep_still_from(self, began_s: float) -> None:
        """Give the force sensor's driver its time to bridge the zeroing."""
        self._await(lambda _: time.monotonic() > began_s + QUIET_S, math.inf, "")

    def _await(self, is_done: Callable[[State], bool], timeout_s: float, problem: str) -> None:
        deadline_s = time.monotonic() + timeout_s
        while not is_done(state := self._opened().newest()[1]):
            require_no_stop(state)
            if self._is_halted or time.monotonic() > deadline_s:
                raise DeviceError(
                    "arm", "it was stopped as it started" if self._is_halted else problem
                )
            time.sleep(POLL_S)

    def _has_stopped(self) -> bool:
        asked_s, deadline_s = self._clock.now(), time.monotonic() + STOP_S
        with suppress(DeviceError):
            while time.monotonic() < deadline_s:
                time_s, state = self._opened().newest()
                if time_s > asked_s and state["runtime_state"] == Program.STOPPED:
                    return True
                time.sleep(POLL_S)
        return False

    def _require_following(self, time_s: float, state: State) -> None:
        require_no_stop(state)
        require_full_slider(state)
        if state["runtime_state"] != Program.PLAYING or state["robot_mode"] != protocol.RUNNING:
            raise DeviceError("arm", "its program was stopped or paused; look at the pendant's log")
        if time_s > self._full_pace_s + LONGEST_SCALING_S:
            raise DeviceError(
                "arm",
                f"it has slowed itself to {state['speed_scaling']:.0%}, as near one of its own "
                "limits; lower safety.max_speed_mm_s",
            )

    def _next_joints(self, flange_in_base: Pose) -> Joints:
        try:
            joints = self.kinematics.inverse(flange_in_base, self._target)
        except UnreachableError as error:
            raise DeviceError("arm", str(error)) from None
        if problem := self.kinematics.why_not_step(self._target, joints, PERIOD_S):
            raise DeviceError("arm", problem)
        return joints

    def _keep_alive(self, time_s: float, state: State) -> None:
        """While this process lives, an arm whose set-points cease just holds the last."""
        if state["speed_scaling"] >= FULL_PACE or not self._is_started:
            self._full_pace_s = time_s
        with self._lock:
            if self._may_play and time.monotonic() > self._sent_s + KEEP_ALIVE_S:
                self._send()

    def _send(self) -> None:
        self._sent_s = time.monotonic()
        if self._rtde is not None:
            self._rtde.send(self._registers)
