"""The policy that brings the peg to the hole."""

from abc import ABC, abstractmethod
from typing import NamedTuple

from peg_sdk.geometry.rotation import Array
from peg_sdk.interfaces.camera import Image


class Observation(NamedTuple):
    """What a policy knows. Vectors have shape (3,) and are in the believed hole frame.

    Attributes:
        position: Of the tip, in metres, once the arm has run out the set-points already sent.
            The arm's delay therefore does not show.
        velocity: Of that position, in metres a second.
        goal: Where the tip should go, in metres. It moves as the hole's estimate improves.
        image: The newest RGB image at the camera's own size, if the policy uses images.
    """

    position: Array
    velocity: Array
    goal: Array
    image: Image | None = None


class Policy(ABC):
    """Moves the tip through free space. The skill turns the peg, and the guard limits both.

    On the real clock, one that uses images is copied by pickle into a worker process.
    """

    rate_hz: float = 15.0
    """How often `act` is called."""

    uses_image: bool = False

    def reset(self) -> None:  # noqa: B027
        """Forget the last approach."""

    @abstractmethod
    def act(self, observation: Observation) -> Array:
        """Return a displacement from `observation.position`, shape (3,), in metres.

        Until the next answer, the arm heads there as fast as its limits allow, braking so as to
        stop on it. Full speed takes about 50 mm.
        """
