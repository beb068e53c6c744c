"""Registers the Universal Robots drivers and their emulator."""

from peg_sdk import Component, hookimpl
from peg_ur.options import ArmOptions, SensorOptions, Switches, check_mount


@hookimpl
def peg_components() -> list[Component]:
    """Return the `ur` arm and force sensor, and the emulator that serves both."""
    return [
        Component(
            kind="arm",
            name="ur",
            factory="peg_ur.arm:UrArm",
            summary="A Universal Robots e-Series arm, over RTDE and a small URScript program.",
            options=ArmOptions,
            timing=lambda options, _: options.timing,
        ),
        Component(
            kind="force_sensor",
            name="ur",
            factory="peg_ur.force_sensor:UrForceSensor",
            summary="The force sensor in an e-Series arm's wrist.",
            options=SensorOptions,
            check=check_mount,
        ),
        Component(
            kind="emulator",
            name="ur",
            factory="peg_ur.emulator:UrEmulator",
            summary="Any arm and force sensor behind a UR controller's ports, on loopback.",
            options=Switches,
            cell_defaults={"mounts.force_sensor": {"position_mm": [0, 0, 0], "compensated": True}},
        ),
    ]
