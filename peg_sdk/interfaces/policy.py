"""The policy that brings the peg to the hole."""

from abc import ABC, abstractmethod
from typing import NamedTuple

import numpy as np

from peg_sdk.geometry.rotation import Array
from peg_sdk.interfaces.camera import Image

_NO_WRENCH: Array = np.broadcast_to(0.0, 6)


class Observation(NamedTuple):
    """What a policy knows, in the believed hole frame. Points and velocities have shape (3,).

    Attributes:
        position: Of the tip, in metres, once the arm has run out the set-points already sent.
            The arm's delay therefore does not show.
        velocity: Of that position, in metres a second.
        goal: Where the tip should go, in metres. It moves as the hole's estimate improves. On the
            rim it is the best guess at the middle of the opening.
        image: The newest RGB image at the camera's own size, if the policy uses images.
        wrench: What the surroundings do to the peg, about its tip, shape (6,): force in N, then
            torque in N·m. It is tared, and the mean since the last call. The rim's push is +z.
        yaw: The peg's turn about the hole's axis, in radians, commanded as `position` is.
        goal_yaw: The best guess at the yaw with which it goes in.
        goal_error: How far the hole may be from the best guess, across its axis, in metres.
        on_rim: Whether the skill is pressing the peg on the rim.
        depth: How far the peg has then sunk since it touched the rim, in metres; otherwise 0.
        radius: From the axis to the farthest corner of what enters first, in metres.
        clearance: Of its fit, as the cell states it, in metres.
    """

    position: Array
    velocity: Array
    goal: Array
    image: Image | None = None
    wrench: Array = _NO_WRENCH
    yaw: float = 0.0
    goal_yaw: float = 0.0
    goal_error: float = 0.0
    on_rim: bool = False
    depth: float = 0.0
    radius: float = 0.0
    clearance: float = 0.0

    def vector(self) -> Array:
        """Return the numbers for a network, shape (17,), as the contact environment gives them.

        They are `position - goal`, `velocity` and `wrench`, then `yaw - goal_yaw`, `depth`,
        `goal_error`, `radius` and `clearance`.
        """
        rest = self.yaw - self.goal_yaw, self.depth, self.goal_error, self.radius, self.clearance
        return np.concatenate((self.position - self.goal, self.velocity, self.wrench, rest))


class Policy(ABC):
    """Moves the tip through free space, and over the rim if it says so. The guard limits it.

    On the real clock, one that uses images is copied by pickle into a worker process.
    """

    rate_hz: float = 15.0
    """How often `act` is called."""

    uses_image: bool = False

    turns_peg: bool = False
    """Whether `act` also answers a turn about the hole's axis. Otherwise the skill turns it."""

    acts_in_contact: bool = False
    """Whether `act` is also called on the rim, to find the opening ahead of the cell's search."""

    def reset(self) -> None:  # noqa: B027
        """Forget the last insertion."""

    @abstractmethod
    def act(self, observation: Observation) -> Array:
        """Return a displacement from `observation.position`, shape (3,), in metres.

        Until the next answer, the arm heads there as fast as its limits allow, braking so as to
        stop on it. Full speed takes about 50 mm. On the rim it takes about 1 mm, and z is ignored,
        as the compliance controller holds the pressing force.

        With `turns_peg`, a fourth number is the turn from `observation.yaw`, in radians. It is
        followed as far as the cell's uncertainty in yaw warrants.
        """
