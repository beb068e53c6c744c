"""Choosing a camera and its mode before starting, since a failed start takes 15 s."""

from collections import defaultdict
from typing import Any

from peg_realsense.library import NAME, rs
from peg_realsense.options import StreamOptions
from peg_sdk import DeviceError


def identity_of(device: Any) -> dict[str, str]:
    """Return as much of a device's model, serial number, firmware and USB type as it tells."""
    fields = {
        "model": rs.camera_info.name,
        "serial": rs.camera_info.serial_number,
        "firmware": rs.camera_info.firmware_version,
        "usb": rs.camera_info.usb_type_descriptor,
    }
    return {key: device.get_info(info) for key, info in fields.items() if device.supports(info)}


def find_device(context: Any, serial: str | None) -> Any:
    """Return the camera with this serial number, or with None the only one."""
    devices = {identity_of(device).get("serial"): device for device in context.query_devices()}
    devices.pop(None, None)  # In recovery mode, a camera has no serial number and no streams.
    if not devices:
        raise DeviceError(
            NAME,
            "none is connected. Plug it into a USB 3 port; on Linux, install librealsense's "
            "udev rules so that this user may open it",
        )
    present = ", ".join(f'"{number}"' for number in devices)
    if serial is None and len(devices) > 1:
        raise DeviceError(NAME, f"several are connected; set camera.serial to one of {present}")
    if serial is not None and serial not in devices:
        raise DeviceError(NAME, f'none has the serial number "{serial}"; connected: {present}')
    return devices[serial or next(iter(devices))]


def find_color_sensor(device: Any, options: StreamOptions) -> Any:
    """Return the device's sensor that offers the mode in `options`."""
    rates: dict[tuple[int, int], set[int]] = defaultdict(set)
    for sensor in device.query_sensors():
        for profile in sensor.get_stream_profiles():
            if (profile.stream_type(), profile.format()) == (rs.stream.color, rs.format.rgb8):
                video = profile.as_video_stream_profile()
                rates[video.width(), video.height()].add(video.fps())
        if options.rate in rates.get((options.width, options.height), ()):
            return sensor
    usb = identity_of(device).get("usb", "of unknown type")
    offers = "; ".join(
        f"{width}x{height} at {', '.join(map(str, sorted(offered)))} Hz"
        for (width, height), offered in sorted(rates.items())
    )
    if usb.startswith("2"):
        mend = "Use a USB 3 port and cable, or set camera.width, height and rate_hz to one of these"
    else:
        mend = "Set camera.width, height and rate_hz to one of these; camera.shrink: 2 halves it"
    raise DeviceError(
        NAME,
        f"it has no {options.width}x{options.height} colour mode at {options.rate:g} Hz on "
        f"USB {usb}. On offer: {offers or 'no RGB mode'}. {mend}",
    )
