"""A folder of training samples: `dataset.json` and numbered shards."""

import json
from collections.abc import Mapping
from itertools import count
from pathlib import Path
from typing import Any

from peg_sdk.errors import InputError
from peg_sdk.files import PARTIAL_SUFFIX, write_whole
from peg_sdk.records.sample import Sample
from peg_sdk.records.shard import is_whole, read_sample

FORMAT = 2
MANIFEST = "dataset.json"


class Dataset:
    """Random access to what `peg-skill collect` wrote, in memory that does not grow with it.

    It keeps no file open, so it may be shared by threads and sent to worker processes. A folder
    that is still being filled can be read: the length is that of the shards finished on opening.

    Attributes:
        folder: Where it is.
        recipe: What it was collected from, the seed included.
        planned_frames: Its length once the collection has finished.
        frames_per_shard: Trajectories never cross shards, so split train from test on these.
    """

    def __init__(self, folder: Path | str) -> None:
        """Open `folder`.

        Raises:
            InputError: It holds no dataset, no samples yet, or a newer format.
        """
        self.folder = Path(folder)
        manifest = _read_manifest(self.folder)
        self.recipe: dict[str, Any] = manifest["recipe"]
        self.planned_frames: int = manifest["frames"]
        self.frames_per_shard: int = manifest["frames_per_shard"]
        shards = next(n for n in count() if not _shard_path(self.folder, n).exists())
        self._length: int = min(shards * self.frames_per_shard, self.planned_frames)
        if not self._length:
            raise InputError(f"{folder} has no samples yet; let `peg-skill collect` finish")

    def __len__(self) -> int:
        return self._length

    def __getitem__(self, index: int) -> Sample:
        shard, row = divmod(range(self._length)[index], self.frames_per_shard)
        return read_sample(_shard_path(self.folder, shard), row)

    def transition(self, index: int) -> tuple[Sample, Sample]:
        """Return a sample and the one to which its action leads."""
        sample = self[index]
        return sample, self[index + sample.next_offset]


class DatasetWriter:
    """Fills a folder shard by shard. A shard appears whole or not at all."""

    def __init__(
        self,
        folder: Path,
        frames: int,
        frames_per_shard: int,
        recipe: Mapping[str, Any],
        *,
        overwrite: bool = False,
    ) -> None:
        """Begin a dataset, or carry on with one that the same arguments began.

        Raises:
            InputError: The folder holds something else, or cannot be written.
        """
        self._folder, self._frames, self._frames_per_shard = folder, frames, frames_per_shard
        plan = {"frames": frames, "frames_per_shard": frames_per_shard, "recipe": recipe}
        text = json.dumps({"format": FORMAT, **plan}, indent=2)
        try:
            folder.mkdir(parents=True, exist_ok=True)
            if not (folder / MANIFEST).exists():
                if any(path.suffix != PARTIAL_SUFFIX for path in folder.iterdir()):
                    raise InputError(f"{folder} holds other files; choose a new or empty folder")
            elif overwrite:
                for shard in folder.glob("shard-*.safetensors"):
                    shard.unlink()
            elif (found := _read_manifest(folder))["format"] < FORMAT:
                raise InputError(
                    f"{folder} holds a dataset from an earlier release, which can be trained on "
                    "but not added to; choose another folder, or pass --overwrite"
                )
            elif found != json.loads(text):
                raise InputError(
                    f"{folder} holds a dataset of {found['frames']} frames made with other "
                    f"arguments (see its {MANIFEST}); repeat those to resume it, choose another "
                    "folder, or pass --overwrite"
                )
            for unfinished in folder.glob(f"*{PARTIAL_SUFFIX}"):
                unfinished.unlink()
            write_whole(folder / MANIFEST, text)
        except OSError as error:
            raise InputError(f"cannot write to {folder}: {error.strerror}") from None

    def missing(self) -> dict[int, int]:
        """Return how many samples belong in each absent or truncated shard, by its number."""
        starts = range(0, self._frames, self._frames_per_shard)
        return {
            number: min(self._frames_per_shard, self._frames - start)
            for number, start in enumerate(starts)
            if not is_whole(_shard_path(self._folder, number))
        }

    def write(self, number: int, shard: bytes) -> None:
        """Store what `pack_shard` returned."""
        try:
            write_whole(_shard_path(self._folder, number), shard)
        except InputError as error:
            raise InputError(f"{error}; the same command resumes") from None


def _shard_path(folder: Path, number: int) -> Path:
    return folder / f"shard-{number:06d}.safetensors"


def _read_manifest(folder: Path) -> dict[str, Any]:
    try:
        manifest: dict[str, Any] = json.loads((folder / MANIFEST).read_bytes())
        newer = manifest["format"] > FORMAT
    except (OSError, ValueError, KeyError, TypeError):
        raise InputError(
            f"{folder} is not a dataset: it has no readable {MANIFEST}; "
            "`peg-skill collect --out DIR` makes one"
        ) from None
    if newer:
        raise InputError(
            f"{folder} has dataset format {manifest['format']} and this peg-sdk reads up to "
            f"{FORMAT}; upgrade peg-sdk"
        )
    return manifest
