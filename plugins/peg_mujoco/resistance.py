"""A fit's, seal's or latch's force, as dry friction on a tendon that runs down the hole.

The solver finds that force along with the contacts', so the peg sticks until it is pushed hard
enough. Where the friction falls away, the bent arm lets go and throws the peg forward.
"""

import math

import mujoco

from peg_mujoco.resistance_options import ResistanceOptions
from peg_mujoco.scene import Scene
from peg_sdk import Array, norm

_ANCHOR_DEPTH = 100.0
"""In m: so far down that the tendon is parallel to the hole wherever the tip is."""

_LEAST_N = 1e-9
"""With no friction at all MuJoCo would drop the tendon's row, which the solver counts on."""

_UNSEEN_GROUP = 5


def add_resistance(spec: mujoco.MjSpec) -> None:
    """Join the peg's tip to a point far down the hole."""
    spec.body("block").add_site(name="anchor", pos=(0, 0, -_ANCHOR_DEPTH), group=_UNSEEN_GROUP)
    spec.body("peg").add_site(name="tip", group=_UNSEEN_GROUP)
    tendon = spec.add_tendon(frictionloss=_LEAST_N, group=_UNSEEN_GROUP)
    tendon.wrap_site("anchor")
    tendon.wrap_site("tip")


class Resistance:
    """Sets the tendon's friction in each step, by where the peg is and which way it is loaded."""

    def __init__(
        self, law: ResistanceOptions, scene: Scene, model: mujoco.MjModel, data: mujoco.MjData
    ) -> None:
        self._law, self._model, self._data = law, model, data
        self._radius = scene.task.part.outline.radius
        self._peg, self._row = model.body("peg").id, int(model.dof_frictionloss.any())
        self.reset()

    def reset(self) -> None:
        """Forget the last step."""
        self._force, self._is_latched = 0.0, False

    def before_step(self, tip: Array) -> None:
        """Take the tip's position in the true hole frame. The last force tells push from pull."""
        law, (x, y, z) = self._law, tip.tolist()
        depth = -z if math.hypot(x, y) < self._radius else -math.inf
        self._is_latched = law.is_latched(depth, was_latched=self._is_latched)
        if self._force < 0:
            friction = law.against_pull(depth, is_latched=self._is_latched)
        else:
            friction = law.against_push(depth)
        self._model.tendon_frictionloss[0] = max(friction, _LEAST_N)

    def after_step(self) -> float:
        """Return the size of the net force on the peg, with that of its contacts."""
        self._force = float(self._data.efc_force[self._row])
        return norm(self._data.cfrc_ext[self._peg, 3:])
