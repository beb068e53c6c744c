"""The RealSense driver."""

import threading
from contextlib import suppress
from typing import Any

from peg_realsense.library import NAME, software_context, usb_context
from peg_realsense.options import RealSenseOptions
from peg_realsense.stream import ColorStream
from peg_sdk import Camera, Context, DeviceError, Frame, StateError

WAKE_S = 0.1
"""How often the receiving thread looks whether it should end."""


class RealSenseCamera(Camera):
    """The colour stream of a RealSense camera. A thread keeps the newest frame at hand."""

    def __init__(self, options: RealSenseOptions, context: Context, rs_context: Any = None) -> None:
        """Touch no hardware.

        Args:
            options: Which camera, and its mode.
            context: Its clock dates the frames.
            rs_context: A `pyrealsense2.context` in which to look; by default, all of USB.
        """
        # A recording shows another time and place, so a real arm must not move on it.
        self.simulated = options.recording is not None
        self._options = options
        self._clock = context.clock
        self._rs_context = rs_context
        self._stream: ColorStream | None = None
        self._receiver: threading.Thread | None = None
        self._closing = threading.Event()
        self._newest: Frame | None = None
        self._fault: str | None = None

    def open(self) -> None:
        if self._stream is not None:
            raise StateError(f"the {NAME} is already open")
        try:
            self._stream = stream = self._start()
            self._newest = self._warm_up(stream)
        except BaseException as error:
            self.close()
            if isinstance(error, RuntimeError):  # All that librealsense ever raises.
                raise DeviceError(
                    NAME, f"it would not start ({error}); close any other program that uses it"
                ) from error
            raise
        self._fault = None
        self._closing.clear()
        self._receiver = threading.Thread(
            target=self._receive, args=(stream,), name="realsense", daemon=True
        )
        self._receiver.start()

    def close(self) -> None:
        self._closing.set()
        if self._receiver is not None:
            self._receiver.join()
        if self._stream is not None:
            with suppress(RuntimeError):  # An unplugged camera has stopped already.
                self._stream.stop()
        self._stream = self._receiver = self._newest = None

    def read(self) -> Frame:
        frame = self._newest
        if frame is None:
            raise StateError(f"the {NAME} is not open")
        if self._fault is not None:
            raise DeviceError(NAME, self._fault)
        age_s = self._clock.now() - frame.time_s
        if age_s > self._options.timeout + self._options.latency:
            mend = "the recording has ended" if self.simulated else "check its cable and reconnect"
            raise DeviceError(NAME, f"its newest image is stale, {age_s:.1f} s old; {mend}")
        return frame

    def describe(self) -> dict[str, str]:
        if self._stream is None or self._newest is None:
            return {}
        times, lens = self._stream.times, self._newest.intrinsics
        return self._stream.identity | {
            "image": f"{lens.width}x{lens.height}",
            "measured_rate_hz": f"{times.rate_hz:.1f}",
            "latency_ms": f"{1e3 * times.latency_s:.1f}",
            "dated_by": "the camera's stamps" if times.from_stamp else "arrival, less the latency",
        }

    def _start(self) -> ColorStream:
        options = self._options
        if options.recording is not None:
            context = software_context()
            return ColorStream.from_recording(context, options.recording, options, self._clock)
        context = usb_context() if self._rs_context is None else self._rs_context
        return ColorStream.from_camera(context, options.serial, options, self._clock)

    def _warm_up(self, stream: ColorStream) -> Frame | None:
        """Return the first frame after those in which exposure settles."""
        for count in range(1 + (0 if self.simulated else self._options.warm_up_frames)):
            frame = stream.next(self._options.timeout)
            if frame is None:
                raise DeviceError(
                    NAME,
                    f"it is listed, but after {count} frames sent no new one for "
                    f"{self._options.timeout:g} s. Unplug it, plug it in again and retry",
                )
        return frame

    def _receive(self, stream: ColorStream) -> None:
        try:
            while not self._closing.is_set():
                self._newest = stream.next(WAKE_S) or self._newest
        except DeviceError as error:
            self._fault = error.problem
        except RuntimeError as error:
            self._fault = f"its stream failed ({error}); check its cable and reconnect"
