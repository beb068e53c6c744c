"""The one import of pyrealsense2, with the mend for each way in which it fails."""

import json
from typing import Any

from peg_sdk import DeviceError

NAME = "realsense camera"

try:
    import pyrealsense2 as rs
except ImportError as error:
    raise DeviceError(
        NAME,
        f"pyrealsense2 cannot be loaded ({error}). Run pip install pyrealsense2; on Linux it "
        "also needs the system libraries libusb-1.0 and libudev",
    ) from error

__all__ = ["NAME", "rs", "software_context", "usb_context"]

SOFTWARE_DEVICES_ONLY = 0x1FF
"""The device mask for software devices of any product line."""


def usb_context() -> Any:
    """Return a context that sees the cameras on USB and never searches the network."""
    return rs.context(json.dumps({"dds": {"enabled": False}}))


def software_context() -> Any:
    """Return a context that sees neither real cameras, nor the network, nor user settings."""
    settings = {"inherit": False, "dds": {"enabled": False}, "device-mask": SOFTWARE_DEVICES_ONLY}
    return rs.context(json.dumps(settings))
