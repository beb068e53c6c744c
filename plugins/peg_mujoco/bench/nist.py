"""The insertions of NIST's Assembly Task Board 1. Numbers are in the cell file's units.

The dimensions are those of the "loose" parts in NVIDIA's IsaacGymEnvs (assets/factory).
"""

from typing import Any

PLATE_MM = 9
"""Its thickness. It lies on the table, which is so the bottom of each hole."""
GRID_MM = 25
GEAR = "gear"

_ROUND = {4: (3.988, 4.1), 8: (7.986, 8.1), 12: (11.983, 12.2), 16: (15.983, 16.5)}
_BARS = {
    4: ([3.970, 3.970], [4.110, 4.110]),
    8: ([7.964, 6.910], [8.144, 7.134]),
    12: ([11.957, 7.910], [12.178, 8.137]),
    16: ([15.957, 9.910], [16.218, 10.158]),
}
_PEGS: dict[str, dict[str, Any]] = {
    f"{name} {size}": {"shape": shape, "size_mm": peg, "hole_size_mm": hole, "chamfer_mm": chamfer}
    for name, shape, chamfer, sizes in (
        ("round", "circle", 0.5, _ROUND),
        ("bar", "rectangle", 0.0, _BARS),
    )
    for size, (peg, hole) in sizes.items()
}
_GEAR: dict[str, Any] = {
    "shape": "circle",
    "size_mm": 9.972,
    "hole_size_mm": 10.0,
    "depth_mm": 20,
    "chamfer_mm": 0.5,
    "hole_chamfer_mm": 0.3,
    "hub": {"shape": "circle", "size_mm": 22, "length_mm": 20},
}

PARTS = (*_PEGS, GEAR)


def part_keys(name: str) -> dict[str, Any]:
    """Return the keys of `part`, with its true chamfers."""
    if name == GEAR:
        return dict(_GEAR)
    return _PEGS[name] | {"depth_mm": PLATE_MM, "hole_chamfer_mm": 0.0}


def height_mm(name: str) -> float:
    """Return how high the rim, or the shaft's top, is above the table."""
    return PLATE_MM + float(_GEAR["depth_mm"] if name == GEAR else 0)


def neighbours(name: str) -> list[dict[str, Any]]:
    """Return `hole.neighbours`. The round holes are in one row, and the others in the next."""
    if name == GEAR:
        return []
    places = {other: divmod(index, len(_ROUND)) for index, other in enumerate(_PEGS)}
    own_row, own_column = places.pop(name)
    return [
        {
            "offset_mm": [GRID_MM * (column - own_column), GRID_MM * (row - own_row)],
            "shape": _PEGS[other]["shape"],
            "size_mm": _PEGS[other]["hole_size_mm"],
        }
        for other, (row, column) in places.items()
    ]
