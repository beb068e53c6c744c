"""Fill a tray of six mixed holes on the twin, and set aside the peg of a blocked one."""

import math

from peg_sdk import Cell, Hole, InsertionSkill, Outcome, Part, Pose, Uncertainty

FIT = {"clearance": 0.001, "depth": 0.02}
ELL = [(0, 0), (0.03, 0), (0.03, 0.012), (0.012, 0.012), (0.012, 0.03), (0, 0.03)]
PARTS = [
    Part(shape="circle", size=0.02, **FIT),
    Part(shape="square", size=0.025, **FIT),
    Part(shape="triangle", size=0.03, **FIT),
    Part(shape="hexagon", size=0.025, **FIT),
    Part(shape="semicircle", size=0.035, **FIT),
    Part(shape="polygon", points=ELL, **FIT),
]
BLOCKED_SLOT = 2
REJECT_BIN = Pose((0.45, -0.2, 0.12))


def hole_of(slot: int) -> Hole:
    """Two rows of three, 80 mm apart."""
    row, column = divmod(slot, 3)
    return Hole(
        position=(0.5 + 0.08 * row, 0.08 * column, 0.04),
        uncertainty=Uncertainty(lateral=0.005, height=0.002, yaw=math.radians(2)),
    )


def main() -> None:
    with Cell.from_file("demo") as cell:
        skill, twin = InsertionSkill(cell), cell.world
        for slot, part in enumerate(PARTS):
            # On hardware, your gripper picks the part here, and chance supplies the swarf.
            twin.arrange(obstruction=0.006 if slot == BLOCKED_SLOT else 0.0)
            result = skill.run(hole=hole_of(slot), part=part)
            print(f"slot {slot}, {part.shape}: {result.outcome}, {result.reason}")

            if result.success:
                twin.release()
                result = skill.retract()
            elif result.outcome == Outcome.BLOCKED:  # The skill has already backed out.
                result = skill.move_to(REJECT_BIN)
                twin.release()
            if not result.success:
                raise SystemExit(f"stopped at slot {slot}: {result.reason}")


if __name__ == "__main__":
    main()
