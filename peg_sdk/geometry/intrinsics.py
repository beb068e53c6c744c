"""The camera model."""

import numpy as np
from attrs import frozen

from peg_sdk.geometry.rotation import Array


@frozen
class Intrinsics:
    """A pinhole with Brown-Conrady distortion, in OpenCV's conventions.

    The optical frame has x right, y down and z forward. Pixel (0, 0) is the centre of the top
    left pixel.

    Attributes:
        width: In pixels, as are `height`, the focal lengths `fx`, `fy` and the centre `cx`, `cy`.
        distortion: k1, k2, p1, p2, k3, applied in the direction from point to pixel.
    """

    width: int
    height: int
    fx: float
    fy: float
    cx: float
    cy: float
    distortion: tuple[float, float, float, float, float] = (0.0, 0.0, 0.0, 0.0, 0.0)

    @property
    def matrix(self) -> Array:
        """The 3 x 3 camera matrix."""
        return np.array(((self.fx, 0, self.cx), (0, self.fy, self.cy), (0, 0, 1.0)))

    def project(self, points_in_camera: Array) -> Array:
        """Return the pixels, shape (..., 2), of points in front of the lens, shape (..., 3)."""
        x = points_in_camera[..., 0] / points_in_camera[..., 2]
        y = points_in_camera[..., 1] / points_in_camera[..., 2]
        if any(self.distortion):
            k1, k2, p1, p2, k3 = self.distortion
            r2 = x * x + y * y
            radial = 1 + r2 * (k1 + r2 * (k2 + r2 * k3))
            x, y = (
                x * radial + 2 * p1 * x * y + p2 * (r2 + 2 * x * x),
                y * radial + 2 * p2 * x * y + p1 * (r2 + 2 * y * y),
            )
        return np.stack((self.fx * x + self.cx, self.fy * y + self.cy), axis=-1)
