"""Finding the hole from its rim, as a goal environment."""

import weakref
from contextlib import ExitStack
from typing import Any, cast

import gymnasium
import numpy as np
from attrs import evolve
from gymnasium.spaces import Box, Dict
from numpy.typing import NDArray

from peg_mujoco.environment.goals import Flags, Infos, Seen, gather
from peg_mujoco.environment.rim_cells import RimCells
from peg_mujoco.environment_options import ContactOptions
from peg_mujoco.simulation import Simulation
from peg_sdk import Array, Cell, InputError, Observation, Result, StateError
from peg_sdk.coordinates import YAW, Z, coordinates_of
from peg_sdk.training.stepping import SteppedInsertion

ENTERED = 0.0025
"""In m: a tip this deep is past any chamfers, however it leans."""
MAX_STEP, MAX_TURN = 0.001, 0.02
"""In m along each axis, and in rad: more than the skill follows on the rim in one step."""
IMAGE_SHAPE = (480, 640, 3)

_LEVEL = 0.0002
"""In m: a tip this far above a goal still counts, as the rim's height varies with a peg's lean."""
_PLAY = 1.25
"""In clearances: no taught shape can be further off than this once it is in its hole."""
_MOST_DRAWS = 20


class ContactEnvironment(gymnasium.Env[Seen, NDArray[Any]]):
    """The skill itself on the twin, with the agent as a `Policy` that acts in contact. SI.

    `observation` is `Observation.vector()`, which knows only the believed hole. A goal is an
    offset from the true hole: x, y, z, and the yaw as an arc at the peg's radius. Hindsight thus
    moves only that offset, and the wrench and image stay true. `achieved_goal` is ground truth, for
    rewards and critics; an actor that reads it cannot run in a cell.
    """

    def __init__(self, options: ContactOptions | None = None, **changes: Any) -> None:
        """Take the options as an object, or by name as `gymnasium.make` passes them."""
        self._options = options = evolve(options or ContactOptions(), **changes)
        self._cells = RimCells(options)
        self._episode = ExitStack()
        self._insertion: SteppedInsertion | None = None
        # The skill's thread would keep a forgotten episode alive.
        weakref.finalize(self, self._episode.close).atexit = False
        size = len(Observation(*np.zeros((3, 3))).vector())
        spaces: dict[str, gymnasium.Space[Any]] = {
            "observation": Box(-1e3, 1e3, (size,), np.float64),
            "achieved_goal": Box(-1.0, 1.0, (4,), np.float64),
            "desired_goal": Box(-1.0, 1.0, (4,), np.float64),
        }
        if options.images:
            spaces["image"] = Box(0, 255, IMAGE_SHAPE, np.uint8)
        self.observation_space = Dict(list(spaces.items()))  # type: ignore[assignment]
        self._most = np.array([MAX_STEP] * 3 + [MAX_TURN] * options.turns_peg, np.float32)
        self.action_space = Box(-self._most, self._most)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Seen, dict[str, Any]]:
        """Draw a new cell, and run the skill until it hands the peg over on the rim."""
        super().reset(seed=seed)
        for _ in range(_MOST_DRAWS):
            self.close()
            if isinstance(news := self._begin(self._cells.draw(self.np_random)), Observation):
                self._asked = news
                return self._observe(is_over=False)
            reason = news.reason
        self.close()
        raise InputError(
            f"the skill asked nothing on the rim in {_MOST_DRAWS} cells, as when the peg goes in "
            f"unsought; raise goal_error or lower clearance. The last run ended: {reason}"
        )

    def step(self, action: NDArray[Any]) -> tuple[Seen, float, bool, bool, dict[str, Any]]:
        """Answer the skill, and run it until it asks again, the peg is in, or it gives up."""
        if self._insertion is None:
            raise StateError("the environment is closed or new; call reset first")
        if np.shape(action) != self._most.shape or not np.isfinite(action).all():
            raise InputError(
                f"an action is {len(self._most)} finite numbers, as Policy.act gives, not {action}"
            )
        news = self._insertion.answer(np.array(action, float))
        if isinstance(news, Observation):
            self._asked = news
        seen, info = self._observe(is_over=isinstance(news, Result))
        judged = seen["achieved_goal"], seen["desired_goal"], info
        terminated = info["is_success"] = bool(self.compute_terminated(*judged))
        reward, truncated = self.compute_reward(*judged), self.compute_truncated(*judged)
        return seen, float(reward), terminated, bool(truncated), info

    def compute_reward(self, achieved_goal: Array, desired_goal: Array, info: Infos) -> Array:
        """Return 0 where the tip has reached the goal, and -1 elsewhere."""
        return np.where(self.compute_terminated(achieved_goal, desired_goal, info), 0.0, -1.0)

    def compute_terminated(self, achieved_goal: Array, desired_goal: Array, info: Infos) -> Flags:
        """Return whether the tip is as low as the goal, and as near it as a peg in its hole is."""
        offset = achieved_goal - desired_goal
        across = np.linalg.norm(np.delete(offset, Z, axis=-1), axis=-1)
        return np.asarray((across <= _PLAY * self._cells.clearance) & (offset[..., Z] <= _LEVEL))

    def compute_truncated(self, achieved_goal: Array, desired_goal: Array, info: Infos) -> Flags:
        """Return whether the skill has ended short of the goal.

        That is never terminal: where each step costs, an agent would learn to provoke it.
        """
        is_reached = self.compute_terminated(achieved_goal, desired_goal, info)
        return np.asarray(gather(info, "is_over") & ~is_reached)

    def close(self) -> None:
        """End the episode, and free its thread and renderer."""
        self._episode.close()
        self._insertion = None

    def _begin(self, cell: Cell) -> Observation | Result:
        self._world = world = cast(Simulation, self._episode.enter_context(cell).world)
        self._insertion = SteppedInsertion(
            cell,
            rate_hz=self._options.rate,
            turns_peg=self._options.turns_peg,
            is_over=lambda: world.physics.tip_height < -ENTERED,
        )
        self._episode.callback(self._insertion.close)
        return self._insertion.begin()

    def _observe(self, *, is_over: bool) -> tuple[Seen, dict[str, Any]]:
        truth, outline = self._world.truth(), self._world.scene.task.part.outline
        pose = coordinates_of(truth.tip_in_hole)
        arc = 0.0 if outline.is_round else pose[YAW] * outline.radius
        seen: Seen = {
            "observation": self._asked.vector(),
            "achieved_goal": np.append(truth.tip_in_hole.position, arc),
            "desired_goal": np.array((0, 0, -ENTERED, 0)),
        }
        if self._asked.image is not None:
            seen["image"] = self._asked.image.copy()
        info = {
            "observation": self._asked,
            "is_over": is_over,
            "peak_force_n": truth.peak_force_n,
        }
        return seen, info
