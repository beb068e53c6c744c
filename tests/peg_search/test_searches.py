"""The searches with no skill and no twin."""

import math

import numpy as np
import pytest
import shapely

from peg_sdk import Feel, Outline, Part, SearchEnd, norm
from peg_sdk.testing import check_search
from peg_sdk.testing.specimens import BRIEF
from peg_search.lead import half_width_of, leads_of
from peg_search.passes import Planner
from peg_search.spiral import SpiralSearch
from peg_search.torque import TorqueSearch

SLOT = ((0, 0), (0.02, 0), (0.02, 0.002), (0, 0.002))
ELL = tuple((x / 1e3, y / 1e3) for x, y in ((0, 0), (30, 0), (30, 12), (12, 12), (12, 30), (0, 30)))
FIT = {"clearance": 0.0005, "depth": 0.015}
PARTS = {
    "pin": Part(shape="circle", size=0.004, **FIT),
    "triangle": Part(shape="triangle", size=0.03, **FIT),
    "slot": Part(shape="polygon", points=SLOT, **FIT),
    "ell": Part(shape="polygon", points=ELL, **FIT),
}
each_part = pytest.mark.parametrize("part", PARTS.values(), ids=list(PARTS))
PRESSED = np.array((0, 0, BRIEF.force, 0, 0, 0))


@each_part
@pytest.mark.parametrize("lateral", [0.001, 0.008])
def test_the_torque_search_keeps_the_contract_for_any_part_near_or_far(part, lateral):
    assert check_search(TorqueSearch(), brief=BRIEF._replace(part=part, lateral=lateral))


def slide(search, brief, wrench_at):
    """Return the set-points of the first pass, on an arm that is three periods late."""
    search.reset(brief)
    path = [search.next_pass(brief.aim)] * 4
    while True:
        answer = search.step(Feel(path[-1], path[-4], 0.0, wrench_at(path[-4])))
        if isinstance(answer, SearchEnd):
            return np.array(path), answer
        path.append(path[-1] + brief.period_s * answer)


def test_the_spiral_passes_within_the_play_of_every_place_and_yaw():
    brief = BRIEF._replace(lateral=0.0015, yaw=0.05, most_yaw=0.08)
    path, ending = slide(SpiralSearch(), brief, lambda _: PRESSED)
    assert ending == SearchEnd.MISSED
    half_side = brief.part.size / 2
    for x, y, turn in np.random.default_rng(0).uniform(-1, 1, (200, 3)):
        place = brief.aim[:2] + brief.lateral * np.array((x, y)) / max(math.hypot(x, y), 1)
        misfit = abs(path[:, :2] - place).max(axis=1) + half_side * abs(path[:, 5] - turn * 0.05)
        assert misfit.min() < brief.part.clearance / 2 * 1.2


def test_the_spiral_goes_back_to_where_the_peg_dropped():
    hole = BRIEF.aim[:2] + 0.001
    path, ending = slide(
        SpiralSearch(), BRIEF, lambda pose: PRESSED * (norm(pose[:2] - hole) > 0.0005)
    )
    assert ending == SearchEnd.CAUGHT
    assert norm(path[-1, :2] - hole) < 0.00052


@pytest.mark.parametrize("search", [SpiralSearch, TorqueSearch])
def test_a_second_attempt_takes_another_path(search):
    first, second = (
        slide(search(), BRIEF._replace(attempt=attempt), lambda _: PRESSED)[0] for attempt in (1, 2)
    )
    assert norm((first[30] - second[30])[:2]) > 0.0005


def test_the_torque_search_dips_the_side_that_leads():
    path, _ = slide(TorqueSearch(), BRIEF, lambda _: PRESSED)
    heading, (roll, pitch) = (path[-1] - path[0])[:2], path[-1, 3:5]
    assert np.array((pitch, -roll)) @ heading / norm(heading) > 2 * BRIEF.tilt


def test_a_squares_leads_are_its_four_corners():
    leads = leads_of(Outline.named("square", 0.03))
    assert {tuple(np.round(1e3 * lead.point)) for lead in leads} == {
        (x, y) for x in (15, -15) for y in (15, -15)
    }
    assert [lead.half_angle for lead in leads] == pytest.approx([math.pi / 4] * 4)


@each_part
def test_each_lead_is_the_pegs_farthest_point_its_way_and_they_face_all_round(part):
    leads = leads_of(part.outline)
    for direction, point, _ in leads:
        assert point @ direction == pytest.approx((part.outline.points @ direction).max())
    for angle in np.linspace(0, math.tau, 24):
        assert max(lead.direction @ (math.cos(angle), math.sin(angle)) for lead in leads) > 0


def test_a_slots_half_width_is_half_its_short_side():
    assert half_width_of(PARTS["slot"].outline) == pytest.approx(0.001, rel=0.1)


@each_part
@pytest.mark.parametrize("lateral", [0.002, 0.006])
def test_the_planned_passes_bring_a_lead_over_nearly_every_opening(part, lateral):
    brief = BRIEF._replace(part=part, lateral=lateral, aim=np.zeros(6))
    planner, opening = Planner(brief), shapely.Polygon(part.opening.points)
    holes = np.random.default_rng(0).uniform(-lateral, lateral, (300, 2))
    holes = holes[np.hypot(*holes.T) < lateral]
    is_found = np.zeros(len(holes), bool)
    while chosen := planner.next(np.zeros(2)):
        lead, start, is_probe = chosen
        way = 0 if is_probe else lateral - start @ lead.direction
        for along in np.linspace(0, way, 30):
            corner = start + lead.point + along * lead.direction
            is_found |= shapely.contains_xy(opening, *(corner - holes).T)
    assert is_found.mean() > 0.95
