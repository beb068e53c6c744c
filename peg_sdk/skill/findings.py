"""What the steps of one insertion have found out."""

import math
from enum import Enum, auto
from typing import NamedTuple, Self

import numpy as np
from attrs import Factory, define

from peg_sdk.coordinates import LATERAL
from peg_sdk.geometry.rotation import Array, rotation_from_rpy
from peg_sdk.settings.mating import Gate
from peg_sdk.settings.skill import SkillSettings
from peg_sdk.settings.task import Task
from peg_sdk.skill.estimators.depth import Datum
from peg_sdk.skill.estimators.hole import HoleEstimate
from peg_sdk.skill.estimators.press_log import PressLog
from peg_sdk.skill.estimators.slip import SlipLog


class Cause(Enum):
    """The likeliest reason why a peg is not seated."""

    NOTHING_TOUCHED = auto()
    NO_OPENING = auto()
    TOO_SMALL = auto()
    YAW = auto()
    TILT = auto()
    OBSTRUCTION = auto()
    SLIP = auto()
    UNPROVED = auto()
    NO_WALLS = auto()
    TOO_DEEP = auto()
    NEIGHBOUR = auto()
    NO_KEYWAY = auto()
    REJECTED = auto()


class Firm(NamedTuple):
    """A contact that held.

    Attributes:
        pose: The mean of the reported pose meanwhile, as `wrench` is of the wrench.
        held: The least push meanwhile, in N.
        point: The centre of pressure, as (x, y) from the tip.
        point_error: The bound on its error, in m.
    """

    pose: Array
    wrench: Array
    held: float
    point: Array
    point_error: float


@define(kw_only=True)
class Findings:
    """Written by the step that finds each thing out, and read by those that follow.

    Attributes:
        aim: Where the peg is thought to go in.
        datum: From which depth is measured.
        slip: Since the datum was taken.
        stiffness: In N/m: the stiffest that the tool can be in the hole, as stated or as felt.
        is_coupled: Whether that allows for walls, as the tip dragged sideways on the rim.
        lateness_s: How long after its set-point the arm began to move, once that is timed.
        held: The greatest push, in N, that the grip has been seen to hold.
        inwards: The way (x, y) from where the rim was touched toward the aim.
        entry: The set-point at which the peg last went in, once it has.
        inside: The set-point at which it was last in the hole.
        stop: The last contact that held it up.
        servo_error: How far above its set-point the arm says it is, at rest over the hole.
        attempts: How many times the peg has been brought to the hole.
        is_searching: Whether this attempt's search has begun.
        steered_s: For how long the policy has steered on the rim in this attempt.
        catches: The yaw, as a share of the most allowed, each time that the search caught the peg.
        wall: The direction (x, y) in which a wall pushed, as the search last caught the peg.
        has_walls: Whether the peg has felt a wall on each side since it last searched.
        sought: The attempt in which a gate was last sought, and that gate.
        turned: How far the peg has been turned to find a keyway. Steps count yaw from there.
        sweeps: The directions in which it has yet to be turned, once that has begun.
        reliefs: How many jams in a row have been eased with no gain in depth.
        jam_depth: Of the deepest jam in this attempt.
        last_depth: Where the peg stopped in the attempt before.
        depth: Where the peg last came to a stop.
        press_log: Of a part that is seated by force, once its pressing has begun.
        cause: Why it is not seated, as far as the evidence goes.
    """

    aim: HoleEstimate
    datum: Datum
    stiffness: float
    slip: SlipLog = Factory(SlipLog)
    is_coupled: bool = False
    lateness_s: float = math.inf
    held: float = 0.0
    inwards: Array = Factory(lambda: np.zeros(2))
    entry: Array | None = None
    inside: Array | None = None
    stop: Firm | None = None
    servo_error: float = 0.0
    attempts: int = 0
    is_searching: bool = False
    steered_s: float = 0.0
    catches: list[float] = Factory(list)
    wall: Array | None = None
    has_walls: bool = False
    sought: tuple[int, Gate] | None = None
    turned: float = 0.0
    sweeps: list[float] | None = None
    reliefs: int = 0
    jam_depth: float = -math.inf
    last_depth: float = -math.inf
    depth: float = 0.0
    press_log: PressLog | None = None
    cause: Cause = Cause.NO_OPENING

    @classmethod
    def before(cls, task: Task, skill: SkillSettings) -> Self:
        """Start from what the cell states."""
        datum = Datum.stated(task, skill.reference_force)
        return cls(aim=HoleEstimate.stated(task), datum=datum, stiffness=task.tool.stiffness[1])

    def turn_by(self, angle: float) -> None:
        """Count yaw from a peg that has turned further. The datum's point has gone with it."""
        self.turned += angle
        turn = rotation_from_rpy(0, 0, angle)[LATERAL, LATERAL]
        self.datum = self.datum._replace(point=turn @ self.datum.point)

    def take_datum(self, datum: Datum, held: float) -> None:
        """Measure depth from a new touch of the rim, which no earlier slip affects."""
        self.datum, self.slip, self.held = datum, SlipLog(), max(held, self.held)
