"""Registers the searches."""

from peg_sdk import Component, hookimpl


@hookimpl
def peg_components() -> list[Component]:
    return [
        Component(
            kind="search",
            name="torque",
            factory="peg_search.torque:TorqueSearch",
            summary="Dips a corner into the opening, steers by the torques, and straightens up.",
        ),
        Component(
            kind="search",
            name="spiral",
            factory="peg_search.spiral:SpiralSearch",
            summary="Slides the upright peg in a spiral; needs only the force along the axis.",
        ),
    ]
