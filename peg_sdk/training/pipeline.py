"""From a recipe to weights: its pretrainer, then its trainer."""

import json
import re
import shlex
import zlib
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

from attrs import define, evolve

from peg_sdk.cell.document import FORMAT
from peg_sdk.cell.registry import installed_plugins
from peg_sdk.cell.writer import file_form
from peg_sdk.errors import InputError
from peg_sdk.interfaces.plugin import Context, Kind
from peg_sdk.records.dataset import Dataset
from peg_sdk.settings.cell import Choice
from peg_sdk.training.job import Job, Progress
from peg_sdk.training.recipe import Recipe, load_recipe

_FOLDERS_OF_A_PATH = re.compile(r"""(?<![^\s"'=\[,])[~.]*/[^"']*/""")


@define(slots=False)
class Pipeline:
    """What `peg-skill pretrain` and `peg-skill train` do.

    Attributes:
        recipe: A file, or the name of a shipped recipe.
        out: Gets a folder for each stage: `pretrain` and `train`.
        overrides: Each "dotted.key=YAML".
        data: What `peg-skill collect` wrote.
        pretrained: Weights to use in place of running the pretrainer.
        overwrite: Start afresh where a stage's folder already holds work.
    """

    recipe: Path | str
    out: Path
    overrides: Sequence[str] = ()
    data: Path | None = None
    seed: int = 0
    device: str = "cpu"
    overwrite: bool = False
    pretrained: Path | None = None
    progress: Progress | None = None

    def pretrain(self) -> Path:
        """Run or resume the pretrainer, and return its weights file."""
        return self._pretraining().run(
            self._build("trainer", self._settings.pretrainer), overwrite=self.overwrite
        )

    def train(self) -> Path:
        """Run or resume the trainer, pretraining first if it asks, and return its weights."""
        job = self._job("train", "trainer", "augmentation", "environment", "pretrainer")
        job.pretrained, job.environment = self._pretrained, self._environment
        if self.pretrained is not None:
            if not self.pretrained.is_file():
                raise InputError(f"there is no {self.pretrained}; `peg-skill pretrain` writes one")
            given = {"crc32": zlib.crc32(self.pretrained.read_bytes())}
            job.recipe = {**job.recipe, "pretrainer": given}
        return job.run(self._build("trainer", self._settings.trainer), overwrite=self.overwrite)

    @cached_property
    def _settings(self) -> Recipe:
        return load_recipe(self.recipe, self.overrides)

    def _pretraining(self) -> Job:
        if self._settings.pretrainer is None:
            raise InputError(f"the recipe {self.recipe} has no pretrainer section")
        return self._job("pretrain", "pretrainer", "augmentation")

    def _pretrained(self) -> Path:
        if self.pretrained is not None:
            return self.pretrained
        try:
            finished = self._pretraining().finished()
        except InputError:
            if not self.overwrite:
                raise
            finished = None
        return finished or self.pretrain()

    def _environment(self, *, images: bool) -> Any:
        choice = self._settings.environment
        if choice is None:
            raise InputError(f"the recipe {self.recipe} needs an environment section")
        if hasattr(choice.options, "images"):
            choice = evolve(choice, options=evolve(choice.options, images=images))
        return self._build("environment", choice)

    def _job(self, stage: str, *sections: str) -> Job:
        """Return a stage's job, which knows only the sections of the recipe that bear on it."""
        form = file_form(self._settings)
        recipe = {"format": FORMAT} | {section: form[section] for section in sections}
        if self.data is not None:
            dataset = Dataset(self.data)
            recipe["data"] = {**dataset.recipe, "frames": dataset.planned_frames}
        return Job(
            folder=self.out / stage,
            seed=self.seed,
            device=self.device,
            dataset=self.data,
            augmentation=self._build("augmentation", self._settings.augmentation),
            recipe=json.loads(_FOLDERS_OF_A_PATH.sub("", json.dumps(recipe))),
            command=self._command(stage),
            checkpoint_interval_s=self._settings.checkpoint_interval,
            progress=self.progress,
        )

    def _command(self, stage: str) -> str:
        """Return the command line with no folder's name in it, since weights get passed around."""
        words = ["peg-skill", stage, Path(self.recipe).name, "--out", "OUT"]
        words += ["--data", "DATA"] if self.data else []
        words += ["--pretrained", "ENCODER"] if self.pretrained and stage == "train" else []
        for override in self.overrides:
            words += ["--set", _FOLDERS_OF_A_PATH.sub("", override)]
        return shlex.join([*words, "--seed", str(self.seed), "--device", self.device])

    def _build(self, kind: Kind, choice: Choice | None) -> Any:
        return choice and installed_plugins().build(kind, choice, Context(seed=self.seed))
