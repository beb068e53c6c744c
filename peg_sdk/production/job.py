"""Filling one pallet from a feeder."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
from attrs import evolve, frozen

from peg_sdk.cell.cell import Cell
from peg_sdk.coordinates import Z
from peg_sdk.errors import DeviceError, InputError, StateError
from peg_sdk.geometry.pose import Pose
from peg_sdk.geometry.rotation import Array
from peg_sdk.interfaces.events import Listener, Outcome, Result
from peg_sdk.production.journal import HoleRecord, HoleState, Journal
from peg_sdk.production.pallet_fit import PalletFit
from peg_sdk.settings.task import Hole, Triple
from peg_sdk.skill.call import GAVE_UP
from peg_sdk.skill.skill import InsertionSkill
from peg_sdk.skill.step import Ended
from peg_sdk.skill.zones import Zones

PICKS = 3
"""A feeder at which so many in a row find nothing is empty."""

STILL_SEATED = 0.001
"""In m: a held part that has risen further since its verdict is put in again."""

_UNFINISHED = (HoleState.EMPTY, HoleState.ENTERING, HoleState.SEATED)


@frozen(kw_only=True)
class PalletResult:
    """How a job ended. Holes go by their numbers, from 1, and count earlier runs of the job too.

    Attributes:
        outcome: `DONE` if no hole is left, and otherwise that of the call which stopped the job.
        set_aside: Why each hole that was given up was.
    """

    outcome: Outcome
    reason: str
    duration_s: float
    filled: list[int]
    set_aside: dict[int, str]
    left: list[int]

    @property
    def success(self) -> bool:
        """Whether every hole is filled, and the tool is clear."""
        return self.outcome == Outcome.DONE and not self.set_aside

    def to_json(self) -> dict[str, Any]:
        """Return the fields that `peg-skill run --json` prints."""
        return {
            "success": self.success,
            "outcome": self.outcome.value,
            "reason": self.reason,
            "duration_s": round(self.duration_s, 3),
            "filled": self.filled,
            "set_aside": [{"hole": hole, "reason": why} for hole, why in self.set_aside.items()],
            "left": self.left,
        }


class PalletJob:
    """Picks, inserts and releases until each hole of the cell's pallet is filled or set aside."""

    def __init__(
        self,
        cell: Cell,
        listeners: Iterable[Listener] = (),
        *,
        journal: Path | str | None = None,
        is_new: bool = False,
    ) -> None:
        """Read the journal. Nothing moves.

        Args:
            cell: With a pallet, a feeder and a gripper.
            listeners: Of each call, as for `InsertionSkill`.
            journal: The file from which a job resumes, and which it keeps.
            is_new: The pallet is an empty one, whatever the journal says of the last.

        Raises:
            InputError: The cell lacks one of those, or the journal is of something else.
            StateError: The journal's pallet is finished.
        """
        settings = cell.settings
        if not (settings.pallet and settings.feeder and cell.gripper):
            raise InputError("a pallet job needs the cell's pallet, feeder and gripper; state them")
        self._cell, self._skill = cell, InsertionSkill(cell, listeners)
        self._pallet, self._feeder, self._gripper = settings.pallet, settings.feeder, cell.gripper
        self._fit, self._path = PalletFit(settings, self._pallet), journal and Path(journal)
        places = settings.hole.pose_in_base.apply(np.insert(self._pallet.offsets, 2, 0, axis=1))
        self._journal = Journal([HoleRecord(_in_mm(place)) for place in places])
        self._refused_in_a_row = 0
        if self._path and self._path.exists():
            earlier = Journal.read(self._path)
            self._journal.holds_reject = earlier.holds_reject
            if not is_new:
                self._resume(earlier)

    def run(self) -> PalletResult:
        """Work until the pallet is finished or something stops the job. Call it again to go on.

        Raises:
            InputError: The cell may not move, or the journal cannot be written.
            StateError: The cell is closed or in use.
        """
        self._cell.require_movable()
        began_s, journal = self._cell.clock.now(), self._journal
        outcome, reason, self._refused_in_a_row = Outcome.DONE, "", 0
        try:
            self._save()
            self._recover()
            while empty := journal.numbers(HoleState.EMPTY):
                self._try_part(empty[0] - 1)
            _require(self._skill.retract())
        except Ended as ended:
            outcome, reason = ended.outcome, f"{ended}; "
        except DeviceError as error:
            outcome, reason = Outcome.DEVICE_FAULT, f"{error}; "
        filled, set_aside = journal.numbers(HoleState.FILLED), journal.numbers(HoleState.SET_ASIDE)
        return PalletResult(
            outcome=outcome,
            reason=f"{reason}{len(filled)} of {len(journal.holes)} holes are filled",
            duration_s=self._cell.clock.now() - began_s,
            filled=filled,
            set_aside={number: journal.holes[number - 1].reason for number in set_aside},
            left=journal.numbers(*_UNFINISHED),
        )

    def cancel(self) -> None:
        """Stop the arm and the job. Safe from any thread or signal handler."""
        self._skill.cancel()

    def _resume(self, earlier: Journal) -> None:
        if [it.stated_mm for it in earlier.holes] != [it.stated_mm for it in self._journal.holes]:
            raise InputError(
                f"{self._path} is of a pallet with other holes; finish that one with the cell as "
                "it was, or load an empty pallet and give --new-pallet"
            )
        if not earlier.numbers(*_UNFINISHED):
            raise StateError(
                f"the pallet of {self._path} is finished; load an empty one and give --new-pallet"
            )
        self._journal = earlier
        for index, hole in enumerate(earlier.holes):
            if hole.found_mm:
                self._fit.add(index, np.array(hole.found_mm) / 1e3)

    def _recover(self) -> None:
        """Settle whatever was under way when the job last stopped, and get the tool clear."""
        settings, holes = self._cell.settings, self._journal.holes
        tip = (self._cell.arm.read().flange_in_base @ settings.task.tool.tip_in_flange).position
        nearest = self._pallet.nearest_to(settings.hole.pose_in_base.inverse().apply(tip))
        is_holding = self._gripper.read().is_holding
        for number in self._journal.numbers(HoleState.SEATED):
            hole = holes[number - 1]
            if is_holding and not (number - 1 == nearest and self._is_at_depth(hole, tip)):
                self._mark(hole, HoleState.ENTERING)
            else:
                self._let_go(hole, HoleState.FILLED)
        for place in (self._fit.stated(nearest), self._feeder.nest):
            if self._is_in(place, tip):
                _require(self._skill.retract(place))
        for number in self._journal.numbers(HoleState.ENTERING):
            hole = holes[number - 1]
            if not is_holding:
                hole.reason = "its part left the gripper while the job was stopped; look into it"
            self._mark(hole, HoleState.EMPTY if is_holding else HoleState.SET_ASIDE)
        if self._journal.holds_reject:
            self._reject()

    def _try_part(self, index: int) -> None:
        self._fetch()
        hole, narrowed = self._journal.holes[index], self._fit.hole(index)
        self._mark(hole, HoleState.ENTERING)
        result = self._skill.run(hole=narrowed)
        if result.outcome == Outcome.HOLE_NOT_FOUND and narrowed != self._fit.stated(index):
            result = self._skill.run(hole=self._fit.stated(index))
        hole.reason = result.reason
        if found := result.hole_in_base:
            self._fit.add(index, found.position)
            hole.found_mm, self._refused_in_a_row = _in_mm(found.position), 0
            self._mark(hole, HoleState.SEATED)
            self._let_go(hole, HoleState.FILLED)
        elif result.outcome == Outcome.STUCK:
            self._let_go(hole, HoleState.SET_ASIDE)
        elif result.outcome == Outcome.DROPPED:
            self._mark(hole, HoleState.SET_ASIDE if result.attempts else HoleState.EMPTY)
            _require(result)
        elif result.outcome in GAVE_UP:
            self._refused(hole, result)
        else:
            _require(result)

    def _refused(self, hole: HoleRecord, result: Result) -> None:
        """One failure cannot tell a bad part from a bad hole. Another part can."""
        hole.refused += 1
        self._refused_in_a_row += 1
        self._journal.holds_reject = True
        is_bad = hole.refused >= self._pallet.parts_per_hole
        self._mark(hole, HoleState.SET_ASIDE if is_bad else HoleState.EMPTY)
        self._reject()
        if (count := self._refused_in_a_row) >= self._pallet.most_failures:
            raise Ended(result.outcome, f"{count} parts in a row failed; the last: {result.reason}")

    def _fetch(self) -> None:
        if self._gripper.read().is_holding:
            return
        for _ in range(PICKS):
            if (result := self._skill.pick()).outcome != Outcome.MISSED:
                break
        _require(result)

    def _reject(self) -> None:
        if self._gripper.read().is_holding:
            rotation = self._cell.settings.hole.pose_in_base.rotation
            _require(self._skill.move_to(Pose(self._pallet.reject, rotation)))
            _require(self._skill.release())
        self._journal.holds_reject = False
        self._save()

    def _let_go(self, hole: HoleRecord, state: HoleState) -> None:
        if self._gripper.read().is_holding:
            _require(self._skill.release())
        self._mark(hole, state)

    def _is_in(self, hole: Hole, tip_in_base: Array) -> bool:
        zones = Zones(evolve(self._cell.settings.task, hole=hole))
        return zones.holds(hole.pose_in_base.inverse().apply(tip_in_base).tolist())

    def _is_at_depth(self, hole: HoleRecord, tip_in_base: Array) -> bool:
        settings = self._cell.settings
        out = settings.hole.pose_in_base.rotation[:, Z]
        depth = (np.array(hole.found_mm) / 1e3 - tip_in_base) @ out
        return bool(depth > settings.part.target_depth - STILL_SEATED)

    def _mark(self, hole: HoleRecord, state: HoleState) -> None:
        hole.state = state
        self._save()

    def _save(self) -> None:
        if self._path:
            self._journal.write(self._path)


def _require(result: Result) -> None:
    if not result.success:
        raise Ended(result.outcome, result.reason)


def _in_mm(point: Array) -> Triple:
    x, y, z = (1e3 * point).round(3).tolist()
    return x, y, z
