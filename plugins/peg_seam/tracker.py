"""Decides which views to believe, when to search afresh, and when to give up an estimate."""

import math
from typing import NamedTuple

from peg_sdk import Array, norm
from peg_seam import doubts
from peg_seam.fit import HOLE, LAG, Fit, Trace
from peg_seam.inputs import OPENING, PEG
from peg_seam.sites import Sites
from peg_seam.view import FEWEST_SITES, Rig, View

SEARCH_SHARE = 0.4
"""Of the rim must be in view to search for it, or to conclude that it is not there."""
MOST_SHARE_TO_CLEAR = 0.7
"""Of the rim in view is enough to accept an opening that an earlier view found wrong."""
FIRST_AGREEMENT, LATER_AGREEMENT = 0.7, 0.55
"""Of the sites in view must have an edge on the fitted outline."""
CHAMFERED_AGREEMENT = 0.75
"""Scales both where a chamfer is stated, whose edges show only where the light lets them."""
ONE_CORNER, WHOLE_RIM = 0.15, 0.4
"""Levels of `size_shown`."""
PLACE_SHARE = 0.3
"""Of the whole rim's `place_shown` is needed at first: parallel edges fit anywhere along them."""
PEG_NEAR = 0.06
"""Within this of the hole, the peg shares the opening's window and costs little to measure."""
LEAST_MOVE, LEAST_MOVE_SHARE = 0.002, 0.15
"""A view from nearer than either to the last one, in metres or as a share of the way left to go,
would only repeat its errors."""
MOST_TRACES = 60
CONFIRMED_VIEWS, MOST_MISSES = 3, 10


class Verdict(NamedTuple):
    """A fit that takes in a new view, or None and why."""

    fit: Fit | None
    reason: str = ""


class Tracker:
    """Holds the fit of one insertion.

    Attributes:
        lag: The `LAG` of the last fit that stood. It outlives an opening that is given up.
    """

    def __init__(self, rig: Rig) -> None:
        self.rig, self.lag = rig, 0.0
        self._fit = Fit(rig.task, rig.mount)
        self._misses = self._peg_misses = 0
        self._reason = doubts.OUT_OF_VIEW
        self._share_doubted = 0.0
        self._agreement = CHAMFERED_AGREEMENT if rig.task.part.hole_chamfer else 1.0

    def update(self, view: View) -> Fit | str:
        """Take in a view, and return the fit or the reason why there is none."""
        views = self._fit.traces_of(OPENING)
        if views and self._repeats(view, views[-1]):
            return self._fit
        sites = view.sites(OPENING, self._fit)
        enough = FEWEST_SITES if views else SEARCH_SHARE * len(self.rig.rim.mouth.points)
        blind = doubts.image_doubt(view.image)
        if blind or len(sites.points) < enough:
            return self._fit if views else blind or self._reason
        if not self._fit.traces_of(PEG):
            self._fit = self._acquire(PEG, view, self._fit).fit or self._fit
        if views:
            fit, reason = self._follow(view, sites)
        else:
            fit, reason = self._acquire(OPENING, view, self._fit)
        if fit is not None:
            reason = doubts.fit_doubt(fit, self.rig.task, self.rig.mount) or ""
        if fit is None or reason:
            self._fit, self._misses = self._only(PEG, self._fit) if views else self._fit, 0
            if reason in (doubts.WRONG_OUTLINE, doubts.TOO_SMALL):
                share = min(0.85 * self._share_in_view(sites), MOST_SHARE_TO_CLEAR)
                self._share_doubted = max(self._share_doubted, share)
            if reason != doubts.OUT_OF_VIEW:
                self._reason = reason
            return self._reason
        self._fit, self.lag = fit, float(fit.state[LAG])
        return fit

    def _share_in_view(self, sites: Sites) -> float:
        return len(sites.points) / len(self.rig.rim.mouth.points)

    def _repeats(self, view: View, last: Trace) -> bool:
        moved = norm(_camera_in_hole(last) - view.camera_in_hole)
        return moved < max(LEAST_MOVE, LEAST_MOVE_SHARE * view.tip_to_hole)

    def _follow(self, view: View, sites: Sites) -> Verdict:
        """Add a view of a known opening. One that disagrees is dropped; several start a search."""
        wanted = {OPENING: sites}
        if view.tip_to_hole < PEG_NEAR and self._fit.traces_of(PEG):
            wanted[PEG] = view.sites(PEG, self._fit)
        fit = _extended(self._fit, view, wanted, self._agreement * LATER_AGREEMENT)
        if fit is not None and _has_seen(fit, OPENING, view):
            self._misses = 0
            return Verdict(self._with_peg_checked(fit, view) if PEG in wanted else fit)
        if self._share_in_view(sites) < SEARCH_SHARE:
            return Verdict(self._fit)
        self._misses += 1
        if self._misses < 2:
            return Verdict(self._fit)
        fresh = self._acquire(OPENING, view, self._only(PEG, self._fit))
        shown = [doubts.size_shown(trace.edges.normals) for trace in self._fit.traces_of(OPENING)]
        is_confirmed = len(shown) >= CONFIRMED_VIEWS and max(shown) > ONE_CORNER
        # Finding nothing beside the peg says little against an opening that was seen in the clear.
        is_half_hidden = self._share_in_view(sites) < MOST_SHARE_TO_CLEAR
        stands = is_confirmed or (fresh.reason == doubts.NO_OPENING and is_half_hidden)
        if stands and self._misses < MOST_MISSES and not _contradicts(fresh.fit, self._fit):
            return Verdict(self._fit)
        self._misses = 0
        return fresh

    def _acquire(self, body: int, view: View, fit: Fit) -> Verdict:
        """Search for a body, then measure it where the search puts it."""
        sites = view.sites(body, fit)
        if len(sites.points) < FEWEST_SITES:
            return Verdict(None, doubts.OUT_OF_VIEW)
        trace, has_rival = view.search(body, fit, sites)
        if trace is None or len(trace.edges.sigmas) < FEWEST_SITES:
            return Verdict(None, doubts.TWO_OPENINGS if has_rival else doubts.NO_OPENING)
        rough = fit.with_traces([*fit.traces, trace])
        rough.solve((1000, 8, 2))
        sites = view.sites(body, rough)
        if body == OPENING and self._share_in_view(sites) < SEARCH_SHARE:
            return Verdict(None, doubts.OUT_OF_VIEW)
        least_share = FIRST_AGREEMENT * (self._agreement if body == OPENING else 1)
        found = _extended(rough.with_traces(fit.traces), view, {body: sites}, least_share)
        if found is None or body == PEG:
            return Verdict(found, doubts.WRONG_OUTLINE)
        normals = doubts.agreeing(found.traces[-1], found.residuals[-1])
        if doubts.place_shown(normals) < PLACE_SHARE * doubts.place_shown(
            self.rig.rim.mouth.normals
        ):
            return Verdict(None, doubts.OUT_OF_VIEW)
        # Seeing less of an opening must not clear it of what a fuller view showed.
        if self._share_in_view(sites) < self._share_doubted or (
            self._share_doubted and doubts.size_shown(normals) < 2 * ONE_CORNER
        ):
            return Verdict(None, doubts.OUT_OF_VIEW)
        return Verdict(found)

    def _with_peg_checked(self, fit: Fit, view: View) -> Fit:
        """Search again for a peg that is twice not where it was: it may have slipped."""
        self._peg_misses = 0 if _has_seen(fit, PEG, view) else self._peg_misses + 1
        if self._peg_misses < 2:
            return fit
        self._peg_misses = 0
        return self._acquire(PEG, view, self._only(OPENING, fit)).fit or fit

    def _only(self, body: int, fit: Fit) -> Fit:
        """Return a fit that has forgotten the other body."""
        fit = Fit(self.rig.task, self.rig.mount).with_traces(fit.traces_of(body))
        if fit.traces:
            fit.solve((1000, 8, 2, 1))
        return fit


def _has_seen(fit: Fit, body: int, view: View) -> bool:
    return any(trace.body == body and trace.time_s == view.time_s for trace in fit.traces[-2:])


def _extended(fit: Fit, view: View, sites: dict[int, Sites], least_share: float) -> Fit | None:
    """Return the fit with those new traces that agree with it, or None if none does."""
    sites = {body: some for body, some in sites.items() if len(some.points) >= FEWEST_SITES}
    new = view.measure(fit, sites) if sites else []
    new = [t for t in new if _suffice(t.body, t.edges.normals, sites[t.body], least_share)]
    while new:
        trial = fit.with_traces([*fit.traces, *new][-MOST_TRACES:])
        trial.solve((4, 1))
        agreeing = [
            trace
            for trace, left in zip(new, trial.residuals[-len(new) :], strict=True)
            if _suffice(trace.body, doubts.agreeing(trace, left), sites[trace.body], least_share)
        ]
        if len(agreeing) == len(new):
            return trial
        new = agreeing
    return None


def _suffice(body: int, normals: Array, sites: Sites, least_share: float) -> bool:
    """Return whether edges are most of those in view, and not just one corner of a whole rim."""
    if len(normals) < least_share * len(sites.points):
        return False
    is_whole = body == OPENING and doubts.size_shown(sites.normals) > WHOLE_RIM
    return not is_whole or doubts.size_shown(normals) > ONE_CORNER


def _contradicts(fresh: Fit | None, held: Fit) -> bool:
    """Return whether a fresh search has found the opening somewhere else."""
    if fresh is None:
        return False
    apart = (fresh.state - held.state)[HOLE][:2]
    spread = (fresh.covariance + held.covariance)[HOLE, HOLE][:2, :2]
    return norm(apart) > 3 * math.sqrt(spread.trace())


def _camera_in_hole(trace: Trace) -> Array:
    return trace.stated_in_camera.inverse().position
