"""The options of the driver, the emulator and the emulated camera."""

from pathlib import Path
from typing import Literal

from attrs import frozen

from peg_sdk import SettingError, setting


@frozen(kw_only=True)
class StreamOptions:
    """How the colour stream is set up and read."""

    width: int = setting(640, between=(16, 4096), help="Of the colour mode, in pixels.")
    height: int = setting(480, between=(16, 4096), help="Of the colour mode, in pixels.")
    rate: float = setting(30.0, unit="hz", between=(1, 300), help="Of the colour mode.")
    shrink: Literal[1, 2, 4] = setting(
        1, help="Divide both sides by this: 2 makes 320x240 out of 640x480."
    )
    warm_up_frames: int = setting(
        30, between=(0, 300), help="Frames dropped at the start, while exposure settles."
    )
    latency: float = setting(
        0.033,
        unit="ms",
        between=(0, 300),
        help="From exposure to arrival; used where the camera's own stamps cannot be trusted.",
    )
    trust_stamps: bool = setting(
        True, help="Take the time of exposure from the camera's stamps while they are plausible."
    )
    timeout: float = setting(
        3.0, unit="s", between=(0.1, 60), help="This long without a new frame is a fault."
    )

    def __attrs_post_init__(self) -> None:
        if self.width % self.shrink or self.height % self.shrink:
            raise SettingError("shrink", f"must divide both {self.width} and {self.height}")


@frozen(kw_only=True)
class RealSenseOptions(StreamOptions):
    """A camera on USB, or a recording of one."""

    serial: str | None = setting(
        None, help="Which camera, in quotes; needed only when several are plugged in."
    )
    recording: Path | None = setting(
        None, help="A .db3 or .bag file to play once, in its own mode, in place of a camera."
    )


@frozen(kw_only=True)
class EmulatedOptions(StreamOptions):
    """A camera that the `realsense` emulator serves on this host."""

    port: int = setting(between=(1, 65535), help="The emulator's TCP port on 127.0.0.1.")


@frozen(kw_only=True)
class EmulatorOptions:
    """How the emulated D455 behaves wherever real ones differ or are undocumented."""

    port: int = setting(0, between=(0, 65535), help="TCP port on 127.0.0.1; 0 takes a free one.")
    usb: Literal[2, 3] = setting(3, help="The USB generation at which the camera came up.")
    usb2_max_rate: float = setting(
        15.0, unit="hz", between=(5, 60), help="The fastest mode on offer over USB 2."
    )
    dark_frames: int = setting(
        20, between=(0, 300), help="How many frames are dark after each connection."
    )
    latency: float = setting(
        0.0, unit="ms", between=(0, 250), help="A frame is held back until it is this old."
    )
    stamps: Literal["global_time", "hardware_clock", "system_time"] = setting(
        "global_time", help="The domain of the frames' stamps."
    )
    metadata: bool = setting(
        True, help="Whether frames say how long before their stamp they were exposed."
    )
    exposure_priority: bool = setting(
        True, help="Whether auto_exposure_priority exists; until it is 0, one frame in 4 is lost."
    )
    blur: float = setting(
        0.0, between=(0, 10), help="Defocus at close range: a Gaussian's sigma in pixels."
    )
