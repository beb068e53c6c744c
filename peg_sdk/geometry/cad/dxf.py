"""The lines of a DXF file."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any, NamedTuple

import numpy as np
from ezdxf.document import Drawing
from ezdxf.entities import Circle, DXFGraphic, Ellipse, Insert, Line, LWPolyline, Polyline, Spline
from ezdxf.filemanagement import readfile

from peg_sdk.geometry.cad.source import Source, Unit
from peg_sdk.geometry.rotation import Array

MAX_ENTITIES = 50_000
MAX_POINTS = 200_000
"""Once the curves are flattened. A circle takes 500."""

_SAGITTA_SHARE = 2e-5
"""Of a curve's radius or size: how far the lines that stand for it cut inside."""
_UNITS: dict[int, Unit] = {1: "inch", 4: "mm", 5: "cm", 6: "m"}
"""By the header's $INSUNITS."""
_BROKEN_LINETYPE = re.compile("cent|dash|hidden|phantom|dot|divide|iso\\d", re.IGNORECASE)


class Sheet(NamedTuple):
    """The polylines on each visible layer, each of shape (n, 2), and the unit if it is stated."""

    layers: dict[str, list[Array]]
    unit: Unit | None


def read_dxf(source: Source) -> Sheet:
    """Flatten the solid lines of model space. Text, dimensions and hatches are left out."""
    layers: dict[str, list[Array]] = defaultdict(list)
    with source.parsing():
        document = readfile(source.path)
        entities = list(islice(_exploded(document.modelspace()), MAX_ENTITIES + 1))
        count = 0
        for entity, layer in entities:
            if count > MAX_POINTS or len(entities) > MAX_ENTITIES:
                raise source.fault(
                    f"has over {MAX_ENTITIES:,} entities or {MAX_POINTS:,} points; export only "
                    "the outline"
                )
            if _is_solid_line(document, entity, layer) and (points := _flattened(entity)):
                layers[layer].append(np.array([(point.x, point.y) for point in points]))
                count += len(points)
                if not np.isfinite(layers[layer][-1]).all():
                    raise ValueError("a coordinate is not a number")
        is_before_units = document.dxfversion <= "AC1009"
        return Sheet(layers, None if is_before_units else _UNITS.get(document.units))


def _exploded(entities: Iterable[Any], on_layer: str = "0") -> Iterator[tuple[DXFGraphic, str]]:
    """Yield entities with their layers. What a block or polyline has on layer 0 takes its layer."""
    for entity in entities:
        if not isinstance(entity, DXFGraphic) or not entity.dxf.is_supported("layer"):
            continue
        layer = on_layer if entity.dxf.layer == "0" else entity.dxf.layer
        yield entity, layer
        if isinstance(entity, Insert | LWPolyline | Polyline):
            yield from _exploded(entity.virtual_entities(), layer)


def _is_solid_line(document: Drawing, entity: DXFGraphic, layer_name: str) -> bool:
    linetype = entity.dxf.linetype
    if layer_name in document.layers:
        layer = document.layers.get(layer_name)
        if layer.is_off() or layer.is_frozen():
            return False
        linetype = layer.dxf.linetype if linetype.upper() == "BYLAYER" else linetype
    return not (entity.dxf.invisible or _BROKEN_LINETYPE.search(linetype))


def _flattened(entity: DXFGraphic) -> list[Any]:
    if isinstance(entity, Line):
        return [entity.dxf.start, entity.dxf.end]
    if isinstance(entity, Circle):  # Arcs too.
        radius = abs(entity.dxf.radius)
        return list(entity.flattening(_SAGITTA_SHARE * radius)) if radius else []
    if isinstance(entity, Ellipse):
        return list(entity.flattening(_SAGITTA_SHARE * entity.dxf.major_axis.magnitude))
    if isinstance(entity, Spline):
        size = np.ptp(np.array(entity.construction_tool().control_points), axis=0).max()
        return list(entity.flattening(_SAGITTA_SHARE * size / 2)) if size else []
    return []
