"""Write drawings and solids as CAD programs do. Lengths are in millimetres."""

import math
from itertools import pairwise

import numpy as np
import shapely
import trimesh

from peg_sdk import Part

ELL = np.array(((0, 0), (12, 0), (12, 4), (5, 4), (5, 9), (0, 9)), float)
"""Unlike its mirror image at any yaw."""


def read(path, **keys):
    hole = {} if {"fit", "hole_file", "hole_size"} & keys.keys() else {"clearance": 2e-4}
    return Part(file=path, **{"depth": 0.01} | hole | keys)


def strays_mm(outline, ring_mm):
    """Return how far an outline is from a ring, once that is centred."""
    area = shapely.Polygon(ring_mm)
    centred = shapely.Polygon(np.array(ring_mm) - area.centroid.coords[0])
    return centred.hausdorff_distance(shapely.Polygon(1e3 * outline.points))


def circle(diameter, sides=48, at=(0, 0)):
    angles = np.linspace(0, math.tau, sides, endpoint=False)
    return at + diameter / 2 * np.column_stack((np.cos(angles), np.sin(angles)))


def _at(ring, z):
    return np.column_stack((ring, np.full(len(ring), z)))


def sides(levels):
    """Return the triangles between rings of equally many corners, each given with its z."""
    bands = []
    for low, high in pairwise(_at(*level) for level in levels):
        low_next, high_next = np.roll(low, -1, axis=0), np.roll(high, -1, axis=0)
        bands += [np.stack((low, low_next, high_next), 1), np.stack((low, high_next, high), 1)]
    return np.concatenate(bands)


def cap(ring, z, holes=()):
    pieces = shapely.constrained_delaunay_triangles(shapely.Polygon(ring, holes)).geoms
    return np.array([_at(np.array(piece.exterior.coords[:3]), z) for piece in pieces])


def solid(*levels):
    return np.concatenate((sides(levels), cap(*levels[0]), cap(*levels[-1])))


def turned(*profile, count=48, at=(0, 0)):
    """Return a solid of revolution from (diameter, z) pairs."""
    return solid(*((circle(diameter, count, at), z) for diameter, z in profile))


def plate(thickness, *holes):
    """Return a plate with through holes, each a list of levels from its back to its top."""
    edge = 30 * np.array(((1, -1), (1, 1), (-1, 1), (-1, -1)))
    back = cap(edge, 0, [hole[0][0] for hole in holes])
    top = cap(edge, thickness, [hole[-1][0] for hole in holes])
    return np.concatenate((back, top, sides([(edge, 0), (edge, thickness)]), *map(sides, holes)))


def saved(path, triangles, kind=None):
    faces = np.arange(3 * len(triangles)).reshape(-1, 3)
    trimesh.Trimesh(triangles.reshape(-1, 3), faces, process=False).export(path, kind)
    return path


def step_of_turned(*profile):
    """Return the text of a STEP file with true cylinders, cones and planes, along z."""
    lines = []

    def add(text):
        lines.append(f"#{len(lines) + 1}={text};")
        return f"#{len(lines)}"

    def point(x, z):
        return add(f"CARTESIAN_POINT('',({x:f},0.,{z:f}))")

    up, down, across = (
        add(f"DIRECTION('',({it}))") for it in ("0.,0.,1.", "0.,0.,-1.", "1.,0.,0.")
    )

    def frame(z, axis=up):
        return add(f"AXIS2_PLACEMENT_3D('',{point(0, z)},{axis},{across})")

    def rim(diameter, z):
        vertex = add(f"VERTEX_POINT('',{point(diameter / 2, z)})")
        curve = add(f"CIRCLE('',{frame(z)},{diameter / 2:f})")
        return add(f"EDGE_CURVE('',{vertex},{vertex},{curve},.T.)")

    def face(surface, *edges):
        used = [add(f"ORIENTED_EDGE('',*,*,{edge},.{sense}.)") for edge, sense in edges]
        loops = [add(f"EDGE_LOOP('',({each}))") for each in used]
        bounds = ",".join(add(f"FACE_BOUND('',{loop},.T.)") for loop in loops)
        return add(f"ADVANCED_FACE('',({bounds}),{add(surface)},.T.)")

    rims = [rim(*level) for level in profile]
    faces = [
        face(f"PLANE('',{frame(profile[0][1], down)})", (rims[0], "F")),
        face(f"PLANE('',{frame(profile[-1][1])})", (rims[-1], "T")),
    ]
    for ((narrow, low), (wide, high)), edges in zip(pairwise(profile), pairwise(rims), strict=True):
        surface = f"CYLINDRICAL_SURFACE('',{frame(low)},{narrow / 2:f})"
        if wide > narrow:
            angle = math.atan2(wide - narrow, 2 * (high - low))
            surface = f"CONICAL_SURFACE('',{frame(low)},{narrow / 2:f},{angle:.12f})"
        faces.append(face(surface, *zip(edges, "TF", strict=True)))
    shell = add(f"CLOSED_SHELL('',({','.join(faces)}))")
    body = add(f"MANIFOLD_SOLID_BREP('',{shell})")
    length = add("(LENGTH_UNIT()NAMED_UNIT(*)SI_UNIT(.MILLI.,.METRE.))")
    angle = add("(NAMED_UNIT(*)PLANE_ANGLE_UNIT()SI_UNIT($,.RADIAN.))")
    space = add(
        f"(GEOMETRIC_REPRESENTATION_CONTEXT(3)GLOBAL_UNIT_ASSIGNED_CONTEXT(({length},{angle}))"
        "REPRESENTATION_CONTEXT('',''))"
    )
    shape = add(f"ADVANCED_BREP_SHAPE_REPRESENTATION('',({body}),{space})")
    use = add("APPLICATION_CONTEXT('')")
    contexts = add(f"PRODUCT_CONTEXT('',{use},'')"), add(f"PRODUCT_DEFINITION_CONTEXT('',{use},'')")
    product = add(f"PRODUCT('pin','pin','',({contexts[0]}))")
    version = add(f"PRODUCT_DEFINITION_FORMATION('','',{product})")
    definition = add(f"PRODUCT_DEFINITION('','',{version},{contexts[1]})")
    of_product = add(f"PRODUCT_DEFINITION_SHAPE('','',{definition})")
    add(f"SHAPE_DEFINITION_REPRESENTATION({of_product},{shape})")
    head = "FILE_DESCRIPTION((''),'2;1');FILE_NAME('','',(''),(''),'','','');"
    head += "FILE_SCHEMA(('AUTOMOTIVE_DESIGN'));"
    parts = ("ISO-10303-21;", "HEADER;", head, "ENDSEC;", "DATA;", *lines, "ENDSEC;")
    return "\n".join((*parts, "END-ISO-10303-21;\n"))
