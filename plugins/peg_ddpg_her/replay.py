"""The replay buffer, with hindsight relabelling (Andrychowicz et al., 2017)."""

from collections.abc import Callable
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from peg_ddpg_her.features import GOAL, POSITION
from peg_sdk import Array, Arrays, InputError, StateError

Rows: TypeAlias = NDArray[np.int64]
Judge: TypeAlias = Callable[[Array], tuple[Array, NDArray[np.bool_]]]
"""Gives the reward for arriving in each of some states, and whether that ends the episode."""


class Batch(NamedTuple):
    """Transitions, with the buffer's rows of their two states."""

    rows: Rows
    next_rows: Rows
    states: Array
    next_states: Array
    displacements: Array
    rewards: Array
    terminals: NDArray[np.bool_]


class HindsightBuffer:
    """A ring of states, an episode's one after another.

    Rewards and end flags are not stored. They are judged afresh from whichever goal a transition
    is given, so a timeout is never an end. The oldest row goes first, so whatever follows a
    surviving row in its episode survives too.
    """

    def __init__(
        self, capacity: int, judge: Judge, relabel: float, longest_step: float | None = None
    ) -> None:
        """Begin empty.

        Args:
            capacity: In states.
            judge: The environment's rules.
            relabel: The share of each batch that is offered a hindsight goal.
            longest_step: The actor's, as a multiple of the distance to its goal. A goal that would
                make a step longer is turned down: it leads to states that the critic is never
                taught, and its guesses about those derail learning.
        """
        self._longest_step = longest_step
        self._capacity, self._judge, self._relabel = capacity, judge, relabel
        self._states = np.zeros((capacity, 9))
        self._displacements = np.zeros((capacity, 3))
        self._steps_left = np.zeros(capacity, np.int64)
        self._starts = np.flatnonzero(self._steps_left)
        self._head = 0

    def __len__(self) -> int:
        """Return how many transitions there are."""
        return len(self._starts)

    def add(self, states: Array, displacements: Array) -> Rows:
        """Store an episode's n + 1 states and n displacements, and return the states' rows."""
        if len(states) > self._capacity:
            raise InputError(f"an episode has {len(states)} states; raise trainer.buffer_size")
        rows = (self._head + np.arange(len(states))) % self._capacity
        self._states[rows] = states
        self._displacements[rows[:-1]] = displacements
        self._steps_left[rows] = np.arange(len(states))[::-1]
        self._starts = np.flatnonzero(self._steps_left)
        self._head = int(rows[-1] + 1) % self._capacity
        return rows

    def sample(self, size: int, rng: np.random.Generator) -> Batch:
        """Draw transitions, and give some a goal that was reached later in their episode."""
        if not len(self):
            raise StateError("the buffer is empty until an episode has ended")
        rows = self._starts[rng.integers(len(self), size=size)]
        next_rows = (rows + 1) % self._capacity
        states, next_states = self._states[rows], self._states[next_rows]
        chosen = np.flatnonzero(rng.random(size) < self._relabel)
        later = (next_rows[chosen] + rng.integers(self._steps_left[rows[chosen]])) % self._capacity
        goals = self._states[later, POSITION]
        if self._longest_step is not None:
            longest = self._longest_step * np.linalg.norm(goals - states[chosen, POSITION], axis=1)
            fits = np.linalg.norm(self._displacements[rows[chosen]], axis=1) <= longest
            chosen, goals = chosen[fits], goals[fits]
        states[chosen, GOAL] = next_states[chosen, GOAL] = goals
        verdict = self._judge(next_states)
        return Batch(rows, next_rows, states, next_states, self._displacements[rows], *verdict)

    def state(self) -> Arrays:
        """Return the contents, for a checkpoint."""
        return {
            "states": self._states,
            "displacements": self._displacements,
            "steps_left": self._steps_left,
            "head": np.array(self._head),
        }

    def restore(self, arrays: Arrays) -> None:
        """Undo `state`."""
        self._states[:] = arrays["states"]
        self._displacements[:] = arrays["displacements"]
        self._steps_left[:] = arrays["steps_left"]
        self._starts = np.flatnonzero(self._steps_left)
        self._head = int(arrays["head"])
