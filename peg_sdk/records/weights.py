"""The weights format: safetensors arrays, and a JSON header that says what they are for."""

import json
import zlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.numpy
from attrs import field, frozen
from safetensors import SafetensorError, safe_open

from peg_sdk.errors import InputError
from peg_sdk.files import write_whole
from peg_sdk.interfaces.trainer import Arrays

WEIGHTS_FORMAT = 1
_HEADER_KEY = "peg_sdk"
_DESCRIPTION = ("kind", "spec", "recipe", "seed", "command")


@frozen(kw_only=True, eq=False)
class Weights:
    """Named arrays with their purpose and origin.

    Attributes:
        kind: What can use them, such as "ddpg_her".
        arrays: By name.
        spec: What the network observes, and whatever else is needed to rebuild it. Plain JSON.
        recipe: The recipe that made them, as in its file.
        seed: The training seed.
        command: The command that made them, with placeholders for its folders.
    """

    kind: str
    arrays: Arrays
    spec: Mapping[str, Any] = field(factory=dict)
    recipe: Mapping[str, Any] = field(factory=dict)
    seed: int = 0
    command: str = ""

    def require_shapes(self, shapes: Mapping[str, tuple[int, ...]]) -> None:
        """Raise `InputError` unless the arrays have exactly these names and shapes."""
        found = {name: array.shape for name, array in self.arrays.items()}
        for name in sorted(found.keys() | shapes.keys()):
            if found.get(name) != shapes.get(name):
                raise InputError(
                    f"these {self.kind} weights do not fit their network: {name} is "
                    f"{found.get(name, 'missing')} and should be {shapes.get(name, 'absent')}; "
                    "train them again with this release"
                )


def save_weights(path: Path, weights: Weights) -> None:
    """Write `weights` so that a kill leaves either the old file or the whole new one."""
    arrays = {name: np.asarray(array, order="C") for name, array in weights.arrays.items()}
    header = {name: getattr(weights, name) for name in _DESCRIPTION}
    header |= {"format": WEIGHTS_FORMAT, "crc32": _checksum(arrays)}
    write_whole(path, safetensors.numpy.save(arrays, {_HEADER_KEY: json.dumps(header)}))


def load_weights(path: Path, kind: str | None = None) -> Weights:
    """Read weights of one kind, or any. Nothing in the file is ever run or unpickled.

    Raises:
        InputError: The file is missing, damaged, too new, or holds something else.
    """
    if not path.is_file():
        raise InputError(f"there is no weights file at {path}; `peg-skill train` writes one")
    try:
        with safe_open(path, framework="numpy") as file:
            text = (file.metadata() or {}).get(_HEADER_KEY)
            arrays = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
    except (SafetensorError, OSError, TypeError) as error:
        raise InputError(
            f"{path} is not a whole safetensors file ({error}). If it was cut short, copy it "
            "again. Pickled checkpoints (.pt, .pkl, .zip) are never opened."
        ) from None
    try:
        header = json.loads(text or "")
        if header["format"] > WEIGHTS_FORMAT:
            raise InputError(
                f"{path} has weights format {header['format']} and this release reads up to "
                f"{WEIGHTS_FORMAT}; upgrade peg-sdk"
            )
        weights = Weights(arrays=arrays, **{name: header[name] for name in _DESCRIPTION})
        intact = header["crc32"] == _checksum(arrays)
    except (TypeError, KeyError, json.JSONDecodeError):
        raise InputError(f"{path} has no peg-sdk header; `peg-skill train` writes one") from None
    if kind not in (None, weights.kind):
        raise InputError(f"{path} holds {weights.kind} weights, and {kind} weights are needed")
    if not intact:
        raise InputError(f"{path} is damaged: its checksum is wrong; copy it again")
    for name, array in arrays.items():
        if not np.isfinite(array).all():
            raise InputError(f"{path} has NaN or infinity in {name}; its training diverged")
    return weights


def _checksum(arrays: Arrays) -> int:
    crc = 0
    for name in sorted(arrays):
        crc = zlib.crc32(arrays[name].tobytes(), crc)
    return crc
