import numpy as np
import pytest

from peg_sdk import ForceSensorMount, Hole, Part, SettingError, Tool


def test_millimetres_passed_to_python_are_refused():
    with pytest.raises(SettingError, match=r"size: 30 is outside 0\.002 to 0\.2 m"):
        Part(shape="square", size=30, clearance=0.001, depth=0.02)


def test_a_position_that_is_not_a_number_is_refused():
    with pytest.raises(SettingError, match="position: nan"):
        Hole(position=(0.5, float("nan"), 0))


def test_settings_copy_arrays_and_compare_by_value():
    position = np.array((0.5, 0.1, 0.04))
    hole = Hole(position=position)
    position[0] = 0
    assert hole == Hole(position=[0.5, 0.1, 0.04])


def test_a_left_handed_mounting_is_refused():
    with pytest.raises(SettingError, match=r"rotation: .*left-handed"):
        ForceSensorMount(position=(0, 0, 0), rotation=((-1, 0, 0), (0, 1, 0), (0, 0, 1)))


def test_the_tip_frame_points_back_up_the_peg():
    tool = Tool(tip=(0, 0, 0.15), mass=0.4, center_of_mass=(0, 0, 0.07), stiffness=(1e4, 2e4))
    assert np.allclose(tool.tip_in_flange.rotation, np.diag((1, -1, -1)))
