"""What `peg-skill pretrain` and `peg-skill train` run."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, Protocol, TypeAlias

from numpy.typing import NDArray

from peg_sdk.interfaces.augmentation import Augmentation

Arrays: TypeAlias = Mapping[str, NDArray[Any]]


class TrainingJob(Protocol):
    """The core's side of a long job: inputs, progress, curves, checkpoints and output.

    Attributes:
        seed: The only source of randomness.
        device: A torch device name.
        folder: Where this job's output goes.
        augmentation: The recipe's, if it has one.
    """

    seed: int
    device: str
    folder: Path
    augmentation: Augmentation | None

    @property
    def data(self) -> Path:
        """The folder that `peg-skill collect` wrote. Raises `InputError` if none was given."""

    def pretrained(self) -> Path:
        """Return the pretrainer's weights file, running the recipe's pretrainer if need be."""

    def environment(self, *, images: bool) -> Any:
        """Build the recipe's Gymnasium goal environment, which the caller closes."""

    def resume(self) -> tuple[int, Arrays]:
        """Return the last checkpoint's step and arrays, or 0 and nothing."""

    def report(self, step: int, total: int, **scalars: float) -> None:
        """Show progress and add to the TensorBoard curves."""

    def checkpoint(self, step: int, state: Callable[[], Arrays]) -> None:
        """Store `state()` if the checkpoint interval has passed. Cheap otherwise."""

    def finish(self, kind: str, arrays: Arrays, spec: Mapping[str, Any]) -> Path:
        """Write the weights with their observation spec, recipe, seed and command."""


class Trainer(ABC):
    """Trains one kind of weights from a recipe's options."""

    @abstractmethod
    def train(self, job: TrainingJob) -> None:
        """Carry on from `job.resume()`, and end with `job.finish`."""
