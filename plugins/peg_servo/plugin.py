"""Registers the `servo` policy."""

from peg_sdk import Component, hookimpl


@hookimpl
def peg_components() -> list[Component]:
    return [
        Component(
            kind="policy",
            name="servo",
            factory="peg_servo.policy:ServoPolicy",
            summary="Heads straight for the goal; needs no camera.",
        )
    ]
