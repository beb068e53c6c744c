"""An insertion that waits for its caller wherever the skill would ask a policy on the rim."""

import threading
from collections.abc import Callable
from queue import SimpleQueue

import numpy as np

from peg_sdk.cell.cell import Cell
from peg_sdk.errors import InputError, StateError
from peg_sdk.geometry.rotation import Array
from peg_sdk.interfaces.events import Event, Phase, PhaseChanged, Result
from peg_sdk.interfaces.policy import Observation, Policy
from peg_sdk.skill.skill import InsertionSkill
from peg_sdk.skill.station import Station


class SteppedInsertion:
    """Runs the whole skill on a simulated cell, with the caller as its contact policy.

    The skill runs on a thread, but only while the caller waits, so a seed repeats exactly. It goes
    straight to the rim, without the checks of a newly opened cell. Where it would lift the peg to
    try again or give up, the run is cancelled.
    """

    def __init__(
        self,
        cell: Cell,
        *,
        rate_hz: float = Policy.rate_hz,
        turns_peg: bool = False,
        is_over: Callable[[], bool] = lambda: False,
    ) -> None:
        """Take over an open cell's policy, which is shown images if the cell has a camera.

        Args:
            cell: With its tool clear of everything.
            rate_hz: As for a `Policy`.
            turns_peg: Likewise.
            is_over: Asked in each control period; the run is cancelled once it is true.

        Raises:
            InputError: The cell's arm or clock is real.
        """
        if not (cell.clock.simulated and cell.arm.simulated):
            raise InputError("only a twin on the simulated clock can be stepped; it has to wait")
        cell.policy = self._relay = relay = _Relay()
        relay.rate_hz, relay.turns_peg = rate_hz, turns_peg
        relay.uses_image = cell.camera is not None
        memory = cell.attached(Station).memory
        memory.was_free = memory.is_mounting_checked = True
        self._skill, self._is_over = InsertionSkill(cell, [self._listen]), is_over
        self._thread = threading.Thread(target=self._run, name="peg-stepped", daemon=True)
        self._is_waiting = False

    def begin(self) -> Observation | Result:
        """Run until the first question on the rim, or to the end if there is none."""
        self._thread.start()
        return self._next()

    def answer(self, action: Array) -> Observation | Result:
        """Give what `Policy.act` would, and run until the next question or the end."""
        if not self._is_waiting:
            raise StateError("the skill has asked nothing: the insertion is over, or has not begun")
        self._relay.answers.put(action)
        return self._next()

    def close(self) -> None:
        """End the run where it is. Call this before closing the cell."""
        self._is_waiting = False
        if self._thread.is_alive() and self._thread is not threading.current_thread():
            self._skill.cancel()
            self._relay.answers.put(np.zeros(3 + self._relay.turns_peg))
            self._thread.join()

    def _next(self) -> Observation | Result:
        self._is_waiting = False
        news = self._relay.news.get()
        if isinstance(news, BaseException):
            raise news
        self._is_waiting = isinstance(news, Observation)
        return news

    def _run(self) -> None:
        try:
            self._relay.news.put(self._skill.run())
        except BaseException as error:
            self._relay.news.put(error)

    def _listen(self, event: Event) -> None:
        gives_up = isinstance(event, PhaseChanged) and event.phase == Phase.RETRACT
        if gives_up or self._is_over():
            self._skill.cancel()


class _Relay(Policy):
    """Heads for the goal in free space, and passes on what it is asked on the rim."""

    acts_in_contact = True

    def __init__(self) -> None:
        self.news: SimpleQueue[Observation | Result | BaseException] = SimpleQueue()
        self.answers: SimpleQueue[Array] = SimpleQueue()

    def act(self, observation: Observation) -> Array:
        if not observation.on_rim:
            turn = [observation.goal_yaw - observation.yaw] * self.turns_peg
            return np.append(observation.goal - observation.position, turn)
        self.news.put(observation)
        return self.answers.get()
