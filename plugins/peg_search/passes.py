"""Choosing the next pass, from where the hole can still be."""

import math
from typing import NamedTuple

import numpy as np
import shapely

from peg_sdk import Array, SearchBrief, norm
from peg_sdk.coordinates import YAW, tilt_lowering
from peg_search.lead import Lead, half_width_of, leads_for

MARGIN = 0.0003
"""In m: a pass starts and ends this far beyond where the hole may be."""

MOST_RUN_UP = 0.003
"""In m: how far beyond the hole's bound a pass may start, for the sake of a sharp corner."""

NEAR = 0.004
"""In m. A hole known this well is simply swept from behind, which costs less than probing."""

PARTICLES = 200
MISS_RATE = 0.12
"""How often a pass that should have found the hole does not."""

HOPELESS = 0.025
"""The search ends when no pass has this share of the first chance left."""

_SWEEP_POINTS = 6
_TILTING_COST, _LANDING_COST = 0.003, 0.001
"""In m: the sliding that would take as long."""


class Pass(NamedTuple):
    """One try.

    Attributes:
        lead: The corner, in the hole's axes.
        start: As (x, y) from the aim.
        is_probe: Whether to give up at once if the corner does not dip there.
    """

    lead: Lead
    start: Array
    is_probe: bool


def first_pass(brief: SearchBrief) -> Pass:
    """Return the pass from just behind the hole's bound, with another corner in each attempt."""
    leads = leads_for(brief.part)
    lead = leads[(brief.attempt - 1) % len(leads)].turned(brief.aim[YAW])
    run_up = min(brief.lateral / math.sin(lead.half_angle), brief.lateral + MOST_RUN_UP) + MARGIN
    return Pass(lead, -run_up * lead.direction, False)


def can_steer(brief: SearchBrief) -> bool:
    """Whether the peg is wide enough for the torques to tell on which side it rests."""
    return half_width_of(brief.part.peg_outline) > 2.5 * brief.lever_error


def can_probe(brief: SearchBrief) -> bool:
    """Whether the hole is far, and a corner that dips can be told from one that rests."""
    return brief.lateral > NEAR and can_steer(brief) and not brief.part.pins


class Planner:
    """A particle filter over the hole's offset, whose only evidence is passes that found nothing.

    A pass can find a hole if its lead corner comes well inside that hole's opening. After it, each
    such particle's weight is multiplied by `MISS_RATE`. The next pass is the one with the most
    weight for the time that it takes.
    """

    def __init__(self, brief: SearchBrief) -> None:
        self._brief, self._is_probing = brief, can_probe(brief)
        # A sunflower fills the disc evenly.
        index = np.arange(PARTICLES) + 0.5
        angle, radius = index * math.pi * (3 - math.sqrt(5)), np.sqrt(index / PARTICLES)
        self._offsets = (
            brief.lateral * radius[:, None] * np.column_stack((np.cos(angle), np.sin(angle)))
        )
        self._weights = np.full(PARTICLES, 1 / PARTICLES)
        outline = brief.part.outline
        inside = min(
            0.3 * half_width_of(outline), brief.lever_error if self._is_probing else MARGIN / 3
        )
        opening = shapely.Polygon(outline.points).buffer(-inside, join_style="mitre")
        self._opening = opening.simplify(inside / 4)
        shapely.prepare(self._opening)
        self._candidates: list[tuple[Pass, Array]] = []
        self._has_begun = False

    def next(self, here: Array) -> Pass | None:
        """Return the best pass for a peg at (x, y) from the aim, and count it as having missed."""
        brief, is_first = self._brief, not self._has_begun
        self._has_begun = True
        if is_first and not self._is_probing:
            chosen = first_pass(brief)
            self._weights *= np.where(self._finds(chosen), MISS_RATE, 1)
            return chosen
        leads = [lead.turned(brief.aim[YAW]) for lead in leads_for(brief.part)]
        if not self._candidates:
            self._candidates = [
                (it, self._finds(it)) for lead in leads for it in self._around(lead)
            ]
        in_place = [Pass(lead, here, True) for lead in leads if self._is_probing]
        candidates = self._candidates + [(it, self._finds(it)) for it in in_place]
        chances = np.array([finds for _, finds in candidates]) @ self._weights
        if chances.max() < HOPELESS * (1 if self._is_probing else 4):
            return None
        chosen, finds = candidates[
            np.argmax(chances / [self._cost(it, here) for it, _ in candidates])
        ]
        self._weights *= np.where(finds, MISS_RATE, 1)
        return chosen

    def _around(self, lead: Lead) -> list[Pass]:
        bound, ahead, aside = self._brief.lateral, lead.direction, tilt_lowering(lead.direction)
        longest = bound + min(bound * (1 / math.sin(lead.half_angle) - 1), MOST_RUN_UP) + MARGIN
        if self._is_probing:
            places = [(back, lane) for back in (0.0, 0.5, 1.0) for lane in (0.0, 0.6, -0.6)]
        else:
            spacing = min(half_width_of(self._brief.part.peg_outline), 1.5 * self._capture(lead))
            count = min(math.ceil(bound / spacing) + 1, 8)
            places = [(1.0, lane / (count + 0.3)) for lane in range(-count, count + 1)]
        starts = [lane * bound * aside - back * longest * ahead for back, lane in places]
        reach = bound + MOST_RUN_UP + MARGIN
        return [
            Pass(lead, start * min(reach / (norm(start) or reach), 1), self._is_probing)
            for start in starts
        ]

    def _finds(self, tried: Pass) -> Array:
        """Return for each particle whether a pass would dip the lead into its opening."""
        brief, lead = self._brief, tried.lead
        way = brief.lateral - tried.start @ lead.direction
        along = np.linspace(
            0,
            way,
            1
            if tried.is_probe
            else _SWEEP_POINTS + int(way / half_width_of(brief.part.peg_outline) * 2),
        )
        points = (tried.start + lead.point + np.outer(along, lead.direction))[
            :, None
        ] - self._offsets
        in_tip = points @ np.array(
            [
                (math.cos(brief.aim[YAW]), -math.sin(brief.aim[YAW])),
                (math.sin(brief.aim[YAW]), math.cos(brief.aim[YAW])),
            ]
        )
        finds: Array = shapely.contains_xy(self._opening, *in_tip.T).any(axis=1).astype(float)
        aside = (tried.start - self._offsets) @ tilt_lowering(lead.direction)
        return finds if tried.is_probe else finds * (abs(aside) < self._capture(lead))

    def _capture(self, lead: Lead) -> float:
        """How far beside the hole a pass may run. With no steering, a round side rides out."""
        brief = self._brief
        if lead.half_angle < math.pi / 2 or can_steer(brief):
            return math.inf
        part = brief.part
        return (
            part.peg_outline.radius / 4
            + part.clearance / 2
            + (part.chamfer + part.hole_chamfer) / 2
        )

    def _cost(self, tried: Pass, here: Array) -> float:
        """In metres of sliding. A hop is about four times as quick, but has to land."""
        hop = norm(tried.start - here)
        run_up = max(-float(tried.start @ tried.lead.direction), 0.0)
        return _TILTING_COST + (hop > 0) * _LANDING_COST + hop / 4 + run_up / 2
