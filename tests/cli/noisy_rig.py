"""The mock devices, with the noise by which a real force sensor shows that it has not frozen."""

import attrs
import numpy as np

import peg_sdk as peg
from tests.cell import rig

NOISE = np.array([[0.005], [0.0001]])
"""In N and N·m."""
_rng = np.random.default_rng(0)


class Sensor(rig.Sensor):
    def read(self):
        time_s, wrench = super().read()
        return peg.ForceReading(time_s, peg.Wrench(*_rng.normal(wrench, NOISE)))


@peg.hookimpl
def peg_components():
    return [
        attrs.evolve(it, factory=f"{__name__}:Sensor") if it.factory.endswith(":Sensor") else it
        for it in rig.peg_components()
    ]
