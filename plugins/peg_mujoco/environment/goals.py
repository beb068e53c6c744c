"""What the goal environments have in common."""

from collections.abc import Iterable, Mapping
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Seen: TypeAlias = dict[str, NDArray[Any]]
Flags: TypeAlias = NDArray[np.bool_]
Infos: TypeAlias = Mapping[str, Any] | Iterable[Mapping[str, Any]]
"""One step's info, or a batch: a sequence of them, or one whose values are stacked."""


def gather(info: Infos, key: str) -> NDArray[Any]:
    """Return one key's value, stacked if `info` is a batch."""
    return np.asarray(info[key] if isinstance(info, Mapping) else [each[key] for each in info])
