"""The mock devices, with the noise by which a real force sensor shows that it has not frozen.

Only child processes import it, since it changes the rig for good.
"""

import numpy as np

from peg_sdk import Wrench
from tests.cell import rig

NOISE = np.array([[0.005], [0.0001]])
"""In N and N·m."""

_exact, _rng = rig.wrench, np.random.default_rng(0)
rig.wrench = lambda: Wrench(*_rng.normal(_exact(), NOISE))
peg_components = rig.peg_components
