"""What this plugin offers."""

from peg_realsense.options import EmulatedOptions, EmulatorOptions, RealSenseOptions
from peg_sdk import Component, hookimpl

NEEDS = {"pyrealsense2": "pip install pyrealsense2"}


@hookimpl
def peg_components() -> list[Component]:
    """Return the driver, its emulator, and the camera type that joins the two."""
    return [
        Component(
            kind="camera",
            name="realsense",
            factory="peg_realsense.camera:RealSenseCamera",
            summary="Intel RealSense D455 colour stream over USB, or a recording of one.",
            options=RealSenseOptions,
            needs=NEEDS,
        ),
        Component(
            kind="camera",
            name="realsense_emulated",
            factory="peg_realsense.emulated:EmulatedCamera",
            summary="The realsense driver, fed by its emulator through a software device.",
            options=EmulatedOptions,
            needs=NEEDS,
        ),
        Component(
            kind="emulator",
            name="realsense",
            factory="peg_realsense.emulator:RealSenseEmulator",
            summary="Serves any camera as a D455 on loopback.",
            options=EmulatorOptions,
        ),
    ]
