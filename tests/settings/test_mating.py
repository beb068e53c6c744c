"""What a part's features resolve to, and which parts and neighbours are refused."""

import json
import math
import re
from pathlib import Path

import attrs
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from ruamel.yaml import YAML

from peg_sdk import Hole, InputError, Keys, Neighbour, Part, Pose, Task, dump_cell, load_cell
from peg_sdk.settings.neighbours import rivals_of
from peg_sdk.skill.symmetry import at_nearest_yaw

EXAMPLES = Path(__file__).parents[2] / "examples" / "parts"
QUICK = settings(derandomize=True, deadline=None, max_examples=30)
ROUND = Part(shape="circle", size=0.008, clearance=0.0001, depth=0.02)
TOOL = load_cell("blind").tool
STEP = "{shape: circle, size_mm: 12, clearance_mm: 0.2, height_mm: 14, depth_mm: 6}"


def example(name, *overrides):
    return load_cell(EXAMPLES / f"{name}.yaml", overrides)


def test_a_plain_peg_is_one_prism_in_one_opening_and_its_own_entry():
    mating = ROUND.mating
    assert (len(mating.pegs), len(mating.openings), mating.gates) == (1, 1, ())
    assert ROUND.entry is ROUND


def test_a_stepped_pin_enters_a_loose_hole_and_then_meets_two_gates():
    part = example("stepped-pin").part
    assert (part.entry.clearance, part.entry.depth) == pytest.approx((0.0042, 0.006), abs=2e-6)
    gates = [gate[:3] for gate in part.mating.gates]
    assert np.array(gates) * 1e3 == pytest.approx(np.array([(6, 0.1, 0.8), (14, 0.2, 0.6)]))
    assert part.mating.seats_on_shoulder


def test_pins_are_centred_on_their_mean_and_the_outline_is_their_hull():
    part = attrs.evolve(ROUND, pins=[(0.1, 0.2), (0.12, 0.2)])
    assert part.pin_centers == pytest.approx(np.array([(-0.01, 0), (0.01, 0)]))
    assert np.ptp(part.outline.points, axis=0) == pytest.approx((0.028, 0.008), abs=2e-5)


@pytest.mark.parametrize("name", ["gear", "keyed-shaft", "stepped-pin", "two-pin-plug"])
def test_a_cell_with_features_reads_back_as_it_is_written(name, tmp_path):
    cell = example(name)
    (tmp_path / "cell.yaml").write_text(dump_cell(cell), encoding="utf-8")
    assert load_cell(tmp_path / "cell.yaml") == cell


@pytest.mark.parametrize(
    ("name", "override", "words"),
    [
        ("gear", "part.hub.size_mm=10.5", "part.hub: must be wider all round"),
        ("gear", "part.pins_mm=[[0, 0], [20, 0]]", "a part with pins cannot have hub"),
        ("gear", "hole.neighbours=[{offset_mm: [50, 0]}]", "a hub goes over a shaft"),
        ("two-pin-plug", "part.pins_mm=[[-0.0095, 0], [0.0095, 0]]", "runs into another"),
        ("two-pin-plug", "part.pins_mm=[[3, 0]]", "takes 2 to 16 centres"),
        ("two-pin-plug", "part.shoulder.size_mm=[20, 14]", "shoulder: must be wider all round"),
        ("two-pin-plug", "part.shoulder.height_mm=12", "when the tip is 12 mm deep"),
        ("two-pin-plug", "part.through=true", "neither through nor stop_depth_mm"),
        ("two-pin-plug", "hole.uncertainty.yaw_deg=30", "over 20 only for a round tip"),
        ("stepped-pin", "part.stop_depth_mm=15", "a ledge could be taken for the rim"),
        ("stepped-pin", f"part.steps=[{STEP}, {STEP}]", "list them from the tip back"),
        ("stepped-pin", f"part.steps=[{STEP.replace('12', '8.2')}]", "wider all round"),
        ("stepped-pin", f"part.steps=[{STEP.replace('12', '20')}]", "around the tip"),
        ("stepped-pin", "hole.neighbours=[{offset_mm: [12, 0]}]", "runs into another"),
        ("keyed-shaft", "part.shape=square", "need a round peg"),
        ("keyed-shaft", "part.keys.count=12", "leaves no shaft between the keys"),
        ("keyed-shaft", "part.keys.height_mm=1", "the tip needs 1.8 mm"),
        ("keyed-shaft", "part.keys.height_mm=20", "no key enters"),
    ],
)
def test_a_part_that_cannot_be_made_or_seated_is_refused_with_the_cause(name, override, words):
    with pytest.raises(InputError, match=words):
        example(name, override)


def test_the_uncertainty_that_a_refusal_names_is_the_most_that_passes():
    pin = ["part={shape: circle, size_mm: 8, clearance_mm: 0.1, depth_mm: 10}"]
    pin += ["hole.neighbours=[{offset_mm: [0, -10]}]", "tool.grip_error_mm=0.5"]
    for cell in ("blind", "demo"):  # A camera cannot tell like holes apart.
        with pytest.raises(InputError, match=r"at \(0\.0, -10\.0\) mm.*lateral_mm to 3\.9$"):
            load_cell(cell, [*pin, "hole.uncertainty.lateral_mm=4"])
    assert load_cell("blind", [*pin, "hole.uncertainty.lateral_mm=3.9"]).hole.neighbours


def test_only_a_camera_allows_a_wider_neighbour_within_the_uncertainty():
    pin = ["part={shape: circle, size_mm: 8, clearance_mm: 0.1, depth_mm: 10}"]
    pin += ["hole.neighbours=[{offset_mm: [14, 0], shape: circle, size_mm: 12}]"]
    assert load_cell("demo", [*pin, "hole.uncertainty.lateral_mm=8"]).hole.neighbours
    with pytest.raises(InputError, match="or add a camera"):
        load_cell("blind", [*pin, "hole.uncertainty.lateral_mm=8"])


def test_a_hole_that_is_too_small_is_no_rival():
    small = Neighbour(offset=(0.01, 0), shape="rectangle", size=(0.007, 0.02))
    assert list(rivals_of(ROUND, [small])) == []


def test_a_plug_has_a_rival_only_where_each_pin_has_a_hole():
    plug = attrs.evolve(ROUND, pins=[(-0.01, 0), (0.01, 0)])
    in_line, aside = Neighbour(offset=(0.03, 0)), Neighbour(offset=(0.01, 0.015))
    assert list(rivals_of(plug, [aside])) == []
    (rival,) = rivals_of(plug, [aside, in_line])
    assert rival.offset == pytest.approx((0.02, 0))


@QUICK
@given(st.floats(0.015, 0.06), st.floats(0, math.tau), st.floats(0.008, 0.016))
def test_a_border_lies_between_all_the_places_of_the_two_holes(distance, angle, size):
    offset = distance * np.array((math.cos(angle), math.sin(angle)))
    (rival,) = rivals_of(ROUND, [Neighbour(offset=offset, shape="circle", size=size)])
    assert rival.doubt + ROUND.clearance / 2 < rival.border
    assert distance - rival.doubt - (size - 0.008) / 2 > rival.border


SYMMETRIC = {
    4: attrs.evolve(ROUND, shape="square"),
    3: attrs.evolve(ROUND, keys=Keys(count=3, width=0.002, protrusion=0.001, height=0.004)),
    2: attrs.evolve(ROUND, pins=[(-0.01, 0), (0.01, 0)]),
    1: attrs.evolve(ROUND, pins=[(-0.01, 0), (0.01, 0), (0.01, 0.012)]),
    math.inf: ROUND,
}


@QUICK
@given(st.sampled_from(list(SYMMETRIC)), st.floats(-math.pi, math.pi), st.booleans())
def test_the_hole_is_turned_to_the_nearest_yaw_that_fits(order, yaw, keep_yaw):
    neighbours = [Neighbour(offset=(0.05, 0))]
    hole = Hole(position=(0.5, 0, 0.1), rpy=(0.3, -1, 2), keep_yaw=keep_yaw, neighbours=neighbours)
    task = Task(part=SYMMETRIC[order], hole=hole, tool=TOOL)
    assert task.part.mating.symmetry == order
    tip = hole.pose_in_base @ Pose.from_rpy((0.1, 0, 0.2), (0, 0, yaw))
    turned = at_nearest_yaw(task, tip).hole
    if keep_yaw or abs(yaw) < math.radians(24.9):
        assert turned is hole
    elif abs(yaw) > math.radians(25.1):
        assert abs((turned.pose_in_base.inverse() @ tip).rpy[2]) <= math.pi / order + 1e-6
    *tilt, turn = (hole.pose_in_base.inverse() @ turned.pose_in_base).rpy
    assert tilt == pytest.approx([0, 0], abs=1e-9)
    assert order == math.inf or math.remainder(turn, math.tau / order) == pytest.approx(0, abs=1e-6)
    places = [it.pose_in_base.apply(np.append(it.neighbours[0].offset, 0)) for it in (hole, turned)]
    assert places[1] == pytest.approx(places[0])


def test_the_examples_of_the_manual_load():
    page = (EXAMPLES.parents[1] / "docs" / "mating.md").read_text(encoding="utf-8")
    cells = []
    for text in re.findall(r"```yaml\n(.*?)```", page, re.DOTALL):
        sections = YAML(typ="safe").load(text).items()
        cells.append(load_cell("blind", [f"{key}={json.dumps(it)}" for key, it in sections]))
    assert len(cells) == 5
    assert all(cell.part.has_features or cell.hole.neighbours for cell in cells)
