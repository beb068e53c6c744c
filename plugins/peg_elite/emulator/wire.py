"""The bytes that the emulated controller sends."""

import json
import struct
import time
from collections import deque

from peg_elite import frames
from peg_elite.emulator.controller import Controller
from peg_elite.emulator.methods import Methods, Params, pose_on_wire
from peg_elite.protocol import REFUSED, UNKNOWN_METHOD, State, degrees

_PARSE_ERROR = -32700
_POSES_AT = (77, 125, 366, 414)


def state_frame(controller: Controller) -> bytes:
    """Return one frame of the state port. Torques, speeds and I/O are zero."""
    switches, frame = controller.switches, bytearray(1024)
    struct.pack_into(">IQ", frame, 0, switches.frame_size, int(1e3 * time.time()))
    struct.pack_into(">8d", frame, frames.JOINTS_AT, *degrees(controller.joints, 8))
    pose = pose_on_wire(controller.flange)
    for offset in _POSES_AT:
        struct.pack_into(">6d", frame, offset, *pose)
    servos = switches.servo_ready_means == "servos"
    ready = controller.servos_on if servos else controller.brakes_open
    state = min(controller.state, State.ALARM)  # Frames have no state for a collision.
    struct.pack_into(">3i", frame, frames.STATE_AT, state, ready, controller.synchronised)
    struct.pack_into(">i", frame, frames.MODE_AT, controller.mode)
    frame[frames.COLLISION_AT], frame[frames.ESTOP_AT] = controller.collision, controller.estop
    frame[frames.CHECK_WORD_AT :] = frames.CHECK_WORD
    return bytes(frame[: switches.frame_size])


def result_line(request_id: object, result: object) -> bytes:
    """Return a reply, whose result is JSON inside a JSON string."""
    return _line(result=_compact(_plain(result)), id=request_id)


def error_line(request_id: object, code: int, message: str) -> bytes:
    """Return an error reply."""
    return _line(error={"code": code, "message": message}, id=request_id)


class Responder:
    """Turns request lines into reply lines.

    Attributes:
        requests: The names of the methods recently called, oldest first.
    """

    def __init__(self, controller: Controller) -> None:
        self.requests: deque[str] = deque(maxlen=1_000_000)
        self._controller = controller
        self._switches = controller.switches
        self._methods = Methods(controller)

    def respond(self, line: bytes) -> bytes | None:
        """Return the reply, which may be empty, or None to hang up."""
        try:
            request = json.loads(line)
            method, request_id = str(request["method"]), request["id"]
            params = dict(request.get("params") or {})
        except (ValueError, TypeError, KeyError, RecursionError):
            error = error_line(None, _PARSE_ERROR, "Parse error")
            return {"error": error, "ignore": b"", "hang_up": None}[self._switches.malformed]
        self.requests.append(method)
        return self._call(method, params, request_id)

    def _call(self, method: str, params: Params, request_id: object) -> bytes:
        methods = self._methods
        if method not in methods.queries and method not in methods.commands:
            return error_line(request_id, UNKNOWN_METHOD, "Method not found")
        quiet = method == "tt_put_servo_joint_to_buf" and not self._controller.replies_to_points
        try:
            result = methods.call(method, params)
        except (ValueError, TypeError, KeyError) as error:
            if quiet and not self._switches.errors_when_quiet:
                return b""
            if self._switches.refusal == "false" and method in methods.commands:
                return result_line(request_id, False)
            return error_line(request_id, REFUSED, str(error))
        return b"" if quiet else result_line(request_id, result)


def _line(**fields: object) -> bytes:
    return _compact({"jsonrpc": "2.0", **fields}).encode() + b"\n"


def _compact(value: object) -> str:
    return json.dumps(value, separators=(",", ":"))


def _plain(value: object) -> object:
    """Write whole numbers without a decimal point, as the controller does."""
    if isinstance(value, list):
        return [_plain(item) for item in value]
    return int(value) if isinstance(value, float) and value.is_integer() else value
