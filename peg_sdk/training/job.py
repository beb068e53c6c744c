"""One long job: its folder, curves and checkpoints."""

import json
import math
import shutil
import time
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, NoReturn, TypeAlias

from attrs import define, field
from tensorboardX import SummaryWriter

from peg_sdk.errors import InputError
from peg_sdk.interfaces.augmentation import Augmentation
from peg_sdk.interfaces.trainer import Arrays, Trainer
from peg_sdk.records.weights import Weights, load_weights, save_weights

WEIGHTS_FILE = "weights.safetensors"
CHECKPOINT_FILE = "checkpoint.safetensors"
CURVES_FOLDER = "curves"

Progress: TypeAlias = Callable[[str, int, int, Mapping[str, float]], None]
"""Called with a job's name, its step, its total and its newest scalars."""


def _no_pretrainer() -> NoReturn:
    raise InputError("this trainer needs a pretrainer: add one to the recipe or give --pretrained")


def _no_environment(*, images: bool) -> NoReturn:
    raise InputError("this trainer needs an environment section in the recipe")


@define(kw_only=True)
class Job:
    """The `TrainingJob` that the core hands to a trainer.

    Attributes:
        recipe: As in its file. It goes into the weights, and a checkpoint resumes only under it.
        command: Goes into the weights.
        checkpoint_interval_s: The most work that a kill can lose.
    """

    folder: Path
    seed: int = 0
    device: str = "cpu"
    dataset: Path | None = None
    augmentation: Augmentation | None = None
    pretrained: Callable[[], Path] = _no_pretrainer
    environment: Callable[..., Any] = _no_environment
    recipe: Mapping[str, Any] = field(factory=dict)
    command: str = ""
    checkpoint_interval_s: float = 60.0
    progress: Progress | None = None

    _resumed: tuple[int, Arrays] = field(init=False, default=(0, {}))
    _curves: SummaryWriter | None = field(init=False, default=None)
    _saved_at: float = field(init=False, factory=time.monotonic)

    def run(self, trainer: Trainer, *, overwrite: bool = False) -> Path:
        """Train, carrying on from a checkpoint if there is one, and return the weights file.

        Args:
            trainer: What to run.
            overwrite: Start afresh. Earlier weights stay until the new ones replace them.

        Raises:
            InputError: The folder holds finished weights, or a different job's checkpoint.
        """
        weights, checkpoint = self.folder / WEIGHTS_FILE, self.folder / CHECKPOINT_FILE
        if checkpoint.exists() and not overwrite:
            saved = load_weights(checkpoint, "checkpoint")
            self._require_same_origin(saved, checkpoint)
            self._resumed = saved.spec["step"], saved.arrays
        elif weights.exists() and not overwrite:
            raise InputError(f"{weights} exists; choose another --out, or give --overwrite")
        try:
            self.folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise InputError(f"cannot write to {self.folder}: {error.strerror}") from None
        try:
            trainer.train(self)
        finally:
            if self._curves is not None:
                self._curves.close()
        return weights

    def finished(self) -> Path | None:
        """Return the weights file if this same job has already been done.

        Raises:
            InputError: The folder holds the weights of a different job.
        """
        path = self.folder / WEIGHTS_FILE
        if not path.exists() or (self.folder / CHECKPOINT_FILE).exists():
            return None
        self._require_same_origin(load_weights(path), path)
        return path

    @property
    def data(self) -> Path:
        if self.dataset is None:
            raise InputError("this recipe needs --data, a folder that `peg-skill collect` wrote")
        return self.dataset

    def resume(self) -> tuple[int, Arrays]:
        return self._resumed

    def report(self, step: int, total: int, **scalars: float) -> None:
        for name, value in scalars.items():
            if not math.isfinite(value):
                raise InputError(f"{name} is {value} at step {step}; lower the learning rate")
            self._writer().add_scalar(name, value, step)
        if self.progress is not None:
            self.progress(self.folder.name, step, total, scalars)

    def checkpoint(self, step: int, state: Callable[[], Arrays]) -> None:
        if time.monotonic() - self._saved_at >= self.checkpoint_interval_s:
            self._writer().flush()
            self._save(CHECKPOINT_FILE, "checkpoint", state(), {"step": step})
            self._saved_at = time.monotonic()

    def finish(self, kind: str, arrays: Arrays, spec: Mapping[str, Any]) -> Path:
        path = self._save(WEIGHTS_FILE, kind, arrays, spec)
        (self.folder / CHECKPOINT_FILE).unlink(missing_ok=True)
        return path

    def _require_same_origin(self, saved: Weights, path: Path) -> None:
        ours = json.loads(json.dumps({**self.recipe, "seed": self.seed}))
        theirs = {**saved.recipe, "seed": saved.seed}
        if changed := [key for key in ours if ours[key] != theirs.get(key)]:
            raise InputError(
                f"{path} was made with another {' and '.join(changed)}, by `{saved.command}`; "
                "use the same, choose another --out, or give --overwrite"
            )

    def _writer(self) -> SummaryWriter:
        """Open the curves at first use, so that a job refused for bad input keeps the old ones."""
        if self._curves is None:
            folder, step = self.folder / CURVES_FOLDER, self._resumed[0]
            if step == 0 and folder.exists():
                shutil.rmtree(folder)
            # The purge step hides what a killed run logged after its last checkpoint.
            self._curves = SummaryWriter(
                str(folder), purge_step=step + 1 if step else None, filename_suffix=f".{step}"
            )
        return self._curves

    def _save(self, name: str, kind: str, arrays: Arrays, spec: Mapping[str, Any]) -> Path:
        origin: dict[str, Any] = {"recipe": self.recipe, "seed": self.seed, "command": self.command}
        save_weights(self.folder / name, Weights(kind=kind, arrays=arrays, spec=spec, **origin))
        return self.folder / name
