"""The conformance check for cameras."""

import math

import numpy as np

from peg_sdk.geometry.intrinsics import Intrinsics
from peg_sdk.interfaces.camera import Camera, Frame
from peg_sdk.interfaces.clock import Clock, RealClock
from peg_sdk.settings.safety import Safety
from peg_sdk.testing.device import opened, watch
from peg_sdk.testing.requirements import Measurements, require, require_instance


def check_camera(
    camera: Camera, *, clock: Clock | None = None, sees_red: bool = False
) -> Measurements:
    """Check a camera's lifecycle, stamps, images and intrinsics.

    Args:
        camera: Unopened. It is left closed.
        clock: The one that it was built with; the real clock by default.
        sees_red: The camera faces something red, so the order of its channels can be checked.
    """
    require_instance(camera, Camera, "the camera")
    with opened(camera):
        frames, measured = watch(
            camera.read,
            _validate,
            lambda frame: frame.image,
            clock or RealClock(),
            Safety().max_frame_age,
        )
        times_s = sorted({camera.read().time_s for _ in range(20)})
    require(
        len(times_s) < 10 or np.median(np.diff(times_s)) > 0.001,
        "time_s rises with every read(), so a frozen stream would look fresh; stamp each image "
        "once, when it arrives",
    )
    first, last = (float(frame.image.mean()) for frame in (frames[0], frames[-1]))
    require(
        first > 0.7 * last - 2,
        f"the first image has a brightness of {first:.0f}, later ones {last:.0f}; drop frames in "
        "open() until exposure has settled",
    )
    red, _, blue = frames[-1].image.mean(axis=(0, 1))
    require(red > blue or not sees_red, "a red scene is not red in channel 0; convert BGR to RGB")
    return measured | {"brightness_of_255": last}


def _validate(frame: Frame) -> None:
    require_instance(frame, Frame, "what read() returns")
    require_instance(frame.intrinsics, Intrinsics, "Frame.intrinsics")
    image, lens = frame.image, frame.intrinsics
    require(
        isinstance(image, np.ndarray) and image.dtype == np.uint8,
        "Frame.image must be a numpy array of uint8, from 0 to 255",
    )
    require(
        image.shape == (lens.height, lens.width, 3),
        f"Frame.image has shape {image.shape} but its intrinsics call for "
        f"{(lens.height, lens.width, 3)}; after resizing, scale the intrinsics too",
    )
    owner = image if image.base is None else image.base
    require(
        isinstance(owner, np.ndarray) and owner.flags.owndata,
        "Frame.image is a view of another library's buffer, which it would hold; copy it",
    )
    view_deg = math.degrees(2 * math.atan2(lens.width / 2, lens.fx))
    require(
        1 < view_deg < 160 and 0.5 < lens.fy / lens.fx < 2,
        f"fx = {lens.fx:g} and fy = {lens.fy:g} make a view {view_deg:.0f} degrees wide; give "
        "focal lengths in pixels",
    )
    require(
        1 < lens.cx < lens.width - 1 and 1 < lens.cy < lens.height - 1,
        f"the centre ({lens.cx:g}, {lens.cy:g}) is not inside the image; give it in pixels from "
        "the top left corner",
    )
