"""The training loop: act, store, replay."""

from collections.abc import Mapping
from functools import partial
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray

from peg_ddpg_her.agent import POLICY_KIND, Agent
from peg_ddpg_her.features import GOAL, POSITION, UNIT_IN_DISTANCES, VELOCITY
from peg_ddpg_her.layers import arrays_of, load_into, seeded, torch_threads, usable_device
from peg_ddpg_her.learner import Learner
from peg_ddpg_her.networks import Architecture
from peg_ddpg_her.options import DdpgOptions
from peg_ddpg_her.pretrainer import ENCODER_KIND
from peg_ddpg_her.replay import HindsightBuffer
from peg_ddpg_her.sights import FineTunedSights, FrozenSights, Sights
from peg_sdk import Array, Arrays, Context, Trainer, TrainingJob
from peg_sdk.records import load_weights

_EPISODES_PER_EVALUATION = 5
_RANDOM_ACTION_SHARE = 0.1
_MOST_DRAWN = 4096


class DdpgHerTrainer(Trainer):
    """Trains on any goal environment with the twin's observation keys and its two judges."""

    def __init__(self, options: DdpgOptions, context: Context | None = None) -> None:
        self._options = options

    def train(self, job: TrainingJob) -> None:
        options, device = self._options, usable_device(job.device)
        architecture = Architecture(
            modality=options.modality, scaling=options.scaling, hidden_size=options.hidden_size
        )
        with seeded(job.seed):
            agent = Agent(architecture)
            learner = Learner(agent, options, device)
        if agent.encoder is not None:
            load_into(agent.encoder, load_weights(job.pretrained(), ENCODER_KIND))
        # Networks this small gain less from a second thread than it can cost to share them.
        threads = torch.get_num_threads() if options.encoder == "fine_tuned" else 1
        with job.environment(images=architecture.uses_image) as environment, torch_threads(threads):
            _Loop(options, job, learner, environment).run()
        job.finish(POLICY_KIND, arrays_of(agent, np.float16), agent.spec)


class _Loop:
    """All that changes during training. Checkpoints fall between episodes, and resume exactly."""

    def __init__(
        self, options: DdpgOptions, job: TrainingJob, learner: Learner, environment: Any
    ) -> None:
        self._options, self._job, self._learner = options, job, learner
        self._environment, self._agent = environment, learner.agent
        # An actor that is not told the goal cannot be told another in hindsight.
        relabel = options.relabel * self._agent.architecture.knows_goal
        rules = partial(judge, environment.unwrapped)
        longest_step = UNIT_IN_DISTANCES if options.scaling == "relative" else None
        self._buffer = HindsightBuffer(options.buffer_size, rules, relabel, longest_step)
        self._sights = Sights()
        if self._agent.encoder is not None:
            store = FrozenSights if options.encoder == "frozen" else FineTunedSights
            self._sights = store(options.buffer_size, self._agent.encoder, job.augmentation)
        self._episodes = 0
        self._step, saved = job.resume()
        if saved:
            learner.restore(saved)
            self._buffer.restore(saved)
            self._sights.restore(saved)
            self._episodes = int(saved["episodes"])

    def run(self) -> None:
        total = self._options.steps
        while self._step < total:
            self._episodes += 1
            scalars = self._play_episode()
            self._job.report(min(self._step, total), total, **scalars)
            self._job.checkpoint(self._step, self._state)

    def _play_episode(self) -> dict[str, float]:
        """Play, store and learn from one episode, and return what to report."""
        rng = np.random.default_rng([self._job.seed, self._episodes])
        evaluating = self._episodes % _EPISODES_PER_EVALUATION == 0
        observations = [self._environment.reset(seed=int(rng.integers(2**63)))[0]]
        states, displacements, rewards = [state_of(observations[0])], [], []
        terminated = truncated = False
        while not (terminated or truncated):
            noise = None if evaluating else self._noise(rng)
            displacements.append(self._agent.act(states[-1], observations[-1].get("image"), noise))
            seen, reward, terminated, truncated, _ = self._environment.step(displacements[-1])
            observations.append(seen)
            states.append(state_of(seen))
            rewards.append(reward)
            self._step += 1
        rows = self._buffer.add(np.array(states), np.array(displacements))
        self._sights.add(rows, [seen.get("image") for seen in observations], rng)
        scalars = self._learn(len(rewards), rng)
        if evaluating:
            error_mm = 1e3 * float(np.linalg.norm(states[-1][GOAL] - states[-1][POSITION]))
            scalars |= {"reward": sum(rewards), "success": float(terminated), "error_mm": error_mm}
        return scalars

    def _noise(self, rng: np.random.Generator) -> Array:
        if self._step < self._options.random_steps or rng.random() < _RANDOM_ACTION_SHARE:
            return rng.uniform(-1, 1, 3)
        return rng.normal(0, self._options.exploration, 3)

    def _learn(self, new_steps: int, rng: np.random.Generator) -> dict[str, float]:
        """Make one update for each new step. Drawing their batches together saves a tenth."""
        options, learner = self._options, self._learner
        first = max(self._step - new_steps, options.random_steps)
        steps = range(first, min(self._step, options.steps))
        together = max(1, _MOST_DRAWN // options.batch_size)
        for start in range(0, len(steps), together):
            group = steps[start : start + together]
            batch = self._buffer.sample(len(group) * options.batch_size, rng)
            for step, lesson in zip(group, learner.lessons(batch, len(group)), strict=True):
                latents = self._sights.latents(lesson.rows, lesson.next_rows, rng)
                errors = learner.update(lesson, latents, 1 - options.anneal * step / options.steps)
        return {"critic_loss": errors.square().mean().item()} if steps else {}

    def _state(self) -> Arrays:
        return {
            **self._learner.state(),
            **self._buffer.state(),
            **self._sights.state(),
            "episodes": np.array(self._episodes),
        }


def state_of(observation: Mapping[str, Array]) -> Array:
    """Return the nine numbers of a goal environment's observation."""
    return np.concatenate((observation["observation"], observation["desired_goal"]))


def judge(environment: Any, states: Array) -> tuple[Array, NDArray[np.bool_]]:
    """Return the environment's reward and end flag for arriving in each state."""
    arguments = states[:, POSITION], states[:, GOAL], {"velocity": states[:, VELOCITY]}
    return environment.compute_reward(*arguments), environment.compute_terminated(*arguments)
