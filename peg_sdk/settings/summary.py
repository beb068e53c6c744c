"""A part in a few words."""

import numpy as np

from peg_sdk.settings.cross_section import CrossSection
from peg_sdk.settings.part import Part
from peg_sdk.settings.shape import Shape


def summary(part: Part) -> list[str]:
    """Return lines that say how a part is understood."""
    lines = [f"read from {part.read_from}"] if part.read_from else []
    name = f"{len(part.pins)} pins" if part.pins else "shaft" if part.hub else "peg"
    hole = f"{_mm(part.depth)} deep" + ", through" * part.through + _chamfer(part.hole_chamfer)
    if part.has_own_hole:
        width, height = np.ptp(part.hole_outline.points, axis=0)
        hole = f"{1e3 * width:.5g} x {_mm(height)}, {hole}"
    lines.append(f"{name}: {_outline(part)}{_chamfer(part.chamfer)}; hole: {hole}; {_fit(part)}")
    lines += [
        f"step from {_mm(step.height)} on: {_outline(step)}{_chamfer(step.chamfer)}; counterbore: "
        f"{_mm(step.depth)} deep{_chamfer(step.hole_chamfer)}; {_fit(step)}"
        for step in part.steps
    ]
    if keys := part.keys:
        lines.append(f"keys from {_mm(keys.height)} on: {keys.count}, {_mm(keys.width)} wide")
    if shoulder := part.shoulder:
        lines.append(f"shoulder from {_mm(shoulder.height or part.depth)} on: {_outline(shoulder)}")
    if hub := part.hub:
        lines.append(f"held hub: {_outline(hub)}, {_mm(hub.length)} long")
    return lines


def _outline(shape: Shape) -> str:
    sizes = np.ravel(shape.size or np.ptp(shape.points or (), axis=0))
    return f"{shape.shape} {' x '.join(f'{1e3 * each:.5g}' for each in sizes)} mm"


def _fit(section: CrossSection) -> str:
    least, most = f"{1e3 * section.clearance:.5g}", _mm(section.max_clearance)
    span = most if section.clearance == section.max_clearance else f"{least} to {most}"
    return f"clearance {span}" + (f" ({section.fit})" if section.fit else "")


def _chamfer(width: float) -> str:
    return f", chamfer {_mm(width)}" if width else ""


def _mm(metres: float) -> str:
    return f"{1e3 * metres:.5g} mm"
