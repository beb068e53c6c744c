import json
import signal
import subprocess

import pytest
from attrs import evolve

from peg_sdk import Cell, InputError, load_cell
from peg_sdk.cli.main import main
from peg_sdk.emulation import Emulation
from tests.system.emulated import PEG_SKILL, emulated


def test_the_written_cell_states_all_that_a_real_arm_needs_and_none_of_the_truth(tmp_path):
    overrides = ["part.size_mm=25", "world.hole_offset_mm=[1.234, 0, 0]"]
    with emulated(tmp_path, "blind", overrides, ["arm.firmware=V3.15.3"]) as twin:
        with Cell.from_file(twin.cell) as cell:
            cell.require_movable()
            assert cell.arm.describe()["firmware"] == "V3.15.3"
        assert not twin.tell()["truth"]["seated"]
    assert cell.settings.arm.options.lookahead == pytest.approx(0.2)
    devices = dict.fromkeys(("arm", "force_sensor", "world"))
    assert evolve(cell.settings, **devices) == evolve(load_cell("blind", overrides), **devices)
    assert cell.world is None
    assert "1.234" not in twin.cell.read_text()


def test_a_signal_ends_it_with_the_truth_and_it_may_replace_its_own_file(tmp_path):
    command = [*PEG_SKILL, "emulate", "blind", "--json"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    for number in (signal.SIGINT, signal.SIGTERM):
        with subprocess.Popen(command, cwd=tmp_path, text=True, **pipes) as process:
            assert "emulated.yaml" in process.stderr.readline()
            process.send_signal(number)
            assert json.loads(process.communicate()[0])["truth"]["seated"] is False
        assert process.returncode == 0


def test_a_mistyped_line_gets_an_error_and_serving_goes_on(tmp_path):
    with emulated(tmp_path, "blind") as twin:
        for line, message in [
            ("dance", "say report"),
            ("fault camera stall", "choose from arm, force_sensor"),
            ("fault arm fire", "choose from link_cut"),
        ]:
            with pytest.raises(AssertionError, match=message):
                twin.tell(line)
        twin.tell("release")
        assert "truth" in twin.tell("stage")


def test_a_users_own_file_is_not_overwritten(tmp_path, capsys):
    (out := tmp_path / "cell.yaml").write_text("format: 1\n")
    with pytest.raises(SystemExit, match="2"):
        main(["emulate", "blind", "--out", str(out)])
    assert "is not an emulated cell" in capsys.readouterr().err
    assert out.read_text() == "format: 1\n"


@pytest.mark.parametrize(
    ("overrides", "switches", "message"),
    [
        (["arm={type: elite, host: 127.0.0.1}", "world={type: mujoco}"], [], "only twins"),
        ([], ["arm.joint_cont=8"], "joint_count"),
        ([], ["arm.type=ati_net"], "serves no arm"),
    ],
)
def test_what_cannot_be_emulated_is_refused(overrides, switches, message):
    with pytest.raises(InputError, match=message):
        Emulation("blind", overrides, switches=switches)
