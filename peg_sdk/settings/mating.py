"""The mating: the prisms on both bodies, and what meets at each depth.

Skill, twin, locator and scoring all read it. A plain peg has one prism, one opening and no gate.
"""

import itertools
import math
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from peg_sdk.geometry.outline import Outline
from peg_sdk.geometry.patterns import keyed, spokes, symmetry_of_pattern
from peg_sdk.geometry.rotation import Array
from peg_sdk.settings.cross_section import CLEARANCES_MM, THINNING_RANGE, CrossSection
from peg_sdk.settings.features import Keys, Neighbour, Step

if TYPE_CHECKING:
    from peg_sdk.settings.part import Part

SAME_DEPTH = 1e-6
"""In m: depths that differ by less are one."""
COARSEST = THINNING_RANGE[1]
"""In m: how far an outline that nothing fits into may stray from its points."""

_ON_AXIS = np.zeros(2)


class Prism(NamedTuple):
    """A length of peg or of hole.

    Attributes:
        outline: In the tip frame or the hole frame, whose axes agree once the parts are mated.
        level: Where it begins: behind the peg's end, or under the opening's rim.
        chamfer: On its edge there.
        center: Its (x, y).
        fit: The settings that give its outline about that centre, if any do.
    """

    outline: Outline
    level: float
    chamfer: float
    center: Array = _ON_AXIS
    fit: CrossSection | None = None


class Gate(NamedTuple):
    """A depth at which a prism comes to an opening, and so the peg may stop.

    Attributes:
        depth: The tip's, under the rim.
        clearance: Between the two.
        chamfers: How far their chamfers reach, together.
        radius: The prism's.
        pitch: The turn between two yaws that pass, in rad; 0 if the yaw is right already.
    """

    depth: float
    clearance: float
    chamfers: float
    radius: float
    pitch: float = 0.0


class Mating:
    """A part's features, resolved. Lengths are in metres.

    Attributes:
        pegs: The male body's prisms, the leading ones first. Each runs on to the body's back.
        openings: The female body's, from the rim down. Each runs on to the next level.
        hub: The female body's outside, if that is the one held.
        has_yaw: Whether walls turn the part about its axis.
        sense: 1 if the peg is held, and -1 if the hub is. The tip's sideways motion times this is
            the peg's motion in the opening.
    """

    def __init__(self, part: "Part") -> None:
        self._part = part
        self.pegs, self.openings = tuple(_pegs(part)), tuple(_openings(part))
        self.hub = part.hub.drawn(COARSEST) if part.hub else None
        self.has_yaw = bool(part.keys) or not part.outline.is_round
        self.sense = -1.0 if part.hub else 1.0

    @cached_property
    def radius(self) -> float:
        """How far from the axis the held part reaches, anywhere that it may touch."""
        return self.hub.radius if self.hub else max(peg.outline.radius for peg in self.pegs)

    @cached_property
    def stop(self) -> float:
        """The tip's depth at which a shoulder or step comes to rest, or infinity."""
        part = self._part
        stops = [step.height + step.depth for step in part.steps]
        if part.shoulder:
            stops.append(part.shoulder.height or part.depth)
        return min(stops, default=math.inf)

    @property
    def seats_on_shoulder(self) -> bool:
        """Whether a shoulder or step ends the insertion, and the hole goes deeper than the tip."""
        return abs(self.stop - self._part.depth) < SAME_DEPTH

    @cached_property
    def seat_radius(self) -> float:
        """That of the face on which the part comes to rest."""
        return self.radius if self.hub or self.seats_on_shoulder else self._part.outline.radius

    @cached_property
    def gates(self) -> tuple[Gate, ...]:
        """Those that come after the rim and before the end, in order."""
        part = self._part
        gates = list(_step_gates(part))
        if keys := part.keys:
            radius = part.outline.radius + keys.protrusion
            chamfers, pitch = keys.chamfer + part.hole_chamfer, math.tau / keys.count
            gates.append(Gate(keys.height, _keyway_clearance(part, keys), chamfers, radius, pitch))
        return tuple(sorted(gate for gate in gates if 0 < gate.depth < part.target_depth))

    @cached_property
    def symmetry(self) -> float:
        """In how many yaws of a full turn the mating is the same; `math.inf` if in all."""
        part, outlines = self._part, [it.outline for it in (*self.pegs, *self.openings)]
        if part.pins:
            outlines = [part.peg_outline, part.hole_outline]
            outlines += [peg.outline for peg in self.pegs if peg.level]
        orders = [outline.symmetry for outline in (*outlines, self.hub) if outline]
        if part.pins:
            orders.append(symmetry_of_pattern(part.pin_centers, part.clearance / 4))
        finite = [int(order) for order in orders if order != math.inf]
        return math.gcd(*finite) if finite else math.inf

    @cached_property
    def held_from(self) -> float:
        """The tip's depth at which walls first hold the peg closely, and so can wedge it."""
        steps = self._part.steps
        return min(steps[0].depth, steps[-1].height) if steps else 0.0

    @property
    def lead(self) -> float:
        """How deep the peg goes as a plain prism in a plain hole."""
        return min([self._part.target_depth, *(gate.depth for gate in self.gates)])

    def entry_keys(self) -> dict[str, Any] | None:
        """Return the settings of a plain part that is the same down to there, if they differ."""
        part, mouth = self._part, self.openings[0]
        if not self.gates:
            return None
        keys = {name: getattr(part, name) for name in ("shape", "size", "points", "corner_radius")}
        keys |= {"depth": self.lead, "chamfer": part.chamfer, "hole_chamfer": mouth.chamfer}
        if not part.steps:
            return keys | {"clearance": max(part.max_clearance, CLEARANCES_MM[0] / 1e3)}
        if mouth.outline.is_round:
            across = 2 * part.steps[-1].outline.radius + part.steps[-1].clearance
            return keys | {"hole_shape": "circle", "hole_size": across}
        return keys | {"hole_points": mouth.outline.points}

    def beside(self, neighbours: Sequence[Neighbour]) -> list[Prism]:
        """Return each neighbour's opening at each level of the part's own hole."""
        levels, prisms = {prism.level: prism for prism in self.openings}, []
        for neighbour, own in itertools.product(neighbours, levels.values()):
            offset = np.array(neighbour.offset)
            if neighbour.is_copy:
                outline = own.outline.moved(offset - own.center)
                prisms.append(own._replace(outline=outline, center=offset))
            else:
                outline = neighbour.drawn(COARSEST).moved(offset)
                prisms.append(Prism(outline, own.level, own.chamfer * (not own.level), offset))
        return prisms

    def play_at(self, depth: float) -> float:
        """Return the loosest clearance that the peg may have with its tip at a depth."""
        passed = [gate for gate in self.gates if depth > gate.depth + gate.chamfers]
        plays = [max(gate.clearance, self._part.max_clearance) for gate in passed]
        return min([self._part.entry.max_clearance, *plays])


def _pegs(part: "Part") -> Iterator[Prism]:
    for center in part.pin_centers:
        yield Prism(part.peg_outline.moved(center), 0.0, part.chamfer, center, part)
    if keys := part.keys:
        reach = part.outline.radius + keys.protrusion
        yield Prism(spokes(keys.count, keys.width, reach), keys.height, keys.chamfer)
    for step in part.steps:
        yield Prism(step.outline, step.height, step.chamfer, fit=step)
    if shoulder := part.shoulder:
        yield Prism(shoulder.drawn(COARSEST), shoulder.height or part.depth, 0.0)


def _openings(part: "Part") -> Iterator[Prism]:
    level = 0.0
    for step in reversed(part.steps):
        yield Prism(step.opening, level, step.hole_chamfer, fit=step)
        level = step.depth
    if keys := part.keys:
        gap = _keyway_clearance(part, keys)
        reach = part.outline.radius + keys.protrusion + max(gap, part.max_clearance) / 2
        keyways = spokes(keys.count, keys.width + gap, reach)
        yield Prism(keyed(part.opening, keyways), 0.0, part.hole_chamfer)
        return
    for center in part.pin_centers:
        yield Prism(part.hole_outline.moved(center), level, part.hole_chamfer, center, part)


def _step_gates(part: "Part") -> Iterator[Gate]:
    """Each length of the peg comes to its own hole, and before that to every wider one."""
    lengths: tuple[Part | Step, ...] = (part, *part.steps)
    heights = (0.0, *(step.height for step in part.steps))
    mouths = (*(step.depth for step in part.steps), 0.0)
    for first, (peg, height) in enumerate(zip(lengths, heights, strict=True)):
        for hole, mouth in zip(lengths[first:], mouths[first:], strict=True):
            clearance = hole.max_clearance + 2 * (hole.outline.radius - peg.outline.radius)
            yield Gate(
                height + mouth, clearance, peg.chamfer + hole.hole_chamfer, peg.outline.radius
            )


def _keyway_clearance(part: "Part", keys: Keys) -> float:
    return keys.clearance or part.clearance
