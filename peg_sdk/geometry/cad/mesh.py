"""The triangles of an STL, OBJ or STEP file."""

from io import BytesIO

import numpy as np

from peg_sdk.geometry.cad.source import Source
from peg_sdk.geometry.rotation import Array

MAX_TRIANGLES = 500_000
STEP_SUFFIXES = (".step", ".stp")
_BEYOND_ASCII = bytes(range(128, 256))
"""In a text mesh these are in names, comments and byte-order marks, none of which matter."""
_SAGITTA_MM, _FACET_RAD = 0.002, 0.1
"""In meshing STEP: how far a facet may be from its face, and turn from the next."""


def read_triangles(source: Source) -> Array:
    """Return shape (n, 3, 3): in metres from a STEP file, and else in the file's own unit."""
    with source.parsing():
        data, kind = source.path.read_bytes(), source.suffix[1:]
        if source.suffix in STEP_SUFFIXES:
            data, kind = _meshed(source, data), "glb"
        _require_few(source, _count_unparsed(data, kind))
        import trimesh

        if kind == "obj" or (kind == "stl" and not _is_binary_stl(data)):
            data = data.translate(None, _BEYOND_ASCII)
        mesh = trimesh.load_mesh(BytesIO(data), kind, process=False, skip_materials=True)
        triangles: Array = np.asarray(mesh.vertices, dtype=float)[np.asarray(mesh.faces)]
    _require_few(source, len(triangles))
    if len(triangles) < 4 or not np.isfinite(triangles).all():
        raise source.fault("holds no solid, or is cut short; export it again")
    return triangles


def _count_unparsed(data: bytes, kind: str) -> int:
    if kind == "obj":
        return data.count(b"\nf ")
    return (len(data) - 84) // 50 if _is_binary_stl(data) else data.count(b"endfacet")


def _is_binary_stl(data: bytes) -> bool:
    return len(data) == 84 + 50 * int.from_bytes(data[80:84], "little")


def _require_few(source: Source, count: int) -> None:
    if count > MAX_TRIANGLES:
        raise source.fault(
            f"has {count:,} triangles, and the limit is {MAX_TRIANGLES:,}; export it more "
            "coarsely, or only the part that mates"
        )


def _meshed(source: Source, step: bytes) -> bytes:
    try:
        import cascadio
    except ImportError:
        raise source.fault("takes the STEP reader: pip install 'peg-sdk[step]'") from None
    if not (glb := cascadio.load(step, tol_linear=_SAGITTA_MM, tol_angular=_FACET_RAD)):
        raise source.fault("holds no solid that can be read; export it again, or as STL")
    return glb
