"""A part in a few words."""

import numpy as np

from peg_sdk.geometry.outline import Outline
from peg_sdk.settings.part import Part
from peg_sdk.settings.shape import Size


def summary(part: Part) -> list[str]:
    """Return lines that say how a part is understood."""
    peg = _outline(part.shape, part.size, part.outline) + _chamfer(part.chamfer)
    hole = f"{1e3 * part.depth:g} mm deep" + ", through" * part.through
    if part.has_own_hole:
        shape = part.hole_shape or ("polygon" if part.hole_points else "size")
        hole = f"{_outline(shape, part.hole_size, part.opening)}, {hole}"
    least, most = (f"{1e3 * it:.4g}" for it in (part.clearance, part.max_clearance))
    clearance = f"{least} mm" if least == most else f"{least} to {most} mm"
    lines = [
        f"peg: {peg}; hole: {hole}{_chamfer(part.hole_chamfer)}",
        f"clearance: {clearance}" + (f", by {part.fit}" if part.fit else ""),
    ]
    return [f"read from {part.read_from}", *lines] if part.read_from else lines


def _outline(shape: str, size: Size | None, outline: Outline) -> str:
    sizes = np.ravel(size or np.ptp(outline.points, axis=0))
    return f"{shape} {' x '.join(f'{1e3 * each:.5g}' for each in sizes)} mm"


def _chamfer(width: float) -> str:
    return f", chamfer {1e3 * width:g} mm" if width else ""
