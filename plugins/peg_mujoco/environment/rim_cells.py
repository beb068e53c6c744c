"""The contact environment's cells: drawn as the benchmark's are, and started just over the rim."""

import math

import numpy as np
from attrs import evolve

from peg_mujoco.arms import named_arm
from peg_mujoco.bench.suites import Suite, common_overrides, draw_overrides
from peg_mujoco.collect.scenes import SHAPES
from peg_mujoco.environment_options import ContactOptions
from peg_mujoco.start import usual_posture
from peg_sdk import Cell, Pose, load_cell

START_HEIGHT = 0.0065
"""In m: clear of the rim under the largest flaws."""
_WIDEST_WORKSHOP_FIT = 0.0003
_SEEDS = (2**32, 2**63)
"""Far from any that a benchmark counts up to."""


class RimCells:
    """Draws cells that have neither a locator nor a search, from the taught shapes and look.

    Attributes:
        clearance: The most that any has, in m.
    """

    def __init__(self, options: ContactOptions) -> None:
        self.clearance = _WIDEST_WORKSHOP_FIT if options.flaws else options.clearance
        self._suite = Suite(
            clearance_mm=1e3 * options.clearance,
            lateral_mm=1e3 * options.goal_error,
            yaw_deg=math.degrees(options.yaw_error),
            delay_ms=1e3 * options.delay,
            flaws=options.flaws,
        )
        own = ["skill.search=none", "locator=null"]
        own += ["camera=mujoco"] * options.images
        self._common = own + common_overrides(self._suite, load_cell("blind", own))
        self._settings = load_cell("blind", self._common)

    def draw(self, rng: np.random.Generator) -> Cell:
        """Return an unopened cell, with its tip above the believed hole."""
        seed = int(rng.integers(*_SEEDS))
        drawn, _ = draw_overrides(self._suite, self._settings, seed, SHAPES)
        settings = load_cell("blind", [*self._common, *drawn])
        assert settings.world is not None
        above = settings.hole.pose_in_base @ Pose((0, 0, START_HEIGHT))
        joints = usual_posture(named_arm("ec66"), above, settings.task.tool.tip_in_flange)
        world = evolve(settings.world, options=evolve(settings.world.options, start_joints=joints))
        return Cell.from_settings(evolve(settings, world=world), seed)
