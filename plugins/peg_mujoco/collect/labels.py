"""Where the peg and the opening are in the image, from the true geometry."""

from collections.abc import Iterator

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from peg_mujoco.scene import Scene
from peg_mujoco.vision.appearance import holder_ends
from peg_mujoco.vision.lens import NEAR, PINHOLE
from peg_mujoco.vision.meshes import chamfered_end
from peg_sdk import Array, Outline, Pose, cross, norm

_IMAGE = shapely.box(-0.5, -0.5, PINHOLE.width - 0.5, PINHOLE.height - 0.5)
_GRID_PX = 1e-4
"""Corners are snapped to this, so that faces which share an edge leave no crack."""
_TO_PEG = np.array(((1, 0, 0), (-1, 0, 0), (0, 0, -1)))
"""From each of a gripper's boxes."""


class Labeller:
    """Labels the frames of one scene. Only the peg and what holds it are taken to hide anything.

    Attributes:
        tip_in_camera: The true tip frame, which does not move in the image.
        peg_px: The visible part of the peg.
        hides_tip: Whether what holds the peg stands between its tip and the camera.
    """

    def __init__(self, scene: Scene, camera_in_flange: Pose) -> None:
        self._scene = scene
        self._mouth = scene.opening.grown(scene.hole_chamfer).points
        flange_in_camera = camera_in_flange.inverse()
        self.tip_in_camera = flange_in_camera @ scene.peg_in_flange
        peg = _peg(scene, self.tip_in_camera)
        holders = list(_holders(scene, flange_in_camera))
        before_peg = shapely.union_all([region for region, is_before in holders if is_before])
        self.peg_px = peg - before_peg
        self.hides_tip = before_peg.contains(
            shapely.Point(PINHOLE.project(self.tip_in_camera.position))
        )
        self._clear = _IMAGE - shapely.union_all([peg, *(region for region, _ in holders)])

    def opening_and_throat_px(self, hole_in_camera: Pose) -> tuple[BaseGeometry, BaseGeometry]:
        """Return what shows of the opening with its chamfer, and of the opening under it."""
        scene = self._scene
        if scene.floor_depth == 0 or hole_in_camera.inverse().position[2] <= 0:
            return shapely.Polygon(), shapely.Polygon()
        opening = _project(hole_in_camera.apply(_at(self._mouth, 0))) & self._clear
        if not scene.hole_chamfer:
            return opening, opening
        throat = _project(hole_in_camera.apply(_at(scene.opening.points, -scene.hole_chamfer)))
        return opening, throat & opening


def _peg(scene: Scene, tip_in_camera: Pose) -> BaseGeometry:
    outline, chamfer = scene.task.part.outline.points, scene.peg_chamfer
    shaft = _silhouette(
        *(tip_in_camera.apply(_at(outline, z)) for z in (chamfer, scene.peg_length))
    )
    if not chamfer:
        return shaft
    end = tip_in_camera.apply(chamfered_end(outline, chamfer).corners).reshape(-1, 3, 3)
    return shapely.union_all([shaft, *map(_project, end)], grid_size=_GRID_PX) & _IMAGE


def _holders(scene: Scene, flange_in_camera: Pose) -> Iterator[tuple[BaseGeometry, bool]]:
    """Yield the image of each thing that holds the peg, and whether it lies before the peg."""
    if scene.gripper is None:
        camera_in_tip = (flange_in_camera @ scene.peg_in_flange).inverse().position
        yield (
            _silhouette(*_holder_rims(scene, flange_in_camera)),
            camera_in_tip[2] > scene.peg_length,
        )
        return
    for box, to_peg in zip(scene.gripper.boxes, _TO_PEG, strict=True):
        pose, (x, y, z) = flange_in_camera @ box.pose_in_flange, box.half_size
        section = np.array(((-x, -y), (x, -y), (x, y), (-x, y)))
        sees_inner_face = pose.inverse().position @ to_peg > box.half_size @ np.abs(to_peg)
        yield _silhouette(*(pose.apply(_at(section, end)) for end in (-z, z))), not sees_inner_face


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
    return shapely.union_all(faces, grid_size=_GRID_PX) & _IMAGE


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
