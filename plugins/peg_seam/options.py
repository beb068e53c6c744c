"""The options of the locator and of its trainer."""

from pathlib import Path
from typing import Literal

from attrs import frozen

from peg_sdk import setting


@frozen(kw_only=True)
class SeamOptions:
    """A cell's `locator` section."""

    weights: Path | None = setting(
        None, help="A file from `peg-skill train seam`; left out, the shipped weights."
    )
    rate: float = setting(15.0, unit="hz", between=(1, 90), help="The most frames a second to use.")
    timing_error: float = setting(
        0.015,
        unit="ms",
        between=(0, 50),
        help="How far frames' stamps may be off the arm's, as a standard deviation.",
    )


@frozen(kw_only=True)
class SeamTrainerOptions:
    """A recipe's `trainer` section."""

    steps: int = setting(12_000, between=(1, 10_000_000), help="Optimiser steps.")
    batch_size: int = setting(12, between=(1, 1024), help="Crops of 128 x 128 pixels in a step.")
    learning_rate: float = setting(0.003, between=(1e-6, 0.1), help="At its peak.")
    start: Literal["random", "shipped"] | Path = setting(
        "random", help="The weights to start from; shipped, or a file, needs far fewer steps."
    )
    bfloat16: bool = setting(
        True, help="Compute in bfloat16; turn it off on a processor without that number type."
    )
