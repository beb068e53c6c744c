"""What steps in free space have in common."""

import math

import numpy as np

from peg_sdk.coordinates import LINEAR, Z
from peg_sdk.geometry.rotation import Array, norm
from peg_sdk.interfaces.events import Outcome
from peg_sdk.skill.step import Ended, Moves, Step
from peg_sdk.skill.zones import Zones


def lifted(zones: Zones, pose: Array) -> Array:
    """Return a pose, raised along the hole's axis to travelling height if it is lower."""
    raised = np.array(pose)
    raised[Z] = max(raised[Z], zones.travel_height)
    return raised


class FreeStep(Step):
    """A step on which nothing should be touched."""

    follows_zero = True
    _leaving = math.inf
    """The force of a contact that is being left. It may fall, but not rise again."""

    def expect_no_contact(self, allowance: float = 0.0) -> None:
        """End the call if the force is more than noise and inertia explain, plus `allowance`."""
        state = self.state
        force = norm(state.wrench[LINEAR])
        self._leaving = min(self._leaving, force) if self.job.memory.may_be_pressed else 0.0
        self.follows_zero = self._leaving < state.thresholds.contact
        if force > state.thresholds.contact + state.inertia_doubt + self._leaving + allowance:
            raise Ended(
                Outcome.SAFETY_STOP,
                f"{force:.1f} N where nothing should be touched; clear the path, or check the "
                "hole's position and the tool's mass",
            )

    def move_freely(self, target: Array) -> Moves[None]:
        """Take the set-point straight to a pose."""
        while not self.is_at(target):
            self.expect_no_contact()
            yield self.toward(target)

    def arrive(self) -> Moves[None]:
        """Brake, and wait until the arm has run out its queue, touching nothing."""
        for twist in self.settle():
            self.expect_no_contact()
            yield twist
