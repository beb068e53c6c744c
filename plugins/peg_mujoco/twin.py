"""What the simulated devices have in common."""

from peg_mujoco.simulation import Simulation
from peg_sdk import Context, Device, InputError, StateError


class Twin(Device):
    """A device that lives in a `Simulation`."""

    simulated = True

    def __init__(self, context: Context, kind: str) -> None:
        if not isinstance(context.world, Simulation):
            raise InputError(f"the mujoco {kind} needs the section `world: {{type: mujoco}}`")
        self._world, self._kind = context.world, kind
        self._is_open = False

    def open(self) -> None:
        self._world.require_open()
        self._is_open = True

    def close(self) -> None:
        self._is_open = False

    def _require_open(self) -> None:
        if not self._is_open:
            raise StateError(f"the mujoco {self._kind} is not open; call open() first")
