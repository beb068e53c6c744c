"""Feeding frames to the locator and the policy without ever waiting for them."""

from concurrent.futures import Future
from typing import NamedTuple

from peg_sdk.errors import DeviceError, PegError
from peg_sdk.geometry.rotation import Array
from peg_sdk.geometry.trajectory import Trajectory
from peg_sdk.interfaces.camera import Camera, Frame
from peg_sdk.interfaces.events import Sighting
from peg_sdk.interfaces.policy import Observation
from peg_sdk.settings.mounts import CameraMount
from peg_sdk.skill.belief import Belief
from peg_sdk.skill.executor import Executor
from peg_sdk.skill.inference import Answer, Inference

INFERENCE_TIMEOUT_S = 3.0
AROUND_EXPOSURE_S = 0.08


class Eyes(NamedTuple):
    """A camera and what looks at its frames.

    Attributes:
        locator_rate_hz: Zero if there is no locator.
        latency_s: Added to each answer, to stand for inference on the simulated clock.
    """

    camera: Camera
    mount: CameraMount
    inference: Inference
    locator_rate_hz: float
    latency_s: float


class Sight:
    """Keeps at most one frame in flight, and passes what the locator finds to the belief.

    Attributes:
        seen_until: When the newest frame that has been answered was exposed.
    """

    def __init__(self, eyes: Eyes, control: Executor, belief: Belief) -> None:
        self._eyes, self._control, self._belief = eyes, control, belief
        self._pending: tuple[Future[Answer], Frame, float] | None = None
        self._last_frame: Frame | None = None
        self._locator_due = self.seen_until = -float("inf")

    @property
    def is_busy(self) -> bool:
        """Whether a frame is in flight."""
        return self._pending is not None

    def collect(self) -> Array | None:
        """Take in an answer if one is ready; return the policy's target if it holds one."""
        if self._pending is None:
            return None
        control, (future, frame, sent) = self._control, self._pending
        if control.time < sent + self._eyes.latency_s - 1e-9 or not future.done():
            if control.time > sent + INFERENCE_TIMEOUT_S:
                raise PegError(f"no answer to a frame came within {INFERENCE_TIMEOUT_S:g} s")
            return None
        self._pending, self.seen_until = None, frame.time_s
        finding, target = future.result()
        if finding is not None:
            self._belief.see(finding)
        control.emit(Sighting(control.time, frame, finding))
        return target

    def look(self, asked: Observation | None = None) -> None:
        """Send off the newest frame, if the policy asks or the locator is due one."""
        control, eyes = self._control, self._eyes
        locate = eyes.locator_rate_hz > 0 and control.time >= self._locator_due - control.period
        if self._pending or not (asked or locate):
            return
        if locate:
            self._locator_due = control.time + 1 / eyes.locator_rate_hz
        if not asked and not self._hole_is_in_view():
            return
        frame = eyes.camera.read()
        if (age := control.time - frame.time_s) > control.rig.safety.max_frame_age:
            raise DeviceError(
                "camera", f"its newest frame is {age * 1e3:.0f} ms old; check its connection"
            )
        is_new = self._last_frame is None or frame.time_s > self._last_frame.time_s
        self._last_frame = frame
        locate = locate and is_new and self._hole_is_in_view()
        if asked or locate:
            flange_in_base = self._flange_around(frame.time_s) if locate else None
            future = eyes.inference.submit("look", frame, flange_in_base, asked)
            self._pending = future, frame, control.time

    def _hole_is_in_view(self) -> bool:
        if self._last_frame is None:
            return True
        control, lens = self._control, self._last_frame.intrinsics
        camera = control.history[-1].flange_in_base @ self._eyes.mount.pose_in_flange
        x, y, z = camera.inverse().apply(control.task.hole.pose_in_base.position).tolist()
        return bool(
            z > 0
            and 0 <= lens.fx * x / z + lens.cx < lens.width
            and 0 <= lens.fy * y / z + lens.cy < lens.height
        )

    def _flange_around(self, time_s: float) -> Trajectory:
        history = self._control.history
        # By stamp, since an arm repeats its newest state until the next one comes.
        near = {
            state.time_s: state.flange_in_base
            for state in history
            if abs(state.time_s - time_s) <= AROUND_EXPOSURE_S or state is history[-1]
        }
        return Trajectory(list(near), list(near.values()))
