"""Feeding frames to the locator and the policy without ever waiting for them."""

from collections import deque
from concurrent.futures import Future
from typing import NamedTuple

import numpy as np

from peg_sdk.errors import DeviceError, PegError
from peg_sdk.geometry.rotation import Array, norm
from peg_sdk.geometry.trajectory import Trajectory
from peg_sdk.interfaces.arm import ArmState
from peg_sdk.interfaces.camera import Camera, Frame
from peg_sdk.interfaces.events import Sighting
from peg_sdk.interfaces.locator import Estimate
from peg_sdk.interfaces.policy import Observation
from peg_sdk.settings.mounts import CameraMount
from peg_sdk.skill.inference import Answer, Inference
from peg_sdk.skill.job import Job

INFERENCE_TIMEOUT_S = 3.0
AROUND_EXPOSURE_S = 0.08
"""The locator gets the arm's poses this far either side of a frame's stamp, which may be off."""
HISTORY_S = 1.0
NEW_VIEW = 0.001
"""In m: a hole that has been found is not located again from nearer than this to the last view."""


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
    """Keeps at most one frame in flight.

    Attributes:
        seen_until: When the newest frame that has been answered was exposed.
    """

    def __init__(self, eyes: Eyes, job: Job) -> None:
        self._eyes, self._job = eyes, job
        self._history: deque[ArmState] = deque(maxlen=round(HISTORY_S / job.timing.period_s))
        self._pending: tuple[Future[Answer], Frame, float] | None = None
        self._last_frame: Frame | None = None
        self._viewed_from: Array = np.zeros(3)
        self._is_found = False
        self._locator_due = self.seen_until = -float("inf")

    @property
    def is_busy(self) -> bool:
        """Whether a frame is in flight."""
        return self._pending is not None

    def collect(self, time_s: float, arm: ArmState) -> tuple[Sighting, Array | None] | None:
        """Note where the arm is; return an answer if one is ready, with the policy's target."""
        self._history.append(arm)
        if self._pending is None:
            return None
        future, frame, sent_s = self._pending
        if time_s < sent_s + self._eyes.latency_s - 1e-9 or not future.done():
            if time_s > sent_s + INFERENCE_TIMEOUT_S:
                raise PegError(f"no answer to a frame came within {INFERENCE_TIMEOUT_S:g} s")
            return None
        self._pending, self.seen_until = None, frame.time_s
        finding, target = future.result()
        if finding is not None:
            self._is_found = isinstance(finding, Estimate)
        return Sighting(time_s, frame, finding), target

    def look(self, time_s: float, asked: Observation | None) -> None:
        """Send off the newest frame, if the policy asks or the locator is due one."""
        job, eyes = self._job, self._eyes
        locate = eyes.locator_rate_hz > 0 and time_s >= self._locator_due - job.timing.period_s
        here = self._history[-1].flange_in_base.position
        locate = locate and not (self._is_found and norm(here - self._viewed_from) < NEW_VIEW)
        locate &= not (asked and asked.on_rim)  # There, the peg hides the opening.
        if self._pending or not (asked or locate):
            return
        if locate:
            self._locator_due = time_s + 1 / eyes.locator_rate_hz
        if not asked and not self._hole_is_in_view():
            return
        frame = eyes.camera.read()
        if (age := time_s - frame.time_s) > job.safety.max_frame_age:
            raise DeviceError(
                "camera", f"its newest frame is {age * 1e3:.0f} ms old; check its connection"
            )
        is_new = self._last_frame is None or frame.time_s > self._last_frame.time_s
        self._last_frame = frame
        locate = locate and is_new and self._hole_is_in_view()
        if locate:
            self._viewed_from = here
        if asked or locate:
            flange_in_base = self._flange_around(frame.time_s) if locate else None
            future = eyes.inference.submit("look", frame, flange_in_base, asked)
            self._pending = future, frame, time_s

    def snapshot(self, time_s: float) -> Sighting:
        """Return the newest frame, which nothing looks at."""
        return Sighting(time_s, self._eyes.camera.read(), None)

    def _hole_is_in_view(self) -> bool:
        if self._last_frame is None:
            return True
        lens = self._last_frame.intrinsics
        camera = self._history[-1].flange_in_base @ self._eyes.mount.pose_in_flange
        x, y, z = camera.inverse().apply(self._job.task.hole.pose_in_base.position).tolist()
        return bool(
            z > 0
            and 0 <= lens.fx * x / z + lens.cx < lens.width
            and 0 <= lens.fy * y / z + lens.cy < lens.height
        )

    def _flange_around(self, time_s: float) -> Trajectory:
        history = self._history
        # By stamp, since an arm repeats its newest state until the next one comes.
        near = {
            state.time_s: state.flange_in_base
            for state in history
            if abs(state.time_s - time_s) <= AROUND_EXPOSURE_S or state is history[-1]
        }
        return Trajectory(list(near), list(near.values()))
