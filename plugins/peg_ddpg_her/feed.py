"""Batches for pretraining, decoded and augmented ahead of their turn."""

import threading
from collections import deque
from collections.abc import Generator
from concurrent.futures import Future, ThreadPoolExecutor
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from peg_ddpg_her.autoencoder import as_batch, to_patches
from peg_sdk import InputError, TrainingJob
from peg_sdk.records import Dataset, Sample

PAIR = 2
"""Frames are read in pairs: an image and its next image, which is reconstructed too."""
_BLOCK = 4800
"""Pairs are shuffled within blocks of this many. Scenes are collected in no order anyway."""


class Portion(NamedTuple):
    """One step's batch.

    Attributes:
        shown: Patches of the samples' images, after augmentation.
        clean: The same before it, which the decoder is to give back.
        samples: Whole pairs, one after another.
    """

    shown: Tensor
    clean: Tensor
    samples: list[Sample]


class Feed:
    """Shuffled passes over a job's data. A step's batch needs no state, so resuming is exact."""

    def __init__(self, job: TrainingJob, batch_size: int, precision: torch.dtype) -> None:
        self._job, self._pairs, self._precision = job, batch_size // PAIR, precision
        self._augmenting = threading.Lock()  # A plugin need not be safe for threads.
        self.dataset = Dataset(job.data)
        self.steps_per_pass = len(self.dataset) // (self._pairs * PAIR)
        if not self.steps_per_pass:
            raise InputError(f"{job.data} has fewer frames than one batch; collect more")

    def portions(self, steps: range, threads: int) -> Generator[Portion, None, None]:
        """Yield each step's batch. Making one is half of a step on a CPU, and most on a GPU."""
        ahead: deque[Future[Portion]] = deque()
        with ThreadPoolExecutor(threads, "peg-feed") as pool:
            for step in steps:
                ahead.append(pool.submit(self._portion, step))
                if len(ahead) > 2 * threads:
                    yield ahead.popleft().result()
            yield from (future.result() for future in ahead)

    def _portion(self, step: int) -> Portion:
        job, samples = self._job, self._samples(*divmod(step - 1, self.steps_per_pass))
        images = augmented = as_batch([sample.image(half=True) for sample in samples])
        if job.augmentation is not None:
            rng = np.random.default_rng([job.seed, 1, step])
            with self._augmenting:
                augmented = job.augmentation.apply(images, rng)
        clean = shown = to_patches(images, self._precision).to(job.device)
        if augmented is not images:
            shown = to_patches(augmented, self._precision).to(job.device)
        return Portion(shown, clean, samples)

    def _samples(self, lap: int, number: int) -> list[Sample]:
        dataset, samples = self.dataset, []
        for place in range(number * self._pairs, (number + 1) * self._pairs):
            first = place - place % _BLOCK
            count = min(_BLOCK, len(dataset) // PAIR - first)
            pair = first + _shuffled(count, (self._job.seed, 0, lap, first))[place - first]
            samples += [dataset[pair * PAIR + i] for i in range(PAIR)]
        return samples


@lru_cache(maxsize=2)
def _shuffled(count: int, seed: tuple[int, ...]) -> list[int]:
    return list(np.random.default_rng(seed).permutation(count).tolist())
