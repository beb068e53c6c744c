"""A cell is built and judged here, never opened: no address is contacted."""

import pytest

from peg_sdk import Cell, InputError

STATED = [
    "tool={tip_mm: [0,0,150], mass_kg: 0.4, center_of_mass_mm: [0,0,70], stiffness_n_mm: [14,26]}",
    "mounts={force_sensor: {position_mm: [0,0,10]}}",
]


def cell(arm_host, sensor):
    arm = f"arm={{type: elite, host: {arm_host}, lookahead_ms: 200}}"
    return Cell.from_file("blind", [*STATED, arm, f"force_sensor={sensor}"])


@pytest.mark.parametrize(
    "sensor", ["{type: ati_net, host: 127.0.0.1}", "{type: ati_serial, port: /dev/pts/99}"]
)
def test_only_an_emulated_arm_may_move_on_an_emulated_sensor(sensor):
    cell("localhost", sensor).require_movable()
    with pytest.raises(InputError, match="the arm is real, but its force sensor is emulated"):
        cell("arm.invalid", sensor).require_movable()
