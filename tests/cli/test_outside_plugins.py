import json
import shutil
import socket
import tomllib
from pathlib import Path

import pytest

from peg_sdk import Cell, Choice, Context, Phase, Registry
from peg_sdk.cli.new_plugin import EXAMPLE_OPTIONS
from tests.cli.child import ROOT, declare_plugin, peg_skill, python, set_up_rig
from tests.skill.twin import phases_of, run

EXAMPLE = ROOT / "examples" / "peg-line-sensor"


def install(source, target, *, editable):
    """Install offline, into a folder of its own. Unless editable, pip builds a wheel."""
    offline = ("--no-index", "--no-deps", "--no-build-isolation", "--disable-pip-version-check")
    flags = ["--editable"] if editable else []
    done = python(target, "-m", "pip", "install", *offline, "--target", target, *flags, source)
    assert done.returncode == 0, done.stderr


@pytest.mark.realtime
@pytest.mark.parametrize("editable", [False, True], ids=["wheel", "editable"])
def test_the_example_driver_once_installed_seats_a_peg_beside_a_broken_plugin(tmp_path, editable):
    site = tmp_path / "site"
    site.mkdir()
    install(shutil.copytree(EXAMPLE, tmp_path / "source"), site, editable=editable)
    assert (site / "peg_line_sensor").exists() != editable
    set_up_rig(site)
    declare_plugin(site, "broken", "absent_module")

    listed = json.loads(peg_skill(site, "plugins", "line_sensor", "--json").stdout)
    assert list(listed["components"][0]["options"]["properties"]) == ["host", "port", "timeout_ms"]
    assert listed["problems"][0].startswith("plugin broken (broken) failed to load")
    assert '"line_sensor"' in peg_skill(site, "schema").stdout

    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    sensor = f"force_sensor={{type: line_sensor, host: 127.0.0.1, port: {port}}}"
    # The mock hole has no rim to touch.
    overrides = (f"arm.sensor_port={port}", sensor, "skill.depth_tolerance_mm=1.5")
    done = peg_skill(site, "run", "cell.yaml", "--json", *(f"--set={it}" for it in overrides))
    report = json.loads(done.stdout)
    assert (done.returncode, report["outcome"]) == (0, "seated"), report
    assert report["peak_force_n"] > 3

    program = (
        f"import peg_sdk; print(peg_sdk.Cell.from_file('cell.yaml', [{sensor!r}]).force_sensor)"
    )
    assert "peg_line_sensor.LineSensor" in python(site, "-c", program).stdout


def test_the_example_driver_is_short():
    assert len((EXAMPLE / "peg_line_sensor" / "__init__.py").read_text().splitlines()) < 100


def test_the_example_passes_its_own_tests(tmp_path):
    source = shutil.copytree(EXAMPLE, tmp_path / "source")
    assert "3 passed" in python(source, "-m", "pytest", "-q").stdout


@pytest.mark.parametrize("kind", EXAMPLE_OPTIONS)
def test_a_new_plugin_registers_builds_and_passes_its_test(command, monkeypatch, kind):
    assert command("new-plugin", kind, "acme", "--folder", "new").returncode == 0
    monkeypatch.syspath_prepend(Path("new").absolute())
    project = tomllib.loads(Path("new/pyproject.toml").read_text())["project"]
    registry = Registry()
    registry.add("acme", *project["entry-points"]["peg_sdk"].values())
    built = registry.build(
        kind, Choice("acme", registry.component(kind, "acme").options()), Context()
    )
    assert type(built).__module__ == f"peg_acme_{kind}.{kind}"
    tests = {}
    exec(next(Path("new/tests").glob("test_*.py")).read_text(), tests)
    tests["test_keeps_the_contract"]()


def test_a_new_search_is_named_in_a_cell_and_finds_the_hole(command, monkeypatch):
    command("new-plugin", "search", "raster")
    monkeypatch.syspath_prepend(Path("peg-raster-search").absolute())
    registry = Registry()
    for name in ("mujoco", "servo", "impedance", "raster_search"):
        registry.add(name, f"peg_{name}.plugin")
    overrides = ["skill.search=raster", "world.hole_offset_mm=[1.2,-1,0.5]"]
    result, truth, ticks = run(Cell.from_file("blind", overrides, registry=registry))
    assert (result.success, truth.seated) == (True, True), result.reason
    assert Phase.SEARCH in phases_of(ticks)


def test_a_new_policy_that_is_told_to_act_in_contact_finds_the_hole(command, monkeypatch):
    command("new-plugin", "policy", "feeler")
    monkeypatch.syspath_prepend(Path("peg-feeler-policy").absolute())
    registry = Registry()
    for name in ("mujoco", "impedance", "feeler_policy"):
        registry.add(name, f"peg_{name}.plugin")
    overrides = ["policy=feeler", "skill.search=none", "world.hole_offset_mm=[1.2,-1,0.5]"]
    cell = Cell.from_file("blind", overrides, registry=registry)
    cell.policy.acts_in_contact = True
    result, truth, _ = run(cell)
    assert (result.success, truth.seated) == (True, True), result.reason


def test_a_new_plugin_installs(command, tmp_path):
    command("new-plugin", "force_sensor", "acme_ft")
    (tmp_path / "site").mkdir()
    install(tmp_path / "peg-acme-ft-force-sensor", tmp_path / "site", editable=False)
    assert "limit_n: 500" in peg_skill(tmp_path / "site", "plugins", "acme_ft").stdout
    # It feels nothing, which must be found out before the peg touches anything.
    done = peg_skill(tmp_path / "site", "run", "blind", "--set=force_sensor=acme_ft", "--json")
    report = json.loads(done.stdout)
    assert (report["outcome"], report["truth"]["peak_force_n"]) == ("safety_stop", 0)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("sensor", "acme"), "did you mean force_sensor?"),
        (("arm", "../Acme"), "cannot name a plugin"),
        (("arm", "elite"), "already named elite"),
        (("arm", "acme", "--folder", "."), "exists and was left as it is"),
    ],
)
def test_a_refused_new_plugin_writes_nothing(command, tmp_path, arguments, message):
    done = command("new-plugin", *arguments)
    assert (done.returncode, list(tmp_path.iterdir())) == (2, [])
    assert message in done.stderr
