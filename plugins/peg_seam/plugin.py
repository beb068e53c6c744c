"""Registers the seam locator and its trainer."""

from peg_sdk import Component, hookimpl
from peg_seam.options import SeamOptions, SeamTrainerOptions


@hookimpl
def peg_components() -> list[Component]:
    return [
        Component(
            kind="locator",
            name="seam",
            factory="peg_seam.locator:SeamLocator",
            summary="Fits the part's outline to the peg and opening in every view of the approach.",
            options=SeamOptions,
        ),
        Component(
            kind="trainer",
            name="seam",
            factory="peg_seam.training.trainer:SeamTrainer",
            summary="Trains the seam locator's network on a collected dataset.",
            options=SeamTrainerOptions,
        ),
    ]
