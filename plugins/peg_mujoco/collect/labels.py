"""Where the peg and the opening are in the image, from the true geometry."""

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from peg_mujoco.scene import Scene
from peg_mujoco.vision.appearance import holder_ends
from peg_mujoco.vision.lens import NEAR, PINHOLE
from peg_sdk import Array, Outline, Pose, cross, norm

_IMAGE = shapely.box(-0.5, -0.5, PINHOLE.width - 0.5, PINHOLE.height - 0.5)


class Labeller:
    """Labels the frames of one scene. Only the peg and its holder are taken to hide anything.

    Attributes:
        tip_in_camera: The true tip frame, which does not move in the image.
        peg_px: The visible part of the peg.
    """

    def __init__(self, scene: Scene, camera_in_flange: Pose) -> None:
        self._scene = scene
        flange_in_camera = camera_in_flange.inverse()
        self.tip_in_camera = flange_in_camera @ scene.peg_in_flange
        outline = scene.task.part.outline.points
        ends = (self.tip_in_camera.apply(_at(outline, z)) for z in (0, scene.peg_length))
        peg = _silhouette(*ends)
        holder = _silhouette(*_holder_rims(scene, flange_in_camera))
        sees_back_of_peg = self.tip_in_camera.inverse().position[2] > scene.peg_length
        self.peg_px = peg - holder if sees_back_of_peg else peg
        self._clear = _IMAGE - (peg | holder)

    def opening_px(self, hole_in_camera: Pose) -> BaseGeometry:
        """Return the visible part of the opening."""
        if self._scene.floor_depth == 0 or hole_in_camera.inverse().position[2] <= 0:
            return shapely.Polygon()
        opening = _project(hole_in_camera.apply(_at(self._scene.opening.points, 0)))
        return opening & self._clear


def _at(points: Array, height: float) -> Array:
    return np.column_stack((points, np.full(len(points), height)))


def _holder_rims(scene: Scene, flange_in_camera: Pose) -> tuple[Array, Array]:
    low, high = flange_in_camera.apply(holder_ends(scene))
    axis = (high - low) / norm(high - low)
    across = cross(axis, np.eye(3)[np.abs(axis).argmin()])
    across /= norm(across)
    rim = Outline.named("circle", 2 * scene.holder_radius).points @ (across, cross(axis, across))
    return low + rim, high + rim


def _silhouette(low: Array, high: Array) -> BaseGeometry:
    """Return the image of the prism between two outlines, each of shape (n, 3)."""
    sides = np.stack((low, np.roll(low, -1, axis=0), np.roll(high, -1, axis=0), high), axis=1)
    whole = _project(low)
    if np.isclose(whole.area, whole.convex_hull.area, rtol=1e-9) and low[:, 2].min() > NEAR:
        # A convex solid's image is the hull of its corners, which is far quicker than a union.
        ends = np.vstack((low, _cut(low, high)))
        return shapely.LineString(PINHOLE.project(ends)).convex_hull & _IMAGE
    faces = [whole, _project(high), *map(_project, sides)]
    return shapely.union_all(faces, grid_size=1e-4) & _IMAGE


def _cut(start: Array, end: Array) -> Array:
    """Shorten lines that start in front of the near plane so that they end there at the latest."""
    ahead, fall = start[:, 2:] - NEAR, start[:, 2:] - end[:, 2:]
    shortened: Array = start + (end - start) * ahead / np.maximum(fall, ahead)
    return shortened


def _project(corners: Array) -> BaseGeometry:
    """Return the image of what lies in front of the near plane of a flat polygon."""
    ahead = corners[:, 2] > NEAR
    if not ahead.any():
        return shapely.Polygon()
    if ahead.all():
        return shapely.Polygon(PINHOLE.project(corners)).buffer(0)
    kept = []
    for index, corner in enumerate(corners[:, None]):
        previous = corners[index - 1, None]
        if ahead[index] != ahead[index - 1]:
            kept.append(_cut(corner, previous) if ahead[index] else _cut(previous, corner))
        if ahead[index]:
            kept.append(corner)
    return shapely.Polygon(PINHOLE.project(np.vstack(kept))).buffer(0)
