"""A running colour stream of librealsense."""

import time
from collections import deque
from pathlib import Path
from typing import Any, Self

import cv2
import numpy as np

from peg_realsense.discovery import find_color_sensor, find_device, identity_of
from peg_realsense.library import NAME, rs
from peg_realsense.options import StreamOptions
from peg_realsense.stamps import ExposureTimes, wall_minus_clock
from peg_sdk import Clock, DeviceError, Frame, Image, Intrinsics

DISTORTION_MODELS = (
    rs.distortion.none,
    rs.distortion.brown_conrady,
    rs.distortion.modified_brown_conrady,
    rs.distortion.inverse_brown_conrady,  # Despite its name, it runs from point to pixel too.
)


class ColorStream:
    """Hands out each new frame once: copied, dated and with its intrinsics.

    Attributes:
        identity: The camera's model, serial number, firmware and USB type.
        times: What is known of the stream's timing.
    """

    def __init__(
        self, context: Any, config: Any, options: StreamOptions, clock: Clock, *, live: bool
    ) -> None:
        self.times = ExposureTimes(options.latency)
        self._shrink = options.shrink
        self._trust_stamps = options.trust_stamps and live
        self._clock = clock
        self._numbers: deque[int] = deque(maxlen=8)
        # Not the pipeline's own wait: on an unplugged camera that blocks 15 s past its timeout.
        self._queue = rs.frame_queue(1 if live else 24)
        self._pipeline = rs.pipeline(context)
        self.identity = identity_of(self._pipeline.start(config, self._queue).get_device())

    @classmethod
    def from_camera(
        cls, context: Any, serial: str | None, options: StreamOptions, clock: Clock
    ) -> Self:
        """Start the camera with this serial number, or with None the only one."""
        device = find_device(context, serial)
        sensor = find_color_sensor(device, options)
        # With priority on exposure, the rate falls in dim light.
        wanted = {rs.option.auto_exposure_priority: 0, rs.option.global_time_enabled: 1}
        for option, value in wanted.items():
            if sensor.supports(option):
                sensor.set_option(option, value)
        config = rs.config()
        config.enable_device(identity_of(device)["serial"])
        config.enable_stream(
            rs.stream.color, options.width, options.height, rs.format.rgb8, round(options.rate)
        )
        return cls(context, config, options, clock, live=True)

    @classmethod
    def from_recording(cls, context: Any, path: Path, options: StreamOptions, clock: Clock) -> Self:
        """Start playing a recording, once and at its own pace."""
        if not path.is_file():
            raise DeviceError(NAME, f"there is no recording at {path}; mend camera.recording")
        config = rs.config()
        config.enable_stream(rs.stream.color, 0, 0, rs.format.rgb8, 0)  # Any size and rate.
        try:
            config.enable_device_from_file(str(path), repeat_playback=False)
            return cls(context, config, options, clock, live=False)
        except RuntimeError as error:
            raise DeviceError(
                NAME, f"{path} is not a RealSense recording with an rgb8 colour stream ({error})"
            ) from error

    def next(self, timeout_s: float) -> Frame | None:
        """Wait for a frame that has not been seen before; None if none comes in time."""
        deadline = time.monotonic() + timeout_s
        while (left_s := deadline - time.monotonic()) > 0:
            arrived, frame = self._queue.try_wait_for_frame(max(1, round(1e3 * left_s)))
            if not arrived:
                break
            arrival_s = self._clock.now()
            color = frame.as_frameset().get_color_frame() if frame.is_frameset() else frame
            if self._is_new(color.get_frame_number()):
                time_s = self.times.next(arrival_s, self._stamp_of(color))
                return Frame(time_s, self._image_of(color), self._intrinsics_of(color))
        return None

    def stop(self) -> None:
        """Release the camera."""
        self._pipeline.stop()

    def _is_new(self, number: int) -> bool:
        """A number that falls is an old frame or a restarted count; only the count rises again."""
        if number in self._numbers:
            return False
        rose = not self._numbers or number > self._numbers[-1]
        self._numbers.append(number)
        return rose

    def _stamp_of(self, color: Any) -> float | None:
        """Return the middle of the exposure on the cell's clock, if the camera can tell."""
        is_global = color.get_frame_timestamp_domain() == rs.timestamp_domain.global_time
        if not (self._trust_stamps and is_global):
            return None
        stamp_s: float = 1e-3 * color.get_timestamp() - wall_minus_clock(self._clock)
        # The stamp marks the start of readout. Metadata gives that and the middle of the exposure
        # on the camera's own clock, which counts microseconds in 32 bits.
        keys = (rs.frame_metadata_value.frame_timestamp, rs.frame_metadata_value.sensor_timestamp)
        if all(map(color.supports_frame_metadata, keys)):
            readout_us, exposure_us = map(color.get_frame_metadata, keys)
            stamp_s -= 1e-6 * ((readout_us - exposure_us) % 2**32)
        return stamp_s

    def _image_of(self, color: Any) -> Image:
        """Copy the pixels: a view would hold one of the camera's 16 buffers for good."""
        view = np.asarray(color.get_data())
        if self._shrink == 1:
            return view.copy()
        height, width = (side // self._shrink for side in view.shape[:2])
        image = np.empty((height, width, 3), np.uint8)
        cv2.resize(view, (width, height), image, interpolation=cv2.INTER_AREA)
        return image

    def _intrinsics_of(self, color: Any) -> Intrinsics:
        """As calibrated: the camera corrects them for heat only while its depth sensor is open."""
        lens = color.get_profile().as_video_stream_profile().get_intrinsics()
        if lens.model not in DISTORTION_MODELS:
            raise DeviceError(NAME, f"its lens model, {lens.model.name}, is not Brown-Conrady")
        shrink = self._shrink
        return Intrinsics(
            lens.width // shrink,
            lens.height // shrink,
            lens.fx / shrink,
            lens.fy / shrink,
            (lens.ppx + 0.5) / shrink - 0.5,
            (lens.ppy + 0.5) / shrink - 0.5,
            tuple(lens.coeffs),
        )
