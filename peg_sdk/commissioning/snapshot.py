"""A camera image with the peg drawn where the cell says that it is."""

from pathlib import Path

import cv2
import numpy as np

from peg_sdk.files import write_whole
from peg_sdk.geometry.pose import Pose
from peg_sdk.geometry.rotation import Array
from peg_sdk.interfaces.camera import Frame, Image
from peg_sdk.settings.cell import CellSettings

HOLE_COLOR, PEG_COLOR = (0, 255, 0), (255, 0, 255)

_SHANK = 0.02
_MOST_SHANK_LINES = 8
_NEAREST = 0.005
_WIDEST_TANGENT = 2.0
_FRACTION_BITS = 4


def draw_expected(
    frame: Frame, settings: CellSettings, flange_in_base: Pose | None = None
) -> tuple[Image, list[str]]:
    """Draw the peg's end and, given the flange's pose, the believed opening.

    Returns:
        The image, and notes on what could not be drawn.
    """
    image = frame.image.copy()
    if settings.mounts is None or settings.mounts.camera is None:
        return image, ["nothing is drawn until the cell states mounts.camera"]
    flange_in_camera = settings.mounts.camera.pose_in_flange.inverse()
    if flange_in_base is not None:
        hole_in_camera = flange_in_camera @ flange_in_base.inverse() @ settings.hole.pose_in_base
        opening = hole_in_camera.apply(_ring(settings.part.opening.points))
        _draw_line(image, frame, opening, HOLE_COLOR)
    if settings.tool is None:
        return image, ["the peg is not drawn until the cell has a tool section"]

    tip_in_camera = flange_in_camera @ settings.tool.tip_in_flange
    ring = _ring(settings.part.outline.points)
    for corner in ring[: -1 : -(-(len(ring) - 1) // _MOST_SHANK_LINES)]:
        edge = np.linspace(corner, np.add(corner, (0, 0, _SHANK)), 2)
        _draw_line(image, frame, tip_in_camera.apply(edge), PEG_COLOR)
    if not _draw_line(image, frame, tip_in_camera.apply(ring), PEG_COLOR):
        return image, ["the cell puts the peg's end out of view; check mounts.camera and the tool"]
    return image, []


def save_png(image: Image, path: Path) -> None:
    """Write an RGB image."""
    _, encoded = cv2.imencode(".png", cv2.cvtColor(image, cv2.COLOR_RGB2BGR))
    write_whole(path, encoded.tobytes())


def _ring(points: Array) -> Array:
    """Close an outline, shape (n, 2), and put it in the plane z = 0."""
    return np.pad(np.vstack((points, points[:1])), ((0, 0), (0, 1)))


def _draw_line(image: Image, frame: Frame, points: Array, color: tuple[int, int, int]) -> bool:
    """Draw through points of the camera's frame; return whether any lies in the image."""
    depth = points[:, 2:]
    # Far outside the view the distortion's polynomial folds points back in.
    if (depth < _NEAREST).any() or (np.abs(points[:, :2]) > _WIDEST_TANGENT * depth).any():
        return False
    pixels = frame.intrinsics.project(points)
    fixed_point = np.rint(pixels * 2**_FRACTION_BITS).astype(np.int32)
    cv2.polylines(image, [fixed_point], False, color, 1, cv2.LINE_AA, _FRACTION_BITS)
    return bool(((pixels >= 0) & (pixels < image.shape[1::-1])).all(axis=1).any())
