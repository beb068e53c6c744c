"""Registers the `srm` augmentation."""

from typing import Literal

from attrs import frozen

from peg_sdk import Component, hookimpl, setting


@frozen(kw_only=True)
class SrmOptions:
    """Radii are in cycles per pixel, so that 0.5 is the Nyquist frequency."""

    probability: float = setting(0.5, between=(0, 1), help="That a batch is masked at all.")
    radii: Literal["narrow", "independent"] = setting(
        "narrow", help="Draw the inner radius and a width, or both radii from 0 to 0.5."
    )
    max_width: float = setting(0.035, between=(0, 0.5), help="Of a narrow ring.")


@hookimpl
def peg_components() -> list[Component]:
    return [
        Component(
            kind="augmentation",
            name="srm",
            factory="peg_srm.masking:SpectrumMasking",
            summary="Erases a random ring of spatial frequencies from training images.",
            options=SrmOptions,
        )
    ]
