"""What steps have in common that work against a fit: pushing, pulling and letting off."""

from collections.abc import Callable

from peg_sdk.coordinates import LATERAL, TILT, Z
from peg_sdk.geometry.rotation import Array, clip_norm, norm
from peg_sdk.skill.step import Moves
from peg_sdk.skill.steps.contact import GAVE_WAY, ContactStep

REACHED = 0.95
"""The share of a force at which it counts as applied, as it is neared ever more slowly."""

HOLDS_S, HOLDING_CREEP = 0.15, 0.00003
"""In s and m: a part holds a force that it bears for this long, and gives way to by no more."""

SIDE_LOADED_PACE = 0.15
"""The least share of its speed that is left to a part which is pressed against a wall."""

LOOP_GAIN = 0.5
"""The share of a load across the axis that is yielded to in one lag."""

CALMING_LAGS = 20
"""For how many lags a side load is given to fade."""


class ForcingStep(ContactStep):
    """A step in which the part's own resistance loads the tool."""

    @property
    def push(self) -> float:
        """Along the axis, in N. A pull is negative."""
        return float(self.state.wrench[Z])

    @property
    def side_load(self) -> float:
        """Across the axis, in N. An arm that bends at its joints drifts sideways as it pushes."""
        return norm(self.state.wrench[LATERAL])

    def toward_push(self, push: float) -> Array:
        """Return the twist that moves the part until it resists with `push`, and never more.

        Travel that has yet to be felt is counted as if against the stiffest contact. The part
        yields on every other axis, so that the walls add as little friction as they can.
        """
        job, state = self.job, self.state
        twist = self.yielding.twist(state, self.push, (*self.across, TILT))
        # A part that its fit holds has no play, which the controller counts on.
        stiffnesses = job.task.tool.stiffness[1], job.task.tool.rotational_stiffness
        for axes, stiffness in zip((LATERAL, TILT), stiffnesses, strict=True):
            stable = LOOP_GAIN * norm(state.wrench[axes]) / stiffness / self.lag
            twist[axes] = clip_norm(twist[axes], stable)
        room = (push - self.push) / job.findings.stiffness + float(state.under_way[Z])
        pace = 1.5 - self.side_load / state.thresholds.contact / 2
        top = job.touch_speed * min(max(pace, SIDE_LOADED_PACE), 1.0)
        twist[Z] = -min(max(room / (2 * self.period), -top), top)
        return twist

    def holds(self, push: float, until: Callable[[], object]) -> Moves[bool]:
        """Push, or pull, until the part holds that or `until` says; return whether it held."""
        since, within = self.state, max((1 - REACHED) * abs(push), 4 * self._noise)
        while not until():
            yield self.toward_push(push)
            state = self.state
            if abs(state.pose[Z] - since.pose[Z]) > HOLDING_CREEP or abs(push - self.push) > within:
                since = state
            elif state.time_s - since.time_s > HOLDS_S + self.lag:
                return True
        return False

    def let_off(self, push: float) -> Moves[None]:
        """Unbend the tool until no more than `push` is left, and no pull. The part stays put."""
        left, start = min(max(self.push, 0.0), push), self.state.pose[Z]
        # What is left after that much travel is the zero's error, or a spring in the part.
        farthest = abs(self.push - left) / self.job.task.tool.stiffness[0] + GAVE_WAY
        while abs(self.push - left) > self.state.thresholds.contact / 2:
            if abs(self.state.pose[Z] - start) > farthest:
                break
            yield self.toward_push(left)
        yield from self.calm(left)

    def calm(self, push: float) -> Moves[None]:
        """Keep up a push until the side load, which bends the tool as well, has gone."""
        calm_s = 0.0
        for _ in self.periods(CALMING_LAGS * self.lag):
            yield self.toward_push(push)
            calm_s = calm_s + self.period if self.side_load < self.state.thresholds.contact else 0.0
            if calm_s > self.lag:
                return

    @property
    def _noise(self) -> float:
        return self.state.thresholds.noise.force
