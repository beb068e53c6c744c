"""A camera that exists only inside librealsense, in this process."""

from typing import Any

import numpy as np

from peg_realsense.library import rs, software_context
from peg_realsense.wire import Description, RawFrame

PRIORITY = rs.option.auto_exposure_priority


class SoftwareCamera:
    """A `pyrealsense2.software_device` that a real pipeline streams from.

    Attributes:
        context: The software-only context that lists it.
        device: The software device.
        sensor: Its colour sensor.
    """

    def __init__(self, description: Description, context: Any = None) -> None:
        """Add the camera to `context`, or to a new software-only one."""
        self.context = software_context() if context is None else context
        # A context holds devices weakly; a pipeline made beforehand keeps this one listed.
        self._anchor = rs.pipeline(self.context)
        self.device = rs.software_device()
        self.device.register_info(rs.camera_info.name, "Emulated RealSense D455")
        self.device.register_info(rs.camera_info.serial_number, description.serial)
        self.device.register_info(rs.camera_info.usb_type_descriptor, description.usb)
        self.sensor = self.device.add_sensor("RGB Camera")
        self._profiles = {
            rate: self.sensor.add_video_stream(_mode(description, rate)).as_video_stream_profile()
            for rate in description.rates
        }
        self._has_priority = description.exposure_priority
        if self._has_priority:
            choices = rs.option_range()
            choices.min, choices.max, choices.step, choices.default = 0, 1, 1, 1
            self.sensor.add_option(PRIORITY, choices, True)
        self.device.add_to(self.context)

    def push(self, raw: RawFrame) -> bool:
        """Hand a frame to librealsense; False if it is lost, as when nothing is streaming."""
        active = self.sensor.get_active_streams()
        exposes_long = self._has_priority and self.sensor.get_option(PRIORITY) == 1
        if not active or (exposes_long and raw.number % 4 == 0):
            return False
        if raw.readout_us >= 0:
            readout_us = round(1e3 * raw.stamp_ms) % 2**32
            exposure_us = (readout_us - raw.readout_us) % 2**32
            self.sensor.set_metadata(rs.frame_metadata_value.frame_timestamp, readout_us)
            self.sensor.set_metadata(rs.frame_metadata_value.sensor_timestamp, exposure_us)
        frame = rs.software_video_frame()  # Using one twice crashes the interpreter.
        frame.bpp = 3
        frame.stride = 3 * raw.image.shape[1]
        frame.pixels = np.ascontiguousarray(raw.image)
        frame.timestamp = raw.stamp_ms
        frame.domain = getattr(rs.timestamp_domain, raw.domain)
        frame.frame_number = raw.number
        frame.profile = self._profiles[active[0].fps()]
        self.sensor.on_video_frame(frame)
        return True


def _mode(description: Description, rate: int) -> Any:
    ours, lens = description.intrinsics, rs.intrinsics()
    lens.width, lens.height = ours.width, ours.height
    lens.fx, lens.fy, lens.ppx, lens.ppy = ours.fx, ours.fy, ours.cx, ours.cy
    lens.model, lens.coeffs = rs.distortion.inverse_brown_conrady, list(ours.distortion)
    mode = rs.video_stream()
    mode.type, mode.fmt, mode.bpp = rs.stream.color, rs.format.rgb8, 3
    mode.index, mode.uid = 0, rate
    mode.width, mode.height, mode.fps = ours.width, ours.height, rate
    mode.intrinsics = lens
    return mode
