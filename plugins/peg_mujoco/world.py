"""The `mujoco` world: the simulation, and the ways to look at it."""

from contextlib import AbstractContextManager
from pathlib import Path

from peg_mujoco.handling import Handling
from peg_mujoco.model import Dress
from peg_sdk import Listener


class MujocoWorld(Handling):
    """Imports what draws only when it is asked to, so that a blind cell needs no image library."""

    def film(self, path: Path) -> AbstractContextManager[Listener]:
        from peg_mujoco.vision.film import film

        return film(self, Path(path), inset=self._settings.camera is not None)

    def view(self) -> AbstractContextManager[Listener]:
        from peg_mujoco.vision.viewer import view

        return view(self)

    def _dress(self) -> Dress | None:
        if self._settings.camera is None:
            return None
        from peg_mujoco.vision import dress

        return dress
