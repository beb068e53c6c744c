"""The environment of Eqs. 7 to 10."""

from typing import Any

import gymnasium
import numpy as np
from attrs import evolve
from gymnasium.spaces import Box, Dict
from numpy.typing import NDArray

from peg_mujoco.environment.goals import Flags, Infos, Seen, gather
from peg_mujoco.environment.motion import PERIODS_PER_STEP, Motion
from peg_mujoco.environment.staging import IMAGE_SHAPE, Stage
from peg_mujoco.environment_options import EnvironmentOptions
from peg_mujoco.options import PERIOD_S
from peg_sdk import Array, Context, InputError, StateError, norm

MAX_STEP = 0.15
"""Along each axis, in metres."""
STEP_S = PERIODS_PER_STEP * PERIOD_S
_NEAR_STARTS = (0.0003, 0.2)
_CAMERA_LATENCY_S = 0.05
_MOST_INFERENCE_LATENCY_S = 0.024
_LOWEST, _HIGHEST = np.array((-0.6, -0.6, -0.02)), np.array((0.6, 0.6, 0.6))
"""The corners of the box that targets are kept in."""


class ReachEnvironment(gymnasium.Env[Seen, NDArray[Any]]):
    """Bring the tip to a goal above the hole and stop there. SI, in the believed hole frame.

    `observation` is position and velocity, as `peg_sdk.Observation` has them; `image` is 320 x 240
    RGB. An action is a displacement. The move is through free space, so the twin's arm is placed
    for each image and its contacts are not simulated. The three `compute_` methods take one state
    or a batch.
    """

    def __init__(
        self,
        options: EnvironmentOptions | None = None,
        context: Context | None = None,
        **changes: Any,
    ) -> None:
        """Take the options as an object, or by name as `gymnasium.make` passes them."""
        self._options = evolve(options or EnvironmentOptions(), **changes)
        self._stage: Stage | None = None
        sizes = {"observation": 6, "achieved_goal": 3, "desired_goal": 3}
        spaces: dict[str, gymnasium.Space[Any]] = {
            key: Box(-1.0, 1.0, (size,), np.float64) for key, size in sizes.items()
        }
        if self._options.images:
            spaces["image"] = Box(0, 255, IMAGE_SHAPE, np.uint8)
        self.observation_space = Dict(list(spaces.items()))  # type: ignore[assignment]
        self.action_space = Box(-MAX_STEP, MAX_STEP, (3,), np.float32)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Seen, dict[str, Any]]:
        """Draw a new part, hole, look, camera mount, arm, goal and start."""
        super().reset(seed=seed)
        self.close()
        chosen, rng = self._options, self.np_random
        self._stage = stage = Stage(chosen, rng.spawn(1)[0])
        self._goal = np.array((0, 0, np.interp(rng.random(), (0, 1), chosen.goal_height)))
        if rng.random() < chosen.near_start_share:
            direction, distance = rng.normal(size=3), np.exp(rng.uniform(*np.log(_NEAR_STARTS)))
            start = self._goal + direction * (distance / norm(direction))
            start[2] = abs(start[2])
        else:
            start = stage.start
        speed, acceleration = 1 + chosen.dynamics_noise * rng.uniform(-1, 1, 2)
        safety = evolve(
            stage.safety,
            max_speed=speed * stage.safety.max_speed,
            max_acceleration=acceleration * stage.safety.max_acceleration,
        )
        lag_s = _CAMERA_LATENCY_S + np.interp(rng.random(), (0, 1), chosen.delay)
        self._motion = Motion(start, safety, rng.uniform(0, _MOST_INFERENCE_LATENCY_S), lag_s)
        self._steps = 0
        return self._observe(stage)

    def step(self, action: NDArray[Any]) -> tuple[Seen, float, bool, bool, dict[str, Any]]:
        """Head for position + action for a fifteenth of a second."""
        if self._stage is None:
            raise StateError("the environment is closed or new; call reset first")
        if np.shape(action) != (3,) or not np.isfinite(action).all():
            raise InputError(f"an action is three finite numbers, in metres, not {action}")
        options, step = self._options, np.clip(action, -MAX_STEP, MAX_STEP)
        deviation = options.action_noise + options.relative_action_noise * norm(step)
        target = self._motion.position + step + self.np_random.normal(0, deviation, 3)
        self._motion.head_for(target.clip(_LOWEST, _HIGHEST))
        self._steps += 1
        seen, info = self._observe(self._stage)
        reward = float(self.compute_reward(seen["achieved_goal"], self._goal, info))
        terminated = bool(self.compute_terminated(seen["achieved_goal"], self._goal, info))
        info["is_success"] = terminated
        truncated = bool(self.compute_truncated(seen["achieved_goal"], self._goal, info))
        return seen, reward, terminated, truncated, info

    def compute_reward(self, achieved_goal: Array, desired_goal: Array, info: Infos) -> Array:
        """Return Eq. 10: 0 within the tolerance, and -1 elsewhere."""
        error = np.abs(achieved_goal - desired_goal).sum(axis=-1)
        return np.where(error <= self._options.tolerance, 0.0, -1.0)

    def compute_terminated(self, achieved_goal: Array, desired_goal: Array, info: Infos) -> Flags:
        """Return whether the tip has come to rest within the tolerance, not merely passed it."""
        speed = np.abs(gather(info, "velocity")).sum(axis=-1)
        is_still = speed * STEP_S <= self._options.tolerance
        return np.asarray(is_still & (self.compute_reward(achieved_goal, desired_goal, info) == 0))

    def compute_truncated(self, achieved_goal: Array, desired_goal: Array, info: Infos) -> Flags:
        """Return whether the steps have run out short of the goal."""
        is_late = gather(info, "steps") >= self._options.max_steps
        return np.asarray(is_late & ~self.compute_terminated(achieved_goal, desired_goal, info))

    def close(self) -> None:
        """Free the renderer."""
        if self._stage is not None:
            self._stage.close()
            self._stage = None

    def _observe(self, stage: Stage) -> tuple[Seen, dict[str, Any]]:
        motion = self._motion
        seen: Seen = {
            "observation": np.concatenate((motion.position, motion.velocity)),
            "achieved_goal": motion.position.copy(),
            "desired_goal": self._goal.copy(),
        }
        if self._options.images:
            seen["image"] = stage.image(motion.seen_position, self._steps)
        return seen, {"velocity": motion.velocity.copy(), "steps": self._steps}
