"""The calls of the emulated command port."""

import math
from collections.abc import Callable
from typing import Any

from peg_elite.alarms import HISTORY_LENGTH
from peg_elite.emulator.controller import QUEUE_FULL_ALARM, Controller
from peg_elite.emulator.motion import JointMove, PointQueue
from peg_elite.protocol import POWER_ON, Mode, State, degrees, firmware_number, radians
from peg_sdk import Joints, Pose

Params = dict[str, Any]
Method = Callable[[Params], object]


class UnmetError(ValueError):
    """A command's condition is not met."""


def pose_on_wire(pose: Pose, unit_type: int = 1) -> list[float]:
    """Return millimetres, then radians or, for `unit_type` 0, degrees."""
    angles = pose.rpy if unit_type else map(math.degrees, pose.rpy)
    return [*(1e3 * pose.position).tolist(), *angles]


class Methods:
    """Carries out requests. The controller's tool is zero, so its TCP is the flange.

    Attributes:
        queries: By name; they work in any mode.
        commands: By name; they need REMOTE mode, and succeed unless they raise.
    """

    def __init__(self, controller: Controller) -> None:
        self._controller = controller
        self._switches = switches = controller.switches
        self._closed_s = -math.inf
        self.queries: dict[str, Method] = {
            "getSoftVersion": lambda _: switches.firmware,
            "getRobotType": lambda _: 62,
            "getRobotSubtype": lambda _: switches.subtype,
            "getRobotMode": lambda _: controller.mode,
            "getRobotState": lambda _: controller.state,
            "get_estop_status": lambda _: int(controller.estop),
            "getCollisionState": lambda _: int(controller.collision),
            "getServoStatus": lambda _: controller.servos_on,
            "getMotorStatus": lambda _: controller.synchronised,
            "get_servo_brake_off_status": lambda _: [int(controller.brakes_open)] * 6,
            "get_servo_precise_position_status": lambda _: int(switches.precise),
            "get_robot_power_status": lambda _: POWER_ON * controller.powered,
            "getSpeed": lambda _: switches.speed_override,
            "getAlarmNum": self._alarms,
            "getDH": self._length,
            "get_joint_pos": lambda _: degrees(controller.joints, switches.joint_count),
            "get_tcp_pose": self._flange,
            "get_base_flange_pose": self._flange,
            "positiveKinematic": self._forward,
            "get_transparent_transmission_state": self._streaming,
        }
        self.commands: dict[str, Method] = {
            "set_robot_power_status": self._set_power,
            "clearAlarm": self._clear_alarm,
            "resetCollisionState": self._reset_collision,
            "syncMotorStatus": self._synchronise,
            "set_servo_status": self._set_servos,
            "moveByJoint": self._move,
            "stop": self._stop,
            "transparent_transmission_init": self._open_stream,
            "tt_put_servo_joint_to_buf": self._put,
            "tt_clear_servo_joint_buf": self._clear_stream,
        }
        if firmware_number(switches.firmware) < (3, 12, 2):
            del self.queries["get_robot_power_status"], self.commands["set_robot_power_status"]

    def call(self, method: str, params: Params) -> object:
        """Return the result of a known method."""
        if method in self.queries:
            return self.queries[method](params)
        _require(self._controller.mode == Mode.REMOTE, "remote mode")
        self.commands[method](params)
        return True

    def _alarms(self, _: Params) -> str:
        codes = list(self._controller.alarm_codes)
        if self._switches.newest_alarm == "first":
            codes.reverse()
        codes += [""] * (HISTORY_LENGTH - len(codes))
        return ",".join(f"[{code}]" for code in codes)

    def _length(self, params: Params) -> float:
        lengths = self._controller.lengths[:: -1 if self._switches.lengths_reordered else 1]
        return 1e3 * [*lengths, 0, 0, 0, 0][int(_within(params["index"], 0, 11))]

    def _flange(self, params: Params) -> list[float]:
        return pose_on_wire(self._controller.flange, params.get("unit_type", 1))

    def _forward(self, params: Params) -> list[float]:
        flange = self._controller.kinematics.forward(self._joints(params))
        return pose_on_wire(flange, params.get("unit_type", 1))

    def _streaming(self, _: Params) -> int:
        controller = self._controller
        return int(isinstance(controller.motion, PointQueue) or controller.now_s < self._closed_s)

    def _set_power(self, params: Params) -> None:
        controller, wanted = self._controller, bool(_within(params["status"], 0, 1))
        if wanted != controller.powered:
            controller.powered, controller.synchronised = wanted, False
            controller.disable()
            for code in self._switches.power_on_alarms:
                controller.raise_alarm(code)

    def _clear_alarm(self, _: Params) -> None:
        controller = self._controller
        _require(controller.powered, "power")
        _require(not controller.estop and not controller.collision, "no e-stop or collision")
        controller.alarm = False
        if self._switches.brakes_open_at == "clear_alarm":
            controller.release_brakes()

    def _require_brakes_out_of_the_way(self) -> None:
        open_later = self._switches.brakes_open_at == "servo_on"
        _require(open_later or self._controller.brakes_open, "released brakes")

    def _reset_collision(self, _: Params) -> None:
        self._controller.collision = False

    def _synchronise(self, _: Params) -> None:
        self._require_brakes_out_of_the_way()
        self._controller.synchronised = True

    def _set_servos(self, params: Params) -> None:
        controller = self._controller
        if not _within(params["status"], 0, 1):
            controller.disable()
            return
        self._require_brakes_out_of_the_way()
        _require(controller.synchronised, "synchronised encoders")
        _require(controller.state in (State.STOPPED, State.RUNNING), "no alarm")
        controller.servos_on, controller.servos_on_s = True, controller.now_s
        controller.release_brakes()

    def _move(self, params: Params) -> None:
        controller = self._at_rest()
        share = _within(params["speed"], 0.01, 100) * self._switches.speed_override / 1e4
        speeds = tuple(share * speed for speed in controller.kinematics.joint_speeds)
        goal = self._joints(params)
        controller.begin(JointMove(controller.joints, goal, speeds, controller.now_s))

    def _stop(self, _: Params) -> None:
        if not self._controller.ignores_stop:
            self._controller.end_motion()

    def _clear_stream(self, params: Params) -> None:
        if isinstance(self._controller.motion, PointQueue):
            self._closed_s = self._controller.now_s + self._switches.reopen_delay
        self._stop(params)

    def _open_stream(self, params: Params) -> None:
        controller = self._at_rest()
        _require(not self._streaming(params), "the last stream closed")
        period_s = _within(params["t"], 2, 100) / 1e3
        lookahead_s = _within(params["lookahead"], 10, 1000) / 1e3
        _within(params["smoothness"], 0, 1)
        _require(lookahead_s > period_s, "a lookahead longer than t")
        controller.replies_to_points = bool(params.get("response_enable", 1))
        controller.begin(PointQueue(controller.now_s, period_s, lookahead_s, self._switches))

    def _put(self, params: Params) -> None:
        controller, queue = self._controller, self._controller.motion
        if not isinstance(queue, PointQueue):
            raise UnmetError("needs an open stream")
        if len(queue.points) >= self._switches.queue_size:
            controller.raise_alarm(QUEUE_FULL_ALARM)
            raise UnmetError("the queue is full")
        queue.put(self._joints(params), controller.now_s)

    def _at_rest(self) -> Controller:
        controller = self._controller
        _require(controller.can_move and controller.motion is None, "an idle arm with servos on")
        return controller

    def _joints(self, params: Params) -> Joints:
        count = self._switches.joint_count
        _require(len(params["targetPos"]) == count, f"{count} joint values")
        return radians([_within(angle, -360, 360) for angle in params["targetPos"]])


def _require(condition: bool, what: str) -> None:
    if not condition:
        raise UnmetError(f"needs {what}")


def _within(value: float, low: float, high: float) -> float:
    _require(low <= value <= high, f"a value from {low} to {high}")
    return value
