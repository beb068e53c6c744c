"""`peg-skill train seam`."""

from collections.abc import Sequence

import cv2
import joblib
import torch
from threadpoolctl import threadpool_limits
from torch import Tensor
from torch.nn import functional
from torch.utils.data import DataLoader

from peg_sdk import Arrays, Context, Trainer, TrainingJob
from peg_sdk.records import Dataset
from peg_seam.inputs import SPEC
from peg_seam.network import KIND, SHIPPED_WEIGHTS, SeamNet, load_network
from peg_seam.options import SeamTrainerOptions
from peg_seam.training.batches import Batches

WARM_UP_STEPS = 100
REPORT_EVERY = 50
EDGE_WEIGHT = 8.0


class SeamTrainer(Trainer):
    """Trains `SeamNet` on a dataset's masks, with Muon for kernels and Adam for the rest."""

    def __init__(self, options: SeamTrainerOptions, context: Context | None = None) -> None:
        self._options = options

    def train(self, job: TrainingJob) -> None:
        options = self._options
        batches = Batches(Dataset(job.data), options.batch_size, job.seed, job.augmentation)
        network = self._first_network(job.seed).to(job.device)
        kernels = [weight for weight in network.parameters() if weight.ndim == 2]
        biases = [weight for weight in network.parameters() if weight.ndim == 1]
        optimisers: Sequence[torch.optim.Optimizer] = (
            torch.optim.Muon(kernels, weight_decay=0.03, adjust_lr_fn="match_rms_adamw"),
            torch.optim.Adam(biases, fused=True),
        )
        first_step, saved = job.resume()
        if saved:
            _restore(network, optimisers, saved)
        losses = []
        steps = range(first_step, options.steps)
        for step, batch in zip(steps, _loader(batches, steps, job.device), strict=True):
            images, hints, labels = (
                planes.to(job.device, non_blocking=True).float().permute(0, 3, 1, 2)
                for planes in batch
            )
            with torch.autocast(images.device.type, torch.bfloat16, enabled=options.bfloat16):
                logits = network(images, hints)
            loss = _loss(logits.float(), labels)
            network.zero_grad()
            loss.backward()  # type: ignore[no-untyped-call]
            torch.nn.utils.clip_grad_norm_(network.parameters(), 1.0)
            for optimiser in optimisers:
                optimiser.param_groups[0]["lr"] = self._learning_rate(step)
                optimiser.step()
            losses.append(loss.detach())
            if (step + 1) % REPORT_EVERY == 0 or step + 1 == options.steps:
                job.report(step + 1, options.steps, loss=torch.stack(losses).mean().item())
                losses.clear()
            job.checkpoint(step + 1, lambda: _state(network, optimisers))
        job.finish(KIND, _state(network, ()), SPEC)

    def _first_network(self, seed: int) -> SeamNet:
        if (start := self._options.start) != "random":
            return load_network(SHIPPED_WEIGHTS if start == "shipped" else start).with_throat()
        network = SeamNet()
        network.randomise(seed)
        return network

    def _learning_rate(self, step: int) -> float:
        """Rise, hold, and fall to zero over the last 70% of the steps."""
        left = 1 - step / self._options.steps
        return self._options.learning_rate * min((step + 1) / WARM_UP_STEPS, 1, left / 0.7)


def _loader(batches: Batches, steps: range, device: str) -> DataLoader[tuple[Tensor, ...]]:
    """Make batches on every spare core, unless the network itself needs the cores."""
    on_gpu = torch.device(device).type != "cpu"
    return DataLoader(
        batches,
        batch_size=None,
        sampler=steps,
        num_workers=(joblib.cpu_count() - 1) * on_gpu,
        pin_memory=on_gpu,
        worker_init_fn=_use_one_thread,
        generator=torch.Generator(),  # Or it would draw from torch's global one.
    )


def _use_one_thread(worker: int) -> None:
    cv2.setNumThreads(0)
    threadpool_limits(1)


def _loss(logits: Tensor, labels: Tensor) -> Tensor:
    """Cross-entropy, weighted towards the pixels on an edge, where the label is near a half."""
    weights = 1 + EDGE_WEIGHT * (4 * labels * (1 - labels)).clamp(min=0).sqrt()
    return functional.binary_cross_entropy_with_logits(logits, labels, weights)


def _state(network: SeamNet, optimisers: Sequence[torch.optim.Optimizer]) -> Arrays:
    tensors = dict(network.state_dict())
    for which, optimiser in enumerate(optimisers):
        for index, moments in optimiser.state_dict()["state"].items():
            tensors |= {f"{which}/{index}/{name}": value for name, value in moments.items()}
    return {name: tensor.cpu().numpy() for name, tensor in tensors.items()}


def _restore(network: SeamNet, optimisers: Sequence[torch.optim.Optimizer], saved: Arrays) -> None:
    network.load_state_dict({name: torch.tensor(saved[name]) for name in network.state_dict()})
    states = [optimiser.state_dict() for optimiser in optimisers]
    for key in saved.keys() - network.state_dict().keys():
        which, index, name = key.split("/")
        states[int(which)]["state"].setdefault(int(index), {})[name] = torch.tensor(saved[key])
    for optimiser, state in zip(optimisers, states, strict=True):
        optimiser.load_state_dict(state)
