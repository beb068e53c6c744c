"""The table of transitions has no gap and no dead end."""

import inspect
import re

import pytest

from peg_sdk import SearchEnd
from peg_sdk.skill.step import Ending
from peg_sdk.skill.steps.press import Press
from peg_sdk.skill.steps.pull import Pull
from peg_sdk.skill.steps.retry import Retry
from peg_sdk.skill.steps.verify import Verify
from peg_sdk.skill.transitions import INSERTION, diagram


def reachable_from(start):
    found, waiting = set(), [start]
    while waiting:
        if (step := waiting.pop()) not in found:
            found.add(step)
            waiting.extend(INSERTION.get(step, {}).values())
    return found


def test_every_step_is_reached_from_the_first_and_can_reach_the_end():
    assert reachable_from(next(iter(INSERTION))) == {*INSERTION, None}
    assert all(None in reachable_from(step) for step in INSERTION)


def test_only_a_proof_ends_it_and_every_failure_is_counted():
    rows = [(step, *row) for step, endings in INSERTION.items() for row in endings.items()]
    proofs = [(step, Ending.SEATED, None) for step in (Verify, Press, Pull)]
    assert [row for row in rows if row[2] is None] == proofs
    assert {following for _, ending, following in rows if ending == Ending.FAILED} == {Retry}


@pytest.mark.parametrize("step", INSERTION, ids=lambda step: step.__name__)
def test_a_steps_row_lists_just_the_endings_that_its_code_names(step):
    source = inspect.getsource(step)
    named = {Ending[name] for name in re.findall(r"\bEnding\.([A-Z_]+)", source)}
    if "SearchEnd" in source:
        named |= {Ending(end.value) for end in SearchEnd}
    assert set(INSERTION[step]) == (named or {Ending.DONE})


def test_the_diagram_has_an_arrow_for_each_transition():
    drawn = diagram(INSERTION)
    assert drawn.count("-->") == 1 + sum(map(len, INSERTION.values()))
    assert "Verify --> [*]: seated" in drawn
