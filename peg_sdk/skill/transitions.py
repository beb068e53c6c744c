"""Which ending leads to which step. The manual's diagram is drawn from this table."""

from typing import TypeAlias

from peg_sdk.skill.executor import Executor
from peg_sdk.skill.step import Ending, Step
from peg_sdk.skill.steps.approach import Approach
from peg_sdk.skill.steps.check_mounting import CheckMounting
from peg_sdk.skill.steps.circle import Circle
from peg_sdk.skill.steps.cross import Cross
from peg_sdk.skill.steps.feel_around import FeelAround
from peg_sdk.skill.steps.feel_walls import FeelWalls
from peg_sdk.skill.steps.hover import Hover
from peg_sdk.skill.steps.insert import Insert
from peg_sdk.skill.steps.land import Land
from peg_sdk.skill.steps.move import Depart
from peg_sdk.skill.steps.press import Press
from peg_sdk.skill.steps.pull import Pull
from peg_sdk.skill.steps.relieve import Relieve
from peg_sdk.skill.steps.retry import ComeOut, Retry
from peg_sdk.skill.steps.slide import Slide
from peg_sdk.skill.steps.steer import Steer
from peg_sdk.skill.steps.survey_rim import SurveyRim
from peg_sdk.skill.steps.tare import TareFree
from peg_sdk.skill.steps.touch_rim import TouchRim
from peg_sdk.skill.steps.turn import Turn
from peg_sdk.skill.steps.unload import Unload
from peg_sdk.skill.steps.verify import Verify

Table: TypeAlias = dict[type[Step], dict[Ending, type[Step] | None]]

INSERTION: Table = {
    TareFree: {Ending.DONE: Unload},
    Unload: {Ending.DONE: FeelAround},
    FeelAround: {Ending.DONE: CheckMounting},
    CheckMounting: {Ending.DONE: Depart},
    Depart: {Ending.DONE: Approach},
    Approach: {Ending.DONE: Hover},
    Hover: {Ending.DONE: TouchRim},
    TouchRim: {Ending.AIMED: Cross, Ending.UNSURE: Steer, Ending.FAILED: Retry},
    Cross: {Ending.DONE: Insert},
    Steer: {Ending.CAUGHT: Insert, Ending.MISSED: Land},
    Land: {Ending.DONE: Slide, Ending.FAILED: Retry},
    Slide: {Ending.CAUGHT: Insert, Ending.MISSED: Land},
    Insert: {
        Ending.AT_DEPTH: Verify,
        Ending.ENGAGED: Press,
        Ending.MIDWAY: FeelWalls,
        Ending.ON_RIM: Steer,
        Ending.ON_LEDGE: Circle,
        Ending.ON_KEY: Turn,
        Ending.JAMMED: Relieve,
        Ending.FAILED: Retry,
    },
    FeelWalls: {Ending.DONE: Insert, Ending.UNMEASURED: SurveyRim, Ending.FAILED: Retry},
    SurveyRim: {Ending.DONE: Cross, Ending.FAILED: Retry},
    Circle: {Ending.GAVE_WAY: Insert, Ending.JAMMED: Relieve},
    Turn: {Ending.GAVE_WAY: Insert, Ending.LIFTED: Cross, Ending.FAILED: Retry},
    Relieve: {Ending.GAVE_WAY: Insert, Ending.ON_RIM: Steer, Ending.FAILED: Retry},
    Verify: {
        Ending.SEATED: None,
        Ending.GAVE_WAY: Insert,
        Ending.JAMMED: Relieve,
        Ending.UNMEASURED: ComeOut,
        Ending.FAILED: Retry,
    },
    ComeOut: {Ending.DONE: TouchRim},
    Press: {
        Ending.SEATED: None,
        Ending.UNTESTED: Pull,
        Ending.MIDWAY: FeelWalls,
        Ending.FAILED: Retry,
    },
    Pull: {Ending.SEATED: None, Ending.FAILED: Retry},
    Retry: {Ending.DONE: TouchRim},
}
"""From the first step to an ending that leads to None. Only `Retry` and faults end it otherwise."""


def follow(table: Table, executor: Executor) -> None:
    """Run a table's steps."""
    step: type[Step] | None = next(iter(table))
    while step is not None:
        step = table[step][executor.run(step(executor.job))]


def diagram(table: Table) -> str:
    """Return a table as a Mermaid state diagram."""
    lines = ["stateDiagram-v2", f"    [*] --> {next(iter(table)).__name__}"]
    for step, endings in table.items():
        for ending, following in endings.items():
            label = "" if ending == Ending.DONE else f": {ending}"
            lines.append(
                f"    {step.__name__} --> {following.__name__ if following else '[*]'}{label}"
            )
    return "\n".join(lines)
