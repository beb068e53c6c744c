"""The scene's lights."""

import math

import mujoco
import numpy as np

from peg_sdk import Pose

SHADOW_SHARE = 0.125
"""Of scenes with a cast shadow in OpenGL, where it nearly triples the cost of a frame."""


def add_lights(spec: mujoco.MjSpec, hole_in_base: Pose, rng: np.random.Generator) -> None:
    """Add ambient light, a key light and a fill light, of drawn direction, colour and strength.

    They are directional: OpenGL lights corners, not pixels, so a near lamp would show the
    triangles that fan out from the opening.
    """
    ambient, key, fill = rng.uniform(0.2, 0.6), rng.uniform(0.3, 0.9), rng.uniform(0.0, 0.4)
    elevations = np.radians((rng.uniform(35, 88), rng.uniform(10, 70)))
    exposure = rng.uniform(0.7, 1.35) / (ambient + np.sin(elevations) @ (key, fill))
    spec.visual.headlight.ambient = exposure * ambient * rng.uniform(0.9, 1.1, 3)
    spec.visual.headlight.diffuse = np.full(3, rng.uniform(0, 0.15))
    spec.visual.headlight.specular = np.zeros(3)
    shadows = (rng.random() < SHADOW_SHARE, False)
    for strength, elevation, shadow in zip((key, fill), elevations, shadows, strict=True):
        azimuth, level = rng.uniform(0, math.tau), math.cos(elevation)
        toward = (level * math.cos(azimuth), level * math.sin(azimuth), math.sin(elevation))
        direction = hole_in_base.rotation @ toward
        color = exposure * strength * rng.uniform(0.85, 1.15, 3)
        spec.worldbody.add_light(
            type=mujoco.mjtLightType.mjLIGHT_DIRECTIONAL,
            pos=hole_in_base.position + 0.5 * direction,
            dir=-direction,
            diffuse=color,
            specular=color,
            castshadow=shadow,
        )
    spec.stat.extent = 1.0
    spec.visual.map.shadowclip = 0.2
    spec.visual.quality.shadowsize = 512 if shadows[0] else 0
