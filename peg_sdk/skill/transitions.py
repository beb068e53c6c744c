"""Which ending leads to which step."""

from peg_sdk.skill.executor import Executor
from peg_sdk.skill.step import Ending
from peg_sdk.skill.steps.insertion import (
    Insertion,
    InsertionStep,
    Look,
    Lower,
    Pause,
    Press,
    PressHard,
    Retry,
    Search,
)

TRANSITIONS: dict[type[InsertionStep], dict[Ending, type[InsertionStep]]] = {
    Look: {Ending.DONE: Lower},
    Lower: {Ending.MET: Press, Ending.MIDWAY: Pause},
    Pause: {Ending.DONE: Lower},
    Press: {Ending.GAVE_WAY: Lower, Ending.ON_RIM: Search, Ending.JAMMED: PressHard},
    Search: {Ending.GAVE_WAY: Lower, Ending.FAILED: Retry},
    PressHard: {Ending.GAVE_WAY: Lower, Ending.FAILED: Retry},
    Retry: {Ending.DONE: Lower},
}


def insert(executor: Executor, insertion: Insertion) -> str:
    """Run steps until the peg is seated, and say how that is known."""
    step: type[InsertionStep] = Look
    while (ending := executor.run(step(insertion))) != Ending.SEATED:
        step = TRANSITIONS[step][ending]
    return insertion.proof
