"""The bytes of a dataset: a run of samples as one safetensors file."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.numpy
import shapely
from attrs import astuple

from peg_sdk.errors import InputError
from peg_sdk.geometry.intrinsics import Intrinsics
from peg_sdk.geometry.pose import Pose
from peg_sdk.records.sample import Sample

_VECTORS = ("position", "velocity", "goal", "action", "true_goal")
_POSES = ("hole_in_camera", "tip_in_camera")
_REGIONS = ("peg_px", "opening_px", "throat_px")
_SCALARS = ("next_offset", "has_hole", "hole_chamfer")
"""Format 1 has only the first two regions and scalars."""


def pack_shard(samples: Sequence[Sample]) -> bytes:
    """Return the file that holds `samples`, which must be whole trajectories."""
    blobs = [
        blob
        for sample in samples
        for blob in (
            sample.jpeg,
            *(getattr(sample, name).wkb for name in _REGIONS),
            sample.shape.encode(),
        )
    ]
    arrays = {
        name: np.array([getattr(sample, name) for sample in samples])
        for name in (*_VECTORS, *_SCALARS)
    }
    for name in _POSES:
        poses = [getattr(sample, name) for sample in samples]
        arrays[name] = np.array([np.column_stack((pose.rotation, pose.position)) for pose in poses])
    arrays["intrinsics"] = np.array([np.hstack(astuple(sample.intrinsics)) for sample in samples])
    arrays["bytes"] = np.frombuffer(b"".join(blobs), np.uint8)
    arrays["offsets"] = np.cumsum([0, *map(len, blobs)])
    return safetensors.numpy.save(arrays)


def is_whole(path: Path) -> bool:
    """Return whether a shard is there, and as long as its header says."""
    try:
        with safetensors.safe_open(path, "numpy"):
            return True
    except (safetensors.SafetensorError, OSError):
        return False


def read_sample(path: Path, row: int) -> Sample:
    """Read one sample and nothing else of the file.

    Raises:
        InputError: The file is damaged.
    """
    try:
        with safetensors.safe_open(path, "numpy") as file:
            (bounds,), (rows,) = (file.get_slice(n).get_shape() for n in ("offsets", "has_hole"))
            blobs = (bounds - 1) // rows
            offsets = file.get_slice("offsets")[blobs * row : blobs * (row + 1) + 1].tolist()
            stored = file.get_slice("bytes")[offsets[0] : offsets[-1]]
            names = set(file.keys()) - {"bytes", "offsets"}
            values = {name: file.get_slice(name)[row : row + 1][0] for name in names}
    except (safetensors.SafetensorError, OSError) as error:
        raise InputError(
            f"{path} is damaged ({error}); delete it and run the same `peg-skill collect` again"
        ) from None
    jpeg, *regions, shape = map(bytes, np.split(stored, np.subtract(offsets[1:-1], offsets[0])))
    width, height, fx, fy, cx, cy, *distortion = values["intrinsics"].tolist()
    fields: dict[str, Any] = {name: values[name] for name in _VECTORS}
    fields |= {name: Pose(values[name][:, 3], values[name][:, :3]) for name in _POSES}
    fields |= {name: values[name].item() for name in _SCALARS if name in values}
    fields |= dict(zip(_REGIONS, map(shapely.from_wkb, regions), strict=False))
    return Sample(
        jpeg=jpeg,
        intrinsics=Intrinsics(int(width), int(height), fx, fy, cx, cy, tuple(distortion)),
        shape=shape.decode(),
        **fields,
    )
