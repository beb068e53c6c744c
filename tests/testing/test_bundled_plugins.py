"""Every bundled plugin passes its conformance check."""

from contextlib import ExitStack

import numpy as np
import pytest

import peg_sdk as peg
from peg_sdk import testing
from peg_sdk.cell.registry import installed_plugins
from tests.needs import needs_realsense
from tests.system.emulated import PATIENT, emulated
from tests.testing import sound
from tests.testing.test_pytest_plugin import ROOT, run_pytest

REGISTRY = installed_plugins()
NO_LEARNING = ("policy={type: servo}", "locator=null")


def build(kind, name):
    choice = peg.Choice(name, REGISTRY.component(kind, name).options())
    return REGISTRY.build(kind, choice, peg.Context())


@pytest.mark.parametrize(
    ("kind", "name"),
    [
        (component.kind, component.name)
        for component in REGISTRY.components()
        if component.kind in ("policy", "locator", "compliance", "search", "augmentation")
    ],
)
def test_algorithms(kind, name):
    assert getattr(testing, f"check_{kind}")(build(kind, name))


def test_the_impedance_controller_on_a_slow_arm():
    contact = peg.ContactModel(peg.ArmTiming(0.008, 0.2), (1.4e4, 2.6e4), max_speed=0.005)
    controller = build("compliance", "adaptive_impedance")
    assert testing.check_compliance(controller, contact=contact)["peak_force_n"] < 10


@pytest.mark.parametrize("delay_ms", [16, 200])
def test_twins(delay_ms):
    overrides = (*NO_LEARNING, f"world.delay_ms={delay_ms}", "world.renderer=raycast")
    cell = peg.Cell.from_file("demo", overrides)
    testing.check_world(cell.world, task=cell.settings.task)
    with cell.world:
        lag_ms = testing.check_arm(cell.arm, clock=cell.clock)["lag_ms"]
        testing.check_force_sensor(cell.force_sensor, clock=cell.clock)
        testing.check_camera(cell.camera, clock=cell.clock)
    assert lag_ms == pytest.approx(delay_ms, abs=20)


@pytest.mark.realtime
@pytest.mark.parametrize("name", ["ati_net", "ati_serial"])
def test_force_sensor_drivers_under_a_known_load(name):
    with ExitStack() as stack:
        source = stack.enter_context(sound.Sensor(peg.RealClock()))
        source.wrench = peg.Wrench(np.array((3.0, -5, 9)), np.array((0.1, 0.2, -0.3)))
        emulator = build("emulator", name)
        stack.callback(emulator.close)
        section = emulator.serve(source)
        sensor = peg.load_cell("blind", [f"force_sensor={section}"]).force_sensor
        driver = REGISTRY.build("force_sensor", sensor, peg.Context())
        assert testing.check_force_sensor(driver, load=source.wrench)["seen_rate_hz"] > 50


@pytest.mark.realtime
@pytest.mark.timeout(300)
@needs_realsense
def test_the_hardware_suite_passes_through_the_real_drivers(tmp_path):
    with emulated(tmp_path, "demo", PATIENT) as emulation:
        still = run_pytest(ROOT, "hw_tests/test_skill.py", f"--cell={emulation.cell}")
        assert "3 skipped" in still.stdout
        done = run_pytest(ROOT, "hw_tests", f"--cell={emulation.cell}", "--allow-motion")
    assert done.returncode == 0, done.stdout
    assert "test_the_peg_is_seated_and_withdrawn: success=True" in done.stdout


@pytest.mark.realtime
def test_its_checks_at_rest_pass_on_the_other_makers_arm_and_gripper(tmp_path):
    overrides, switches = [*PATIENT, "camera=null"], ["arm.type=ur", "force_sensor.type=ur"]
    with emulated(tmp_path, "pallet", [*overrides, "pallet=null"], switches) as emulation:
        done = run_pytest(
            ROOT, "hw_tests", f"--cell={emulation.cell}", "-k", "arm_at or gripper_at"
        )
        assert emulation.tell()["arm"]["programs"] == 0
    assert "2 passed" in done.stdout, done.stdout
