"""Pretraining of the image encoder (Eqs. 4 to 6)."""

import math
from functools import lru_cache
from pathlib import Path

import cv2
import numpy as np
import torch
from torch import Tensor, nn

from peg_ddpg_her.adam import Adam
from peg_ddpg_her.autoencoder import (
    HEIGHT,
    LATENT_SIZE,
    WIDTH,
    Decoder,
    Encoder,
    ForwardModel,
    as_batch,
    from_patches,
    to_patches,
)
from peg_ddpg_her.layers import arrays_of, restore, seeded, usable_device
from peg_ddpg_her.options import AutoencoderOptions
from peg_sdk import Context, InputError, Trainer, TrainingJob
from peg_sdk.records import Dataset, Sample

ENCODER_KIND = "autoencoder"
_PAIR = 2
"""Frames are read in pairs: an image and its next image, which is reconstructed too."""
_BLOCK = 4800
"""Pairs are shuffled within blocks of this many. Scenes are collected in no order anyway."""
_STEPS_PER_REPORT = 10


class Representation(nn.Module):
    """The three networks that are trained together."""

    def __init__(self) -> None:
        super().__init__()
        self.encoder, self.decoder, self.forward_model = Encoder(), Decoder(), ForwardModel()

    def forward(self, shown: Tensor, clean: Tensor, samples: list[Sample]) -> tuple[Tensor, Tensor]:
        """Return Eqs. 4 and 5, as means over the batch.

        Args:
            shown: Patches of the samples' images, after augmentation.
            clean: The same before it, which the decoder is to give back.
            samples: Whole pairs, one after another.
        """
        latents = self.encoder(shown)
        reconstruction = self.decoder.squared_error(latents, clean) / len(samples)
        now = [i for i, sample in enumerate(samples) if 0 <= i % _PAIR + sample.next_offset < _PAIR]
        following = [i + samples[i].next_offset for i in now]
        motion = np.array([[s.position, s.velocity, s.goal, s.action] for s in samples], "f4")
        motion_now = torch.as_tensor(motion[now], device=shown.device).flatten(1)
        predicted = self.forward_model(latents[now], motion_now)
        return reconstruction, (predicted - latents[following]).square().sum(dim=1).mean()


class AutoencoderTrainer(Trainer):
    """Streams the dataset from disk, so that its size does not show in memory."""

    def __init__(self, options: AutoencoderOptions, context: Context | None = None) -> None:
        self._options = options

    def train(self, job: TrainingJob) -> None:
        options, device, dataset = self._options, usable_device(job.device), Dataset(job.data)
        batches_per_pass = len(dataset) // (options.batch_size // _PAIR * _PAIR)
        if not batches_per_pass:
            raise InputError(f"{job.data} has fewer frames than one batch; collect more")
        total = math.ceil(options.passes * batches_per_pass)
        with seeded(job.seed):
            networks = Representation().to(device)
        adam = Adam(networks.parameters(), square_decay=0.99)
        everything = nn.ModuleDict({"networks": networks, "adam": adam})
        done, saved = job.resume()
        if saved:
            restore(everything, saved)
        for step in range(done + 1, total + 1):
            samples = self._batch(dataset, job.seed, *divmod(step - 1, batches_per_pass))
            reconstruction, prediction = self._losses(networks, samples, job, step)
            warm_up, cool_down = step / (0.02 * total + 10), 2 * (total + 1 - step) / total
            rate = options.learning_rate * min(warm_up, 1, cool_down)
            loss = reconstruction + options.alpha * prediction
            adam.descend(torch.autograd.grad(loss, list(networks.parameters())), rate)
            if step % _STEPS_PER_REPORT == 1 or step == total:
                losses = {"reconstruction": reconstruction.item(), "prediction": prediction.item()}
                job.report(step, total, **losses)
            job.checkpoint(step, lambda: arrays_of(everything))
        _draw_reconstructions(networks, dataset, job.folder / "reconstructions.png")
        spec = {"image": [HEIGHT, WIDTH, 3], "latents": LATENT_SIZE, "frames": len(dataset)}
        job.finish(ENCODER_KIND, arrays_of(networks.encoder, np.float16), spec)

    def _batch(self, dataset: Dataset, seed: int, lap: int, number: int) -> list[Sample]:
        """Return a batch of one shuffled pass, which needs no state to resume."""
        pairs, samples = self._options.batch_size // _PAIR, []
        for place in range(number * pairs, (number + 1) * pairs):
            first = place - place % _BLOCK
            order = _shuffled(min(_BLOCK, len(dataset) // _PAIR - first), (seed, 0, lap, first))
            samples += [dataset[(first + order[place - first]) * _PAIR + i] for i in range(_PAIR)]
        return samples

    def _losses(
        self, networks: Representation, samples: list[Sample], job: TrainingJob, step: int
    ) -> tuple[Tensor, Tensor]:
        device, precision = torch.device(job.device), getattr(torch, self._options.precision)
        images = augmented = as_batch([sample.image(half=True) for sample in samples])
        if job.augmentation is not None:
            augmented = job.augmentation.apply(images, np.random.default_rng([job.seed, 1, step]))
        clean = shown = to_patches(images, precision).to(device)
        if augmented is not images:
            shown = to_patches(augmented, precision).to(device)
        with torch.autocast(device.type, torch.bfloat16, enabled=precision is torch.bfloat16):
            return networks.forward(shown, clean, samples)


@lru_cache(maxsize=1)
def _shuffled(count: int, seed: tuple[int, ...]) -> list[int]:
    return list(np.random.default_rng(seed).permutation(count).tolist())


@torch.no_grad()
def _draw_reconstructions(networks: Representation, dataset: Dataset, path: Path) -> None:
    """Write a row of images from across the dataset, above what the decoder makes of them."""
    images = as_batch([dataset[len(dataset) * i // 6].image(half=True) for i in range(6)])
    decoded = from_patches(networks.decoder(networks.encoder.encode(images))).cpu().numpy()
    sheet = np.block([list(images), list(decoded)]).transpose(1, 2, 0)
    bgr = cv2.convertScaleAbs(255 * sheet.clip(0, 1)[..., ::-1])
    path.write_bytes(cv2.imencode(".png", bgr)[1].tobytes())
