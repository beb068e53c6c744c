"""Registers the `adaptive_impedance` controller."""

from peg_impedance.gains import choose_gains
from peg_impedance.options import ImpedanceOptions
from peg_sdk import ArmTiming, CellSettings, Component, hookimpl


def _check(options: ImpedanceOptions, settings: CellSettings, timing: ArmTiming | None) -> None:
    if settings.tool is not None and timing is not None:
        choose_gains(options, settings.tool.stiffness, timing)


@hookimpl
def peg_components() -> list[Component]:
    return [
        Component(
            kind="compliance",
            name="adaptive_impedance",
            factory="peg_impedance.controller:AdaptiveImpedance",
            summary="Holds a force along the hole, and yields across it and in rotation.",
            options=ImpedanceOptions,
            check=_check,
        )
    ]
