import pytest

import peg_sdk as peg
from peg_sdk import Cell, DeviceError, InputError
from tests.cell import rig

TWINS = ("world=rig", "force_sensor=rig_twin")


@pytest.fixture
def build(tmp_path, registry):
    (tmp_path / "cell.yaml").write_text(rig.CELL + "camera: rig\npolicy: servo\nlocator: null\n")
    return lambda *overrides: Cell.from_file(
        tmp_path / "cell.yaml", overrides, 5, registry=registry
    )


@pytest.fixture
def journal(tmp_path):
    path = tmp_path / "journal.txt"
    path.touch()
    return lambda: path.read_text().splitlines()


def test_the_world_opens_first_and_closes_last_and_clean_up_comes_before_closing(build, journal):
    cell = build(*TWINS)
    assert (journal(), cell.is_open) == ([], False)
    with cell:
        assert cell.is_open
        cell.on_close(lambda: rig.write_down("clean-up"))
    cell.close()
    assert not cell.is_open
    assert journal() == [
        *(f"{kind} open" for kind in ("world", "arm", "force_sensor", "camera")),
        "clean-up",
        *(f"{kind} close" for kind in ("arm", "force_sensor", "camera", "world")),
    ]


def test_only_worlds_and_twins_can_reach_the_ground_truth(build):
    cell = build(*TWINS, "policy={type: rig, then: print}")
    assert cell.force_sensor.context.world is cell.world
    assert cell.force_sensor.context.settings is cell.world.context.settings is cell.settings
    for other in (cell.arm, cell.camera, cell.policy):
        assert other.context == peg.Context(clock=cell.world.clock, seed=5)


def test_all_devices_that_fail_to_open_are_named_and_the_rest_closed(build, journal):
    cell = build("arm.fails=[open]", "camera.fails=[open]")
    with pytest.raises(DeviceError, match=r"arm: no answer to open\n  camera: no answer to open"):
        cell.open()
    assert not cell.is_open
    assert journal()[3:] == ["force_sensor close"]


def test_twins_are_not_opened_without_their_world(build, journal):
    with pytest.raises(DeviceError, match="world: no answer to open"):
        build(*TWINS, "world.fails=[open]").open()
    assert journal() == ["world open"]


def test_ctrl_c_while_connecting_closes_what_is_open(build, journal):
    def interrupt():
        raise KeyboardInterrupt

    cell = build()
    cell.force_sensor.open = interrupt
    with pytest.raises(KeyboardInterrupt):
        cell.open()
    assert journal() == ["arm open", "arm close"]


def test_every_device_closes_though_a_callback_and_a_device_fail(build, journal):
    cell = build("arm.fails=[close]")
    cell.open()
    cell.on_close(lambda: 1 / 0)
    with pytest.raises(DeviceError, match=r"ZeroDivisionError.*\n  arm: no answer to close"):
        cell.close()
    assert journal()[3:] == ["arm close", "force_sensor close", "camera close"]
    assert not cell.is_open


@pytest.mark.parametrize(
    ("overrides", "message"),
    [
        (["tool=null"], "no tool section"),
        (["mounts=null"], "no mounts section"),
        (["arm.delay_ms=null"], "does not state the delay"),
        (TWINS, "the arm is real, but its force sensor is simulated"),
        (["world=mujoco"], "the arm is real, but its clock is simulated"),
    ],
)
def test_a_real_arm_may_not_move_in_an_incomplete_or_simulated_cell(build, overrides, message):
    with pytest.raises(InputError, match=message):
        build(*overrides).require_movable()


def test_a_cell_that_may_not_move_still_opens(build):
    build().require_movable()
    with build("tool=null", "mounts=null", "arm.delay_ms=null") as cell:
        assert cell.arm.read().flange_in_base.position[0] == 0.5


def test_staging_goes_to_the_world(build):
    cell = build(*TWINS)
    cell.stage(cell.settings.task)
    assert cell.world.staged == cell.settings.task


def around_devices(source, **more):
    stated = {name: getattr(source.settings, name) for name in ("part", "hole", "tool", "mounts")}
    return Cell.from_devices(arm=source.arm, force_sensor=source.force_sensor, **stated, **more)


def test_the_hosts_devices_are_never_opened_or_closed(build, journal):
    with around_devices(build()) as cell:
        cell.require_movable()
        cell.on_close(lambda: rig.write_down("clean-up"))
    assert journal() == ["clean-up"]
    assert (cell.settings.policy.type, cell.locator) == ("servo", None)
    assert isinstance(cell.compliance, peg.ComplianceController)


def test_the_hosts_cell_gets_the_same_checks_as_a_file(build):
    looking = rig.Policy(None, None)
    looking.uses_image = True
    with pytest.raises(InputError, match="policy: uses images, but the cell has no camera"):
        around_devices(build(), policy=looking)
    with pytest.raises(InputError, match="reference_force_n: 48 N is over 40 N"):
        around_devices(build(), skill=peg.SkillSettings(reference_force=48))


def test_bad_weights_fail_before_any_device_opens(tmp_path, build, journal):
    (tmp_path / "cut.safetensors").write_bytes(b"\x10\0\0")
    policy = f"policy={{type: ddpg_her, weights: {tmp_path / 'cut.safetensors'}}}"
    with (
        pytest.raises(InputError, match=r"cut\.safetensors"),
        build(policy, "mounts.camera.position_mm=[0, 0, 0]"),
    ):
        pass
    assert journal() == []
