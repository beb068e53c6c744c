"""What the report of a benchmark says."""

import json
import math
from pathlib import Path
from typing import Any

from peg_sdk.errors import InputError

FORMAT = 1


def describe_benchmark(path: Path) -> dict[str, Any]:
    """Return the values for the benchmark template, from what `peg-skill bench` wrote."""
    try:
        bench = json.loads(path.read_bytes())
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not valid JSON ({error})") from error
    if not (isinstance(bench, dict) and "suite" in bench):
        raise InputError(f"{path} is not a benchmark; `peg-skill bench --out FILE` writes one")
    if (found := bench.get("format")) != FORMAT:
        raise InputError(
            f"{path} has benchmark format {found}, and this peg-sdk reads {FORMAT}; upgrade peg-sdk"
        )
    groups = {"all": bench} | bench["by_shape"] | bench["by_start"] | bench.get("by_fault", {})
    lowest = min(figures["wilson_95"][0] for figures in groups.values())
    return {"bench": bench, "groups": groups, "axis_start": min(0.9, math.floor(10 * lowest) / 10)}
