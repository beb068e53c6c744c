"""Pretraining of the image encoder (Eqs. 4 to 6)."""

import math
from contextlib import closing
from pathlib import Path

import cv2
import numpy as np
import torch
from torch import Tensor, nn

from peg_ddpg_her.autoencoder import (
    HEIGHT,
    LATENT_SIZE,
    WIDTH,
    Decoder,
    Encoder,
    ForwardModel,
    as_batch,
    from_patches,
)
from peg_ddpg_her.descent import descend, moments_of, restore_moments
from peg_ddpg_her.feed import PAIR, Feed, Portion
from peg_ddpg_her.layers import arrays_of, restore, seeded, torch_threads, usable_device
from peg_ddpg_her.options import AutoencoderOptions
from peg_sdk import Context, Trainer, TrainingJob
from peg_sdk.records import Dataset

ENCODER_KIND = "autoencoder"
_MOST_FEEDERS = 8
_STEPS_PER_REPORT = 10


class Representation(nn.Module):
    """The three networks that are trained together."""

    def __init__(self) -> None:
        super().__init__()
        self.encoder, self.decoder, self.forward_model = Encoder(), Decoder(), ForwardModel()

    def forward(self, portion: Portion) -> tuple[Tensor, Tensor]:
        """Return Eqs. 4 and 5, as means over the batch."""
        shown, clean, samples = portion
        latents = self.encoder(shown)
        reconstruction = self.decoder.squared_error(latents, clean) / len(samples)
        now = [i for i, sample in enumerate(samples) if 0 <= i % PAIR + sample.next_offset < PAIR]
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
        options, device = self._options, usable_device(job.device)
        feed = Feed(job, options.batch_size, getattr(torch, options.precision))
        total = math.ceil(options.passes * feed.steps_per_pass)
        with seeded(job.seed):
            networks = Representation().to(device)
        adam = torch.optim.Adam(networks.parameters(), betas=(0.9, 0.99), fused=True)
        stored = nn.ModuleDict({"networks": networks})
        done, saved = job.resume()
        if saved:
            restore(stored, saved)
            restore_moments(adam, "adam", saved)
        steps, threads = range(done + 1, total + 1), torch.get_num_threads()
        feeders = max(1, min(threads // 2 if device.type == "cpu" else threads, _MOST_FEEDERS))
        with (
            closing(feed.portions(steps, feeders)) as portions,
            torch_threads(max(1, threads - feeders) if device.type == "cpu" else 1),
        ):
            for step, portion in zip(steps, portions, strict=True):
                with torch.autocast(device.type, torch.bfloat16, options.precision == "bfloat16"):
                    reconstruction, prediction = networks(portion)
                loss = reconstruction + options.alpha * prediction
                descend(adam, loss, options.learning_rate * _rate_scale(step, total))
                if step % _STEPS_PER_REPORT == 1 or step == total:
                    job.report(
                        step,
                        total,
                        reconstruction=reconstruction.item(),
                        prediction=prediction.item(),
                    )
                job.checkpoint(step, lambda: {**arrays_of(stored), **moments_of(adam, "adam")})
        _draw_reconstructions(networks, feed.dataset, job.folder / "reconstructions.png")
        spec = {"image": [HEIGHT, WIDTH, 3], "latents": LATENT_SIZE, "frames": len(feed.dataset)}
        job.finish(ENCODER_KIND, arrays_of(networks.encoder, np.float16), spec)


def _rate_scale(step: int, total: int) -> float:
    """Rise quickly, hold, and fall to zero over the second half."""
    return min(step / (0.02 * total + 10), 1, 2 * (total + 1 - step) / total)


@torch.no_grad()
def _draw_reconstructions(networks: Representation, dataset: Dataset, path: Path) -> None:
    """Write a row of images from across the dataset, above what the decoder makes of them."""
    images = as_batch([dataset[len(dataset) * i // 6].image(half=True) for i in range(6)])
    decoded = from_patches(networks.decoder(networks.encoder.encode(images))).cpu().numpy()
    sheet = np.block([list(images), list(decoded)]).transpose(1, 2, 0)
    bgr = cv2.convertScaleAbs(255 * sheet.clip(0, 1)[..., ::-1])
    path.write_bytes(cv2.imencode(".png", bgr)[1].tobytes())
