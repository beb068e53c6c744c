"""What the simulated devices have in common."""

from peg_mujoco.world import world_of
from peg_sdk import Context, Device, StateError


class Twin(Device):
    """A device that lives in a `MujocoWorld`."""

    simulated = True

    def __init__(self, context: Context, kind: str) -> None:
        self._world, self._kind = world_of(context, kind), kind
        self._is_open = False

    def open(self) -> None:
        self._world.require_open()
        self._is_open = True

    def close(self) -> None:
        self._is_open = False

    def _require_open(self) -> None:
        if not self._is_open:
            raise StateError(f"the mujoco {self._kind} is not open; call open() first")
